"""Turns events into series that have a value for every step of a game."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models_ml.segmenter.compiling import exact

Numbers = NDArray[Any]
Series = dict[str, Numbers]
NEVER = 200
"""Stands for a wait, or a distance, that has no end."""
NEAR = 15


@exact
def _timing(counts: Numbers) -> Numbers:
    """From counts as (series, steps), the kinds of `Clock.timing` as (kinds, series, steps)."""
    series, steps = counts.shape
    found, sums = np.empty((4, series, steps), np.float32), np.empty(steps, np.float32)
    for row in range(series):
        since, until, total = NEVER, NEVER, 0.0
        for step in range(steps):
            back = steps - 1 - step
            since = 0 if counts[row, step] > 0 else min(since + 1, NEVER)
            until = 0 if counts[row, back] > 0 else min(until + 1, NEVER)
            total += counts[row, step]
            found[0, row, step], found[1, row, back], sums[step] = since, until, total
        for step in range(steps):
            found[2, row, step] = found[0, row, step] + found[1, row, step]
            found[3, row, step] = sums[min(step + NEAR, steps - 1)] - sums[max(step - NEAR, 0)]
    return found


@dataclass(frozen=True, eq=False)
class Clock:
    steps: NDArray[np.intp]

    def count(self, at: Numbers, weight: Numbers | None = None) -> Numbers:
        """The events of each step. Those after the end are dropped."""
        return np.bincount(at, weight, len(self.steps))[: len(self.steps)]

    def timing(self, streams: Mapping[str, Numbers]) -> Series:
        """For each series of counts: the wait back and ahead to an event, and the number nearby."""
        found = _timing(np.array(list(streams.values()), np.float32))
        names = (f"{name} {kind}" for kind in ("since", "until", "gap", "near") for name in streams)
        return dict(zip(names, found.reshape(-1, len(self.steps)), strict=True))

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
