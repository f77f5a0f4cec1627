"""Finds the short rule that best explains a label's episodes.

A few games hold too few episodes for trees, which learn the games by heart. So each rule is priced
by its description length, in nats: what it takes to state the rule, and then its errors. A scan of
every quantity proposes conditions, and a local search tunes the best of them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import combinations

import numpy as np

from models_ml.boosting import Floats
from models_ml.episodes import kernels
from models_ml.episodes.kernels import CHANGE, NOW, Mask
from models_ml.episodes.quantities import WINDOWS, FullTable, View, cost
from models_ml.episodes.rules import Clause, Condition, Rule, Shape, marks

P = dict(power=0.8, edge=1.5, floor=6, slack=0.4, false=0.8, cond=4.0, tried=14, tuned=4, most=120, rounds=5, beam=2)
SAMPLE = 350, 900
"""So many true and false seconds are scanned."""
MOST_CONDITIONS, MOST_CLAUSES = 3, 3
_BALANCED, _BROAD, _NARROW = range(3)
_BETAS = np.array([1, 9, 0.1], np.float32)
_DIGITS = np.array([d * 10.0**e for e in range(-3, 4) for d in range(10, 100)], np.float32)
_THRESHOLDS = np.concatenate([-_DIGITS[::-1], [np.float32(0)], _DIGITS])


@dataclass(frozen=True)
class _Fit:
    cost: float
    clause: Clause


def search(table: FullTable, truth: Mask) -> Rule:
    """`truth` marks the label's seconds among the table's."""
    whole = _Search(table, truth, np.ones_like(truth))
    best, least = (), whole.rule_cost(())
    if not truth.any():
        return best
    first = whole.clauses()
    for clause in dict.fromkeys(first):
        rule = (clause,)
        while len(rule) < MOST_CLAUSES:
            left = ~marks(rule, table)
            missed = np.diff(kernels.runs_of(truth & left, table.bounds)[:, :2])
            if missed[missed > 6].sum() < 0.08 * truth.sum():
                break
            more = _Search(table, truth & left, left, whole).singles(())
            longer = min(((*rule, f.clause) for f in more), key=whole.rule_cost, default=rule)
            if whole.rule_cost(longer) >= whole.rule_cost(rule):
                break
            rule = longer
        if whole.rule_cost(rule) < least:
            best, least = rule, whole.rule_cost(rule)
    return best


class _Search:
    def __init__(self, table: FullTable, truth: Mask, open_: Mask, whole=None) -> None:
        self.table, self.truth, self.open = table, truth, open_
        self.edges = kernels.runs_of(truth, table.bounds)[:, :2].ravel()
        self.prices = np.arange(2000.0) ** P["power"]
        self.evidence = np.array([P["floor"] + P["edge"] * min(len(self.edges), P["most"]), P["slack"], P["false"]])
        self.random = np.random.default_rng(0)
        self.view = lru_cache(64)(table.view)
        self.marks = lru_cache(64)(self._marks)
        self.fit = cache(self._fit)
        self.narrow = None

    def _marks(self, condition: Condition) -> Mask:
        return condition.holds(self.view(condition.view))

    def price(self, conditions: Sequence[Condition]) -> float:
        return sum(map(_price, conditions))

    def rule_cost(self, rule: Rule) -> float:
        edges = kernels.runs_of(marks(rule, self.table), self.table.bounds)[:, :2].ravel()
        shapes = kernels.SHAPE_COST * np.count_nonzero([c.shape for c in rule])
        misfit = kernels.misfit(edges, len(edges), self.edges, self.prices, self.evidence) if len(self.edges) else 0
        return misfit + shapes + sum(self.price(c.conditions) for c in rule)

    def _all(self, conditions: Sequence[Condition]) -> Mask:
        marks = self.open
        for condition in conditions:
            marks = marks & self.marks(condition)
        return marks

    def _fit(self, conditions: tuple[Condition, ...], shape: tuple[int, ...], reshape: bool) -> _Fit:
        runs, tuned = kernels.runs_of(self._all(conditions), self.table.bounds), np.array(shape)
        cost = kernels.best_shape(runs, tuned, self.edges, self.prices, self.evidence, reshape)
        return _Fit(cost + self.price(conditions), Clause(conditions, Shape(*tuned.tolist())))

    def clauses(self) -> list[Clause]:
        """The best clause, and a narrower one to which others might be joined."""
        found = self.singles(())
        if not found:
            return []
        best, narrow = found[0], self.narrow
        starts = [f.clause.conditions for f in found[:1]] + self.broad[: P["beam"]]
        tried = set()
        while starts:
            given = starts.pop(0)
            key = tuple(c.view.quantity for c in given)
            floor = self.evidence[0] * np.log(self.evidence[1] + 0.1)
            if key in tried or len(tried) >= 6 or best.cost < floor + 2 * (P["cond"] + 3):
                continue
            tried.add(key)
            for longer in self.singles(given, 2)[:1]:
                if longer.cost < best.cost + 3:
                    conditions = longer.clause.conditions
                    starts.append(conditions[1:])
                    if longer.cost < best.cost and len(conditions) < MOST_CONDITIONS:
                        starts.append(conditions)
                best = min(best, longer, key=_cost)
        return [best.clause, *narrow]

    def singles(self, given: tuple[Condition, ...], tuned: int = 0) -> list[_Fit]:
        """These conditions with one more, in the best few ways."""
        balanced, broad, narrow = self._scan(self._all(given))
        plain = Shape()
        fits = [self.fit((*given, c), plain, True) for c in dict.fromkeys(balanced + broad[:4])]
        fits.sort(key=_cost)
        if not given:
            self.broad = [(c,) for c in broad]
            self.narrow = [self.fit((c,), plain, True).clause for c in narrow[:1]]
        return sorted(map(self._tuned, fits[: tuned or P["tuned"]]), key=_cost)

    def _scan(self, among: Mask) -> list[list[Condition]]:
        """The likeliest conditions by each F-measure, for a sample of these seconds."""
        groups = [np.flatnonzero(among & side) for side in (self.truth, ~self.truth)]
        if not len(groups[0]):
            return [[], [], []]
        picks = [g[np.linspace(0, len(g) - 1, min(len(g), n)).astype(int)] for g, n in zip(groups, SAMPLE, strict=True)]
        weights = np.array([len(g) / max(len(p), 1) for g, p in zip(groups, picks, strict=True)], np.float32)
        rows, table = np.concatenate(picks), self.table
        game = np.searchsorted(table.bounds, rows, "right")
        early = np.maximum(rows - WINDOWS[:, :1], table.bounds[game - 1])
        late = np.minimum(rows + WINDOWS[:, 1:], table.bounds[game] - 1)
        views = table.views
        scored = kernels.scan(table.values, views, early, late, len(picks[0]), weights, float(self.truth.sum()), _BETAS)
        found = []
        for own in scored:
            cost = self.evidence[0] * np.log(1.1 - own[:, 0]) + table.costs + 2 * (views[:, 1] > 0)
            chosen: dict[tuple[int, int], Condition] = {}
            for v in np.argsort(cost)[:100].tolist():
                quantity, view, window = views[v].tolist()
                if own[v, 0] and len(chosen) < P["tried"] and (quantity, view) not in chosen:
                    step = int(np.searchsorted(_THRESHOLDS, own[v, 1] - abs(own[v, 1]) * 1e-4))
                    chosen[quantity, view] = Condition(table.view_at(v), bool(own[v, 2]), _threshold(step))
            found.append(list(chosen.values()))
        return found

    def _tuned(self, fit: _Fit) -> _Fit:
        for _ in range(P["rounds"]):
            was = fit
            for i in reversed(range(len(fit.clause.conditions))):
                for moves in (_other_thresholds, _other_windows):
                    conditions, shape = fit.clause.conditions, fit.clause.shape
                    tries = [
                        self.fit((*conditions[:i], c, *conditions[i + 1 :]), s, False)
                        for c, s in moves(conditions[i], shape)
                    ]
                    tries = [self.fit(t.clause.conditions, t.clause.shape, True) for t in sorted(tries, key=_cost)[:3]]
                    fit = min([fit, *tries], key=_cost)
            conditions, shape = fit.clause
            fewer = combinations(conditions, len(conditions) - 1) if conditions[1:] else ()
            fit = min([fit, *(self.fit(some, shape, True) for some in fewer)], key=_cost)
            if fit is was:
                break
        return fit


def _cost(fit: _Fit) -> float:
    return fit.cost


def _threshold(step: int) -> float:
    return float(f"{_THRESHOLDS[min(max(step, 0), len(_THRESHOLDS) - 1)]:.2g}")


@cache
def _digits_cost(number: float) -> float:
    """People think in round numbers."""
    digits = f"{abs(number):.1e}"[:3]
    return 0 if number in (0, 1) else 1 if digits[2] == "0" else 1.5 if digits in ("1.5", "2.5", "7.5") else 2.5


@cache
def _price(condition: Condition) -> float:
    view = condition.view
    window = sum(0.5 + 0.7 * (side % 5 > 0) for side in (view.before, view.after) if side)
    return P["cond"] + cost(view) + _digits_cost(condition.threshold) + window


def _other_thresholds(condition: Condition, shape: Shape) -> Iterator[tuple[Condition, Shape]]:
    view, above, now = condition
    step = int(np.searchsorted(_THRESHOLDS, np.float32(now)))
    near = {_threshold(step + sign * far) for sign in (-1, 1) for far in (1, 2, 4, 8, 16, 30)}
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
