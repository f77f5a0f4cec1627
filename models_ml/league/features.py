"""Everything that the league models know of a player, and its stored form."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, lru_cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from annotations.replays import ActionList, Game, Tracker
from annotations.replays.game import tracker_of
from models_ml.league import paper_features as paper
from models_ml.league.control import control
from models_ml.league.economy import ordered, tracked
from models_ml.league.measuring import MINUTE, Floats, Measures
from models_ml.league.rhythm import rhythm

# Raise it whenever a feature is added or changes its meaning; stored features are then rebuilt.
VERSION = 1
_PAPER_SHAPE = (len(paper.WINDOWS), len(paper.NAMES))
_PAPER_SIZE = _PAPER_SHAPE[0] * _PAPER_SHAPE[1]
_FIRST_LEGACY_BUILD = 38215


class Era(IntEnum):
    """Legacy of the Void doubled the starting workers, so no timing carries over."""

    CLASSIC = 0
    MODERN = 1


ERAS = tuple(era.name.lower() for era in Era)


@dataclass(frozen=True, eq=False)
class Features:
    """One row for each player of a game, or of many games. NaN is "did not happen"."""

    paper: NDArray[np.float32]
    """Shape (rows, 6 windows, 14 features)."""
    own: NDArray[np.float32]
    """Shape (rows, `names()`): from the player's own play alone."""

    def __len__(self) -> int:
        return len(self.own)

    def __getitem__(self, rows: Any) -> Self:
        return type(self)(self.paper[rows], self.own[rows])

    def column(self, name: str) -> NDArray[np.float32]:
        return self.own[:, _places()[name]]

    def columns(self, wanted: Sequence[str]) -> NDArray[np.float32]:
        """A model may be older than these features: what they no longer have is NaN."""
        places = _places_of(tuple(wanted))
        table = self.own[:, places]
        table[:, places < 0] = np.nan
        return table

    @property
    def era(self) -> NDArray[np.intp]:
        return self.column("era").astype(np.intp)

    @property
    def race(self) -> NDArray[np.intp]:
        """An index into `RACES`, or one past them if unknown."""
        return self.column("race").astype(np.intp)

    @property
    def minutes(self) -> Floats:
        """How long the player played, in real time."""
        return self.column("minutes").astype(np.float64)

    @property
    def tracked(self) -> NDArray[np.bool_]:
        return self.column("tracked").astype(bool)

    def without_tracker(self) -> Self:
        """The same play, as a replay without tracker events would show it."""
        own = self.own.copy()
        own[:, -len(tracker_names()) :] = np.nan
        own[:, _places()["tracked"]] = 0
        return type(self)(self.paper, own)

    def to_bytes(self) -> bytes:
        return np.hstack([self.paper.reshape(-1, _PAPER_SIZE), self.own]).astype("<f4").tobytes()

    @classmethod
    def from_bytes(cls, data: bytes | bytearray | memoryview) -> Self:
        """Undo `to_bytes`. The bytes of several may be joined end to end."""
        table = np.frombuffer(data, "<f4").reshape(-1, _PAPER_SIZE + len(names()))
        return cls(table[:, :_PAPER_SIZE].reshape(-1, *_PAPER_SHAPE), table[:, _PAPER_SIZE:])


def measure(game: Game) -> Features:
    """A row for each of `game.players`, in order."""
    windows = paper.windows(game)
    rows = [
        list(_own(player.actions, game.tracker, player.number, game.build).values())
        for player in game.players
    ]
    table = [paper.paper_features(player.actions, windows) for player in game.players]
    return Features(
        np.array(table, np.float32).reshape(-1, *_PAPER_SHAPE),
        np.array(rows, np.float32).reshape(-1, len(names())),
    )


def _own(actions: ActionList, tracker: Tracker | None, player: int, build: int) -> Measures:
    """It is given neither the game nor the player, so it cannot see a league, name or result."""
    end = last_loop(actions)
    modern = build >= _FIRST_LEGACY_BUILD and actions.loops_per_second != 16
    has_stats = tracker is not None and bool((tracker.stats.player == player).any())
    return {
        "era": Era.MODERN if modern else Era.CLASSIC,
        "race": paper.race_index(actions.race),
        "tracked": has_stats,
        "minutes": end / MINUTE,
        **control(actions, end),
        **ordered(actions, end),
        **rhythm(actions, end),
        **(
            tracked(tracker, player, end)
            if tracker and has_stats
            else dict.fromkeys(tracker_names(), np.nan)
        ),
    }


def last_loop(actions: ActionList) -> int:
    """A player's game ends with their own last action, whenever the others left."""
    return int(actions.raw.loop[-1]) if len(actions.raw) else 0


@cache
def names() -> tuple[str, ...]:
    """The columns of `Features.own`."""
    return tuple(_own(ActionList.from_rows([]), None, 0, 0))


@cache
def tracker_names() -> tuple[str, ...]:
    """The last of `names()`: those that need tracker events."""
    return tuple(tracked(tracker_of({}), 0, 0))


@cache
def _places() -> dict[str, int]:
    return {name: place for place, name in enumerate(names())}


@lru_cache(maxsize=32)
def _places_of(wanted: tuple[str, ...]) -> NDArray[np.intp]:
    return np.array([_places().get(name, -1) for name in wanted], np.intp)
