"""The 14 features and six windows of Lee and Ahn (2021), sections 3.1 and Table 2."""

import numpy as np
from numpy.typing import NDArray

from annotations.analysis.game import Analysis
from annotations.replays import RACES, ActionList, Event, Kind
from annotations.replays.names.vocabulary import Role

Intervals = NDArray[np.int64]
"""Shape (n, 2): the first loop and the last, both included."""

NAMES = (
    "camera", "actions", "train", "build", "group_set", "group_use", "group_add", "groups",
    "command_basic", "command_unit", "command_point", "update_unit", "update_point", "race",
)  # fmt: skip
WINDOWS = {
    "D1": "combat",
    "D2": "the first 18 s",
    "D3": "the last 18 s",
    "D4": "the first 5 min",
    "D5": "the last 5 min",
    "D6": "the whole game",
}
WHOLE_GAME = list(WINDOWS).index("D6")

COMBAT_GAP_SECONDS = 3
COMBAT_MIN_SECONDS = 10
_GROUP_EVENTS = [Event.GROUP_SET, Event.GROUP_RECALL, Event.GROUP_ADD]
_COMMAND_EVENTS = [
    Event.COMMAND, Event.COMMAND_UNIT, Event.COMMAND_POINT, Event.UPDATE_UNIT, Event.UPDATE_POINT,
]  # fmt: skip


def race_index(race: str) -> int:
    return RACES.index(race) if race in RACES else len(RACES)


def chain_deaths(deaths: NDArray[np.int32], loops_per_second: float) -> Intervals:
    """Deaths that follow each other closely are one combat, if it lasts long enough."""
    if not len(deaths):
        return np.empty((0, 2), np.int64)
    apart = np.diff(deaths) > COMBAT_GAP_SECONDS * loops_per_second
    chains = np.column_stack([deaths[np.r_[True, apart]], deaths[np.r_[apart, True]]])
    long_enough = chains[:, 1] - chains[:, 0] >= COMBAT_MIN_SECONDS * loops_per_second
    return chains[long_enough].astype(np.int64)


def combats(analysis: Analysis) -> Intervals:
    """A game without tracker events records no deaths, so it has none."""
    game, lost = analysis.game, analysis.losses
    deaths = lost.loop[lost.role == Role.ARMY] if lost else np.empty(0, np.int32)
    return chain_deaths(deaths, game.loops_per_second)


def windows(analysis: Analysis) -> list[Intervals]:
    """D1 to D6. A window longer than the game is the whole game."""
    game, end = analysis.game, analysis.game.end_loop
    short, long = (min(round(seconds * game.loops_per_second), end) for seconds in (18, 300))
    spans = [(0, short), (end - short, end), (0, long), (end - long, end), (0, end)]
    return [combats(analysis), *(np.array([span], np.int64) for span in spans)]


def paper_features(actions: ActionList, game_windows: list[Intervals]) -> NDArray[np.float32]:
    """One row of 14 for each window; NaN for an empty window. All but race are per second."""
    raw = actions.raw
    table = np.full((len(game_windows), len(NAMES)), np.nan, np.float32)
    for row, intervals in zip(table, game_windows, strict=True):
        seconds = (intervals[:, 1] - intervals[:, 0]).sum() / actions.loops_per_second
        if seconds <= 0:
            continue
        ranges = np.searchsorted(raw.loop, intervals + np.array([0, 1])).tolist()
        event, kind, group = (
            np.concatenate([column[start:end] for start, end in ranges])
            for column in (raw.event, raw.kind, raw.group)
        )
        events = np.bincount(event, minlength=len(Event))
        kinds = np.bincount(kind, minlength=len(Kind))
        counts = [
            events[Event.CAMERA],
            len(event) - events[Event.CAMERA],
            kinds[Kind.TRAIN],
            kinds[Kind.BUILD],
            *events[_GROUP_EVENTS],
            np.count_nonzero(np.bincount(group + 1)[1:]),
            *events[_COMMAND_EVENTS],
        ]
        row[:-1], row[-1] = np.array(counts) / seconds, race_index(actions.race)
    return table
