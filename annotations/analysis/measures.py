"""The numbers by which groups of games are compared: from the replay, and from a layer's labels.

Each player's game is summarised once, in a few bytes, so that a comparison unpacks no game.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from math import nan
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from annotations.analysis import minutes, pace
from annotations.analysis.economy import quantities
from annotations.analysis.moments import KINDS, Moment
from annotations.replays import Event, Kind, Player, clock
from annotations.replays.names.vocabulary import Role, unit_facts
from annotations.segments import EPISODES, SEGMENTS

if TYPE_CHECKING:
    from annotations.analysis.game import Analysis

Unit = Literal["share", "clock", "number"]

VERSION = 3
"""Rises when `of_labels` would give other bytes."""

APM = "Raw APM"
THEN = " > "
"""Between the labels of a sequence, as in a search."""
_MARKS = (240, 360, 480, 600)
_CURVES = {
    "Workers": "workers",
    "Bases": "bases",
    "Supply": "supply_used",
    "Army value": "army_value",
    "Income": "income",
}
"""By title, a column of the state."""
_PAUSE_SECONDS = 2
_HABITS: dict[str, Unit] = {
    APM: "number",
    "Effective APM": "number",
    "Camera moves a minute": "number",
    "Selections made by hotkey": "share",
    "Control groups used": "number",
    "Orders that are queued": "share",
    "Time in pauses of over 2 s": "share",
    "Time supply blocked": "share",
    "Mean bank": "number",
}


@dataclass(frozen=True)
class Measure:
    name: str
    topic: str
    """"habits", "economy", "moments", "buildings", "units", "openings", or a layer's name."""
    unit: Unit

    def shown(self, value: float) -> str:
        # A mean of zeros comes out of the regression as 1e-17, of either sign.
        value = round(value, 6) + 0.0
        if self.unit == "clock":
            return clock(max(value, 0))
        if self.unit == "share":
            return f"{value:.1%}" if 0 < abs(value) < 0.1 else f"{value:.0%}"
        return f"{value:,.{0 if abs(value) >= 100 else 1 if abs(value) >= 10 else 2}f}"


@dataclass(frozen=True, eq=False)
class Block:
    """Some measures of many players' games."""

    measures: Sequence[Measure]
    values: NDArray[np.float32]
    """A row for each measure and a column for each game. NaN where it does not apply."""
    time: Callable[[int, int], float] = lambda measure, game: nan
    """When to look in a game to see a measure, or NaN."""
    sources: Sequence[str | None] | None = None
    """Whose labels each game has."""
    layer: str = ""
    lacked: Mapping[str, NDArray[np.bool_]] = field(default_factory=dict)
    """By a label's name, the games that were labelled before it existed."""


def _moment_names(kind: str) -> tuple[str, str]:
    return f"{KINDS[kind].many} per 10 min", f"First {KINDS[kind].one}"


def _catalogue() -> Iterator[tuple[Measure, str | float]]:
    """Each with the time of its examples, or the name of the measure that holds it."""
    for name, unit in _HABITS.items():
        yield Measure(name, "habits", unit), nan
    for mark in _MARKS:
        for curve in _CURVES:
            yield Measure(f"{curve} at {clock(mark)}", "economy", "number"), mark
    for kind in KINDS:
        rate, first = _moment_names(kind)
        yield Measure(rate, "moments", "number"), first
        yield Measure(first, "moments", "clock"), first
    for name, facts in unit_facts().items():
        first = f"First {name}"
        if name != "Warp Gate" and facts.building and facts.is_loss:
            yield Measure(f"Builds {name}", "buildings", "share"), first
            yield Measure(first, "buildings", "clock"), first
        elif facts.role == Role.ARMY:
            yield Measure(f"Makes {name}", "units", "share"), first
            yield Measure(first, "units", "clock"), first
    for name in ("Command Center", "Nexus", "Hatchery"):
        yield Measure(f"Second {name}", "buildings", "clock"), f"Second {name}"


MEASURES, _WHEN = zip(*_catalogue(), strict=True)
_PLACES = {measure.name: place for place, measure in enumerate(MEASURES)}


@cache
def _none_made(race: str) -> list[int]:
    own = [name for name, facts in unit_facts().items() if facts.race == race]
    names = [f"{verb} {name}" for name in own for verb in ("Builds", "Makes")]
    return [_PLACES[name] for name in names if name in _PLACES]


