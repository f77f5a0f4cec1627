"""Every field of a query: what it takes, what it asks of a player's game, and that in words."""

import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from difflib import get_close_matches
from typing import Literal, NamedTuple, NoReturn

from annotations.analysis import minutes, moments, openings
from annotations.analysis.phrases import counted
from annotations.analysis.search import conditions as c
from annotations.analysis.search.syntax import Alternative, Lexeme, QueryError, quoted
from annotations.analysis.search.vocabulary import MATCHUPS, Vocabulary, find_name, loose, makeable
from annotations.replays import LEAGUES, RACES, clock
from annotations.times import parse_time

LAYER_OF = {"episode": "episodes", "plan": "plan"}
_MOST_IN_SEQUENCE = 12
_WHEN = {"<": "before", "<=": "by", ">": "after", ">=": "at or after"}
_HOW_MANY = {"<": "under", "<=": "at most", ">": "over", ">=": "at least"}


class Clause(NamedTuple):
    """A part of a query, as it was read."""

    condition: c.Condition
    words: str


def either(clauses: Sequence[Clause]) -> Clause:
    if len(clauses) == 1:
        return clauses[0]
    conditions, words = zip(*clauses, strict=True)
    return Clause(c.AnyOf(conditions), " or ".join(words))


@dataclass(frozen=True)
class Asked:
    """One alternative of a term, and the ways to read its parts. Each may raise `QueryError`."""

    query: str
    vocabulary: Vocabulary
    choice: Alternative

    @property
    def value(self) -> Lexeme:
        return self.choice.value

    def fail(self, message: str, token: Lexeme | None = None) -> NoReturn:
        token = token or self.value
        raise QueryError(message, self.query, token.start, token.end)

    def name(self, names: Sequence[str], what: str, token: Lexeme | None = None) -> str:
        token = token or self.value
        if found := find_name(names, token.text):
            return found
        wanted, known = loose(token.text), {loose(name): name for name in names}
        near = [name for key, name in known.items() if wanted and key.startswith(wanted)]
        near = near or [known[key] for key in get_close_matches(wanted, known, 3, 0.7)]
        if near:
            hint = f" Did you mean {' or '.join(map(quoted, near[:3]))}?"
        else:
            hint = f" There are: {', '.join(names)}." if 0 < len(names) <= 30 else ""
        self.fail(f"There is no {what} “{token.text}”.{hint}", token)

    def steps(self, texts: Sequence[str], names: Sequence[str], what: str) -> list[str]:
        """The names in a value such as "A > B". A wrong one is pointed at alone."""
        places = (self.query.find(text, self.value.start, self.value.end) for text in texts)
        return [
            self.name(names, what, Lexeme(text, at, at + len(text)) if at >= 0 else None)
            for text, at in zip(texts, places, strict=True)
        ]

    def matching(self, pattern: str, advice: str) -> str:
        return self.value.plain if re.fullmatch(pattern, self.value.plain) else self.fail(advice)

    def whole(self, token: Lexeme) -> float:
        if not re.fullmatch(r"[0-9]{1,6}%?|[0-9]{1,2}[,\s][0-9]{3}", token.plain):
            self.fail("Write a whole number, a range such as 3000-3500, or >3000.", token)
        return int(re.sub(r"\D", "", token.plain))

    def time(self, token: Lexeme) -> float:
        # A bare 4 could be minutes as well as seconds.
        seconds = parse_time(token.text) if ":" in token.plain else None
        if seconds is None:
            self.fail("Write a time as the game's clock shows it, such as 4:30.", token)
        return seconds

    def date(self) -> datetime:
        for form in ("%Y-%m-%d", "%Y-%m", "%Y"):
            with suppress(ValueError):
                return datetime.strptime(self.value.plain, form).replace(tzinfo=UTC)
        self.fail("Write a date as 2023-01-31.")

    def amount(self, is_time: bool = False) -> tuple[float | None, float | None, str]:
        """A limit, a range or one number: as an interval without its end, and in words."""
        read, value, choice = self.time if is_time else self.whole, self.value, self.choice
        shown: Callable[[float], str] = clock if is_time else "{:,.0f}".format
        if choice.limit and value.text:
            self.fail(f"Write either a range, or a limit with {choice.sign}.")
        if choice.limit and choice.sign != "=":
            limit = read(choice.limit)
            return *_limits(choice.sign, limit), f"{_HOW_MANY[choice.sign]} {shown(limit)}"
        value = choice.limit or value
        first, dash, last = (part.strip() for part in value.plain.lstrip("=").partition("-"))
        low, high = (
            read(replace(value, text=end)) if end or not (first or last) else None
            for end in (first, last if dash else first)
        )
        if high is None:
            return low, None, f"at least {shown(low or 0)}"
        if low is not None and low > high:
            self.fail("Write the lower end first.", value)
        start = "at most " if low is None else f"{shown(low)} to " * (low < high)
        return low, high + 1, start + shown(high)

    def happened(
        self, kind: Literal["made", "moment", "label"], name: str, words: str, layer: str = ""
    ) -> Clause:
        sign, limit = self.choice.sign, self.choice.limit
        if not limit:
            return Clause(c.Happened(kind, name, layer), words)
        if sign == "=":
            self.fail("Write < for before, or > for after.", limit)
        time = self.time(limit)
        test = c.Happened(kind, name, layer, *_limits(sign, time))
        return Clause(test, f"{words} {_WHEN[sign]} {clock(time)}")


