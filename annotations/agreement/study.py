"""Which annotations a report rests on, as flat arrays with a row for every two of one list."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from functools import reduce
from itertools import pairwise
from operator import or_
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from annotations.agreement.measures import Floats
from annotations.agreement.units import NOTHING, UNITS, Counts, Ints, Unit, pairs_of
from annotations.records import BLANK, GOLD, MACHINE, PSEUDONYM, UNKNOWN, Record
from annotations.segments import EPISODES, SEGMENTS, Spans, check_bounds

MOST_LABELS = 1000
BLIND, PRELABELLED, MIXED = "blind", "prelabelled", "mixed"
BASES = (BLIND, PRELABELLED, MIXED, UNKNOWN)
"""What the compared annotations started from. The first with any work gives the headline."""
_CODES = {basis: code for code, basis in enumerate((*BASES, GOLD))}

Mask = NDArray[np.bool_]
Numbers = tuple[int, ...]


class Rater(NamedTuple):
    """Who made one annotation, and how: `basis` is blind, prelabelled, unknown, or gold."""

    name: str
    basis: str
    gold_check: bool = False


def rater(name: str, kind: str, started_from: str, gold_check: bool) -> Rater:
    if kind == GOLD:
        return Rater("", GOLD)
    return Rater(name, basis_of(started_from), gold_check)


def basis_of(started_from: str) -> str:
    return {BLANK: BLIND, UNKNOWN: UNKNOWN}.get(started_from, PRELABELLED)


def stays_out(basis: str, after_sighting: bool, earlier_basis: str | None) -> bool:
    """Whether a submission is left out, so that its author's earlier one, if any, counts.

    It is, if they had seen others' labels, or had been blind and have seen a model's since.
    """
    return after_sighting or (earlier_basis, basis) == (BLIND, PRELABELLED)


class Compared(NamedTuple):
    """One list. Its raters are in the order of their names, so gold, which has none, is first."""

    replay: str
    player: int
    list_id: int | None
    raters: Sequence[Rater]
    numbers: Numbers
    """Which entries the raters' annotations are; for stored ones, their ids."""
    game_seconds: float | None


@dataclass(frozen=True)
class Filters:
    """Keeps the submissions that pass all of these. Days are in UTC, and both ends count.

    With `hide_names`, people have their pseudonyms, by which `annotators` may name them too.
    """

    annotators: tuple[str, ...] = ()
    since: date | None = None
    until: date | None = None
    guide_version: int | None = None
    hide_names: bool = False

    def unknown_annotator(self, known: Collection[str]) -> str | None:
        """A message if a name is mistyped, which would otherwise quietly drop that person."""
        if unknown := sorted(set(self.annotators) - set(known)):
            others = f" There is work by: {', '.join(sorted(known))}." if known else ""
            return f"There is no work by {unknown[0]!r}.{others}"
        return None

    def admit(self, names: set[str], submitted_at: datetime | None, guide: int | None) -> bool:
        if self.annotators and names.isdisjoint(self.annotators):
            return False
        if self.guide_version is not None and guide != self.guide_version:
            return False
        if not (self.since or self.until):
            return True
        return submitted_at is not None and (
            (self.since or date.min)
            <= submitted_at.astimezone(UTC).date()
            <= (self.until or date.max)
        )


def label_index(names: Mapping[int, str], labels: Sequence[str]) -> Ints:
    """For each label id, the place of its name in `labels`."""
    place = {label: number for number, label in enumerate(labels)}
    index = np.zeros(max(names, default=0) + 1, np.intp)
    index[list(names)] = [place[name] for name in names.values()]
    return index


class Candidacy(NamedTuple):
    """What decides whether one submission or gold annotation enters a report."""

    number: int
    of_list: tuple[str, int, int | None]
    """The replay, the player and, if it is stored, the list's id."""
    rater: Rater
    submitted_at: datetime | None
    guide_version: int | None
    after_sighting: bool
    game_seconds: float | None


class Uncounted(NamedTuple):
    """The submissions that pass a report's filters and are not in it."""

    left_out: int
    replaced: int


