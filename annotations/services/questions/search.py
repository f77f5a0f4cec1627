"""A query in the database: the players' games that it finds, and why each matched."""

import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from math import ceil, inf
from typing import Annotated, Any

import numpy as np
from django.db.models import BinaryField, BooleanField, F, Q, QuerySet
from django.db.models.expressions import Func, Value
from django.db.models.functions import Substr
from django.db.models.lookups import Exact

from annotations.analysis import minutes
from annotations.analysis.search import QueryError
from annotations.analysis.search import conditions as c
from annotations.analysis.search.meaning import meaning
from annotations.models import Fact, PlayerFacts, StoredList
from annotations.models.facts import FactName, PlayerState
from annotations.replays import LEAGUES, clock
from annotations.segments import TAG
from annotations.services.annotation.label_facts import LabelIndex, letters
from annotations.services.errors import Refused
from annotations.services.id_sets import among
from annotations.services.library import facts
from annotations.services.projects.tally import batches
from annotations.services.questions.view import NOTHING, ProjectView, has, of_game


@dataclass(frozen=True)
class Reason:
    """Something in the game that a term asked for."""

    text: str
    time: Annotated[float | None, "When it began, in seconds on the in-game clock."] = None
    source: Annotated[str | None, "For a label: gold, submission, or a model's name."] = None


class BadQuery(Refused):
    def __init__(self, error: QueryError) -> None:
        place = {"query": error.query, "start": error.start, "end": error.end}
        super().__init__("invalid_query", error.message, place)
        self.error = error


@dataclass(frozen=True)
class Found:
    """A search's answer. The lists that are `shown` have been recorded as seen."""

    search: "Search"
    ids: list[int]
    """Of all the lists, last added first."""
    shown: Sequence[int]

    def reasons(self, some: Sequence[int] | None = None) -> dict[int, list[Reason]]:
        """Why each of the shown lists matched, or each of `some` of them."""
        found: dict[int, list[Reason]] = {pk: [] for pk in (self.shown if some is None else some)}
        for test, opponent in dict.fromkeys(c.tests_in(self.search.condition, negated=False)):
            whose = _opponents(list(found)) if opponent else {pk: pk for pk in found}
            for list_id, reason in _reasons(self.search.view, test, list(whose)):
                told = replace(reason, text=f"Opponent: {reason.text}") if opponent else reason
                if told not in found[whose[list_id]]:
                    found[whose[list_id]].append(told)
        return found


class Search:
    def __init__(self, view: ProjectView, query: str) -> None:
        self.view, self.query = view, query
        try:
            self.condition, self.reading = meaning(query, view)
        except QueryError as error:
            raise BadQuery(error) from None

    def found(
        self,
        within: Iterable[int] | None = None,
        shown: Callable[[list[int]], Sequence[int]] = list,
        complete: bool = False,
    ) -> Found:
        """Answers the search, and records at the gate what the person learns from it.

        `shown` picks the lists that will be named to them, such as one page. With `complete`, for
        a caller that acts on the answer, one that may be wrong is refused.
        """
        lists = self.lists(within)
        if complete:
            self.view.require_complete()
        ids = sorted(lists.values_list("id", flat=True), reverse=True)
        self.record_sightings(picked := shown(ids))
        return Found(self, ids, picked)

    def lists(self, within: Iterable[int] | None = None) -> QuerySet[StoredList]:
        """The lists that match, with no sighting recorded. Use `found` to name any to a person.

        `within` names the only lists to look at, which is quick if they are few.
        """
        ids = None if within is None else list(within)
        lists = self.view.lists() if ids is None else self.view.lists().filter(id__in=among(ids))
        return lists.filter(_Translation(self.view, ids).of(self.condition))

    def record_sightings(self, list_ids: Sequence[int]) -> None:
        """Records the labels that the query asks about as seen: a match gives them away."""
        asked = {(getattr(test, "layer", ""), vs) for test, vs in c.tests_in(self.condition)}
        for layer, opponent in asked:
            for batch in batches(list_ids) if layer else ():
                seen = list(_opponents(batch)) if opponent else batch
                self.view.labels(layer).record_sightings(seen)


def _opponents(list_ids: Sequence[int]) -> dict[int, int]:
    """These lists, each under the id of its only opponent."""
    duels = StoredList.objects.filter(id__in=among(list_ids)).exclude(opponent_race="").order_by()
    return {other: own for other, own in duels.values_list("replay__lists", "id") if other != own}


