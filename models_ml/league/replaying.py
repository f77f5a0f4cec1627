"""What happened in a game, as a coach reads it: fights, pace and attention.

Times are seconds on the game's own clock.
"""

from collections.abc import Sequence
from math import ceil
from typing import Any

import numpy as np

from annotations.replays import ActionList, Game, Kind, UnitClass
from annotations.segments import Segment
from models_ml.league.features import last_loop
from models_ml.league.paper_features import chain_deaths, fallen

# Wider than the paper's combat, which has no workers and breaks at each pause of three seconds.
FIGHT_GAP_SECONDS = 8
FIGHT_MIN_LOSSES = 5
_MAX_STEPS = 60


def _step_seconds(game: Game) -> int:
    """The length of a step of the curves: half a minute, or more for a long game."""
    return 30 * max(1, ceil(game.seconds() / 30 / _MAX_STEPS))


def _edges(game: Game, actions: ActionList) -> np.ndarray:
    """Up to the player's last action. A last stub of time joins the step before it."""
    end, step = game.seconds(last_loop(actions)), _step_seconds(game)
    return np.append(np.arange(max(1, round(end / step))) * step, max(end, 1))


def fights(game: Game) -> list[dict[str, Any]]:
    """Runs of deaths, with what each player lost and how many units they ordered meanwhile."""
    if game.tracker is None:
        return []
    units = game.tracker.units
    rows = fallen(game, (UnitClass.ARMY, UnitClass.WORKER))
    deaths = units.died[rows]
    found = []
    for start, end in chain_deaths(deaths, game.loops_per_second, FIGHT_GAP_SECONDS, 0).tolist():
        lost = rows[slice(*np.searchsorted(deaths, [start, end + 1]))]
        if len(lost) < FIGHT_MIN_LOSSES:
            continue
        worker = units.unit_class[lost] == UnitClass.WORKER
        sides = []
        for player in game.players:
            own, raw = units.owner[lost] == player.number, player.actions.raw
            during = slice(*np.searchsorted(raw.loop, [start, end + 1]))
            sides.append(
                {
                    "player": player.number,
                    "army_lost": int((own & ~worker).sum()),
                    "workers_lost": int((own & worker).sum()),
                    "training_orders": int((raw.kind[during] == Kind.TRAIN).sum()),
                }
            )
        times = (round(game.seconds(loop), 1) for loop in (start, end))
        found.append({"start": next(times), "end": next(times), "players": sides})
    return found


def pace(game: Game, actions: ActionList) -> dict[str, Any]:
    """Actions a minute. Raw leaves out the camera; effective is what the noise rules keep."""
    edges = _edges(game, actions)
    found: dict[str, Any] = {"edges": edges.round(1).tolist()}
    acted = actions.seconds(raw=True)[actions.raw.kind != Kind.CAMERA]
    for name, times in {"raw": acted, "effective": actions.seconds()}.items():
        found[name] = round(len(times) * 60 / edges[-1])
        counts = np.histogram(times, edges)[0]
        found[f"{name}_by_step"] = (counts * 60 / np.diff(edges)).round().astype(int).tolist()
    return found


def attention(game: Game, actions: ActionList, segments: Sequence[Segment]) -> dict[str, Any]:
    """A segment holds the player's attention from its first action until the next segment's."""
    edges = _edges(game, actions)
    times = np.append(actions.seconds(), edges[-1])
    by_label: dict[str, list[tuple[int, int]]] = {}
    for segment in segments:
        by_label.setdefault(segment.label, []).append((segment.start, segment.end))
    labels = []
    for label, bounds in by_label.items():
        spans = times[np.array(bounds)]
        # The time spent on this label so far, at each start and end.
        spent = np.cumsum(np.column_stack([np.zeros(len(spans)), spans[:, 1] - spans[:, 0]]))
        in_step = np.diff(np.interp(edges, spans.ravel(), spent))
        labels.append(
            {
                "label": label,
                "share": round(float(spent[-1] / edges[-1]), 4),
                "share_by_step": (in_step / np.diff(edges)).round(3).tolist(),
                "segments": spans.round(2).tolist(),
            }
        )
    return {"edges": edges.round(1).tolist(), "labels": labels}