def _numbered(entries: Sequence[Candidacy]) -> dict[str, str]:
    """Stand-ins for a file's names. Filters play no part, so they are the same in all figures."""
    never = datetime.max.replace(tzinfo=UTC)
    by_time = sorted(entries, key=lambda entry: entry.submitted_at or never)
    names = dict.fromkeys(entry.rater.name for entry in by_time if entry.rater.name)
    digits = len(str(len(names)))
    return {
        name: name if PSEUDONYM.fullmatch(name) else f"Annotator {number:0{digits}}"
        for number, name in enumerate(names, 1)
    }


def choose(
    entries: Sequence[Candidacy], filters: Filters, hidden: Mapping[str, str]
) -> tuple[list[Compared], Uncounted]:
    """Each list, not yet counted, with its last gold and each person's last entry that passes."""
    chosen: dict[tuple[str, int, int | None], dict[str, Candidacy]] = defaultdict(dict)
    left_out, replaced, filtered = 0, 0, filters != Filters()
    for entry in entries:
        name = entry.rater.name
        if name and filtered:
            names = {name, hidden.get(name, name)}
            if not filters.admit(names, entry.submitted_at, entry.guide_version):
                continue
        if name and filters.hide_names:
            name = hidden[name]
            entry = entry._replace(rater=entry.rater._replace(name=name))
        earlier = chosen.get(entry.of_list, {}).get(name)
        if name and stays_out(
            entry.rater.basis, entry.after_sighting, earlier and earlier.rater.basis
        ):
            left_out += 1
        else:
            replaced += bool(name and earlier)
            chosen[entry.of_list][name] = entry
    lists = []
    for replay, player, list_id in sorted(chosen):
        own = chosen[replay, player, list_id]
        numbers, _, raters, *_, seconds = zip(*map(own.get, sorted(own)), strict=True)
        lists.append(Compared(replay, player, list_id, raters, numbers, seconds[0]))
    return lists, Uncounted(left_out, replaced)


class Study:
    """`lists` are in the order of their replays, and those with several raters have `counts`."""

    def __init__(
        self,
        lists: Sequence[Compared],
        counts: Mapping[Numbers, Counts],
        labels: Sequence[str],
        unit: Unit,
    ) -> None:
        self.lists, self.labels, self.unit = lists, [*labels, NOTHING], unit
        self.people = sorted({one.name for each in lists for one in each.raters} - {""})
        self._index_pairs()
        self._gather_counts([counts[each.numbers] for each in lists if len(each.numbers) > 1])

    def _index_pairs(self) -> None:
        person = {name: number for number, name in enumerate(self.people)} | {"": -1}
        games: dict[str, int] = {}
        raters: list[Rater] = []
        rows: list[int] = []
        for number, each in enumerate(self.lists):
            if len(each.numbers) > 1:
                game, row = games.setdefault(each.replay, len(games)), len(raters)
                raters += each.raters
                for i, j in pairs_of(len(each.raters)):
                    rows += (number, game, row + i, row + j)
        self.list, self.game, self._first, self._second = np.array(rows, np.intp).reshape(-1, 4).T
        people = np.array([person[one.name] for one in raters], np.intp)
        bases = np.array([_CODES[one.basis] for one in raters], np.intp)
        self.first_person, self.second_person = people[self._first], people[self._second]
        self._first_basis, self._second_basis = bases[self._first], bases[self._second]
        self._check = np.array([one.gold_check for one in raters], np.bool_)[self._second]

    def _gather_counts(self, counts: Sequence[Counts]) -> None:
        width = len(self.labels) - 1
        marks = width if self.unit.layer_kind == EPISODES else 1
        none = [np.zeros((0, columns), np.int32) for columns in (width + marks, marks, 4)]
        totals, self.unshared, confusions = (
            np.concatenate([none[i], *(one[i] for one in counts)]) for i in range(3)
        )
        first, second = totals[self._first].astype(float), totals[self._second].astype(float)
        self.first, self.second = first[:, :width], second[:, :width]
        self.used = (self.first + self.second) / 2
        self.marks = (first[:, width:] + second[:, width:]) / 2
        self.matched = self.marks - self.unshared / 2
        self._marked = [bits for one in counts for bits in one.marked]

        sizes = np.array([(len(one.unshared), len(one.confusions)) for one in counts], np.intp)
        pairs, rows = sizes.reshape(-1, 2).T
        pair = confusions[:, 0] + np.repeat(pairs.cumsum() - pairs, rows)
        self.confused_pair: Ints = pair
        _, self.confused_first, self.confused_second, self.confused_units = confusions.T
        cells = pair * (width + 1) + self.confused_first
        lost = np.bincount(cells, self.confused_units, len(first) * (width + 1))
        self.agreed = self.first - lost.reshape(-1, width + 1)[:, :width]

    def units(self, pairs: Ints, starts: Ints) -> Floats:
        """The units of each run of `pairs`, which are of one list and begin at `starts`.

        Seconds in which none of its people has an episode are none, so they cannot flatter.
        """
        if self.unit.layer_kind != EPISODES:
            units: Floats = self.first[pairs[starts]].sum(1)
            return units
        sides = zip(self._first[pairs].tolist(), self._second[pairs].tolist(), strict=True)
        marked = [self._marked[i] | self._marked[j] for i, j in sides]
        runs = pairwise([*starts.tolist(), len(pairs)])
        return np.array([reduce(or_, marked[a:b]).bit_count() for a, b in runs], float)

    def among_people(self, basis: str) -> Mask:
        """The pairs of people who both started from `basis`; for mixed, all on lists that vary."""
        if basis != MIXED:
            return self._between(basis, basis)
        people = self._first_basis != _CODES[GOLD]
        varied = self.list[people & (self._first_basis != self._second_basis)]
        mixed: Mask = people & np.isin(self.list, varied)
        return mixed

    def against_gold(self, basis: str, gold_check: bool) -> Mask:
        """The pairs of gold, always the first, with a person who started from `basis`."""
        return self._between(GOLD, basis) & (self._check if gold_check else ~self._check)

    def _between(self, first: str, second: str) -> Mask:
        pairs: Mask = (self._first_basis == _CODES[first]) & (self._second_basis == _CODES[second])
        return pairs


