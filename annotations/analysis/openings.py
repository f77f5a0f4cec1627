"""Openings: a player's first buildings, their names, and what a group of players built next."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache, lru_cache
from math import inf, sqrt
from typing import Annotated, NamedTuple, TypedDict

import numpy as np
from numpy.typing import NDArray

from annotations.replays.names.vocabulary import research_loops, unit_facts
from annotations.times import parse_time

STEPS = 12
MAX_RULE_LENGTH = 300
RULE_HELP = (
    "Conditions with commas between them, which must all hold. “Stargate”: one was begun. "
    "“2 Barracks before Factory”: the second Barracks was begun before any Factory. "
    "“proxy Barracks before 2:00”: by that time, and far from home. “no Forge before Nexus”: "
    "not so. Starting units and buildings do not count. The first rule that fits names a game."
)
_THING = re.compile(r"(?:([1-9][0-9]?) )?(proxy )?(.*)")
_Z = 1.959964


class Step(NamedTuple):
    """One of the first buildings. Supply buildings, add-ons and cancelled ones are left out."""

    name: str
    time: float
    proxy: bool = False

    @property
    def words(self) -> str:
        return f"Proxy {self.name}" if self.proxy else self.name


class Made(NamedTuple):
    name: str
    times: tuple[float, ...]
    """When each was begun, in order. Cancelled ones are left out."""


@dataclass(frozen=True)
class Definition:
    name: str
    race: str
    rule: str
    """See `RULE_HELP`."""


class OpeningError(ValueError):
    """A rule that cannot be understood."""


class _Thing(NamedTuple):
    name: str
    nth: int
    proxy: bool


class _Condition(NamedTuple):
    wanted: bool
    thing: _Thing
    before: _Thing | float


_DEFAULTS = {
    "Protoss": {
        "Cannon rush": "proxy Photon Cannon before Nexus, proxy Photon Cannon before 5:00",
        "Proxy Gateway": "proxy Gateway before Nexus, proxy Gateway before Cybernetics Core",
        "Proxy Stargate": "proxy Stargate before Nexus",
        "Proxy Robo": "proxy Robotics Facility before Nexus",
        "Nexus first": "Nexus before Gateway, Nexus before Forge",
        "Forge expand": "Forge before Gateway, Nexus before Cybernetics Core",
        "Gate expand": "Nexus before 2 Gateway, Nexus before Stargate, "
        "Nexus before Robotics Facility, Nexus before Twilight Council",
        "Four-gate": "4 Gateway before Nexus, 4 Gateway before Stargate, "
        "4 Gateway before Robotics Facility, 4 Gateway before Twilight Council",
        "One-base Dark Templar": "Dark Shrine before Nexus",
        "One-base Stargate": "Stargate before Nexus, Stargate before Robotics Facility",
        "One-base Robo": "Robotics Facility before Nexus",
        "One-base Twilight": "Twilight Council before Nexus",
        "Two-gate expand": "2 Gateway before Nexus, Nexus before 3 Gateway",
        "Three-gate expand": "3 Gateway before Nexus, Nexus before 4 Gateway",
    },
    "Terran": {
        "Proxy Barracks": "proxy Barracks before Command Center, proxy Barracks before Factory",
        "Proxy Factory": "proxy Factory before Command Center",
        "Proxy Starport": "proxy Starport before Command Center",
        "Command Center first": "Command Center before Barracks",
        "Reaper expand": "Reaper before Marine, Reaper before Factory, "
        "Command Center before Factory, Command Center before 2 Barracks",
        "One-Barracks expand": "Command Center before Factory, Command Center before 2 Barracks",
        "Three Barracks": "3 Barracks before Command Center, 3 Barracks before Factory",
        "Two Barracks": "2 Barracks before Command Center, 2 Barracks before Factory",
        "1-1-1": "Starport before Command Center, Starport before 2 Factory",
        "Factory expand": "Factory before Command Center, Command Center before Starport",
    },
    "Zerg": {
        "Proxy Hatchery": "proxy Hatchery before 2 Hatchery, proxy Hatchery before Lair",
        "Early pool": "Spawning Pool before Overlord, Spawning Pool before Hatchery",
        "Three Hatch before pool": "2 Hatchery before Spawning Pool",
        "Hatch first": "Hatchery before Spawning Pool",
        "Gas-pool": "Extractor before Spawning Pool, Spawning Pool before Hatchery",
        "Pool first": "Spawning Pool before Hatchery",
    },
}
DEFAULTS = tuple(
    Definition(name, race, rule) for race in _DEFAULTS for name, rule in _DEFAULTS[race].items()
)


@cache
def _spellings() -> dict[str, str]:
    units = [name for name, facts in unit_facts().items() if facts.is_loss]
    return {name.casefold(): name for name in (*units, *research_loops())}


def _thing(text: str, race: str) -> _Thing:
    match = _THING.fullmatch(text)
    assert match
    nth, proxy, words = match.groups()
    name = _spellings().get(words) or _spellings().get(words.removesuffix("s"))
    if name is None:
        near = get_close_matches(words, _spellings(), 1)
        hint = f" Did you mean “{_spellings()[near[0]]}”?" if near else ""
        raise OpeningError(f"“{words}” is no unit, building or upgrade.{hint}")
    facts = unit_facts().get(name)
    if facts and race and facts.race != race:
        raise OpeningError(f"{name} is {facts.race}, and this opening is {race}.")
    if proxy and not (facts and facts.building):
        raise OpeningError(f"Only a building can be a proxy, and {name} is none.")
    return _Thing(name, int(nth or 1), bool(proxy))


@lru_cache(maxsize=1024)
def parse(rule: str, race: str = "") -> tuple[_Condition, ...]:
    """Raises `OpeningError`, also for a name of another race than the one given."""
    if len(rule) > MAX_RULE_LENGTH:
        raise OpeningError(f"A rule may have at most {MAX_RULE_LENGTH} characters.")
    conditions = []
    for part in rule.casefold().split(","):
        text = " ".join(part.split())
        if not text:
            raise OpeningError("Write a condition, such as “Hatchery before Spawning Pool”.")
        first, _, second = text.removeprefix("no ").partition(" before ")
        before: _Thing | float = inf
        if ":" in second and (time := parse_time(second)) is not None:
            before = time
        elif second:
            before = _thing(second, race)
        conditions.append(_Condition(not text.startswith("no "), _thing(first, race), before))
    return tuple(conditions)


def name_of(
    definitions: Iterable[Definition], race: str, steps: Sequence[Step], made: Iterable[Made]
) -> str | None:
    """The name of the first definition that fits."""
    times = dict(made)

    def when(thing: _Thing | float) -> float:
        if not isinstance(thing, _Thing):
            return thing
        proxies = (step.time for step in steps if step.proxy and step.name == thing.name)
        found = tuple(proxies) if thing.proxy else times.get(thing.name, ())
        return found[thing.nth - 1] if len(found) >= thing.nth else inf

    for definition in definitions:
        if definition.race == race and all(
            (when(thing) < when(before)) == wanted
            for wanted, thing, before in parse(definition.rule)
        ):
            return definition.name
    return None


@dataclass(frozen=True, eq=False)
class Builds:
    """The steps of many players' games, with a row for each."""

    words: Sequence[str]
    """What each number in `names` stands for. 0 is no step."""
    names: NDArray[np.integer]
    times: NDArray[np.floating]
    won: NDArray[np.floating]
    """1, 0, or NaN where the game has no winner."""
    people: NDArray[np.integer]
    """Equal for the games of one person."""

    @classmethod
    def of(
        cls, games: Sequence[Sequence[Step]], won: NDArray[np.floating], people: NDArray[np.integer]
    ) -> "Builds":
        numbers = {"": 0}
        names, times = np.zeros((len(games), STEPS), np.int16), np.zeros((len(games), STEPS))
        for row, steps in enumerate(games):
            names[row, : len(steps)] = [numbers.setdefault(s.words, len(numbers)) for s in steps]
            times[row, : len(steps)] = [step.time for step in steps]
        return cls(list(numbers), names, times, won, people)