def _limits(sign: str, limit: float) -> tuple[float | None, float | None]:
    """A sign and its limit as an interval that holds its start and not its end."""
    edge = math.nextafter(limit, math.inf) if sign in (">", "<=") else limit
    return (edge, None) if sign.startswith(">") else (None, edge)


@dataclass(frozen=True)
class Field:
    about: str
    read: Callable[[Asked], Clause]
    names: Callable[[Vocabulary], Sequence[str]] = lambda _: ()
    """What completions and filters offer."""
    takes: Literal["name", "name and time", "number"] = "name"


def _one_of(about: str, column: c.Named, names: Sequence[str], what: str, words: str) -> Field:
    def read(asked: Asked) -> Clause:
        initials = {race[0]: race for race in RACES} if names is RACES else {}
        name = initials.get(asked.value.text.upper()) or asked.name(names, what)
        return Clause(c.Is(column, name), words.format(name))

    return Field(about, read, lambda _: names)


def _number(about: str, column: c.Measured, title: str) -> Field:
    def read(asked: Asked) -> Clause:
        low, high, words = asked.amount(is_time=column == "seconds")
        return Clause(c.Between(column, low, high), f"{title} {words}")

    return Field(about, read, takes="number")


def _player(asked: Asked) -> Clause:
    text = asked.value.text
    tests = c.Is("name", text.casefold()), c.Is("handle", asked.value.plain.upper())
    return Clause(c.AnyOf(tests), f"named “{text}”")


def in_names(words: Sequence[Lexeme]) -> Clause:
    """The games that have all these in their names. Where one names a player, only that side."""

    def mention(names: Literal["own", "players", "any"], word: Lexeme) -> c.Condition:
        spellings = dict.fromkeys([word.text.casefold(), word.plain])
        return c.AnyOf(tuple(c.Mentions(names, text) for text in spellings))

    def in_game(word: Lexeme) -> c.Condition:
        is_hash = re.fullmatch("[0-9a-f]{8,64}", word.plain)
        return c.AnyOf((mention("any", word), *[c.Starts("replay", word.plain)] * bool(is_hash)))

    nobody = c.Not(c.AnyOf(tuple(mention("players", word) for word in words)))
    side = c.AnyOf((*(mention("own", word) for word in words), nobody))
    listed = " and ".join(f"“{word.text}”" for word in words)
    return Clause(c.AllOf((*map(in_game, words), side)), f"{listed} in a player, map or file name")


def _matchup(asked: Asked) -> Clause:
    matchup = asked.name(MATCHUPS, "matchup")
    own, other = (next(race for race in RACES if race[0] == one) for one in matchup[::2])
    tests = c.Is("race", own), c.Is("opponent_race", other)
    return Clause(c.AllOf(tests), f"as {own} against {other}")


def _league(asked: Asked) -> Clause:
    ends = [find_name(LEAGUES, end) for end in asked.value.plain.split("-")]
    if len(ends) == 2 and ends[0] and ends[1]:
        low, high = sorted((LEAGUES.index(ends[0]), LEAGUES.index(ends[1])))
        tests = tuple(c.Is("league", name) for name in LEAGUES[low : high + 1])
        return Clause(c.AnyOf(tests), f"in {LEAGUES[low]} to {LEAGUES[high]}")
    if (league := asked.name((*LEAGUES, "none"), "league")) == "none":
        return Clause(c.Is("league", ""), "in no league")
    return Clause(c.Is("league", league), f"in {league}")


