"""What each player made, and when they began it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypedDict

import numpy as np
from numpy.typing import NDArray

from annotations.analysis import starts
from annotations.analysis.economy import supply_at
from annotations.analysis.losses import Mask, data_build, named
from annotations.replays import Game, Kind, Player, Tracker, UnitClass
from annotations.replays.kinds import FASTER, MAKING
from annotations.replays.names.vocabulary import Role, column, facts_of, research_loops

if TYPE_CHECKING:
    from annotations.analysis.game import Analysis

BUILD_ORDER_LOOPS = round(8 * 60 * FASTER)
_SAME_ROUND_SECONDS = 10
# These change back and forth for nothing. So "Warp Gate" in a build is always the research.
_MODES = ("Hellion", "Hellbat", "Gateway", "Warp Gate")
_REPLACED_SECONDS = 60

StepKind = Literal["train", "build", "upgrade", "research"]
_KINDS: dict[int, StepKind] = {
    Kind.TRAIN: "train", Kind.BUILD: "build", Kind.UPGRADE: "upgrade", Kind.RESEARCH: "research",
}  # fmt: skip
_FINISHED, _CANCELLED, _UNFINISHED = range(3)
# player, name, kind, begun, done, outcome, x, y
_Part = tuple[Any, ...]


@dataclass(frozen=True, eq=False)
class Production:
    """Every unit, building and upgrade that was paid for, in the order in which they were begun.

    The tracker sees a building or a warp-in begin. Of the rest it sees only the end, so they are
    dated back (see `starts`), and one that was never finished is missing. Without tracker
    events these are the orders, some of which made nothing.
    """

    names: tuple[str, ...]
    player: NDArray[np.int64]
    name: NDArray[np.int64]
    """Index into `names`."""
    kind: NDArray[np.int64]
    """A `Kind`."""
    begun: NDArray[np.int64]
    done: NDArray[np.int64]
    """When it was finished, cancelled or destroyed; the game's end if none of these."""
    finished: NDArray[np.bool_]
    """Whether the tracker saw it finished before the game was decided."""
    cancelled: NDArray[np.bool_]
    x: NDArray[np.int64]
    """Where it appeared, or -1."""
    y: NDArray[np.int64]


class BuildStep(TypedDict):
    time: Annotated[float, "When the first was begun."]
    supply: Annotated[int | None, "At the tracker's last sample before then."]
    name: str
    count: Annotated[int, "How many were begun within 10 s."]
    kind: StepKind
    cancelled: Annotated[bool, "Whether the player gave it up before it was finished."]


class Making(TypedDict):
    name: str
    kind: StepKind
    start: float
    end: float
    count: int


def production(game: Game, fake: Mask) -> Production:
    if game.tracker:
        names, parts = game.tracker.strings, list(_tracked(game, game.tracker, fake))
    else:
        index: dict[str, int] = {}
        parts = [_ordered(game, player, index) for player in game.players]
        names = tuple(index)
    table = np.concatenate([np.array(np.broadcast_arrays(*part), np.int64) for part in parts], 1)
    players = [player.number for player in game.players]
    table = table[:, np.isin(table[0], players) & (table[3] <= game.end_loop)]
    table[5, (table[4] > game.end_loop) & (table[5] == _FINISHED)] = _UNFINISHED
    table[3:5] = table[3:5].clip(0, game.end_loop)
    player, name, kind, begun, done, outcome, x, y = table[:, np.lexsort(table[[1, 2, 3]])]
    finished, cancelled = outcome == _FINISHED, outcome == _CANCELLED
    return Production(names, player, name, kind, begun, done, finished, cancelled, x, y)


def _tracked(game: Game, tracker: Tracker, fake: Mask) -> Iterator[_Part]:
    units, strings = tracker.units, tracker.strings
    role, building = column(strings, "role"), column(strings, "building")

    def dated(unit: Any, name: Any, done: Any) -> NDArray[np.int64]:
        begun = np.array(done, np.int64)
        for player in game.players:
            own = units.owner[unit] == player.number
            begun[own] = starts.trained(game, tracker, player, unit[own], name[own], done[own])
        return begun

    rows = np.flatnonzero((role[units.type] >= Role.WORKER) & (units.begun > 0))
    rows = rows[~fake[rows] & (units.begun[rows] <= game.end_loop)]
    owner, name, seen, done, died, killer, x, y = (
        values[rows]
        for values in (
            units.owner, units.type, units.begun, units.done, units.died, units.killer, units.x,
            units.y,
        )
    )  # fmt: skip
    begun, born = seen.astype(np.int64), done == seen
    begun[born] = dated(rows[born], name[born], done[born])
    cancelled = (done < 0) & (died >= 0) & ((killer == 0) | (killer == owner))
    ended = np.where(done >= 0, done, np.where(died >= 0, died, game.end_loop))
    outcome = np.select([done >= 0, cancelled], [_FINISHED, _CANCELLED], _UNFINISHED)
    yield owner, name, np.where(building[name], Kind.BUILD, Kind.TRAIN), begun, ended, outcome, x, y

    morphs = tracker.morphs
    rows = np.flatnonzero(role[morphs.type] >= Role.WORKER)
    rows = rows[np.argsort(morphs.unit[rows], kind="stable")]
    unit, name, done = morphs.unit[rows], morphs.type[rows], morphs.loop[rows]
    was = np.where(np.diff(unit, prepend=-1) == 0, np.roll(name, 1), units.type[unit])
    new = (name != was) & ~named(tracker, *_MODES)[name] & (done <= game.end_loop)
    unit, name, done = unit[new], name[new], done[new]
    kind = np.where(building[name], Kind.UPGRADE, Kind.TRAIN)
    begun = dated(unit, name, done)
    yield units.owner[unit], name, kind, begun, done, _FINISHED, units.x[unit], units.y[unit]

    yield _researched(game, tracker)


