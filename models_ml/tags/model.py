"""A model of tags: what it says of a game, and its file."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np

from annotations.analysis.game import Analysis
from annotations.replays import Game
from annotations.segments import Segmentation
from models_ml import archives, classifiers
from models_ml.boosting import sigmoid
from models_ml.classifiers import Classifier, Inputs
from models_ml.episodes.events import is_duel, is_old
from models_ml.tags.traits import describe

STARTER_FILE = Path(__file__).with_name("starter.npz")


@dataclass(frozen=True, eq=False)
class TagModel:
    classifier: Classifier
    old_games: bool
    """Whether it has learnt from any from before Legacy of the Void, and so speaks of those."""

    @property
    def labels(self) -> tuple[str, ...]:
        return self.classifier.labels

    def predict(
        self, game: Game | Analysis, without: Collection[str] = ()
    ) -> dict[int, Segmentation]:
        """Each player's tag, as the span (0, 1), by player number. Empty unless it is a duel."""
        analysis = Analysis.of(game)
        game = analysis.game
        if not is_duel(game) or (is_old(game) and not self.old_games):
            return {}
        found = self.tag(analysis.part(describe), without)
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
        header, arrays = classifiers.packed([self.classifier])
        return archives.pack(header | {"old_games": self.old_games}, arrays)

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        header, arrays = archives.unpack(content, classifiers.FORMAT)
        return cls(classifiers.unpacked(header, arrays)[0], header["old_games"])


@cache
def starter() -> TagModel:
    """The model of plans that ships with Labelr."""
    return TagModel.from_bytes(STARTER_FILE.read_bytes())
