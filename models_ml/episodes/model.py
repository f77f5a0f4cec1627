"""A model of episodes: how likely each label is at each second, and the episodes that follow."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np

from annotations.analysis.game import Analysis
from annotations.replays import Game
from annotations.segments import Segmentation, as_spans
from models_ml import classifiers
from models_ml.boosting import Floats, sigmoid
from models_ml.classifiers import Classifier, Inputs
from models_ml.episodes.events import LOOPS, is_duel, is_old
from models_ml.episodes.signals import describe

STARTER_FILE = Path(__file__).with_name("starter.npz")
THRESHOLD = 0.3
"""With calibrated chances, F1 is highest where the threshold is half of that F1."""
LONGEST_PAUSE, SHORTEST = 12, 4
_BLUR = np.array([1, 2, 3, 4, 3, 2, 1], np.float32) / 16


@dataclass(frozen=True, eq=False)
class EpisodeModel:
    stages: tuple[Classifier, ...]
    """Each also sees what the one before it says. A team's model begins with the starter's."""
    old_games: bool
    """Whether it has learnt from any from before Legacy of the Void, and so speaks of those."""

    @property
    def labels(self) -> tuple[str, ...]:
        return self.stages[-1].labels

    def predict(
        self, game: Game | Analysis, without: Collection[str] = ()
    ) -> dict[int, Segmentation]:
        """Each player's episodes, in game loops, by player number. Empty unless it is a duel."""
        analysis = Analysis.of(game)
        game = analysis.game
        if not is_duel(game) or (is_old(game) and not self.old_games):
            return {}
        found = analysis.part(_found, self, frozenset(without))
        return {player.number: own for player, own in zip(game.players, found, strict=True)}

    def find(self, signals: Inputs, end: int, without: Collection[str] = ()) -> list[Segmentation]:
        """The same from a game's signals and last loop, in the order of the players."""
        chances = sigmoid(self.stages[-1].logits(with_answers(self.stages[:-1], signals)))
        chances[[label in without for label in self.labels]] = 0
        return [_episodes(self.labels, own, end) for own in np.hsplit(chances, 2)]

    def to_bytes(self) -> bytes:
        return classifiers.pack(self.stages, self.old_games)

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        return cls(*classifiers.unpack(content))


@cache
def starter() -> EpisodeModel:
    """The model that ships with Labelr."""
    return EpisodeModel.from_bytes(STARTER_FILE.read_bytes())


def _found(analysis: Analysis, model: EpisodeModel, without: frozenset[str]) -> list[Segmentation]:
    """A game's two lists ask in turn, and so do their plans."""
    return model.find(analysis.part(describe), analysis.game.end_loop, without)


def with_answers(stages: Sequence[Classifier], signals: Inputs) -> Inputs:
    """The signals, and the last of these stages' logits for the player and for the enemy."""
    inputs = signals
    for stage in stages:
        logits = stage.logits(inputs)
        names = answer_names(stage) + tuple(f"enemy {name}" for name in answer_names(stage))
        inputs = signals + Inputs(
            names, np.vstack([logits, np.roll(logits, logits.shape[1] // 2, 1)])
        )
    return inputs


def answer_names(stage: Classifier) -> tuple[str, ...]:
    return tuple(f"logit of {label}" for label in stage.labels)


def _episodes(labels: tuple[str, ...], chances: Floats, end: int) -> Segmentation:
    found = []
    for label, row in enumerate(chances):
        smooth = np.convolve(np.pad(row, len(_BLUR) // 2, "edge"), _BLUR, "valid")
        edges = np.flatnonzero(np.diff(smooth > THRESHOLD, prepend=False, append=False))
        pauses = np.flatnonzero(edges[2::2] - edges[1:-1:2] <= LONGEST_PAUSE)
        for first, last in (
            np.delete(edges, [2 * pauses + 1, 2 * pauses + 2]).reshape(-1, 2).tolist()
        ):
            if last - first >= SHORTEST:
                span = round(first * LOOPS), min(round(last * LOOPS), end), label
                found.append((span, round(float(row[first:last].mean()), 3)))
    found.sort()
    spans = as_spans([span for span, _ in found])
    return Segmentation(labels, spans, np.array([sure for _, sure in found]))
