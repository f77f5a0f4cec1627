"""Turns events into series that have a value for every step of a game."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[Any]
Series = dict[str, Numbers]
NEVER = 200
"""Stands for a wait, or a distance, that has no end."""
NEAR = 15


@dataclass(frozen=True, eq=False)
class Clock:
    steps: NDArray[np.intp]

    def count(self, at: Numbers, weight: Numbers | None = None) -> Numbers:
        """The events of each step. Those after the end are dropped."""
        return np.bincount(at, weight, len(self.steps))[: len(self.steps)]

    def timing(self, streams: Mapping[str, Numbers]) -> Series:
        """For each series of counts: the wait back and ahead to an event, and the number nearby."""
        counts, steps = np.array(list(streams.values()), np.float32), self.steps
        last = np.maximum.accumulate(np.where(counts > 0, steps, -NEVER), axis=1)
        ahead = np.where(counts > 0, steps, len(steps) + NEVER)[:, ::-1]
        following = np.minimum.accumulate(ahead, axis=1)[:, ::-1]
        since, until = np.minimum(steps - last, NEVER), np.minimum(following - steps, NEVER)
        sums = np.cumsum(counts, axis=1)
        near = sums.take(steps + NEAR, 1, mode="clip") - sums.take(steps - NEAR, 1, mode="clip")
        kinds = {"since": since, "until": until, "gap": since + until, "near": near}
        return {
            f"{name} {kind}": rows[i]
            for kind, rows in kinds.items()
            for i, name in enumerate(streams)
        }

    def around(self, name: str, at: Numbers, facts: Mapping[str, Numbers]) -> Series:
        """The facts of the last event and of the next. `at` is sorted."""
        last = np.searchsorted(at, self.steps, side="right") - 1
        return {
            f"{name} {word} {fact}": np.append(values, NEVER)[index]
            for word, index in (("last", last), ("next", np.searchsorted(at, self.steps)))
            for fact, values in facts.items()
        }

    def runs(self, counts: Numbers, pause: int, before: int, after: int) -> "Runs":
        """Events with no longer a pause between them, and some steps before and after."""
        at = np.flatnonzero(counts)
        first = at[np.diff(at, prepend=-np.inf) > pause]
        last = at[np.diff(at, append=np.inf) > pause]
        run = np.searchsorted(first - before, self.steps, side="right") - 1
        inside = self.steps <= np.append(last + after, -1)[run]
        return Runs(np.append(first, 0), np.append(last, -1), np.where(inside, run, -1), after)


@dataclass(frozen=True, eq=False)
class Runs:
    first: NDArray[np.intp]
    last: NDArray[np.intp]
    run: NDArray[np.intp]
    """For each step. Outside any, it is -1: an empty run at the end of `first` and `last`."""
    after: int

    def total(self, counts: Numbers) -> Numbers:
        """For each step, the sum over its run."""
        sums = np.append(0, np.cumsum(counts))
        totals = sums.take(self.last + self.after + 1, mode="clip") - sums[self.first]
        return np.where(self.run < 0, -1, totals[self.run])

    def mean(self, sums: Numbers, counts: Numbers) -> Numbers:
        return np.where(self.run < 0, -NEVER, self.total(sums) / np.maximum(self.total(counts), 1))

    def named(self, name: str, facts: Mapping[str, Numbers]) -> Series:
        """The facts, with the run's length and each step's place in it."""
        steps, first, last = np.arange(len(self.run)), self.first[self.run], self.last[self.run]
        own = {
            "length": last - first,
            "begun": np.where(self.run < 0, -NEVER, steps - first),
            "left": np.where(self.run < 0, -NEVER, last - steps),
        }
        return {f"{name} {fact}": values for fact, values in (own | dict(facts)).items()}
