"""Actions a minute and attention, step by step. Times are seconds on the game's own clock."""

from collections.abc import Sequence
from math import ceil
from typing import Annotated, TypedDict

import numpy as np
from numpy.typing import NDArray

from annotations.replays import ActionList, Game, Kind, Player
from annotations.segments import Segment

_MAX_STEPS = 60

Edges = Annotated[list[float], "The times between the steps."]


class Pace(TypedDict):
    """Actions a minute, up to the player's last action."""

    game: Annotated[int | None, "The figure of the game's score screen, where the replay has it."]
    raw: Annotated[int, "Orders, selections and hotkeys that the replay records; no camera moves."]
    effective: Annotated[int, "Those that the noise rules keep."]
    edges: Edges
    raw_by_step: list[int]
    effective_by_step: list[int]


class LabelTime(TypedDict):
    label: str
    share: Annotated[float, "Of the player's whole game."]
    share_by_step: list[float]
    segments: Annotated[list[list[float]], "The start and end time of each."]


def last_time(actions: ActionList) -> float:
    """A player's game ends with their own last action, whenever the others left."""
    return max(int(actions.raw.loop[-1]) / actions.loops_per_second if len(actions.raw) else 0, 1)


def rates(actions: ActionList) -> tuple[int, int]:
    """Raw and effective actions a minute."""
    minutes = last_time(actions) / 60
    raw = int(np.count_nonzero(actions.raw.kind != Kind.CAMERA))
    return round(raw / minutes), round(len(actions) / minutes)


def edges(game: Game, actions: ActionList) -> NDArray[np.float64]:
    """Steps of half a minute, or more in a long game. A last stub joins the step before it."""
    end, step = last_time(actions), 30 * max(1, ceil(game.seconds() / 30 / _MAX_STEPS))
    return np.append(np.arange(max(1, round(end / step))) * float(step), end)


def pace(game: Game, player: Player) -> Pace:
    actions = player.actions
    steps = edges(game, actions)

    def by_step(times: NDArray[np.float64]) -> list[int]:
        return [round(n) for n in (np.histogram(times, steps)[0] * 60 / np.diff(steps)).tolist()]

    raw, effective = rates(actions)
    return Pace(
        game=player.apm,
        raw=raw,
        effective=effective,
        edges=steps.round(1).tolist(),
        raw_by_step=by_step(actions.seconds(raw=True)[actions.raw.kind != Kind.CAMERA]),
        effective_by_step=by_step(actions.seconds()),
    )


def segment_times(actions: ActionList, bounds: NDArray[np.integer]) -> NDArray[np.float64]:
    """For rows of (start, end): a segment lasts from its first action until the next one's."""
    return np.asarray(np.append(actions.seconds(), last_time(actions))[bounds])


def attention(game: Game, actions: ActionList, segments: Sequence[Segment]) -> list[LabelTime]:
    """The time spent on each label, by the steps of `edges`."""
    steps = edges(game, actions)
    by_label: dict[str, list[tuple[int, int]]] = {}
    for segment in segments:
        by_label.setdefault(segment.label, []).append((segment.start, segment.end))
    labels = []
    for label, bounds in by_label.items():
        spans = segment_times(actions, np.array(bounds))
        # The time spent on this label so far, at each start and end.
        spent = np.cumsum(np.column_stack([np.zeros(len(spans)), spans[:, 1] - spans[:, 0]]))
        in_step = np.diff(np.interp(steps, spans.ravel(), spent))
        labels.append(
            LabelTime(
                label=label,
                share=round(float(spent[-1] / steps[-1]), 4),
                share_by_step=(in_step / np.diff(steps)).round(3).tolist(),
                segments=spans.round(2).tolist(),
            )
        )
    return labels