def of_player(
    analysis: "Analysis",
    player: Player,
    made: Mapping[str, Sequence[float]],
    moments: Sequence[Moment],
) -> NDArray[np.float32]:
    """One value for each of `MEASURES`. "First Nexus" is the first that was built."""
    values = np.full(len(MEASURES), nan, np.float32)
    found = dict(_habits(player)) | dict(_economy(analysis, player, moments))
    if analysis.game.tracker or player.human:
        values[_none_made(player.race)] = 0
    for name, times in made.items():
        found |= {f"Builds {name}": 1, f"Makes {name}": 1, f"First {name}": times[0]}
        found[f"Second {name}"] = times[1] if times[1:] else nan
    known = found.keys() & _PLACES.keys()
    values[[_PLACES[name] for name in known]] = [found[name] for name in known]
    return values


def _habits(player: Player) -> Iterator[tuple[str, float]]:
    actions, raw = player.actions, player.actions.raw
    if not len(actions):
        return
    seconds = pace.last_time(actions)
    yield from zip((APM, "Effective APM"), pace.rates(actions), strict=True)
    camera, select = raw.kind == Kind.CAMERA, raw.kind == Kind.SELECT
    recalled, order = raw.event == Event.GROUP_RECALL, raw.event >= Event.COMMAND
    gaps = np.diff(raw.loop[~camera]) / actions.loops_per_second
    yield "Camera moves a minute", 60 * np.count_nonzero(camera) / seconds
    yield "Selections made by hotkey", recalled[select].mean() if select.any() else nan
    yield "Control groups used", int((np.bincount(raw.group[recalled].clip(0)) >= 3).sum())
    yield "Orders that are queued", raw.queued[order].mean() if order.any() else nan
    yield "Time in pauses of over 2 s", gaps[gaps > _PAUSE_SECONDS].sum() / seconds


def _economy(
    analysis: "Analysis", player: Player, moments: Sequence[Moment]
) -> Iterator[tuple[str, float]]:
    stats = analysis.samples.get(player.number)
    if stats is None:
        return
    seconds, sampled = stats.loop / analysis.game.loops_per_second, quantities(stats)
    yield "Time supply blocked", float(sampled["supply_blocked"].mean())
    yield "Mean bank", sampled["bank"].mean()
    state = minutes.state(analysis)
    for name, column in _CURVES.items():
        for time, value in zip(state.seconds.round(), state.of(player.number, column), strict=True):
            yield f"{name} at {clock(time)}", value
    for kind in KINDS:
        rate, first = _moment_names(kind)
        starts = [moment["start"] for moment in moments if moment["kind"] == kind]
        yield rate, 600 * len(starts) / max(seconds[-1], 1)
        yield first, min(starts, default=nan)


def game_block(blobs: Sequence[bytes | memoryview]) -> Block:
    """From the bytes of each game's `Summary.measures`."""
    values = np.frombuffer(b"".join(blobs), np.float32).reshape(len(blobs), len(MEASURES)).T

    def time(measure: int, game: int) -> float:
        when = _WHEN[measure]
        return float(values[_PLACES[when], game] if isinstance(when, str) else when)

    return Block(MEASURES, values, time)


def opening_block(openings: Sequence[str | None], races: Sequence[str]) -> Block:
    """An opening applies to the races that play it."""
    played = Counter(zip(openings, races, strict=True))
    names = sorted({name for name, _ in played if name})
    codes = {pair: code for code, pair in enumerate(played)}
    table = np.full((len(names), len(codes)), nan, np.float32)
    for row, name in zip(table, names, strict=True):
        row[:] = [own == name if (name, race) in played else nan for own, race in played]
    values = table[:, [codes[pair] for pair in zip(openings, races, strict=True)]]
    return Block([Measure(f"Opens {name}", "openings", "share") for name in names], values)


# A record's key is a form and up to three label ids, each one more than it is, in 20 bits each.
_RECORD = np.dtype([("key", "<i8"), ("value", "<f2"), ("time", "<f2")])
_SHARE, _RATE, _FIRST, _RUN, _TAG, _SWING = (form << 60 for form in range(6))
_BITS = 20
_MOST_RUNS = 150
SWING_PER = "Points of win chance gained per "


def swings(analysis: "Analysis", player: int, times: NDArray[np.float64]) -> NDArray[np.float64]:
    """The win chance that the player gained in each (start, end). NaN in a game without one."""
    return np.array([analysis.swing(player, *span) for span in times.tolist()], float)