class NextStep(TypedDict):
    name: str
    games: int
    players: int
    share: Annotated[float, "Of the games that came this far."]
    time: Annotated[float, "The median time at which it was begun."]
    early: Annotated[float, "The first quartile."]
    late: Annotated[float, "The third quartile."]
    win_rate: Annotated[float | None, "Of the games that have a winner."]
    low: Annotated[float | None, "Wilson's 95% interval, widened for players with several games."]
    high: float | None


def following(builds: Builds, path: Sequence[str]) -> NDArray[np.intp]:
    """The rows that began with these steps."""
    rows = np.flatnonzero(builds.names[:, 0] * (len(path) <= STEPS))
    for place, words in enumerate(path[:STEPS]):
        wanted = builds.words.index(words) if words and words in builds.words else -1
        rows = rows[builds.names[rows, place] == wanted]
    return rows


def next_steps(builds: Builds, path: Sequence[str] = ()) -> list[NextStep]:
    """What was built after these steps, the commonest first."""
    if len(path) >= STEPS:
        return []
    rows = following(builds, path)
    names = builds.names[rows, len(path)]
    counts, found = np.bincount(names), []
    for name in (np.flatnonzero(counts[1:]) + 1).tolist():
        own = rows[names == name]
        early, time, late = np.percentile(builds.times[own, len(path)], [25, 50, 75]).tolist()
        rate, low, high = win_rate(builds.won[own], builds.people[own])
        found.append(
            NextStep(
                name=builds.words[name],
                games=len(own),
                players=len(np.unique(builds.people[own])),
                share=len(own) / len(rows),
                time=round(time, 1),
                early=round(early, 1),
                late=round(late, 1),
                win_rate=rate,
                low=low,
                high=high,
            )
        )
    return sorted(found, key=lambda step: (-step["games"], step["name"]))