def _map(asked: Asked) -> Clause:
    maps, text = asked.vocabulary.maps, asked.value.text
    named = [name for name in maps if name.casefold() == text.casefold()]
    named = named or [name for name in maps if loose(text) and loose(text) in loose(name)]
    words = " or ".join(named) if 0 < len(named) <= 3 else f"the {len(named)} maps with “{text}”"
    return Clause(c.AnyOf(tuple(c.Is("map", name) for name in named)), f"on {words}")


def _patch(asked: Asked) -> Clause:
    patch = asked.matching(r"[0-9]+(\.[0-9]+){0,3}", "Write a patch as 5.0 or 5.0.14.")
    return Clause(c.Starts("version", patch), f"on patch {patch}")


def _replay(asked: Asked) -> Clause:
    start = asked.matching("[0-9a-f]{1,64}", "Write a file's SHA-256, or its start.")
    return Clause(c.Starts("replay", start), f"in the file {start[:12]}…")


def _folder(asked: Asked) -> Clause:
    parts = asked.value.text.casefold().replace("\\", "/").strip("/").split("/")
    path = "/".join(part.removesuffix(".zip") for part in parts)
    return Clause(c.Is("folder", f"/{path}/"), f"from the folder “{path}”")


def _after(asked: Asked) -> Clause:
    day = asked.date()
    return Clause(c.Between("played_at", day, None), f"played on or after {day.date()}")


def _before(asked: Asked) -> Clause:
    day = asked.date()
    return Clause(c.Between("played_at", None, day), f"played before {day.date()}")


def _opening(asked: Asked) -> Clause:
    name = asked.name(asked.vocabulary.openings, "opening")
    return Clause(c.Is("opening", name), f"opened {name}")


def _build(asked: Asked) -> Clause:
    texts = [text.strip() for text in re.split("[>＞›]", asked.value.text)]
    if not all(texts) or len(texts) > openings.STEPS:
        asked.fail(f'Write up to {openings.STEPS} buildings as "Hatchery > Extractor".')
    known = [*makeable(), *asked.vocabulary.made]
    steps = asked.steps(texts, [*known, *(f"Proxy {name}" for name in known)], "building")
    return Clause(c.Begins(tuple(steps)), f"began {' > '.join(steps)}")


def _made(asked: Asked) -> Clause:
    text = asked.value.text
    name = find_name(makeable(), text) or find_name(asked.vocabulary.made, text)
    name = name or asked.name(makeable(), "unit, building or upgrade")
    return asked.happened("made", name, f"made {name}")


def _moment(asked: Asked) -> Clause:
    kind = asked.name(tuple(moments.KINDS), "moment")
    return asked.happened("moment", kind, f"had {counted(1, moments.KINDS[kind].one)}")


def _in_order(vocabulary: Vocabulary) -> list[str]:
    """The labels that a sequence may have."""
    layers = [one for one in vocabulary.layers.values() if not one.is_tag]
    return list(dict.fromkeys(name for one in reversed(layers) for name in one.labels))


def _sequence(asked: Asked, only: str = "") -> Clause:
    """Reads a sequence, which is looked for in each layer that has all of its labels."""
    text = asked.value.text.replace("＞", ">")
    runs = [[step.strip() for step in run.split(">")] for run in text.split(">>")]
    steps = [step for run in runs for step in run]
    if not all(steps) or len(steps) > _MOST_IN_SEQUENCE:
        asked.fail(f'Write up to {_MOST_IN_SEQUENCE} labels as "SCOUT > DEFEND".')
    layers = asked.vocabulary.layers
    asked.steps(steps, layers[only].labels if only else _in_order(asked.vocabulary), "label")
    found = tuple(
        c.Follows(name, tuple(tuple(find_name(one.labels, s) or "" for s in run) for run in runs))
        for name, one in layers.items()
        if only in ("", name) and not one.is_tag and all(find_name(one.labels, s) for s in steps)
    )
    if not found:
        asked.fail("A sequence's labels must all be of one layer.")
    return Clause(c.AnyOf(found), ", later ".join(" then ".join(run) for run in found[0].runs))


