"""What a rule may speak of: the state's columns, of either player, and comparisons of two."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import permutations
from typing import NamedTuple, Protocol

import numpy as np

from annotations.analysis import state
from annotations.analysis.game import Analysis
from models_ml.boosting import Floats
from models_ml.episodes import kernels
from models_ml.episodes.events import LOOPS, step_count
from models_ml.episodes.kernels import CHANGE, GROWTH, NOW
from models_ml.episodes.series import Numbers

TIME, STARTER = "time", "starter:"
"""Columns beside the state's: the second, and the starter's chance of each of its labels."""
WINDOWS = np.array(
    [(0, 0), (3, 3), (12, 12), (25, 0), (0, 15), (60, 0), (8, 0), (35, 35), (0, 40), (1, 0)]
)
"""The seconds before and after that a scan tries. Columns by name get the first few only."""
_FEW_WINDOWS = 5
_MAIN = (
    "minerals", "gas", "bank", "mineral_income", "gas_income", "income", "supply_used", "workers",
    "bases", "town_halls", "production_buildings", "army_value", "army_supply", "army_units",
)  # fmt: skip
"""What players watch. Any two of them may be set in proportion."""
_UNPLACED = "army_x", "army_y", "camera_x", "camera_y"
"""These mean something else on every map."""
_TOTALS = "_begun", "_finished", "_lost", "_killed", "begun:", "lost:"
_NO_EVENTS = "has:", "making:", "researching:", "on_enemy_side:", "in_enemy_bases:", STARTER


class Quantity(NamedTuple):
    column: str
    whose: str = "own"
    """Or "enemy"; "lead", "ratio" and "both" are the two players' difference, quotient and sum."""
    per: str = ""
    """A column of the same player's to divide by."""


class View(NamedTuple):
    """A quantity now, or its course over a window of seconds."""

    quantity: Quantity
    kind: int = NOW
    before: int = 0
    after: int = 0


class Columns(Mapping[str, Numbers]):
    """A duel's columns, each as (players, steps), worked out when they are asked for."""

    def __init__(self, analysis: Analysis) -> None:
        steps = np.arange(step_count(analysis.game))
        self.state = analysis.state_at(steps * (LOOPS / analysis.game.loops_per_second))

    def __getitem__(self, name: str) -> Numbers:
        return np.tile(self.state.seconds.round(), (2, 1)) if name == TIME else self.state[name]

    def __iter__(self) -> Iterator[str]:
        return iter([TIME, *(n for n in self.state.columns() if n not in _UNPLACED)])

    def __len__(self) -> int:
        return len(list(iter(self)))

    def packed(self) -> dict[str, Numbers]:
        """All of them, each in the smallest type that holds it, and without the analysis."""
        return {
            name: _small(values) for name, values in self.items() if name == TIME or values.any()
        }


def _small(values: Numbers) -> Numbers:
    if values.dtype.kind == "f":
        return values.astype(np.float32)
    small = values.dtype.kind == "i" and values.min() >= 0
    return values.astype(np.min_scalar_type(values.max())) if small else values


class Source(Protocol):
    def get(self, column: str, /) -> Numbers | None:
        """As (players, steps), or None for a column of zeros."""


Side = tuple[Source, int]
"""A game's columns, and a player's row in them."""


@cache
def is_count(column: str) -> bool:
    """Whether the column holds the events of each second."""
    topic = "" if column == TIME or column.startswith(STARTER) else state.topic_of(column).name
    held = column.endswith("_selected") or column.startswith("camera_")
    return topic == "orders" and (not held or column in ("camera_moves", "camera_jumps"))


@cache
def is_total(column: str) -> bool:
    """Whether the column counts events so far, as a table holds it."""
    return is_count(column) or any(mark in column for mark in _TOTALS)


