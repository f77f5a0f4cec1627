"""The inner loops of the search for rules. Stretches of time are held as their sorted edges."""

import numpy as np
from numpy.typing import NDArray

from models_ml.boosting import Floats
from models_ml.segmenter.compiling import exact

Edges = NDArray[np.int64]
"""Start, end, start, end and so on."""
Mask = NDArray[np.bool_]

NOW, CHANGE, GROWTH = range(3)
"""A quantity's views: its value, its rise over a window, and the ratio of the window's ends."""
PAUSE, SHORTEST, LEAD, TAIL, LONGEST = range(5)
"""A shape: join over pauses, drop short runs, begin earlier, end later, and cut to a length."""
SHAPE_COST, _EXCUSE_COST = 3.0, 4.5
_SIZES = np.array([0, 1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 45, 60, 90, 120])
_PRICES, _UNMARKED = np.arange(2000.0) ** 0.9, 0.65
"""What a stretch of error costs, by its length."""
_LOWEST, _BINS = 120 << 3, 24 << 3
"""Eight bins for each power of two from 1/128 on, read off a float's bits."""


@exact
def windowed(values: Floats, bounds: Edges, view: int, before: int, after: int) -> Floats:
    """A view of a quantity, for games laid end to end. A window stops at its game's bounds."""
    found = np.empty_like(values)
    for game in range(len(bounds) - 1):
        own, out = values[bounds[game] : bounds[game + 1]], found[bounds[game] : bounds[game + 1]]
        for t in range(len(own)):
            out[t] = _seen(own[max(t - before, 0)], own[min(t + after, len(own) - 1)], view)
    return found


@exact
def _seen(early: float, late: float, view: int) -> float:
    if view == GROWTH:
        return (late + 1) / (early + 1)
    return late - early if view == CHANGE else late


