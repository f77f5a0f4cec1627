"""Label noise, as people make it."""

import numpy as np

from annotations.segments import Segmentation

MISLABELLED = 0.05


def mislabel(lists: list[Segmentation], seed: int) -> list[Segmentation]:
    """Give a share of the segments another of the team's labels, at random."""
    random = np.random.default_rng(seed)
    labels = tuple(sorted({label for one in lists for label in one.labels}))
    index = {label: i for i, label in enumerate(labels)}
    noisy = []
    for one in lists:
        codes = one.codes(index)
        shift = random.integers(1, len(labels), len(codes))
        codes = (codes + shift * (random.random(len(codes)) < MISLABELLED)) % len(labels)
        spans = np.column_stack([one.spans[:, :2], codes]).astype(np.int32)
        noisy.append(Segmentation(labels, spans))
    return noisy
