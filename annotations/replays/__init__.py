"""Replay files to games and action lists. Numba and sc2reader load only when a file is read."""

import gc
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path

from annotations.replays.actions import READER_VERSION, ActionList
from annotations.replays.actions.columns import Actions, Selection
from annotations.replays.actions.rows import CLASSES, KINDS, SIDES
from annotations.replays.actions.wording import clock, describe
from annotations.replays.errors import MAX_FILE_BYTES, ReplayError, check_size
from annotations.replays.finding import Entry, find_in_upload, find_replays
from annotations.replays.game import GAME_VERSION, Game, Player
from annotations.replays.kinds import (
    GATHER,
    LANDED,
    LEAGUES,
    RACES,
    RALLYING,
    RETURN_CARGO,
    Event,
    Kind,
    Side,
    UnitClass,
    league_name,
)
from annotations.replays.names.vocabulary import classes_by_name
from annotations.replays.tracker import Morphs, Owners, Samples, Stats, Tracker, Units, Upgrades

__all__ = [
    "CLASSES", "GAME_VERSION", "GATHER", "KINDS", "LANDED", "LEAGUES", "MAX_FILE_BYTES", "RACES",
    "RALLYING", "READER_VERSION", "RETURN_CARGO", "SAMPLE_REPLAY", "SIDES", "ActionList", "Actions",
    "Entry", "Event", "Game", "Kind", "Morphs", "Owners", "Player", "ReplayError", "Samples",
    "Selection", "Side", "Stats", "Tracker", "UnitClass", "Units", "Upgrades", "classes_by_name",
    "clock", "describe", "find_in_upload", "find_replays", "league_name", "read_replay", "warm_up",
]  # fmt: skip

SAMPLE_REPLAY = Path(__file__).with_name("sample.SC2Replay")


def read_replay(data: bytes | str | os.PathLike[str]) -> Game:
    """Read one replay. Safe in several threads.

    Args:
        data: The path of a `.SC2Replay` file, or its bytes.

    Returns:
        The game, with each player's actions.

    Raises:
        ReplayError: If it is no readable replay.
        OSError: If the file cannot be opened.

    Example:
        >>> read_replay(SAMPLE_REPLAY).mode
        '1v1'
    """
    if isinstance(data, str | os.PathLike):
        with Path(data).open("rb") as file:
            check_size(os.fstat(file.fileno()).st_size)
            data = file.read(MAX_FILE_BYTES + 1)
    return _reader()(data)


@cache
def _reader() -> Callable[[bytes], Game]:
    # These imports leave no garbage, yet looking for some would take a quarter of their time.
    collecting = gc.isenabled()
    gc.disable()
    try:
        from annotations.replays.reading import read
    finally:
        if collecting:
            gc.enable()
    return read


def warm_up() -> None:
    """Compile the kernels, or load them from their cache, so that the next read is quick."""
    read_replay(SAMPLE_REPLAY)
