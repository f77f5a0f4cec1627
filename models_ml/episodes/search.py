"""Finds the short rule that best explains a label's episodes.

A few games hold too few episodes for trees, which learn the games by heart. So each rule is priced
by its description length, in nats: what it takes to state the rule, and then its errors. A scan of
every quantity proposes conditions, and a local search tunes the best of them.
"""

from collections.abc import Iterator
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from models_ml.boosting import Floats
from models_ml.episodes import kernels
from models_ml.episodes.kernels import CHANGE, NOW, Mask
from models_ml.episodes.quantities import WINDOWS, FullTable, View, cost
from models_ml.episodes.rules import Clause, Condition, Rule, Shape, marks

CONDITION_COST = 7.0
MOST_EDGES = 40
"""Further episodes are no further evidence: their errors are of the same few sorts."""
SAMPLE = 350, 900
"""So many true and false seconds are scanned."""
PROPOSED, TUNED, ROUNDS, MOST_SCANS = 14, 3, 5, 6
MOST_CONDITIONS, MOST_CLAUSES = 3, 3
_BETAS = np.array([1, 9, 0.1], np.float32)
"""Squared, of the F-measures that propose a condition: balanced, broad and narrow."""
_DIGITS = [round(d * 10.0**e, 3) for e in range(-3, 4) for d in range(10, 100)]
_THRESHOLDS = np.array([*(-d for d in reversed(_DIGITS)), 0, *_DIGITS])

Conditions = tuple[Condition, ...]


class Found(NamedTuple):
    rule: Rule
    views: list[View]
    """Those that had to do with the label, whether the rule uses them or not."""


class _Fit(NamedTuple):
    cost: float
    clause: Clause


def search(table: FullTable, truth: Mask) -> Found:
    """`truth` marks the label's seconds among the table's, and has at least one."""
    whole = _Search(table, truth, np.ones_like(truth))

    def joined(rule: Rule) -> Rule:
        """With further clauses, for the episodes that it misses."""
        left = ~marks(rule, table)
        missed = np.diff(kernels.runs_of(truth & left, table.bounds)[:, :2])
        if len(rule) == MOST_CLAUSES or missed[missed > 6].sum() < 0.08 * truth.sum():
            return rule
        rest = _Search(table, truth & left, left)
        more = rest.best_of(rest.with_one_of((), rest.proposals(())[0]))
        best = min([rule, *((*rule, fit.clause) for fit in more)], key=whole.cost)
        return rule if best is rule else joined(best)

    rules = [joined((clause,)) for clause in dict.fromkeys(whole.clauses())]
    return Found(min(rules, key=whole.cost, default=()), list(whole.views))


