"""Compares segmentations with the truth: by action, by label and by whole segment."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import NDArray

from annotations.segments import Segmentation


def exact_segments(
    truth: Segmentation, guess: Segmentation
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """For each guessed segment: whether it is exactly right, and whether the truth is known."""
    beside = np.searchsorted(truth.spans[:, 0], guess.spans[:, 0], side="right") - 1
    index = {label: i for i, label in enumerate(truth.labels) if label}
    wanted = truth.codes(index)[beside]
    same_bounds = (truth.spans[beside, :2] == guess.spans[:, :2]).all(axis=1)
    return same_bounds & (wanted == guess.codes(index)) & (wanted >= 0), wanted >= 0


@dataclass
class Tally:
    """Counts that are divided last. Actions whose true label is unknown count for nothing."""

    actions: Counter[tuple[str, str]] = field(default_factory=Counter)
    """By (true, guessed) label."""
    true_segments: int = 0
    guessed_segments: int = 0
    right_segments: int = 0

    @classmethod
    def of(cls, pairs: Iterable[tuple[Segmentation, Segmentation]]) -> Self:
        tally = cls()
        for truth, guess in pairs:
            tally.add(truth, guess)
        return tally

    def add(self, truth: Segmentation, guess: Segmentation) -> None:
        width = len(guess.labels)
        counts = np.bincount(truth.per_action() * width + guess.per_action())
        for cell in np.flatnonzero(counts).tolist():
            if label := truth.labels[cell // width]:
                self.actions[label, guess.labels[cell % width]] += int(counts[cell])
        right, known = exact_segments(truth, guess)
        self.true_segments += int((truth.codes({"": 0}) < 0).sum())
        self.guessed_segments += int(known.sum())
        self.right_segments += int(right.sum())

    @property
    def accuracy(self) -> float | None:
        """The paper's measure: the share of actions with the right label."""
        right = sum(count for (true, guessed), count in self.actions.items() if true == guessed)
        return _share(right, self.actions.total())

    @property
    def segment_f1(self) -> float | None:
        """A segment is right when its start, its end and its label all are."""
        return _share(2 * self.right_segments, self.true_segments + self.guessed_segments)

    def label_f1(self, label: str) -> float | None:
        mentions = sum(count * pair.count(label) for pair, count in self.actions.items())
        return _share(2 * self.actions[label, label], mentions)


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None