@exact
def runs_of(marks: Mask, bounds: Edges) -> Edges:
    """A row for each run of marks: its start and end, and those of its game."""
    runs, count = np.empty((len(marks) // 2 + len(bounds), 4), np.int64), 0
    for game in range(len(bounds) - 1):
        t, end = np.uint64(bounds[game]), np.uint64(bounds[game + 1])
        while t < end:
            while t < end and not marks[t]:
                t += np.uint64(1)
            start = t
            while t < end and marks[t]:
                t += np.uint64(1)
            if t > start:
                runs[count, 0], runs[count, 1] = start, t
                runs[count, 2], runs[count, 3] = bounds[game], end
                count += 1
    return runs[:count]


@exact
def shaped(runs: Edges, shape: Edges, edges: Edges) -> int:
    """Fills in the edges of the episodes that these runs give, and returns their number."""
    count, i = 0, 0
    while i < len(runs):
        start, end, first, last = runs[i, 0], runs[i, 1], runs[i, 2], runs[i, 3]
        i += 1
        while i < len(runs) and runs[i, 2] == first and runs[i, 0] - end <= shape[PAUSE]:
            end = runs[i, 1]
            i += 1
        if end - start < shape[SHORTEST]:
            continue
        start, end = max(start - shape[LEAD], first), min(end + shape[TAIL] * (end < last), last)
        if shape[LONGEST]:
            end = min(end, start + shape[LONGEST])
        if end > start and count and start < edges[count - 1]:
            edges[count - 1] = max(end, edges[count - 1])
        elif end > start:
            edges[count], edges[count + 1] = start, end
            count += 2
    return count


@exact
def misfit(edges: Edges, count: int, truth: Edges, evidence: float) -> float:
    """What the errors cost, in nats: `evidence` times the log of the error for each true edge.

    A whole episode that nobody marked costs less than its length, as people miss some. The longest
    two may be excused at a fixed price, so that no condition is made up to rule out just those.
    """
    total, worst, second, i, j, last, opened = 0.0, 0.0, 0.0, 0, 0, 0, False
    while i < count or j < len(truth):
        mine = j == len(truth) or (i < count and edges[i] < truth[j])
        at = edges[i] if mine else truth[j]
        if (i + j) % 2:
            price = _PRICES[min(at - last, len(_PRICES) - 1)]
            if mine and opened and i % 2:
                price *= _UNMARKED
                worst, second = max(worst, price), max(second, min(worst, price))
            total += price
        i, j, last, opened = i + mine, j + (not mine), at, mine
    least = np.inf
    for excused, left in enumerate((total, total - worst, total - worst - second)):
        least = min(least, _EXCUSE_COST * excused + evidence * np.log1p(left / len(truth)))
    return least


@exact
def best_shape(runs: Edges, shape: Edges, truth: Edges, evidence: float, thorough: bool) -> float:
    """Improves `shape` in place, one part at a time. Returns its misfit plus its own cost."""
    edges = np.empty(2 * len(runs), np.int64)
    best = misfit(edges, shaped(runs, shape, edges), truth, evidence)
    best += SHAPE_COST * np.count_nonzero(shape)
    for _ in range(2 if thorough else 0):
        was = best
        for part in range(len(shape)):
            kept = shape[part]
            for sign in range(1, -2 if part in (LEAD, TAIL) else 0, -2):
                for size in _SIZES:
                    shape[part] = sign * size
                    cost = misfit(edges, shaped(runs, shape, edges), truth, evidence)
                    cost += SHAPE_COST * np.count_nonzero(shape)
                    if cost < best:
                        best, kept = cost, shape[part]
            shape[part] = kept
        if best == was:
            break
    return best


@exact
def scan(
    values: Floats,
    views: Edges,
    early: Edges,
    late: Edges,
    wanted: int,
    weights: tuple[float, float],
    total: float,
    betas: Floats,
) -> Floats:
    """Each view's best threshold on a sample of seconds, of which the first `wanted` are true.

    A row of `views` has a quantity, a view and a window; `early` and `late` have the ends of each
    window for each second. Returns, by F-measure and view: the score, the threshold, and whether
    the true seconds lie above it.
    """
    found = np.zeros((len(betas), len(views), 3), np.float32)
    seen, counts = np.empty(early.shape[1], np.float32), np.zeros((2, 2 * _BINS + 1), np.int32)
    bits = seen.view(np.int32)
    for v in range(len(views)):
        own, view, a, b = values[views[v, 0]], views[v, 1], early[views[v, 2]], late[views[v, 2]]
        for i in range(len(seen)):
            seen[i] = _seen(own[np.uint64(a[i])], own[np.uint64(b[i])], view)
        counts[0, _BINS], counts[1, _BINS] = wanted, len(seen) - wanted
        low = high = _BINS
        for side in range(2):
            others = 0
            for i in range(wanted if side else 0, len(seen) if side else wanted):
                if bits[i]:
                    size = min(max((bits[i] >> 20 & 2047) - _LOWEST, 1), _BINS)
                    place = _BINS + size if bits[i] > 0 else _BINS - size
                    counts[side, place] += 1
                    low, high, others = min(low, place), max(high, place), others + 1
            counts[side, _BINS] -= others
        hits, false = 0.0, 0.0
        all_hits, all_false = wanted * weights[0], (len(seen) - wanted) * weights[1]
        for place in range(low, high + 1):
            if counts[0, place] + counts[1, place] == 0:
                continue
            for above in range(2 if hits + false else 0):
                right, wrong = (all_hits - hits, all_false - false) if above else (hits, false)
                for m in range(len(betas)):
                    top, bottom = (1 + betas[m]) * right, betas[m] * total + right + wrong
                    if top > found[m, v, 0] * bottom:
                        found[m, v, 0], found[m, v, 1], found[m, v, 2] = top / bottom, place, above
            hits, false = (
                hits + counts[0, place] * weights[0],
                false + counts[1, place] * weights[1],
            )
            counts[0, place] = counts[1, place] = 0
        for m in range(len(betas)):
            size = int(found[m, v, 1]) - _BINS
            bits[0] = (abs(size) + (size < 0) + _LOWEST) << 20
            found[m, v, 1] = np.sign(size) * seen[0]
    return found
