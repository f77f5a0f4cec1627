"""A rule for a label's episodes, such as “a town hall was begun in the last 30 s”."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from models_ml.boosting import Floats
from models_ml.episodes import kernels
from models_ml.episodes.kernels import Mask
from models_ml.episodes.quantities import Quantity, Table, View


class Condition(NamedTuple):
    view: View
    above: bool
    """At or above the threshold, or else below it."""
    threshold: float

    def holds(self, values: Floats) -> Mask:
        return (
            values >= np.float32(self.threshold)
            if self.above
            else values < np.float32(self.threshold)
        )


class Shape(NamedTuple):
    """Turns the seconds in which conditions hold into episodes, in this order. All are seconds."""

    pause: int = 0
    """Runs are joined over one that is no longer."""
    shortest: int = 0
    lead: int = 0
    """How much earlier an episode begins."""
    tail: int = 0
    longest: int = 0
    """A longer episode is cut short. 0 is no limit."""


class Clause(NamedTuple):
    conditions: tuple[Condition, ...]
    """All must hold."""
    shape: Shape


Rule = tuple[Clause, ...]
"""Any may hold."""


def of_one(view: View, least: float) -> Rule:
    return (Clause((Condition(view, True, least),), Shape()),)


def marks(rule: Rule, table: Table) -> Mask:
    """The seconds of the table that lie in an episode."""
    found = np.zeros(table.bounds[-1], np.bool_)
    for conditions, shape in rule:
        held = np.all([c.holds(table.view(c.view)) for c in conditions], axis=0)
        runs = kernels.runs_of(held, table.bounds)
        edges = np.empty(2 * len(runs), np.int64)
        for start, end in edges[: kernels.shaped(runs, np.array(shape), edges)].reshape(-1, 2):
            found[start:end] = True
    return found


def view_from(stored: Sequence[Any]) -> View:
    """From its JSON, in which tuples are lists."""
    return View(Quantity(*stored[0]), *stored[1:])


def rule_from(stored: Sequence[Any]) -> Rule:
    return tuple(
        Clause(
            tuple(Condition(view_from(view), *rest) for view, *rest in conditions), Shape(*shape)
        )
        for conditions, shape in stored
    )
