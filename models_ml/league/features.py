"""Everything that the league models know of a player, and its stored form."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cache, lru_cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from annotations.analysis.game import Analysis
from annotations.analysis.pace import rates
from annotations.replays import ActionList, Actions
from annotations.replays.tracker import tracker_of
from models_ml.league import paper_features as paper
from models_ml.league.control import control, rhythm
from models_ml.league.economy import TIMINGS, Tracked, ordered, tracked
from models_ml.league.measuring import MINUTE, Floats, Measures

# Raise it whenever a feature is added or changes its meaning; stored features are then rebuilt.
VERSION = 3
MIN_MINUTES = 2
"""The least play, in real time, that can be judged or learnt from."""
CONTEXT = ("era", "race", "tracked", "build", "raw_apm", "effective_apm")
"""The first of `names()`. They say how to read the others, or are only shown."""
_PAPER_SHAPE = (len(paper.WINDOWS), len(paper.NAMES))
_PAPER_SIZE = _PAPER_SHAPE[0] * _PAPER_SHAPE[1]


class Era(IntEnum):
    """Games with the same starting workers. No timing carries over from one era to another."""

    CLASSIC = 0  # 6, before Legacy of the Void
    MODERN = 1  # 12
    EIGHT_WORKER = 2  # from patch 5.0.16

    @classmethod
    def of(cls, starting_workers: int) -> "Era":
        nearest = min((6, 12, 8), key=lambda workers: abs(workers - starting_workers))
        return cls((6, 12, 8).index(nearest))


ERAS = tuple(era.name.lower().replace("_", "-") for era in Era)


@dataclass(frozen=True, eq=False)
class PlayerFeatures:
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

    def as_modern(self) -> Self:
        """Without what depends on the starting workers, for a model that lacks this era."""
        own = self.without_tracker().own
        own[:, _places_of(TIMINGS)] = np.nan
        own[:, _places()["era"]] = Era.MODERN
        return type(self)(self.paper, own)

    def to_bytes(self) -> bytes:
        return np.hstack([self.paper.reshape(-1, _PAPER_SIZE), self.own]).astype("<f4").tobytes()

    @classmethod
    def from_bytes(cls, data: bytes | bytearray | memoryview) -> Self:
        """Undo `to_bytes`. The bytes of several may be joined end to end."""
        table = np.frombuffer(data, "<f4").reshape(-1, _PAPER_SIZE + len(names()))
        return cls(table[:, :_PAPER_SIZE].reshape(-1, *_PAPER_SHAPE), table[:, _PAPER_SIZE:])


def measure(analysis: Analysis) -> PlayerFeatures:
    """A row for each of `game.players`, in order."""
    game, windows = analysis.game, paper.windows(analysis)
    era = Era.of(game.starting_workers)
    rows = [
        list(_own(p.actions, own, era, game.build, game.end_loop).values())
        for p in game.players
        for own in [Tracked.of(analysis, p.number)]
    ]
    table = [paper.paper_features(player.actions, windows) for player in game.players]
    return PlayerFeatures(
        np.array(table, np.float32).reshape(-1, *_PAPER_SHAPE),
        np.array(rows, np.float32).reshape(-1, len(names())),
    )


def _own(actions: ActionList, own: Tracked | None, era: Era, build: int, decided: int) -> Measures:
    """It is given neither the game nor the player, so it cannot see a league, name or result."""
    raw_apm, effective_apm = rates(actions)
    if last_loop(actions) > decided:
        actions = replace(
            actions, raw=_until(actions.raw, decided), clean=_until(actions.clean, decided)
        )
    end = last_loop(actions)
    return {
        "era": era,
        "race": paper.race_index(actions.race),
        "tracked": own is not None,
        "build": build,
        "raw_apm": raw_apm,
        "effective_apm": effective_apm,
        "minutes": end / MINUTE,
        **control(actions, end),
        **ordered(actions, end),
        **rhythm(actions, end),
        **(tracked(own, end) if own else dict.fromkeys(tracker_names(), np.nan)),
    }


def _until(actions: Actions, loop: int) -> Actions:
    """Without what a winner does who stays in the game."""
    count = np.searchsorted(actions.loop, loop, "right")
    return Actions.of({name: column[:count] for name, column in vars(actions).items()})


def last_loop(actions: ActionList) -> int:
    """A player's game ends with their own last action, whenever the others left."""
    return int(actions.raw.loop[-1]) if len(actions.raw) else 0


@cache
def names() -> tuple[str, ...]:
    """The columns of `PlayerFeatures.own`."""
    return tuple(_own(ActionList.from_rows([]), None, Era.MODERN, 0, 0))


@cache
def tracker_names() -> tuple[str, ...]:
    """The last of `names()`: those that need tracker events."""
    return tuple(tracked(Tracked(tracker_of({}).stats, *np.zeros((5, 0))), 0))


@cache
def _places() -> dict[str, int]:
    return {name: place for place, name in enumerate(names())}


@lru_cache(maxsize=32)
def _places_of(wanted: tuple[str, ...]) -> NDArray[np.intp]:
    return np.array([_places().get(name, -1) for name in wanted], np.intp)
