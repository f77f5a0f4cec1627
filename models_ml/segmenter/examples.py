"""Labelled lists for training, and the ways to split them without parting a game's lists."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from annotations.replays import ActionList
from models_ml.segmenter import rules
from models_ml.segmenter.attributes import COLUMN, Attributes, describe
from models_ml.segmenter.segmentation import Segmentation, spans_from

FOLDS = 5


@dataclass(frozen=True, eq=False)
class Example:
    game: str
    """Any name that the lists of one game share, such as the replay's SHA-256."""
    attributes: Attributes
    truth: Segmentation

    @classmethod
    def of(cls, game: str, actions: ActionList, truth: Segmentation) -> Self:
        if not len(actions):
            raise ValueError("An empty list teaches nothing.")
        if truth.length != len(actions):
            raise ValueError(f"The segments cover {truth.length} of {len(actions)} actions.")
        return cls(game, describe(actions), truth)

    def by_rules(self) -> Segmentation:
        values = self.attributes.values
        spans = spans_from(values[:, COLUMN["opens"]] > 0, values[:, COLUMN["label"]])
        return Segmentation(rules.LABELS, spans)


def is_held_out(game: str) -> bool:
    """Whether the game is in the fixed fifth that is kept for comparing models."""
    return int(hashlib.sha256(f"held out/{game}".encode()).hexdigest(), 16) % FOLDS == 0


def folds(examples: Sequence[Example]) -> list[tuple[list[Example], list[Example]]]:
    """Up to five (training, test) splits by game. A lone game is cut into stretches instead."""
    games = sorted({example.game for example in examples})
    if len(games) > 1:
        fold_of = {game: i % FOLDS for i, game in enumerate(games)}
        placed = [(fold_of[example.game], example) for example in examples]
    else:
        placed = [pair for example in examples for pair in enumerate(_stretches(example))]
    used = sorted({fold for fold, _ in placed})
    return [
        ([e for fold, e in placed if fold != test], [e for fold, e in placed if fold == test])
        for test in (used if len(used) > 1 else [])
    ]


def _stretches(example: Example) -> list[Example]:
    """Cut only where the person and the rules both open a segment, so that no score suffers."""
    spans = example.truth.spans
    shared = np.flatnonzero(example.attributes.values[spans[:, 0], COLUMN["opens"]])
    cuts = np.unique(shared[np.arange(FOLDS) * len(shared) // FOLDS])
    parts = []
    for first, end in pairwise([*cuts.tolist(), len(spans)]):
        own = spans[first:end].copy()
        attributes = example.attributes.rows(own[0, 0], own[-1, 1])
        own[:, :2] -= own[0, 0]
        parts.append(Example(example.game, attributes, Segmentation(example.truth.labels, own)))
    return parts
