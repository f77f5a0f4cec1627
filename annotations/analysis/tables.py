"""One game as rows of the tables that docs/python.md describes."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from annotations.analysis import economy, measures, minutes, openings, pace
from annotations.analysis.frames import ACTION_KINDS, BENCHMARKS, ROLES, Sheet, Words
from annotations.analysis.game import Analysis
from annotations.analysis.losses import last_types
from annotations.analysis.maps import map_key
from annotations.analysis.positions import Positions, camera
from annotations.analysis.search.vocabulary import folders_of
from annotations.analysis.state import topic_of
from annotations.analysis.state.whereabouts import without_stand_ins
from annotations.replays import Game, Morphs, Owners, Player, Tracker, league_name
from annotations.replays.names.vocabulary import Role, column
from annotations.segments import EPISODES, SEGMENTS, Segmentation

# The game gives each player these for its own use. Nobody sees them.
_UNSEEN = re.compile("Beacon|Dummy|Placeholder")
# The columns of `economy` that come from the state.
_COUNTED = ("bases", "upgrades", "value_lost", "value_killed")


@dataclass(frozen=True)
class LayerInfo:
    kind: str
    names: tuple[str, ...]


class Skill(NamedTuple):
    """A league model's prediction."""

    league: str | None = None
    mmr: float | None = None

    @classmethod
    def of(cls, league: Mapping[str, Any] | None) -> "Skill":
        """From a league as the API gives it."""
        return cls(league["name"], league["mmr"] and league["mmr"]["estimate"]) if league else cls()


@dataclass(frozen=True, eq=False)
class LabelledGame:
    """A game, with what people and models say of it. Players go by their number."""

    analysis: Analysis
    file: str
    layers: Mapping[str, LayerInfo] = field(default_factory=dict)
    ratings: Mapping[int, Skill] = field(default_factory=dict)
    definitions: Sequence[openings.Definition] = openings.DEFAULTS
    folders: str = ""
    """As `folders_of` gives them, where `file` has none."""
    benchmarks: Callable[[Analysis, Player], Sequence[tuple[Any, ...]]] = lambda *_: ()
    """A model's rows for one player, in the order of the table's columns."""

    @property
    def game(self) -> Game:
        return self.analysis.game

    def labels(self, layer: str) -> dict[int, Segmentation]:
        """By player."""
        found = self.analysis.labels.get(layer)
        return {n: one for n, one in found.players.items() if one} if found else {}

    def sheet(self, table: str) -> Sheet:
        """A layer's table is named "layer NAME"."""
        if table.startswith("layer "):
            return _layer(self, table.removeprefix("layer "))
        return _SHEETS[table](self)


def _games(reading: LabelledGame) -> Sheet:
    game = reading.game
    row = {"file": reading.file, "version": game.version, "map": game.map_name, "mode": game.mode}
    return [
        {
            **row,
            "played_at": game.played_at,
            "seconds": round(game.seconds(), 2),
            "era": game.starting_workers,
            "tracker_events": game.tracker is not None,
            "verdict": reading.analysis.verdict,
            "_map": (map_key(game), game.map_name, game.map_name_english),
            "_folders": reading.folders or folders_of(reading.file),
        }
    ]