class _Search:
    """For one clause, among the seconds that are `open`."""

    def __init__(self, table: FullTable, truth: Mask, open: Mask) -> None:
        self.table, self.truth, self.open = table, truth, open
        self.edges = kernels.runs_of(truth, table.bounds)[:, :2].ravel()
        self.evidence = 8 + 1.1 * min(len(self.edges), MOST_EDGES)
        self.views: dict[View, None] = {}
        self._values: dict[View, Floats] = {}
        self._fits: dict[tuple[Conditions, Shape, bool], _Fit] = {}

    def cost(self, rule: Rule) -> float:
        edges = kernels.runs_of(marks(rule, self.table), self.table.bounds)[:, :2].ravel()
        own = sum(kernels.SHAPE_COST * np.count_nonzero(s) + sum(map(_price, c)) for c, s in rule)
        return float(own + kernels.misfit(edges, len(edges), self.edges, self.evidence))

    def clauses(self) -> list[Clause]:
        """The best clause, and a narrow one to which others might be joined."""
        balanced, broad, narrow = self.proposals(())
        fits = self.best_of(self.with_one_of((), balanced + broad[:4]))
        fits = sorted(fits + self.best_of(self._onsets(), 1))
        if not fits:
            return []
        best, tried = fits[0], set[object]()
        starts = [best.clause.conditions, *((condition,) for condition in broad[:2])]
        while starts and len(tried) < MOST_SCANS and best.cost > 2 * CONDITION_COST + 6:
            given = starts.pop(0)
            if (key := tuple(condition.view.quantity for condition in given)) in tried:
                continue
            tried.add(key)
            for longer in self.best_of(self.with_one_of(given, self.proposals(given)[0]), 2)[:1]:
                conditions = longer.clause.conditions
                # Given the later conditions, a better one than the first may come to light.
                if longer.cost < best.cost + 3 and conditions[1:]:
                    starts.append(conditions[1:])
                if longer.cost < best.cost and len(conditions) < MOST_CONDITIONS:
                    starts.append(conditions)
                best = min(best, longer)
        return [best.clause, *(fit.clause for fit in self.with_one_of((), narrow[:1]))]

    def with_one_of(self, given: Conditions, more: list[Condition]) -> list[_Fit]:
        return [self._fit((*given, one), Shape()) for one in dict.fromkeys(more)]

    def best_of(self, fits: list[_Fit], count: int = TUNED) -> list[_Fit]:
        return sorted(map(self._tuned, sorted(fits)[:count]))

    def proposals(self, given: Conditions) -> list[list[Condition]]:
        """For each of `_BETAS`, the likeliest conditions to add, from a sample of the seconds."""
        table, among = self.table, self._held(given)
        groups = [np.flatnonzero(among & side) for side in (self.truth, ~self.truth)]
        true, false = (
            group[np.linspace(0, len(group) - 1, min(len(group), most)).astype(np.intp)]
            for group, most in zip(groups, SAMPLE, strict=True)
        )
        weights = len(groups[0]) / max(len(true), 1), len(groups[1]) / max(len(false), 1)
        rows = np.concatenate([true, false])
        game = np.searchsorted(table.bounds, rows, "right")
        early = np.maximum(rows - WINDOWS[:, :1], table.bounds[game - 1])
        late = np.minimum(rows + WINDOWS[:, 1:], table.bounds[game] - 1)
        sample = early, late, len(true), weights, float(self.truth.sum())
        found = []
        for scored in kernels.scan(table.values, table.views, *sample, _BETAS):
            costs = self.evidence * np.log(1.1 - scored[:, 0]) + table.costs
            chosen: dict[object, Condition] = {}
            for row in np.argsort(costs + 2 * (table.views[:, 1] != NOW))[:100].tolist():
                view, (score, least, above) = table.view_at(row), scored[row].tolist()
                if score and len(chosen) < PROPOSED and view[:2] not in chosen:
                    chosen[view[:2]] = Condition(view, bool(above), _threshold(least))
            found.append(list(chosen.values()))
        self.views |= dict.fromkeys(condition.view for condition in found[0])
        return found

    def _onsets(self) -> list[_Fit]:
        """Episodes around the time when something first reaches a level, as at a third base."""
        table, (starts, ends) = self.table, self.edges.reshape(-1, 2).T
        games = np.searchsorted(table.bounds, starts, "right") - 1
        if len(starts) > 1.3 * len(set(games)):
            return []
        early = table.values[:, np.maximum(starts - 3, table.bounds[games])]
        late = table.values[:, ends - 1]
        level = np.quantile(late, 0.2, axis=1, method="lower", keepdims=True)
        hits = ((early < level) & (level <= late)).sum(axis=1)
        costs = -hits / (len(starts) + (table.peaks >= level).sum(axis=1))
        views = [View(quantity) for quantity in table.quantities]
        best = np.argsort(2 * self.evidence * costs + list(map(cost, views)))[:PROPOSED]
        shape = Shape(longest=int(np.median(ends - starts)))
        return [
            self._fit((Condition(views[i], True, _threshold(level[i, 0])),), shape) for i in best
        ]

    def _held(self, conditions: Conditions) -> Mask:
        held = self.open
        for condition in conditions:
            if condition.view not in self._values:
                self._values[condition.view] = self.table.view(condition.view)
            held = held & condition.holds(self._values[condition.view])
        return held

    def _fit(self, conditions: Conditions, shape: Shape, reshape: bool = True) -> _Fit:
        if (key := (conditions, shape, reshape)) not in self._fits:
            runs, best = kernels.runs_of(self._held(conditions), self.table.bounds), np.array(shape)
            misfit = kernels.best_shape(runs, best, self.edges, self.evidence, reshape)
            clause = Clause(conditions, Shape(*best.tolist()))
            self._fits[key] = _Fit(misfit + sum(map(_price, conditions)), clause)
        return self._fits[key]

    def _tuned(self, fit: _Fit) -> _Fit:
        self._values.clear()
        for _ in range(ROUNDS):
            was = fit
            for i in reversed(range(len(fit.clause.conditions))):
                for moves in (_other_thresholds, _other_windows):
                    own, shape = fit.clause
                    tries = sorted(
                        self._fit((*own[:i], moved, *own[i + 1 :]), fitting, False)
                        for moved, fitting in moves(own[i], shape)
                    )
                    fit = min([fit, *(self._fit(*one.clause) for one in tries[:3])])
            own, shape = fit.clause
            fewer = combinations(own, len(own) - 1) if own[1:] else ()
            fit = min([fit, *(self._fit(some, shape) for some in fewer)])
            if fit.cost >= was.cost:
                break
        return fit