def win_rate(
    won: NDArray[np.floating], people: NDArray[np.integer]
) -> tuple[float, float, float] | tuple[None, None, None]:
    """With Wilson's interval, on the number of games divided by their design effect (Kish)."""
    known = ~np.isnan(won)
    if not known.any():
        return None, None, None
    won, person = won[known], np.unique(people[known], return_inverse=True)[1]
    rate, games = float(won.mean()), float(len(won))
    if 0 < rate < 1:
        clustered = float((np.bincount(person, won - rate) ** 2).sum())
        games /= max(1, clustered / (games * rate * (1 - rate)))
    else:
        games = float(person.max() + 1)
    middle = (rate * games + _Z**2 / 2) / (games + _Z**2)
    half = _Z * sqrt(games * rate * (1 - rate) + _Z**2 / 4) / (games + _Z**2)
    return rate, max(middle - half, 0), min(middle + half, 1)


class BesideMedian(TypedDict):
    name: str
    nth: Annotated[int, "2 for the second of its kind."]
    time: Annotated[float | None, "In this game; null if only the group built it."]
    share: Annotated[float, "Of the group's games, those that have it among their first steps."]
    median: float | None
    early: float | None
    late: float | None


def beside_median(steps: Sequence[Step], group: Builds) -> list[BesideMedian]:
    """A game's steps, and those that most of a group has, in order of time.

    A proxy counts as the building that it is, so a second Barracks stands beside second ones.
    """
    seen, own = Counter[str](), {}
    for step in steps:
        seen[step.name] += 1
        own[step.name, seen[step.name]] = step.time
    games = int(np.count_nonzero(group.names[:, 0]))
    kinds, codes = np.unique([w.removeprefix("Proxy ") for w in group.words], return_inverse=True)
    names, known = codes[group.names], kinds.tolist()
    counts = np.bincount(names.ravel(), minlength=len(known))
    usual = {known[name] for name in np.flatnonzero(2 * counts > games).tolist()} - {""}
    found: list[tuple[float, BesideMedian]] = []
    for words in sorted(usual | seen.keys()):
        same = names == (known.index(words) if words in known else -1)
        times, nths = group.times[same], same.cumsum(axis=1)[same]
        place = 0.0
        for nth in range(1, STEPS + 1):
            theirs, time = times[nths == nth], own.get((words, nth))
            if time is None and 2 * len(theirs) <= games:
                break
            spread = np.percentile(theirs, [25, 50, 75]).round(1).tolist() if len(theirs) else None
            early, median, late = spread or (None, None, None)
            share = len(theirs) / max(games, 1)
            row = BesideMedian(
                name=words, nth=nth, time=time, share=share, median=median, early=early, late=late
            )
            place = max(place, time or median or 0)
            found.append((place, row))
    return [row for _, row in sorted(found, key=lambda pair: pair[0])]
