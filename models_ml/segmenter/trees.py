"""Decision trees whose leaves become the CRF's features.

A guide's sentence such as "an early worker move far from home" is a conjunction of sets and
thresholds. A linear model needs many lists to piece that together, while a tree finds it in a few.
"""

import numpy as np
from numpy.typing import NDArray

from models_ml.segmenter.compiling import exact

COLUMN, CHILD = range(2)
Nodes = NDArray[np.int32]
"""A node looks at a COLUMN, and leads to CHILD or to the node after it. A leaf's CHILD is 0."""
Answers = NDArray[np.bool_]
"""For each node and value: whether it leads to the second child."""
Values = NDArray[np.uint16]
MOST_SPLITS = 300


@exact
def leaves(values: Values, nodes: Nodes, answers: Answers, roots: Nodes) -> NDArray[np.int32]:
    """The leaf that each row reaches in each tree. A root has a child for each of its values."""
    found = np.empty((len(values), len(roots)), np.int32)
    for row in range(len(values)):
        for tree in range(len(roots)):
            at = roots[tree, CHILD] + values[row, roots[tree, COLUMN]]
            while nodes[at, CHILD]:
                at = nodes[at, CHILD] + answers[at, values[row, nodes[at, COLUMN]]]
            found[row, tree] = at
    return found


@exact
def grow(
    values: Values,
    classes: NDArray[np.int32],
    rows: NDArray[np.intp],
    root_sizes: NDArray[np.intp],
    costs: NDArray[np.float64],
    member_cost: float,
    first_amount: int,
    levels: int,
) -> tuple[Nodes, Answers]:
    """Split `rows`, which are sorted by root, for as long as a split saves more than it costs.

    All is in nats. Row n of `costs` is what each column costs the nth node; it repeats. Columns
    before `first_amount` are split by a set, whose members cost extra; the rest by a threshold.
    """
    nodes = np.zeros((len(root_sizes) + 2 * MOST_SPLITS, 2), np.int32)
    answers = np.zeros((len(nodes), levels), np.bool_)
    bounds = np.zeros((len(nodes), 2), np.intp)
    count, reached = len(root_sizes), 0
    for root in range(count):
        bounds[root, 0], bounds[root, 1] = reached, reached + root_sizes[root]
        reached += root_sizes[root]
    n_log_n = np.zeros(len(rows) + 1)
    for n in range(1, len(n_log_n)):
        n_log_n[n] = n * np.log(n)
    # By column, class and value. The last class counts every row.
    counts = np.zeros((values.shape[1], classes.max() + 2, levels), np.int32)
    answer = np.zeros(levels, np.bool_)

    at = 0
    while at < count < len(nodes):
        start, end = bounds[at]
        cost, totals = costs[at % len(costs)], np.zeros(counts.shape[1], np.intp)
        for row in rows[start:end]:
            totals[classes[row]] += 1
        columns = np.flatnonzero((cost < np.inf) & (totals.max() < end - start))
        for row in rows[start:end]:
            for column in columns:
                counts[column, classes[row], values[row, column]] += 1
                counts[column, -1, values[row, column]] += 1
        best = 0.0
        for column in columns:
            seen = np.flatnonzero(counts[column, -1])
            # One class against the rest: over all classes, label noise adds up to a false gain.
            for k in np.flatnonzero(totals):
                hits, sizes, whole = counts[column, k], counts[column, -1], (totals[k], end - start)
                if column < first_amount:
                    gain = _best_set(hits, sizes, seen, whole, n_log_n, member_cost, answer)
                else:
                    gain = _best_threshold(hits, sizes, seen, whole, n_log_n, answer)
                if gain - cost[column] > best:
                    best, nodes[at, COLUMN] = gain - cost[column], column
                    for level in range(levels):
                        answers[at, level] = answer[level]
            for value in seen:
                counts[column, :, value] = 0
        if best:
            middle = start
            for i in range(start, end):
                if not answers[at, values[rows[i], nodes[at, COLUMN]]]:
                    rows[i], rows[middle] = rows[middle], rows[i]
                    middle += 1
            bounds[count, 0], bounds[count, 1] = start, middle
            bounds[count + 1, 0], bounds[count + 1, 1] = middle, end
            nodes[at, CHILD], count = count, count + 2
        at += 1
    return nodes[:count], answers[:count]


@exact
def _best_set(
    hits: NDArray[np.int32],
    sizes: NDArray[np.int32],
    seen: NDArray[np.intp],
    whole: tuple[int, int],
    n_log_n: NDArray[np.float64],
    member_cost: float,
    answer: NDArray[np.bool_],
) -> float:
    """The values at which the class is clearly commoner. A value never seen stays outside."""
    answer[:] = False
    inside, size, members = 0, 0, 0
    for value in seen:
        commoner = hits[value] * whole[1] > whole[0] * sizes[value]
        if commoner and _gain(hits[value], sizes[value], whole, n_log_n) > member_cost:
            answer[value] = True
            inside, size, members = inside + hits[value], size + sizes[value], members + 1
    return float(_gain(inside, size, whole, n_log_n) - members * member_cost)


@exact
def _best_threshold(
    hits: NDArray[np.int32],
    sizes: NDArray[np.int32],
    seen: NDArray[np.intp],
    whole: tuple[int, int],
    n_log_n: NDArray[np.float64],
    answer: NDArray[np.bool_],
) -> float:
    """It lies midway between two values that were seen."""
    inside, size, best, threshold = 0, 0, 0.0, 0
    for i in range(len(seen) - 1):
        inside, size = inside + hits[seen[i]], size + sizes[seen[i]]
        gain = _gain(inside, size, whole, n_log_n)
        if gain > best:
            best, threshold = gain, (seen[i] + seen[i + 1] + 1) // 2
    answer[:threshold] = False
    answer[threshold:] = True
    return best


@exact
def _gain(hits: int, size: int, whole: tuple[int, int], n_log_n: NDArray[np.float64]) -> float:
    """The nats saved by setting apart `size` rows with `hits` of the class, out of `whole`."""
    other_hits, other_size = whole[0] - hits, whole[1] - size
    before = n_log_n[whole[1]] - n_log_n[whole[0]] - n_log_n[whole[1] - whole[0]]
    inside = n_log_n[size] - n_log_n[hits] - n_log_n[size - hits]
    outside = n_log_n[other_size] - n_log_n[other_hits] - n_log_n[other_size - other_hits]
    return float(before - inside - outside)