def _players(reading: LabelledGame) -> Sheet:
    game, sheet = reading.game, Sheet()
    for player, summary in zip(game.players, reading.analysis.summaries, strict=True):
        others = [other.race for other in game.players if other is not player]
        raw, effective = pace.rates(player.actions) if len(player.actions) else (None, None)
        labels = {
            layer: found[player.number]
            for layer in reading.layers
            if player.number in (found := reading.labels(layer))
        }
        plan, rating = labels.get("plan"), reading.ratings.get(player.number, Skill())
        opening = openings.name_of(reading.definitions, player.race, summary.steps, summary.made)
        sheet.append(
            {
                "name": player.name,
                "race": player.race,
                "result": player.result,
                "team": player.team,
                "human": player.human,
                "player": player.number,
                "handle": player.handle or None,
                "opponent_race": others[0] if len(others) == 1 else None,
                "league": league_name(player.league),
                "mmr": player.mmr,
                "apm": raw if player.apm is None else player.apm,
                "apm_source": "game" if player.apm is not None else "raw" if raw else None,
                "raw_apm": raw,
                "effective_apm": effective,
                "plan": plan.labels[plan.spans[0, 2]] if plan else None,
                "plan_source": plan.source if plan else None,
                "opening": opening,
                "predicted_league": rating.league,
                "predicted_mmr": rating.mmr,
                "era": summary.era,
                "_measures": summary.measures.tobytes(),
                "_steps": summary.steps,
                "_minutes": minutes.of_player(reading.analysis, player.number),
                "_labels": {
                    layer: (
                        own.source,
                        _measured(reading.analysis, player, reading.layers[layer], own),
                        own.lacked,
                    )
                    for layer, own in labels.items()
                },
            }
        )
    return sheet


def _measured(analysis: Analysis, player: Player, layer: LayerInfo, labels: Segmentation) -> bytes:
    codes = labels.codes({name: place for place, name in enumerate(layer.names)})
    times = analysis.times(player.number, layer.kind, labels).round(2)
    swings = measures.swings(analysis, player.number, times) if layer.kind == EPISODES else None
    starts, ends = times.T
    game = analysis.game
    return measures.of_labels(codes, starts, ends, game.seconds(game.end_loop), layer.kind, swings)


def _layer(reading: LabelledGame, name: str) -> Sheet:
    game, layer, sheet = reading.game, reading.layers[name], Sheet()
    for number, labels in sorted(reading.labels(name).items()):
        start, end, label = labels.spans.T
        piece: dict[str, Any] = {"player": number, "label": Words(label, labels.labels)}
        piece |= {"source": labels.source, "confidence": labels.confidence}
        if layer.kind == SEGMENTS:
            actions = game.player(number).actions
            times = actions.seconds().round(2)
            lasts = reading.analysis.times(number, layer.kind, labels)
            piece |= {"start": start, "end": end, "seconds": np.diff(lasts)[:, 0].round(2)}
            piece |= {"start_time": times[start], "end_time": times[end - 1]}
        elif layer.kind == EPISODES:
            piece |= {"start_time": _seconds(game, start), "end_time": _seconds(game, end)}
        sheet.append(piece)
    return sheet


def _seconds(game: Game, loops: NDArray[np.integer], decimals: int = 2) -> NDArray[np.float64]:
    return np.where(loops < 0, np.nan, (loops / game.loops_per_second).round(decimals))


def _actions(reading: LabelledGame) -> Sheet:
    sheet = Sheet()
    for player in reading.game.players:
        actions, clean = player.actions, player.actions.clean
        lines, places = actions.text_table()
        sheet.append(
            {
                **{key: getattr(clean, key) for key in ("count", "x", "y")},
                "player": player.number,
                "time": actions.seconds().round(2),
                "kind": Words(clean.kind, ACTION_KINDS),
                "name": Words(clean.name, actions.strings),
                "text": Words(places.astype(np.int32), lines),
                "action": np.arange(len(clean), dtype=np.int32),
            }
        )
    return sheet


def _players_units(game: Game, tracker: Tracker) -> NDArray[np.bool_]:
    seen = np.array([not _UNSEEN.search(name) for name in tracker.strings])
    numbers = [player.number for player in game.players]
    return seen[tracker.units.type] & np.isin(tracker.units.owner, numbers)


