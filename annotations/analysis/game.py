"""One analysis of a game: what pages, reports, tables, the index and models all take."""

from collections.abc import Callable, Hashable, Mapping
from copy import copy
from dataclasses import dataclass
from typing import Any, Concatenate, Generic, ParamSpec, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from annotations.analysis import (
    bases,
    battles,
    builds,
    chance,
    costs,
    economy,
    fights,
    losses,
    moments,
    pace,
    summary,
    verdict,
)
from annotations.analysis.chance import Floats
from annotations.analysis.positions import Positions, estimate
from annotations.analysis.state import State
from annotations.replays import Game, Stats
from annotations.segments import SEGMENTS, TAG, Segmentation

_Part = TypeVar("_Part")
_Arguments = ParamSpec("_Arguments")


@dataclass(frozen=True)
class LayerLabels:
    """One layer's labels of a game, from people or from a model."""

    kind: str
    colours: Mapping[str, str]
    """By each label's name, in the layer's order."""
    players: Mapping[int, Segmentation | None]
    """By player number. None where they are withheld; a player without any is left out."""


class _Once(Generic[_Part]):
    """A property that is kept among the parts, which labelled copies of an analysis share."""

    def __init__(self, work: Callable[["Analysis"], _Part]) -> None:
        self.work, self.__doc__ = work, work.__doc__

    def __get__(self, analysis: "Analysis", _: object = None) -> _Part:
        return analysis.part(self.work)


class Analysis:
    """Holds a game, and works out each part once, when it is first asked for.

    Callers share the parts, and must not change them.
    """

    def __init__(self, game: Game) -> None:
        self.game = game
        self.labels: Mapping[str, LayerLabels] = {}
        """By layer name."""
        self._parts: dict[Hashable, Any] = {}

    @classmethod
    def of(cls, game: "Game | Analysis") -> "Analysis":
        """For the functions of the manual, which also take a bare game."""
        return game if isinstance(game, Analysis) else cls(game)

    def with_labels(self, labels: Mapping[str, LayerLabels]) -> Self:
        """A copy, since the labels that one person may see are not another's."""
        labelled = copy(self)
        labelled.labels = labels
        return labelled

    def part(
        self,
        work: Callable[Concatenate["Analysis", _Arguments], _Part],
        *arguments: _Arguments.args,
        **named: _Arguments.kwargs,
    ) -> _Part:
        """What `work` makes of this analysis, such as a model's inputs or its answer."""
        key = work, arguments, tuple(named.items())
        if key not in self._parts:
            self._parts[key] = work(self, *arguments, **named)
        found: _Part = self._parts[key]
        return found

    @_Once
    def hallucinated(self) -> losses.Mask:
        return losses.hallucinated(self.game)

    @_Once
    def values(self) -> costs.Ints:
        """What each of the tracker's strings cost in this game, as minerals plus gas."""
        return costs.values(self)

    @_Once
    def losses(self) -> "losses.Losses | None":
        return losses.losses(self.game, self.hallucinated, self.values)

    @_Once
    def production(self) -> builds.Production:
        return builds.production(self.game, self.hallucinated)

    @_Once
    def samples(self) -> dict[int, Stats]:
        """By player number, for those whose economy the game recorded."""
        found = {p.number: economy.samples(self.game, p.number) for p in self.game.players}
        return {number: stats for number, stats in found.items() if stats}

    @_Once
    def bases(self) -> "bases.Bases":
        return bases.Bases(self.game)

    @_Once
    def positions(self) -> Positions | None:
        return estimate(self.game)

    @property
    def state(self) -> State:
        """At each second of the game's clock, until the game was decided."""
        return self.state_at(np.arange(int(self.game.seconds(self.game.end_loop)) + 1))

    @property
    def sampled(self) -> State:
        """The state at the times of the economy's samples, which are seven times fewer."""
        loops = [stats.loop for stats in self.samples.values()]
        return self._state(np.unique(np.concatenate([np.zeros(0, np.int32), *loops])))

    def state_at(self, seconds: ArrayLike) -> State:
        """At these rising times on the game's clock."""
        return self._state((np.asarray(seconds) * self.game.loops_per_second).round(3))

    def _state(self, loops: NDArray[Any]) -> State:
        # Only its columns are kept: a cycle would keep a game's arrays until a full collection.
        return State(self, loops, self._parts.setdefault((loops.dtype, loops.tobytes()), {}))

    @_Once
    def chance(self) -> "chance.Chance | None":
        """None unless it is a 1v1 with tracker events."""
        return chance.shipped().chance(self.sampled) if chance.has_chance(self) else None

    def swing(self, player: int, start: float, end: float) -> float | None:
        """The win chance that a player gained between two times; negative if they lost some."""
        return self.chance.swing(player, start, end) if self.chance else None

    @_Once
    def battles(self) -> "list[battles.Battle]":
        return battles.battles(self.losses, self.game.loops_per_second)

    @_Once
    def swings(self) -> "dict[int, Floats]":
        """By player number, what each battle gained them at each step of their win chance."""
        if not (self.chance and self.losses):
            return {}
        first, second = (player.number for player in self.game.players)
        rate = self.game.loops_per_second
        gained = battles.swings(self.battles, self.losses, self.chance, first, rate)
        return {first: gained, second: -gained}

    @_Once
    def fights(self) -> "list[fights.Fight]":
        """The large battles. These need the positions, and moments do not."""
        return fights.fights(self)

    @_Once
    def fight_of(self) -> NDArray[np.intp]:
        """For each of the losses, its place in `fights`, or -1."""
        return fights.fight_of(self)

    @_Once
    def moments(self) -> "list[moments.Moment]":
        return moments.moments(self)

    @_Once
    def verdict(self) -> str | None:
        return verdict.verdict(self)

    @_Once
    def summaries(self) -> list[summary.Summary]:
        """One for each of `game.players`."""
        return [summary.of_player(self, player) for player in self.game.players]

    def times(self, player: int, kind: str, labels: Segmentation) -> NDArray[np.float64]:
        """Each span's start and end on the game's clock. A tag has 0 for both."""
        if kind == SEGMENTS:
            return pace.segment_times(self.game.player(player).actions, labels.spans[:, :2])
        return labels.spans[:, :2] / self.game.loops_per_second * (kind != TAG)