def _threshold(least: float, steps: int = 0) -> float:
    """The next number of two digits, or the one so many steps from it."""
    place = int(np.searchsorted(_THRESHOLDS, least - abs(least) * 1e-4)) + steps
    return float(_THRESHOLDS[min(max(place, 0), len(_THRESHOLDS) - 1)])


def _price(condition: Condition) -> float:
    """People think in round numbers."""
    view, _, threshold = condition
    window = sum(0.5 + 0.7 * (side % 5 > 0) for side in (view.before, view.after) if side)
    return (
        CONDITION_COST + cost(view._replace(before=0, after=0)) + window + _digits_price(threshold)
    )


@cache
def _digits_price(number: float) -> float:
    second = f"{abs(number):.1e}"[2]
    return 0 if number in (0, 1) else 1 if second == "0" else 1.5 if second == "5" else 2.5


def _other_thresholds(condition: Condition, shape: Shape) -> Iterator[tuple[Condition, Shape]]:
    view, above, now = condition
    near = {_threshold(now, sign * far) for sign in (-1, 1) for far in (1, 2, 4, 8, 16, 30)}
    near |= {float(f"{now * times:.1g}") for times in (0.5, 0.8, 1, 1.25, 2)}
    for threshold in sorted(near if now else {-1.0, 0.1, 1.0}):
        yield Condition(view, above, threshold), shape


def _other_windows(condition: Condition, shape: Shape) -> Iterator[tuple[Condition, Shape]]:
    (quantity, kind, before, after), above, threshold = condition
    if kind == NOW:
        return
    ways, steps = ((1, 0), (0, 1), (1, -1), (1, 1)), (-10, -3, -1, 1, 3, 10)
    windows = {(before + a * far, after + b * far): shape for a, b in ways for far in steps}
    windows[5 * round(before / 5), 5 * round(after / 5)] = shape
    windows[before + shape.tail, after + shape.lead] = shape._replace(lead=0, tail=0)
    for window, fitting in windows.items():
        if sum(window) > 0 and min(window) >= 0:
            view = View(quantity, kind, *window)
            yield Condition(view, above, threshold), fitting
            if kind == CHANGE and not -2 <= threshold <= 2:
                scaled = threshold * sum(window) / (before + after)
                yield Condition(view, above, float(f"{scaled:.2g}")), fitting