def _researched(game: Game, tracker: Tracker) -> _Part:
    upgrades, times = tracker.upgrades, research_loops(data_build(game))
    found: dict[tuple[int, int], tuple[int, ...]] = {}
    numbers = {player.number for player in game.players}
    for done, number, name in zip(
        upgrades.loop.tolist(), upgrades.player.tolist(), upgrades.name.tolist(), strict=True
    ):
        words = tracker.strings[name]
        if not (0 < done <= game.end_loop and number in numbers and words in times):
            continue
        begun = starts.researched(tracker, game.player(number), words, done, times[words])
        kind = Kind.UPGRADE if " Level " in words else Kind.RESEARCH
        found.setdefault((number, name), (number, name, kind, begun, done, _FINISHED, -1, -1))
    return tuple(np.array(list(found.values()), np.int64).reshape(-1, 8).T)


def _ordered(game: Game, player: Player, index: dict[str, int]) -> _Part:
    """An order that a later one plainly repeats or replaces is left out."""
    raw, strings, build = player.actions.raw, player.actions.strings, data_build(game)
    research, rate = research_loops(build), game.loops_per_second
    rows = np.flatnonzero(np.isin(raw.kind, MAKING))
    columns = (raw.loop, raw.kind, raw.name, raw.selection_class, raw.selection_size, raw.x, raw.y)
    kept: list[tuple[int, ...]] = []
    researched: set[str] = set()
    sites: dict[int, tuple[int, float, float]] = {}
    replaced: set[int] = set()
    presses: dict[str, list[int]] = {}
    for loop, kind, name, sort, size, x, y in zip(
        *(c[rows].tolist() for c in columns), strict=True
    ):
        words, count = strings[name], 1
        facts = facts_of(words, build)
        loops = facts.build_loops
        if kind == Kind.RESEARCH or " Level " in words:
            count, loops = words not in researched, research.get(words, 0)
            researched.add(words)
        elif not facts.is_loss or (kind == Kind.UPGRADE and words in _MODES):
            continue
        elif kind == Kind.BUILD and facts.role != Role.ADD_ON:
            sites = {i: s for i, s in sites.items() if loop - s[0] <= _REPLACED_SECONDS * rate}
            reach = max(facts.footprint, 2)
            replaced |= {i for i, s in sites.items() if max(abs(s[1] - x), abs(s[2] - y)) < reach}
            sites[len(kept)] = loop, x, y
        else:
            # A held key gives more presses than the larvae or buildings can follow.
            recent = [at for at in presses.get(words, []) if loop - at < loops]
            room = max(size, 1) * (2 if kind == Kind.TRAIN and sort != UnitClass.LARVA else 1)
            if sort == UnitClass.LARVA:
                recent = [at for at in recent if loop - at < 2 * rate]
            count = (len(recent) < room) * (2 if words == "Zergling" else 1)
            presses[words] = recent + [loop] * bool(count)
        place = (int(x), int(y)) if x >= 0 else (-1, -1)
        row = player.number, index.setdefault(words, len(index)), kind, loop, loop + loops
        kept += [(*row, _UNFINISHED, *place)] * count
    left = [row for place, row in enumerate(kept) if place not in replaced]
    return tuple(np.array(left, np.int64).reshape(-1, 8).T)


def rounds(analysis: "Analysis", player: Player) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The rows of `production` that are first of their kind in 10 s, and how many each heads."""
    game, made = analysis.game, analysis.production
    rows = np.flatnonzero(made.player == player.number)
    within = _SAME_ROUND_SECONDS * game.loops_per_second
    keys = (made.name[rows] * 2 + made.cancelled[rows]).tolist()
    latest: dict[int, tuple[int, int]] = {}
    counts: dict[int, int] = {}
    for row, key, begun in zip(rows.tolist(), keys, made.begun[rows].tolist(), strict=True):
        if key not in latest or begun - latest[key][1] > within:
            latest[key] = row, begun
            counts[row] = 0
        counts[latest[key][0]] += 1
    return np.array(list(counts), np.intp), np.array(list(counts.values()), np.intp)


def build_order(
    analysis: "Analysis", player: Player, until: int = BUILD_ORDER_LOOPS
) -> list[BuildStep]:
    """What was begun up to a loop, without workers. By default, the first eight real minutes."""
    game, made = analysis.game, analysis.production
    rows, counts = rounds(analysis, player)
    shown = made.begun[rows] <= until
    shown &= column(made.names, "role")[made.name[rows]] != Role.WORKER
    rows, counts = rows[shown], counts[shown]
    supplies = supply_at(analysis.samples.get(player.number), made.begun[rows])
    return [
        BuildStep(
            time=round(game.seconds(int(made.begun[row])), 1),
            supply=None if np.isnan(supply) else int(supply),
            name=made.names[made.name[row]],
            count=count,
            kind=_KINDS[int(made.kind[row])],
            cancelled=bool(made.cancelled[row]),
        )
        for row, count, supply in zip(rows.tolist(), counts.tolist(), supplies, strict=True)
    ]


def making(analysis: "Analysis", player: Player) -> list[Making]:
    """All that the player made, with workers. Those begun and ended in one second are one entry."""
    game, made = analysis.game, analysis.production
    own = made.player == player.number
    times = (np.array([made.begun[own], made.done[own]]) / game.loops_per_second).round()
    rows, counts = np.unique(
        np.column_stack([*times, made.name[own], made.kind[own]]), axis=0, return_counts=True
    )
    return [
        Making(name=made.names[int(name)], kind=_KINDS[kind], start=start, end=end, count=count)
        for (start, end, name, kind), count in zip(rows.tolist(), counts.tolist(), strict=True)
    ]