def _reasons(view: ProjectView, test: c.Test, ids: list[int]) -> Iterator[tuple[int, Reason]]:
    translation = _Translation(view, ids)
    match test:
        case c.Happened(kind="label"):
            labels = view.labels(test.layer)
            counted = labels.values(ids, "source")
            for index in (labels.people, labels.model):
                for fact in translation.happened(test, index):
                    whose, source = counted.get(fact.stored_list_id, ("", ""))
                    if whose == index.whose:
                        timed = labels.layer.kind != TAG
                        yield fact.stored_list_id, _begun(test, fact, source, timed)
        case c.Happened():
            for fact in translation.happened(test):
                yield fact.stored_list_id, _begun(test, fact)
        case c.Follows(layer, runs):
            text = " … ".join(" > ".join(run) for run in runs)
            rows = view.labels(layer).values(ids, "source", "sequence", "bulk__starts")
            for list_id, (_, source, sequence, starts) in rows.items():
                if (at := c.find_runs(sequence, translation.runs(test))) >= 0:
                    time = float(np.frombuffer(starts, "<u2")[at])
                    yield list_id, Reason(f"{text} from {clock(time)}", time, source)
        case c.Had(quantity, minute):
            for list_id, number in translation.had(test).values_list("pk", "number"):
                value = np.frombuffer(number, minutes.NUMBER)[0]
                words = minutes.counted(f"{value:,.0f}", quantity)
                yield list_id, Reason(f"{words} at {clock(60 * minute)}", 60.0 * minute)
        case c.Is("opening", name):
            named = PlayerFacts.objects.filter(stored_list__in=ids, opening=name)
            yield from ((pk, Reason(name)) for pk in named.values_list("pk", flat=True))


def _begun(test: c.Happened, fact: Fact, source: str | None = None, timed: bool = True) -> Reason:
    name = test.name.replace("-", " ").capitalize() if test.kind == "moment" else test.name
    time = fact.first if fact.first >= (test.since or 0) else fact.last
    return Reason(f"{name} at {clock(time)}", time, source) if timed else Reason(name, None, source)


class _Like(Func):
    """SQL's LIKE. `contains` would escape the wildcards between a sequence's runs.

    The `|| ''` makes PostgreSQL take this for the slowest test, and so filter by layer first.
    """

    template, arg_joiner, output_field = "%(expressions)s", " || '' LIKE ", BooleanField()


def _between(test: c.Between) -> Q:
    ends = {"gte": test.low, "lt": test.high}
    if test.column in ("mmr", "apm"):
        ends = {key: ceil(end) for key, end in ends.items() if isinstance(end, int | float)}
    column = "length" if test.column == "seconds" else test.column
    return Q(*((f"{column}__{key}", end) for key, end in ends.items() if end is not None))


def _of_replay(condition: c.Condition) -> Q | None:
    """The condition as a filter of `Replay`, or None if it asks about more than the replay."""
    match condition:
        case c.AllOf(parts) | c.AnyOf(parts) if parts:
            tests = [test for test in map(_of_replay, parts) if test is not None]
            join = operator.and_ if isinstance(condition, c.AllOf) else operator.or_
            return reduce(join, tests) if len(tests) == len(parts) else None
        case c.Is("map", name):
            return Q(map_name=name)
        case c.Is("mode", mode):
            return Q(mode=mode)
        case c.Is("folder", name):
            return Q(folders__contains=name)
        case c.Between("played_at" | "seconds"):
            return _between(condition)
        case c.Starts("version", text):
            return Q(version=text) | Q(version__startswith=f"{text}.")
        case c.Starts(_, text):
            return Q(sha256__gte=text, sha256__lt=f"{text}g")  # Unlike LIKE, this has an index.
        case c.Mentions("any", text):
            return Q(search_text__contains=text)
    return None