def _units(reading: LabelledGame) -> Sheet:
    game, tracker, lost = reading.game, reading.game.tracker, reading.analysis.losses
    if tracker is None or lost is None:
        return []
    units, rows = tracker.units, np.flatnonzero(_players_units(game, tracker))
    last, fake = last_types(tracker)[rows], reading.analysis.hallucinated[rows]
    fight = np.zeros(len(units.tag), np.intp)
    fight[lost.unit] = reading.analysis.fight_of + 1
    dead, killer, by = units.died[rows] >= 0, units.killer[rows], units.killer_unit[rows]
    return [
        {
            "unit": units.tag[rows],
            "player": units.owner[rows],
            "name": Words(units.type[rows], tracker.strings),
            "born_time": _seconds(game, units.begun[rows]),
            "died_time": _seconds(game, units.died[rows]),
            "done_time": _seconds(game, units.done[rows]),
            "last_name": Words(last, tracker.strings),
            "role": Words(column(tracker.strings, "role")[last].astype(np.uint8), ROLES),
            "lost": np.isin(rows, lost.unit),
            "hallucinated": fake,
            "value": reading.analysis.values[last] * ~fake,
            "born_x": units.x[rows],
            "born_y": units.y[rows],
            "died_x": np.where(dead, units.died_x[rows], np.nan),
            "died_y": np.where(dead, units.died_y[rows], np.nan),
            "killer_player": np.where(killer > 0, killer, np.nan),
            "killer_unit": np.where(by >= 0, units.tag[by], np.nan),
            "fight": np.where(fight[rows] > 0, fight[rows], np.nan),
        }
    ]


def snapshot(game: Game, positions: Positions | None, time: ArrayLike) -> Sheet:
    """The players' living units at one time or at rising ones, each as what it was and whose.

    There are none after the replay's end. Several times are told apart by a column `time`.
    """
    tracker, times = game.tracker, np.array(time, np.float64, ndmin=1)
    times = times[(times >= 0) & (times <= round(game.seconds(), 2))]
    if tracker is None or positions is None or not len(times):
        return []
    units, morphs, owners = tracker.units, tracker.morphs, tracker.owners
    loops = (times * game.loops_per_second).round(3)
    found = positions.at(loops, np.flatnonzero(_players_units(game, tracker)))

    def then(first: NDArray[Any], changes: Morphs | Owners, new: NDArray[Any]) -> NDArray[Any]:
        """Each row's value, from the units' first ones and their changes."""
        values, changed = first.take(found.unit), np.zeros(len(first), np.bool_)
        changed[changes.unit] = True
        rows = np.flatnonzero(changed.take(found.unit))
        distinct, column = np.unique(changes.unit, return_inverse=True)
        latest = np.zeros((len(loops) + 1, len(distinct)), np.int32)
        latest[loops.searchsorted(changes.loop), column] = np.arange(1, len(new) + 1)
        np.maximum.accumulate(latest, out=latest)
        last = latest[found.time[rows], (changed.cumsum() - 1).take(found.unit[rows])]
        values[rows[last > 0]] = new[last[last > 0] - 1]
        return values

    piece = {
        "unit": units.tag.take(found.unit),
        "player": then(units.owner, owners, owners.owner),
        "name": Words(then(units.type, morphs, morphs.type), tracker.strings),
        "x": found.x.astype(float).round(1),
        "y": found.y.astype(float).round(1),
        "carried": found.carrier >= 0,
    }
    return [piece | {"time": times.take(found.time)} if np.ndim(time) else piece]


def state(analysis: Analysis, families: bool = True) -> Sheet:
    """A piece for each player. What the replay does not record is missing.

    Without the families, such as `has:Marine`, all games have the same quantities.
    """
    now, tracked = analysis.state, analysis.game.tracker is not None
    found = without_stand_ins(now.columns())
    found = {name: rows for name, rows in found.items() if families or ":" not in name}
    known = {name for name in found if tracked or not topic_of(name).tracked}
    return [
        {"player": player.number, "time": now.seconds.round(2)}
        | {name: rows[row] if name in known else None for name, rows in found.items()}
        for row, player in enumerate(analysis.game.players)
    ]


def _economy(reading: LabelledGame) -> Sheet:
    game, sampled, sheet = reading.game, reading.analysis.sampled, Sheet()
    for number, stats in reading.analysis.samples.items():
        own = sampled.loops.searchsorted(stats.loop)
        counted = {name: sampled.of(number, name)[own] for name in _COUNTED}
        chance = reading.analysis.chance and reading.analysis.chance.of(number)[own].round(3)
        timed = {"time": _seconds(game, stats.loop), "win_chance": chance}
        sheet.append(economy.quantities(stats) | counted | timed)
    return sheet


