"""Small builders of records for the agreement tests."""

from itertools import groupby

import numpy as np

from annotations.records import Record
from annotations.segments import Segment


def record(annotator, labels, replay="g", player=1, **origin):
    """A label an action, with a segment for each run. A "|" splits a run in two."""
    segments, start = [], 0
    for label, run in groupby(labels):
        if label != "|":
            end = start + len(list(run))
            segments.append(Segment(start, end, str(label)))
            start = end
    return Record.of(replay, player, annotator, segments, **origin)


def noisy_labels(rng, people, length, labels=5, noise=0.3):
    """An array of people × actions: runs of labels, some of which each person changes."""
    runs = np.sort(rng.integers(length // 3 + 1, size=length))
    truth = rng.integers(labels, size=runs[-1] + 1)
    own = rng.integers(labels, size=(people, len(truth)))
    return np.where(rng.random(own.shape) < noise, own, truth)[:, runs]
