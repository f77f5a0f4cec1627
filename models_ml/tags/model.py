"""A model of tags: how it is trained, what it says of a game, and its file."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np

from annotations.replays import Game
from models_ml import classifiers
from models_ml.boosting import Settings, sigmoid
from models_ml.classifiers import Classifier, Inputs
from models_ml.episodes.events import is_duel
from models_ml.reports import Progress, quiet
from models_ml.segmenter.segmentation import Segmentation, labels_in
from models_ml.tags.traits import describe

STARTER_FILE = Path(__file__).with_name("starter.npz")
TREES = Settings(trees=150, depth=2, rate=0.1, column_share=0.3, rows=2000, penalty=1)
NO_TREES = Settings(trees=0, depth=1, rate=0, column_share=0, rows=0, penalty=0)
PENALTY = 0.3


@dataclass(frozen=True, eq=False)
class TagModel:
    classifier: Classifier

    @property
    def labels(self) -> tuple[str, ...]:
        return self.classifier.labels

    def predict(self, game: Game, without: Collection[str] = ()) -> dict[int, Segmentation]:
        """Each player's tag, as the span (0, 1), by player number. Empty unless it is a duel."""
        if not is_duel(game):
            return {}
        found = self.tag(describe(game), without)
        return {player.number: own for player, own in zip(game.players, found, strict=True)}

    def tag(self, traits: Inputs, without: Collection[str] = ()) -> list[Segmentation]:
        chances = sigmoid(self.classifier.logits(traits)).astype(np.float64) + 1e-6
        chances /= chances.sum(axis=0)
        chances[[label in without for label in self.labels]] = 0
        return [
            Segmentation(
                self.labels,
                np.array([[0, 1, own.argmax()]], np.int32),
                own.max(keepdims=True).round(3),
            )
            for own in chances.T
        ]

    def to_bytes(self) -> bytes:
        return classifiers.pack([self.classifier])

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        return cls(*classifiers.unpack(content))


@cache
def starter() -> TagModel:
    """The model of plans that ships with Labelr."""
    return TagModel.from_bytes(STARTER_FILE.read_bytes())


@dataclass(frozen=True, eq=False)
class TagExample:
    """One player's game, with its tag."""

    game: str
    traits: Inputs
    truth: Segmentation
    lacked: frozenset[str] = frozenset()
    """The labels that did not yet exist for its author. The game is no evidence against them."""

    @classmethod
    def of(cls, game: Game, player: int, truth: Segmentation, lacked: Iterable[str] = ()) -> Self:
        if not is_duel(game):
            raise ValueError("Tags are learnt from 1v1 games that have tracker events.")
        both, side = describe(game), game.players.index(game.player(player))
        return cls(
            game.sha256, Inputs(both.names, both.values[:, [side]]), truth, frozenset(lacked)
        )

    def guess(self, model: TagModel, without: Iterable[str] = ()) -> Segmentation:
        return model.tag(self.traits, set(without))[0]


def train(
    examples: Sequence[TagExample], trees: Settings = TREES, progress: Progress = quiet
) -> TagModel:
    labels = labels_in(example.truth for example in examples)
    if not labels:
        raise ValueError("Training needs at least one tag.")
    inputs = Inputs(examples[0].traits.names, np.hstack([e.traits.values for e in examples]))
    truth = np.array(
        [[label in e.truth.segment_counts() for e in examples] for label in labels], np.float32
    )
    weight = np.array([[label not in e.lacked for e in examples] for label in labels], np.float32)
    linear = [name for name in inputs.names if name.startswith("plan: ")]
    return TagModel(
        classifiers.fit(labels, inputs, truth, weight, linear, PENALTY, trees, progress)
    )