class _Translation:
    """Conditions as filters of `StoredList`."""

    def __init__(self, view: ProjectView, within: list[int] | None) -> None:
        self.view, self.project, self.ids = view, view.project, within
        self.lists = StoredList.objects.filter(id__in=among(within or ())).order_by()
        self.within = Q() if within is None else Q(stored_list__in=among(within))
        # Given both, SQLite would go through the whole project for a few lists.
        self.own = self.within or Q(project=self.project)

    def of(self, condition: c.Condition) -> Q:
        if (test := _of_replay(condition)) is not None:
            return self.games(test)
        match condition:
            case c.AllOf(parts) | c.AnyOf(parts):
                # All that is asked of the replay is asked in one pass.
                whole = type(condition)(tuple(p for p in parts if _of_replay(p) is not None))
                rest = [part for part in parts if part not in whole.parts]
                tests = [*map(self.of, rest), *([self.of(whole)] if whole.parts else [])]
                if isinstance(condition, c.AllOf):
                    return reduce(operator.and_, tests, Q())
                return reduce(operator.or_, tests) if tests else NOTHING
            case c.Not(part):
                return ~self.of(part)
            case c.Opponent(part):
                return self.opponent(part)
            case c.Had():
                return has(self.had(condition))
            case c.Begins(steps):
                ids = FactName.ids(self.project.id, texts := [facts.STEP + one for one in steps])
                start = np.array([ids.get(text, 2**32 - 1) for text in texts], "<u4").tobytes()
                begun = Substr("steps", 1, len(start), output_field=BinaryField())
                return self.facts(Q(Exact(begun, start)))
            case c.Is():
                return self.equal(condition)
            case c.Between():
                inside = _between(condition)
                return self.facts(inside) if condition.column == "apm" else inside
            case c.Mentions("own", text):
                return Q(folded_name__contains=text)
            case c.Mentions(_, text):
                named = self.project.lists.filter(folded_name__contains=text)
                if self.ids is not None:
                    named = named.filter(replay__in=self.lists.values("replay"))
                return has(named, "replay_id", "replay_id")
            case c.Happened(kind="made" | "moment"):
                return has(self.happened(condition))
        assert isinstance(condition, c.Happened | c.Follows)
        if isinstance(condition, c.Happened):
            self.view.sought.add((condition.layer, condition.name))
        sources = self.view.labels(condition.layer).indexes()
        found = (has(self.labelled(condition, index)) & lists for index, lists in sources)
        return reduce(operator.or_, found)

    def games(self, test: Q) -> Q:
        replays = self.project.replays.alias(length=F("loops") / F("loops_per_second"))
        if self.ids is not None:
            replays = replays.filter(id__in=self.lists.values("replay"))
        return of_game(replays.filter(test))

    def facts(self, test: Q) -> Q:
        return has(PlayerFacts.objects.filter(self.own, test))

    def opponent(self, condition: c.Condition) -> Q:
        both = None if self.ids is None else list(_opponents(self.ids))
        others = StoredList.objects.filter(_Translation(self.view, both).of(condition))
        own = Q(project=self.project) if both is None else Q(id__in=among(both))
        others = others.filter(own).exclude(opponent_race="").order_by()
        # From the opponents to the players. A test for each player would search anew each time.
        across = others.annotate(facing=F("replay__lists")).exclude(facing=F("id"))
        return Q(id__in=across.values("facing"))

    def had(self, test: c.Had) -> QuerySet[Any]:
        start = 1 + minutes.offset(test.minute, test.quantity)
        number = Substr("minutes", start, minutes.NUMBER.itemsize, output_field=BinaryField())
        low, high = map(
            minutes.rounded_up, (test.low or 0, inf if test.high is None else test.high)
        )
        rows = PlayerState.objects.filter(self.own)
        return rows.annotate(number=number).filter(number__gte=low, number__lt=high)

    def equal(self, test: c.Is) -> Q:
        match test.column:
            case "league":
                return Q(league=LEAGUES.index(test.value) + 1 if test.value else None)
            case "name":
                return Q(folded_name=test.value)
            case "human":
                return Q(human=test.value == "yes")
            case "opening":
                return self.facts(Q(opening=test.value))
            case "era":
                return self.facts(Q(era=test.value))
        return Q((test.column, test.value))

    def happened(self, test: c.Happened, index: LabelIndex | None = None) -> QuerySet[Fact]:
        text = f"{test.kind}:{test.name}"
        if index:
            label = index.labels.find(test.name)
            text = f"{index.whose}:{label and label.id}"
        name = FactName.ids(self.project.id, [text]).get(text, 0)
        rows = Fact.objects.filter(self.within, name=name)
        rows = rows if test.since is None else rows.filter(last__gte=test.since)
        return rows if test.until is None else rows.filter(first__lt=test.until)

    def runs(self, test: c.Follows) -> list[str]:
        labels = self.view.labels(test.layer).set
        letter = {labels.by_id[label].name: text for label, text in letters(labels).items()}
        return ["".join(letter[name] for name in run) for run in test.runs]

    def labelled(self, test: c.Happened | c.Follows, index: LabelIndex) -> QuerySet[Any]:
        if isinstance(test, c.Happened):
            return self.happened(test, index)
        pattern = "%".join(["", *self.runs(test), ""])
        return index.rows.filter(self.within, _Like("sequence", Value(pattern)))