class Table:
    """Players' games, laid end to end."""

    def __init__(self, sides: Sequence[Side]) -> None:
        self.sides = sides
        self.bounds = np.cumsum([0, *(np.asarray(game.get(TIME)).shape[1] for game, _ in sides)])
        self._rows: dict[Quantity, Floats] = {}

    def view(self, view: View) -> Floats:
        values = self.row(view.quantity)
        return values if view.kind == NOW else kernels.windowed(values, self.bounds, *view[1:])

    def row(self, quantity: Quantity) -> Floats:
        if quantity not in self._rows:
            self._rows[quantity] = self._worked_out(quantity)
        return self._rows[quantity]

    def _worked_out(self, quantity: Quantity) -> Floats:
        column, whose, per = quantity
        if per:
            return _quotient(*(self.row(Quantity(name, whose)) for name in (column, per)))
        if whose in _COMPARISONS:
            return _COMPARISONS[whose](*(self.row(Quantity(column, w)) for w in ("own", "enemy")))
        found = np.zeros(self.bounds[-1], np.float32)
        for (columns, side), start in zip(self.sides, self.bounds.tolist(), strict=False):
            if (both := columns.get(column)) is not None:
                own = both[side ^ (whose == "enemy")]
                found[start : start + len(own)] = own.cumsum() if is_count(column) else own
        return found


def _quotient(top: Floats, bottom: Floats) -> Floats:
    return np.asarray(top / np.maximum(bottom, 1), np.float32)


_COMPARISONS: dict[str, Callable[[Floats, Floats], Floats]] = {
    "lead": np.subtract,
    "ratio": _quotient,
    "both": np.add,
}


class FullTable(Table):
    """With every quantity of these columns, and the views of them that a scan tries."""

    def __init__(self, sides: Sequence[Side], columns: Iterable[str]) -> None:
        super().__init__(sides)
        self.quantities = [quantity for name in sorted(columns) for quantity in _quantities(name)]
        self.values = np.empty((len(self.quantities), self.bounds[-1]), np.float32)
        for quantity, row in zip(self.quantities, self.values, strict=True):
            row[:] = self.row(quantity)
            self._rows[quantity] = row
        self.peaks = np.maximum.reduceat(self.values, self.bounds[:-1], axis=1)
        """Each quantity's greatest value in each game."""
        self.views = np.array([(i, *v) for i, q in enumerate(self.quantities) for v in _views(q)])
        """A quantity's row, a kind of view and a row of `WINDOWS`."""
        self.costs = np.array([cost(self.view_at(i)) for i in range(len(self.views))])

    def view_at(self, index: int) -> View:
        row, kind, window = self.views[index].tolist()
        return View(self.quantities[row], kind, *WINDOWS[window].tolist())


@cache
def _quantities(column: str) -> list[Quantity]:
    found = [Quantity(column)]
    if column == TIME or column.startswith(("used:", "researching:", "making:", "on_enemy_side:")):
        return found
    if ":" in column:
        share = [Quantity(column, "own", "army_units")] if column.startswith("has:") else []
        return [*found, Quantity(column, "enemy"), *share]
    topic = state.topic_of(column).name
    found += [Quantity(column, "enemy")] if topic != "orders" or column == "actions" else []
    if column in _MAIN or topic == "upgrades" or column.endswith("_lost"):
        found += [Quantity(column, whose) for whose in _COMPARISONS]
    if column.startswith("army_value_") and topic == "places":
        found.append(Quantity(column, "own", "army_value"))
    return found + [Quantity(a, "own", b) for a, b in permutations(_MAIN, 2) if a == column]


@cache
def _views(quantity: Quantity) -> list[tuple[int, int]]:
    column, whose, per = quantity
    plain = not per and whose != "ratio" and column != TIME and not column.startswith(_NO_EVENTS)
    many = ":" not in column and whose != "enemy" and (is_total(column) or column in _MAIN)
    windows = range(1, len(WINDOWS) if many else _FEW_WINDOWS)
    views = [] if is_count(column) else [(NOW, 0)]
    views += [(CHANGE, window) for window in windows if plain]
    return views + [(GROWTH, w) for w in windows if plain and whose == "own" and column in _MAIN]


@cache
def cost(view: View) -> float:
    """In nats, how far-fetched it is that a person would go by this."""
    column, whose, per = view.quantity
    usual = (view.kind == CHANGE) == is_total(column)
    sort = 0 if column in _MAIN or column == TIME else 2 if ":" in column else 1
    return sort + {"own": 0, "enemy": 2}.get(whose, 1) + 2.5 * bool(per) + 2 * (not usual)