def of_layer(layer: str, about: str = "a label of this layer") -> Field:
    def read(asked: Asked) -> Clause:
        if not (names := asked.vocabulary.layers.get(layer)):
            asked.fail(f"These games have no layer named {layer}.", asked.choice.field)
        in_order = ">" in asked.value.plain and not find_name(names.labels, asked.value.text)
        if (limit := asked.choice.limit) and (names.is_tag or in_order):
            asked.fail(f"A {'tag' if names.is_tag else 'sequence'} takes no time.", limit)
        if in_order and not names.is_tag:
            return _sequence(asked, layer)
        label = asked.name(names.labels, f"{layer} label")
        return asked.happened("label", label, f"{label} in {layer}", layer)

    def labels(vocabulary: Vocabulary) -> Sequence[str]:
        return vocabulary.layers[layer].labels if layer in vocabulary.layers else ()

    return Field(about, read, labels, "name and time")


def state(asked: Asked) -> Clause:
    """Reads a term about the state at a minute, such as `workers@6:00<30`."""
    text, _, when = asked.value.plain.partition("@")
    word = asked.value
    quantity = asked.name(list(minutes.QUANTITIES), "quantity", replace(word, text=text))
    if re.search("[!<>=]", when):
        asked.fail(f"Use <, > or = and a number from 0 up, as in {quantity}@6:00<30.")
    minute, seconds = divmod(asked.time(replace(word, text=when)), 60)
    if seconds or not 0 < minute < 1000:
        asked.fail("Write a whole minute from 1:00 on, such as 6:00.")
    if not asked.choice.limit:
        asked.fail(f"Add a limit, as in {quantity}@{clock(60 * minute)}<30.")
    limit_alone = replace(asked.choice, value=replace(word, text=""))
    low, high, amount = replace(asked, choice=limit_alone).amount()
    words = minutes.counted(amount, quantity)
    return Clause(c.Had(quantity, int(minute), low, high), f"{words} at {clock(60 * minute)}")


_RESULTS = ("win", "loss", "tie", "unknown")
_MODES = ("1v1", "team", "ffa", "archon", "computer", "solo", "arcade", "coop")
FIELDS = {
    "player": Field("a player's name or handle", _player),
    "race": _one_of("the player's race", "race", RACES, "race", "as {}"),
    "vs": _one_of("the opponent's race", "opponent_race", RACES, "race", "against {}"),
    "matchup": Field("both, such as ZvP", _matchup, lambda _: MATCHUPS),
    "result": _one_of("win or loss", "result", _RESULTS, "result", "result {}"),
    "league": Field("the player's league, or a range: gold-diamond", _league, lambda _: LEAGUES),
    "mmr": _number("3000-3500, or >3000", "mmr", "MMR"),
    "apm": _number("100-200, or >200", "apm", "APM"),
    "map": Field("a map's name, or part of it", _map, lambda known: known.maps),
    "patch": Field("5.0, or 5.0.14", _patch),
    "era": _one_of(
        "the starting workers: 6, 12 or 8", "era", ("6", "12", "8"), "era", "{} starting workers"
    ),
    "mode": _one_of("1v1, team and so on", "mode", _MODES, "mode", "mode {}"),
    "length": _number("<10:00, or 10:00-20:00", "seconds", "length"),
    "after": Field("on or after a date: 2023-01-01", _after),
    "before": Field("before a date", _before),
    "opening": Field("a named opening", _opening, lambda known: known.openings),
    "build": Field('the first buildings: "Hatchery > Extractor"', _build),
    "made": Field(
        "a unit, building or upgrade, and when: Stargate<4:00",
        _made,
        lambda _: makeable(),
        "name and time",
    ),
    "moment": Field(
        "a costly moment, and when: supply-block>6:00",
        _moment,
        lambda _: tuple(moments.KINDS),
        "name and time",
    ),
    "episode": of_layer(LAYER_OF["episode"], "an episode, and when: harass<4:00"),
    "plan": of_layer(LAYER_OF["plan"], "the player's plan"),
    "sequence": Field(
        'labels in a row: "SCOUT > DEFEND"; with >>, any time later', _sequence, _in_order
    ),
    "name": Field("part of a player's, map's or file's name", lambda one: in_names([one.value])),
    "human": _one_of("no, for computers and bots", "human", ("yes", "no"), "answer", "human: {}"),
    "folder": Field("a folder or zip that the file came in", _folder),
    "replay": Field("a file's SHA-256, or its start", _replay),
}
_YIELDING = ("build", "name", "human")
"""Fields that give way to a layer of the same name, which an older project may have."""


def field_named(vocabulary: Vocabulary, name: str) -> Field | None:
    """The field of this name. A layer's name is a field too."""
    if name in FIELDS and name not in _YIELDING:
        return FIELDS[name]
    layer = find_name(list(vocabulary.layers), name)
    return of_layer(layer) if layer else FIELDS.get(name)
