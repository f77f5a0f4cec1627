"""Decision trees whose leaves become the CRF's features.

A guide's sentence such as "an early worker move far from home" is a conjunction of thresholds. A
linear model needs many lists to piece that together, while a tree finds it in a few.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

COLUMN, VALUE, EQUALS, CHILD = range(4)
"""A node asks whether a column equals the value, or is at most it. Yes leads to CHILD, and no to
the node after that. A leaf's CHILD is 0."""
Nodes = NDArray[np.int32]
MOST_SPLITS = 400


@njit(cache=True, nogil=True)
def leaves(values: NDArray[np.uint16], nodes: Nodes, roots: Nodes) -> NDArray[np.int32]:
    """The leaf that each row reaches in each tree.

    A row of `roots` holds a column and a node. The column's value, added to the node, is where a
    row starts.
    """
    found = np.empty((len(values), len(roots)), np.int32)
    for row in range(len(values)):
        for tree in range(len(roots)):
            at = roots[tree, 1] + values[row, roots[tree, 0]]
            while nodes[at, CHILD]:
                value, asked = values[row, nodes[at, COLUMN]], nodes[at, VALUE]
                no = value != asked if nodes[at, EQUALS] else value > asked
                at = nodes[at, CHILD] + no
            found[row, tree] = at
    return found


@njit(cache=True, nogil=True)
def grow(
    values: NDArray[np.uint16],
    classes: NDArray[np.int32],
    rows: NDArray[np.intp],
    root_sizes: NDArray[np.intp],
    allowed: NDArray[np.bool_],
    first_amount: int,
    levels: int,
    least_gain: float,
) -> Nodes:
    """Split `rows`, which are sorted by root, for as long as a split gains `least_gain` nats.

    Row n of `allowed` has the columns that the nth node may ask about; it repeats.
    """
    nodes = np.zeros((len(root_sizes) + 2 * MOST_SPLITS, 4), np.int32)
    bounds = np.zeros((len(nodes), 2), np.intp)
    count, reached = len(root_sizes), 0
    for root in range(count):
        bounds[root, 0], bounds[root, 1] = reached, reached + root_sizes[root]
        reached += root_sizes[root]
    n_log_n = np.zeros(len(rows) + 1)
    for n in range(1, len(n_log_n)):
        n_log_n[n] = n * np.log(n)
    counts = np.zeros((values.shape[1], levels, classes.max() + 2), np.int32)

    at = 0
    while at < count < len(nodes):
        start, end = bounds[at]
        columns = np.flatnonzero(allowed[at % len(allowed)])
        gain, column, value = _best_split(
            values, classes, rows[start:end], columns, first_amount, counts, n_log_n
        )
        if gain >= least_gain:
            equals, middle = column < first_amount, start
            for i in range(start, end):
                own = values[rows[i], column]
                if own == value if equals else own <= value:
                    rows[i], rows[middle] = rows[middle], rows[i]
                    middle += 1
            nodes[at, COLUMN], nodes[at, VALUE] = column, value
            nodes[at, EQUALS], nodes[at, CHILD] = equals, count
            bounds[count, 0], bounds[count, 1] = start, middle
            bounds[count + 1, 0], bounds[count + 1, 1] = middle, end
            count += 2
        at += 1
    return nodes[:count]


@njit(cache=True, nogil=True)
def _best_split(
    values: NDArray[np.uint16],
    classes: NDArray[np.int32],
    rows: NDArray[np.intp],
    columns: NDArray[np.intp],
    first_amount: int,
    counts: NDArray[np.int32],
    n_log_n: NDArray[np.float64],
) -> tuple[float, int, int]:
    """`counts` is scratch space, all zero before and after. Its last class counts every row."""
    every = counts.shape[2] - 1
    total, left = np.zeros(every + 1, np.int32), np.zeros(every + 1, np.int32)
    for row in rows:
        total[classes[row]] += 1
    best = (0.0, 0, 0)
    if total.max() == len(rows):
        return best
    total[every] = len(rows)
    for row in rows:
        own = classes[row]
        for column in columns:
            counts[column, values[row, column], own] += 1
            counts[column, values[row, column], every] += 1

    before = _entropy(total, left, n_log_n)
    for column in columns:
        left[:] = 0
        below = 0
        for value in range(counts.shape[1]):
            here = counts[column, value]
            if not here[every]:
                continue
            if column < first_amount:
                split = (before - _entropy(total, here, n_log_n), column, value)
            else:
                # The threshold lies midway between the values that were seen.
                split = (before - _entropy(total, left, n_log_n), column, (below + value - 1) // 2)
            if split[0] > best[0]:
                best = split
            below = value
            for k in range(every + 1):
                left[k] += here[k]
                here[k] = 0
    return best


@njit(cache=True, nogil=True, inline="always")
def _entropy(
    total: NDArray[np.int32], left: NDArray[np.int32], n_log_n: NDArray[np.float64]
) -> float:
    """The nats needed to name every row's class, knowing whether the row is among `left`."""
    nats: float = n_log_n[left[-1]] + n_log_n[total[-1] - left[-1]]
    for k in range(len(total) - 1):
        nats -= n_log_n[left[k]] + n_log_n[total[k] - left[k]]
    return nats