def study_of(given: Iterable[Record], filters: Filters) -> tuple[Study, Uncounted]:
    records = [record for record in given if record.kind != MACHINE]
    kind, *others = {record.layer_kind for record in records} or {SEGMENTS}
    if others:
        raise ValueError(f"A report is of one layer, but these are {kind} and {others[0]}.")
    entries = [_entry(*one) for one in enumerate(records)]
    lists, uncounted = choose(entries, filters, _numbered(entries))
    namings = {id(record.names): record.names for record in records}
    labels = sorted({name for names in namings.values() for name in names.values()})
    if len(labels) > MOST_LABELS:
        raise ValueError(f"There are {len(labels)} labels; the limit is {MOST_LABELS}.")
    indexes = {key: label_index(names, labels) for key, names in namings.items()}

    def spans_of(each: Compared) -> list[Spans]:
        own = [records[number] for number in each.numbers]
        length = max(one.length for one in own)
        shared = [one.spans.copy() for one in own]
        for one, spans in zip(own, shared, strict=True):
            if kind != EPISODES:
                _check(one, length)
            spans[:, 2] = indexes[id(one.names)][spans[:, 2]]
        return shared

    several = [each for each in lists if len(each.numbers) > 1]
    counted = UNITS[kind].count(map(spans_of, several), np.arange(len(labels)), len(labels))
    counts = dict(zip((each.numbers for each in several), counted, strict=True))
    return Study(lists, counts, labels, UNITS[kind]), uncounted


def _entry(number: int, one: Record) -> Candidacy:
    who = rater(one.annotator, one.kind, one.started_from, one.gold_check)
    of_list = one.replay or one.text_hash, one.player, None
    return Candidacy(
        number,
        of_list,
        who,
        one.submitted_at,
        one.guide_version,
        one.after_sighting,
        one.game_seconds,
    )


def _check(record: Record, length: int) -> None:
    starts, ends = record.spans[:, 0], record.spans[:, 1]
    whole = record.length == length > 0 and starts[0] == 0 and (starts < ends).all()
    if not (whole and (starts[1:] == ends[:-1]).all()):
        check_bounds(record.spans[:, :2].tolist(), max(length, 1), complete=True)
