"""What each kind of layer compares: actions, seconds, or a player's whole game.

Every measure of the report follows from a few counts, so an annotation is read only once.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, combinations
from operator import add
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from annotations.records import TICKS, Stretch, episodes_by_label
from annotations.segments import EPISODES, SEGMENTS, TAG, Spans

Ints = NDArray[np.intp]

# Arrays of this many actions stay in the processor's cache.
BATCH_ACTIONS = 150_000
NOTHING = "(none)"
"""What an episode is confused with where the other person has no other in its place."""


class Counts(NamedTuple):
    """What n annotations of one list have in common. Pairs are in the order of `pairs_of(n)`.

    Marks are what F1 is measured on: a column of boundaries, or one of episodes for each label.
    """

    totals: NDArray[np.int32]
    """For each annotation, its units by label, and then its marks."""
    unshared: NDArray[np.int32]
    """For each pair, the marks that only one of the two made."""
    confusions: NDArray[np.int32]
    """Rows of: a pair, the first's label, the second's other label, the number of units."""
    marked: Sequence[int] = ()
    """For each annotation, a bit for each second that is in an episode."""


@cache
def pairs_of(count: int) -> tuple[tuple[int, int], ...]:
    return tuple(combinations(range(count), 2))


def _count_segments(lists: Iterable[Sequence[Spans]], index: Ints, labels: int) -> Iterator[Counts]:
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
            unshared[first_pair[i] : first_pair[i + 1], None],
            compact[cuts[i] : cuts[i + 1]],
        )


def second_of(ticks: int) -> int:
    """A second is in an episode if its middle is."""
    return (ticks + TICKS // 2 - 1) // TICKS


def seconds_of(start: int, end: int) -> Stretch:
    """An episode's seconds. One too short to hold a second's middle has the one that it is in."""
    first, last = second_of(start), second_of(end)
    if first < last:
        return first, last
    own = (start + end) // 2 // TICKS
    return own, own + 1


def matches(first: Sequence[Stretch], second: Sequence[Stretch]) -> dict[int, int]:
    """Episodes that share more than half of their joint time. No episode can do so twice."""
    found, j = {}, 0
    for i, (start, end) in enumerate(first):
        # A match must hold this episode's middle.
        while j < len(second) and 2 * second[j][1] <= start + end:
            j += 1
        if j < len(second):
            other_start, other_end = second[j]
            # Their lengths add up to twice the shared time, and once the time apart.
            apart = abs(start - other_start) + abs(end - other_end)
            if 3 * apart < end - start + other_end - other_start:
                found[i] = j
    return found


def confused(
    first: Mapping[int, int], second: Mapping[int, int], nothing: int
) -> Iterator[tuple[int, int, int]]:
    """Two labels and the seconds, as bits, in which the first person has one for the other.

    Each label that one person lacks comes once: against `nothing`, unless each has just one extra.
    """
    extras = [
        {label: left for label, bits in own.items() if (left := bits & ~other.get(label, 0))}
        for own, other in ((first, second), (second, first))
    ]
    swapped = -1
    for extra in extras:
        some = several = 0
        for bits in extra.values():
            some, several = some | bits, several | (some & bits)
        swapped &= some & ~several
    for label, bits in extras[0].items():
        yield label, nothing, bits & ~swapped
        if bits & swapped:
            yield from ((label, other, bits & its & swapped) for other, its in extras[1].items())
    yield from ((nothing, label, bits & ~swapped) for label, bits in extras[1].items())


def _count_episodes(lists: Iterable[Sequence[Spans]], index: Ints, labels: int) -> Iterator[Counts]:
    place = index.tolist()
    for annotations in lists:
        people = [
            episodes_by_label([(start, end, place[label]) for start, end, label in spans.tolist()])
            for spans in annotations
        ]
        seconds, totals, marked = [dict[int, int]() for _ in people], [], []
        for one, by_label in zip(people, seconds, strict=True):
            total, anywhere = [0] * (2 * labels), 0
            for label, own in one.items():
                bits = 0
                for start, end in own:
                    first, last = seconds_of(start, end)
                    bits |= (1 << last) - (1 << first)
                by_label[label], anywhere = bits, anywhere | bits
                total[label], total[labels + label] = bits.bit_count(), len(own)
            totals.append(total)
            marked.append(anywhere)
        unshared, rows = [], []
        for pair, (i, j) in enumerate(pairs_of(len(people))):
            unshared.append(list(map(add, totals[i][labels:], totals[j][labels:])))
            for label in people[i].keys() & people[j].keys():
                unshared[-1][label] -= 2 * len(matches(people[i][label], people[j][label]))
            differences = confused(seconds[i], seconds[j], labels)
            rows += [(pair, a, b, bits.bit_count()) for a, b, bits in differences if bits]
        confusions = np.array(rows, np.int32).reshape(-1, 4)
        yield Counts(np.array(totals, np.int32), np.array(unshared, np.int32), confusions, marked)


@dataclass(frozen=True)
class Unit:
    layer_kind: str
    name: str
    count: Callable[[Iterable[Sequence[Spans]], Ints, int], Iterator[Counts]]
    measures: Mapping[str, str]
    """Those that have a meaning here, with their titles."""
    f1: str = ""
    """The one that is measured on marks."""


UNITS = {
    SEGMENTS: Unit(
        SEGMENTS,
        "action",
        _count_segments,
        {
            "fleiss_kappa": "Fleiss' kappa, pooled",
            "mean_fleiss_kappa": "Fleiss' kappa, mean over lists",
            "krippendorff_alpha": "Krippendorff's alpha",
            "observed_agreement": "Observed agreement",
            "boundary_kappa": "Boundary kappa",
            "boundary_f1": "Boundary F1",
        },
        "boundary_f1",
    ),
    EPISODES: Unit(
        EPISODES,
        "second",
        _count_episodes,
        {
            "fleiss_kappa": "Fleiss' kappa, marked seconds",
            "whole_game_kappa": "Fleiss' kappa, all seconds",
            "observed_agreement": "F1 over seconds",
            "episode_f1": "Episode F1",
        },
        "episode_f1",
    ),
    TAG: Unit(
        TAG,
        "player",
        _count_segments,
        {
            "fleiss_kappa": "Fleiss' kappa",
            "krippendorff_alpha": "Krippendorff's alpha",
            "observed_agreement": "Observed agreement",
        },
    ),
}
