"""A model of tags: what it says of a game, and its file."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Protocol, Self

import numpy as np
from numpy.typing import NDArray

from annotations.analysis.game import Analysis
from annotations.replays import Game
from annotations.segments import Segmentation
from models_ml import archives, classifiers
from models_ml.boosting import sigmoid
from models_ml.classifiers import Classifier, Inputs
from models_ml.episodes.events import is_duel, is_old
from models_ml.tags import traits
from models_ml.tags.course import Course, course
from models_ml.tags.forest import Forest

_SHORTEST_SECONDS = 20
STARTER_FILE = Path(__file__).with_name("starter.npz")
FOREST_VOTES = 0.5
"""Beside the examples that had the same usual opening, the forest counts as so many."""


class Players(Protocol):
    """What a model reads of some players' games."""

    @property
    def plans(self) -> Inputs: ...
    @property
    def course(self) -> Course: ...


@dataclass(frozen=True)
class Analysed:
    """A duel's two `Players`. It works out only what is asked of it."""

    analysis: Analysis
    builds: bool = False

    @property
    def plans(self) -> Inputs:
        found = self.analysis.part(traits.plans)
        return found + self.analysis.part(traits.builds) if self.builds else found

    @property
    def course(self) -> Course:
        return self.analysis.part(course)


@dataclass(frozen=True, eq=False)
class TagModel:
    labels: tuple[str, ...]
    classifier: Classifier | Forest
    old_games: bool
    """Whether it has learnt from any from before Legacy of the Void, and so speaks of those."""
    by_opening: Mapping[str, list[float]] = field(default_factory=dict)
    """For each of the usual openings, how many examples had each label. Empty if it is no help."""

    def predict(
        self, game: Game | Analysis, without: Collection[str] = ()
    ) -> dict[int, Segmentation]:
        """Each player's tag, as the span (0, 1), by player number. Empty unless it is a duel."""
        analysis = Analysis.of(game)
        if not self.speaks_of(analysis.game):
            return {}
        found = self.tag(Analysed(analysis, self.reads_builds), without)
        return {p.number: own for p, own in zip(analysis.game.players, found, strict=True)}

    def speaks_of(self, game: Game) -> bool:
        played = game.seconds() >= _SHORTEST_SECONDS
        return played and is_duel(game) and (self.old_games or not is_old(game))

    @property
    def reads_builds(self) -> bool:
        """Release 0.2.0 grew boosted trees on `traits.builds`."""
        return isinstance(self.classifier, Classifier) and bool(self.classifier.tree_inputs)

    def chances(self, players: Players) -> NDArray[np.float64]:
        """By label and player."""
        if isinstance(self.classifier, Classifier):
            found = sigmoid(self.classifier.logits(players.plans)).astype(np.float64)
        else:
            none, (own, openings) = [0.0] * len(self.labels), players.course
            found = np.transpose([self.by_opening.get(opening, none) for opening in openings])
            found += FOREST_VOTES * self.classifier.chances(own)
        return np.asarray((found + 1e-6) / (found + 1e-6).sum(axis=0))

    def tag(self, players: Players, without: Collection[str] = ()) -> list[Segmentation]:
        chances = self.chances(players)
        chances[[label in without for label in self.labels]] = 0
        return [
            Segmentation(
                self.labels,
                np.array([[0, 1, own.argmax()]], np.int32),
                own.max(keepdims=True).round(3),
            )
            for own in chances.T
        ]

    def reason(self, label: str) -> str:
        """What the model goes by, in a player's words."""
        code = self.labels.index(label)
        if isinstance(self.classifier, Classifier):
            weights = self.classifier.weights[code, :-1]
            names = [
                (self.classifier.linear_inputs[i], weights[i] > 0)
                for i in np.argsort(-abs(weights))
            ]
            return "; ".join(
                f"{'for' if up else 'against'} it, {traits.WORDS[name]}" for name, up in names[:3]
            )
        if usual := [name for name, counts in self.by_opening.items() if np.argmax(counts) == code]:
            return f"the opening is {' or '.join(usual)}"
        return "; ".join(self.classifier.reasons(code))

    def to_bytes(self) -> bytes:
        if isinstance(self.classifier, Classifier):
            header, arrays = classifiers.packed([self.classifier])
        else:
            arrays = dict(vars(self.classifier))
            header = {"format": classifiers.FORMAT, "inputs": arrays.pop("inputs")}
            header |= {"labels": self.labels, "by_opening": self.by_opening}
        return archives.pack(header | {"old_games": self.old_games}, arrays)

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        header, arrays = archives.unpack(content, classifiers.FORMAT)
        if "stages" in header:
            (classifier,) = classifiers.unpacked(header, arrays)
            return cls(classifier.labels, classifier, header["old_games"])
        forest = Forest(
            tuple(header["inputs"]), *map(arrays.__getitem__, ("nodes", "thresholds", "counts"))
        )
        return cls(tuple(header["labels"]), forest, header["old_games"], header["by_opening"])


@cache
def starter() -> TagModel:
    """The model of plans that ships with Labelr."""
    return TagModel.from_bytes(STARTER_FILE.read_bytes())