def of_labels(
    labels: NDArray[np.integer],
    starts: NDArray[np.floating],
    ends: NDArray[np.floating],
    seconds: float,
    kind: str,
    swing: NDArray[np.floating] | None = None,
) -> bytes:
    """One player's spans on a layer of this kind, in order of start and in seconds."""
    ids = labels.astype(np.int64) + 1
    own, first, place = np.unique(ids, return_index=True, return_inverse=True)
    # Segments cover the time up to the player's last action, whenever the others left.
    seconds = max(float(ends[-1]) if kind == SEGMENTS and len(ends) else seconds, 1)
    parts: list[tuple[NDArray[Any], ...]]
    if kind not in (SEGMENTS, EPISODES):
        parts = [(_TAG | own, np.ones(len(own)), np.full(len(own), nan))]
    else:
        # An episode may go on after the game was decided.
        lasted = np.minimum(ends, seconds) - np.minimum(starts, seconds)
        parts = [(_SHARE | own, np.bincount(place, lasted) / seconds, starts[first])]
        if swing is not None:
            means = 100 * np.bincount(place, swing) / np.bincount(place)
            parts.append((_SWING | own, means, starts[first]))
        if kind == EPISODES:
            parts.append((_RATE | own, 600 * np.bincount(place) / seconds, starts[first]))
            parts.append((_FIRST | own, starts[first], starts[first]))
        pairs = ids[:-1] << _BITS | ids[1:]
        for runs in (pairs, pairs[:-1] << _BITS | ids[2:]):
            keys, first, counts = np.unique(runs, return_index=True, return_counts=True)
            values = counts / len(runs) if kind == SEGMENTS else np.ones(len(keys))
            parts.append((_RUN | keys, values, starts[first]))
    records = np.empty(sum(len(part[0]) for part in parts), _RECORD)
    for name, columns in zip(("key", "value", "time"), zip(*parts, strict=True), strict=True):
        records[name] = np.concatenate(columns)
    return records.tobytes()


def _labels_of(key: int, names: Mapping[int, str]) -> list[str]:
    ids = [(key >> shift) % 2**_BITS - 1 for shift in (2 * _BITS, _BITS, 0)]
    return [names.get(label, "") for label in ids if label >= 0]


def _label_measure(layer: str, kind: str, key: int, names: Mapping[int, str]) -> Measure | None:
    labels = _labels_of(key, names)
    if not all(labels):
        return None
    words = THEN.join(labels)
    forms: dict[int, tuple[str, Unit]] = {
        _SHARE: (f"Time in {words}", "share"),
        _RATE: (f"{words} per 10 min", "number"),
        _FIRST: (f"First {words}", "clock"),
        _SWING: (f"{SWING_PER}{words}", "number"),
        _RUN: (words if kind == SEGMENTS else f"Games with {words}", "share"),
        _TAG: (f"Games with {words}", "share"),
    }
    name, unit = forms[key >> 60 << 60]
    return Measure(f"{name} ({layer})", layer, unit)


def label_block(
    layer: str,
    kind: str,
    names: Mapping[int, str],
    blobs: Sequence[bytes | memoryview | None],
    sources: Sequence[str | None],
    lacked: Mapping[str, NDArray[np.bool_]] = MappingProxyType({}),
) -> Block:
    """From each game's `of_labels`, or None where it has no labels to count.

    Of the sequences, the 150 that most games have are kept, whichever group those are in.
    """
    from pandas import factorize

    records = np.frombuffer(b"".join([blob for blob in blobs if blob]), _RECORD)
    sizes = [len(blob) // _RECORD.itemsize if blob else 0 for blob in blobs]
    codes, keys = factorize(np.ascontiguousarray(records["key"]))
    common = np.lexsort((keys, -np.bincount(codes)))
    is_run = keys[common] >> 60 << 60 == _RUN
    chosen = common[~is_run | (is_run.cumsum() <= _MOST_RUNS)].tolist()
    named = {c: _label_measure(layer, kind, int(keys[c]), names) for c in chosen}
    measures = {code: measure for code, measure in named.items() if measure}
    kept = keys[list(measures)]
    # What is not kept lands in one more row.
    rows = np.full(len(keys), len(kept))
    rows[list(measures)] = np.arange(len(kept))
    values = np.zeros((len(blobs), len(kept) + 1), np.float32)
    values[:, np.flatnonzero(np.isin(kept >> 60 << 60, (_FIRST, _SWING)))] = nan
    values[np.repeat(np.arange(len(blobs)), sizes), rows[codes]] = records["value"]
    values[[blob is None for blob in blobs]] = nan
    for place, key in enumerate(kept.tolist() if lacked else ()):
        for label in lacked.keys() & _labels_of(key, names):
            values[lacked[label], place] = nan

    def time(measure: int, game: int) -> float:
        own = np.frombuffer(bytes(blobs[game] or b""), _RECORD)
        return float(np.append(own["time"][own["key"] == kept[measure]], nan)[0])

    return Block(list(measures.values()), values.T[:-1], time, sources, layer, lacked)
