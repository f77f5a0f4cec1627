"""Compares every two annotations of each list, action by action, many lists at a time.

Every measure of the report follows from these few counts, so the segments are read only once.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate, combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from annotations.segments import Spans

Ints = NDArray[np.intp]

# Arrays of this many actions stay in the processor's cache.
BATCH_ACTIONS = 150_000


class Counts(NamedTuple):
    """What n annotations of one list have in common. Pairs are in the order of `pairs_of(n)`."""

    totals: NDArray[np.int32]
    """For each annotation, its actions by label and, last, its boundaries."""
    unshared: NDArray[np.int32]
    """For each pair, the boundaries that only one of the two drew."""
    confusions: NDArray[np.int32]
    """Rows of: a pair, the first's label, the second's other label, the number of actions."""


@cache
def pairs_of(count: int) -> tuple[tuple[int, int], ...]:
    return tuple(combinations(range(count), 2))


def count_lists(lists: Iterable[Sequence[Spans]], index: Ints, labels: int) -> Iterator[Counts]:
    """The counts of each list's two or more annotations. `index[id]` is below `labels`."""
    batch: list[Sequence[Spans]] = []
    actions = 0
    for annotations in lists:
        batch.append(annotations)
        actions += int(annotations[0][-1, 1]) * len(pairs_of(len(annotations)))
        if actions > BATCH_ACTIONS:
            yield from _count(batch, index, labels)
            batch, actions = [], 0
    if batch:
        yield from _count(batch, index, labels)


def _expand(
    annotations: Sequence[Spans], index: Ints, labels: int
) -> tuple[list[NDArray[np.uint16]], NDArray[np.int32]]:
    """Each annotation's totals, and its actions as twice their label, plus 1 at a boundary."""
    spans = np.concatenate(annotations)
    segments = np.array([len(one) for one in annotations])
    label, size = index.take(spans[:, 2]), spans[:, 1] - spans[:, 0]
    cell = np.repeat(np.arange(len(annotations)) * (labels + 1), segments) + label
    totals = np.bincount(cell, size, len(annotations) * (labels + 1)).reshape(-1, labels + 1)
    totals[:, -1] = segments - 1

    ends = size.cumsum()
    starts = ends - size
    # A running sum of the changes is several times quicker than np.repeat on runs this short.
    codes = np.zeros(ends[-1], np.uint16)
    codes[starts] = np.diff(2 * label, prepend=0).astype(np.uint16)
    np.cumsum(codes, out=codes)
    codes[starts] += 1
    edges = [0, *ends[segments.cumsum() - 1].tolist()]
    return [codes[edges[i] : edges[i + 1]] for i in range(len(annotations))], totals.astype(
        np.int32
    )


def _count(lists: Sequence[Sequence[Spans]], index: Ints, labels: int) -> Iterator[Counts]:
    codes, totals = _expand([spans for one in lists for spans in one], index, labels)
    first_row = list(accumulate(map(len, lists), initial=0))
    first_pair = list(accumulate((len(pairs_of(len(one))) for one in lists), initial=0))
    pairs = [
        (codes[row + i], codes[row + j])
        for one, row in zip(lists, first_row, strict=False)
        for i, j in pairs_of(len(one))
    ]
    first, second = (np.concatenate(side) for side in zip(*pairs, strict=True))
    edges = np.array(list(accumulate((len(one) for one, _ in pairs), initial=0)))
    different = first ^ second
    unshared = np.add.reduceat(different & 1, edges[:-1], dtype=np.int32)

    at = np.flatnonzero(different > 1)
    pair = np.repeat(np.arange(len(pairs)), np.diff(at.searchsorted(edges)))
    cell = (pair * labels + (first.take(at) >> 1)) * labels + (second.take(at) >> 1)
    small = len(pairs) * labels * labels < 2**31
    cell, actions = np.unique(cell.astype(np.int32) if small else cell, return_counts=True)
    confusions = np.column_stack([*np.unravel_index(cell, (len(pairs), labels, labels)), actions])
    first_confusion = confusions[:, 0].searchsorted(first_pair)
    confusions[:, 0] -= np.repeat(first_pair[:-1], np.diff(first_confusion))
    compact, cuts = confusions.astype(np.int32), first_confusion.tolist()
    for i in range(len(lists)):
        yield Counts(
            totals[first_row[i] : first_row[i + 1]],
            unshared[first_pair[i] : first_pair[i + 1]],
            compact[cuts[i] : cuts[i + 1]],
        )