def _armies(reading: LabelledGame) -> Sheet:
    game, sampled, sheet = reading.game, reading.analysis.sampled, Sheet()
    if game.tracker is None:
        return sheet
    army = column(game.tracker.strings, "role") == Role.ARMY
    names = sorted(compress(game.tracker.strings, army))
    counts = np.array([sampled[f"has:{name}"] for name in names])
    for number, stats in reading.analysis.samples.items() if names else ():
        own = counts[:, game.players.index(game.player(number))].T
        own = own[sampled.loops.searchsorted(stats.loop)]
        sample, name = own.nonzero()
        piece = {"player": number, "time": _seconds(game, stats.loop)[sample]}
        sheet.append(piece | {"name": Words(name, names), "count": own[sample, name]})
    return sheet


def _cameras(reading: LabelledGame) -> Sheet:
    moves = {player.number: camera(player) for player in reading.game.players}
    return [
        {"player": number, "time": _seconds(reading.game, loop), "x": x, "y": y}
        for number, (loop, x, y) in moves.items()
    ]


def _builds(reading: LabelledGame) -> Sheet:
    """Those that were begun in the same loop, and finished in the same, are one row."""
    game, made, sheet = reading.game, reading.analysis.production, Sheet()
    done = np.where(made.finished, made.done, -1)
    for player in game.players:
        rows = np.flatnonzero(made.player == player.number)
        keys = np.array([made.cancelled[rows], done[rows], made.name[rows], made.begun[rows]])
        order = np.lexsort(keys)
        starts = np.flatnonzero(np.diff(keys[:, order], prepend=-2).any(axis=0))
        first, counts = order[starts], np.diff(starts, append=len(rows))
        rows = rows[first]
        sheet.append(
            {
                "player": player.number,
                "time": (made.begun[rows] / game.loops_per_second).round(1),
                "supply": economy.supply_at(
                    reading.analysis.samples.get(player.number), made.begun[rows]
                ),
                "name": Words(made.name[rows], made.names),
                "count": counts,
                "cancelled": made.cancelled[rows],
                "kind": Words(made.kind[rows], ACTION_KINDS),
                "done_time": _seconds(game, done[rows], 1),
            }
        )
    return sheet


def _fights(reading: LabelledGame) -> Sheet:
    return [
        {
            **side,
            "x": fight["x"],
            "y": fight["y"],
            "fight": number,
            "start_time": fight["start"],
            "end_time": fight["end"],
            "ahead": fight["ahead"] == player.team,
        }
        for number, fight in enumerate(reading.analysis.fights, 1)
        for player, side in zip(reading.game.players, fight["players"], strict=True)
    ]


def _moments(reading: LabelledGame) -> Sheet:
    in_order = sorted(reading.analysis.moments, key=lambda one: (one["player"], one["start"]))
    return [{**one, "start_time": one["start"], "end_time": one["end"]} for one in in_order]


def _benchmarks(reading: LabelledGame) -> Sheet:
    sheet = Sheet()
    for player in reading.game.players:
        if rows := reading.benchmarks(reading.analysis, player):
            names, *numbers = zip(*rows, strict=True)
            piece = {"player": player.number, "measure": Words(np.arange(len(names)), names)}
            sheet.append(piece | dict(zip(BENCHMARKS, np.array(numbers), strict=True)))
    return sheet


_SHEETS: dict[str, Callable[[LabelledGame], Sheet]] = {
    "games": _games,
    "players": _players,
    "actions": _actions,
    "units": _units,
    "economy": _economy,
    "armies": _armies,
    "cameras": _cameras,
    "builds": _builds,
    "fights": _fights,
    "moments": _moments,
    "benchmarks": _benchmarks,
}
TABLES = tuple(_SHEETS)
"""Those that are no layer's."""
