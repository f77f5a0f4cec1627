"""What each kind of layer supplies: its model, how that is trained, and how it is scored.

The models are imported when first needed, as Numba takes long to load.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

from annotations.analysis.game import Analysis
from annotations.replays import ActionList
from annotations.segments import EPISODES, SEGMENTS, TAG, Segmentation
from models_ml.reports import Progress, quiet
from models_ml.segmenter import rules
from models_ml.segmenter.examples import Example, by_game, folds, lacked_by
from models_ml.segmenter.scores import Tally

Model = Any
"""It has `labels`, and a trained one `to_bytes()` and `reason(label)`."""
Names = Mapping[str, str]
"""The layer's name for each of the built-in model's labels that it has kept."""


class Subject(Protocol):
    """One player's game. A stored one loads only the part that is asked for."""

    @property
    def number(self) -> int: ...
    @property
    def actions(self) -> ActionList: ...
    @property
    def analysis(self) -> Analysis: ...


class AnyExample(Protocol):
    """A subject with people's labels, as its kind of model reads it."""

    @property
    def game(self) -> str: ...
    @property
    def truth(self) -> Segmentation: ...
    @property
    def lacked(self) -> frozenset[str]: ...
    def guess(self, model: Model, without: Collection[str] = ()) -> Segmentation: ...


Trial = tuple[Any, Segmentation, Segmentation]
"""An example, a model's guess and its rival's."""


@dataclass(frozen=True)
class Scorecard:
    scores: Mapping[str, float | None]
    label_f1: Mapping[str, float | None]
    confusion: Counter[tuple[str, str]] | None = None

    @property
    def criterion(self) -> float | None:
        """What promotion goes by: the mean of the scores."""
        known = [score for score in self.scores.values() if score is not None]
        return sum(known) / len(self.scores) if known else None


class Learner(Protocol):
    noun: str
    """What it labels in a list."""
    criterion: str
    """`Scorecard.criterion` in words."""
    most_lists: int
    """Bounds a training's time and memory."""
    fewest_to_spare: int
    """With fewer lists, none is held out."""

    def built_in(self) -> Model: ...
    def load(self, content: bytes) -> Model: ...
    def label(
        self, model: Model, subject: Subject, without: Collection[str]
    ) -> Segmentation | None: ...
    def example(
        self, sha256: str, subject: Subject, truth: Segmentation, lacked: Collection[str]
    ) -> AnyExample | None: ...
    def with_history(self, examples: Sequence[Any], labels: Collection[str]) -> list[Any]:
        """For work of unknown age: the same examples, lacking the labels that they seem to."""
        return list(examples)

    def folds(self, examples: Sequence[Any]) -> list[tuple[list[Any], list[Any]]]:
        return by_game(examples)

    def trial_model(
        self, examples: Sequence[Any], names: Names, only: Collection[str] | None
    ) -> Model:
        """For cross-validation, where confidences do not count. It may know `only` some labels."""
        return self.train(examples, names, quiet, None)

    def seeker(self, examples: Sequence[Any], names: Names, label: str) -> Model:
        """A model for `likeliest`."""
        return self.trial_model(examples, names, [label])

    def likeliest(self, model: Model, subject: Subject, label: str) -> tuple[float, int | None]:
        """How likely the subject has the label, and where, in the unit of its spans."""

    def train(
        self,
        examples: Sequence[Any],
        names: Names,
        progress: Progress,
        guesses: Sequence[tuple[Any, Segmentation]] | None,
    ) -> Model:
        """`guesses` are those of a cross-validation, if there was one."""

    def score(self, trials: Sequence[Trial], labels: Collection[str]) -> Scorecard: ...


class Segments(Learner):
    noun, criterion = "segment", "the mean of accuracy and segment F1"
    most_lists, fewest_to_spare = 4000, 20

    def built_in(self) -> Model:
        return rules.Rules()

    def load(self, content: bytes) -> Model:
        from models_ml.segmenter.crf import Crf

        return Crf.from_bytes(content)

    def label(self, model: Model, subject: Subject, without: Collection[str]) -> Segmentation:
        found: Segmentation = model.segment(subject.actions, without, subject)
        return found

    def example(
        self, sha256: str, subject: Subject, truth: Segmentation, lacked: Collection[str]
    ) -> AnyExample:
        return Example.of(sha256, subject.actions, truth, lacked, subject)

    def with_history(self, examples: Sequence[Any], labels: Collection[str]) -> list[Any]:
        pairs = zip(examples, lacked_by(examples, labels), strict=True)
        return [replace(example, lacked=example.lacked | lacked) for example, lacked in pairs]

    def folds(self, examples: Sequence[Any]) -> list[tuple[list[Any], list[Any]]]:
        return folds(examples)

    def trial_model(self, examples: Sequence[Any], names: Names, only: object) -> Model:
        from models_ml.segmenter import training

        return training.fit(examples, names)

    def likeliest(self, model: Model, subject: Subject, label: str) -> tuple[float, int | None]:
        found = [one for one in self.label(model, subject, ()).segments() if one.label == label]
        best = max(found, key=lambda one: one.confidence or 0, default=None)
        return (best.confidence or 0, best.start) if best else (0, None)

    def train(
        self,
        examples: Sequence[Any],
        names: Names,
        progress: Progress,
        guesses: Sequence[tuple[Any, Segmentation]] | None,
    ) -> Model:
        from models_ml.segmenter import training

        return training.train(examples, names, progress, guesses)

    def score(self, trials: Sequence[Trial], labels: Collection[str]) -> Scorecard:
        tally = Tally.of((example.truth_for(own, other), own) for example, own, other in trials)
        scores = {"Accuracy": tally.accuracy, "Segment F1": tally.segment_f1}
        return Scorecard(scores, {label: tally.label_f1(label) for label in labels}, tally.actions)


class _OfGames(Learner):
    def label(
        self, model: Model, subject: Subject, without: Collection[str]
    ) -> Segmentation | None:
        found: dict[int, Segmentation] = model.predict(subject.analysis, without)
        return found.get(subject.number)


class Episodes(_OfGames):
    noun, criterion = "episode", "the mean F1 over seconds"
    most_lists, fewest_to_spare = 300, 80

    def built_in(self) -> Model:
        from models_ml.episodes import starter

        return starter()

    def load(self, content: bytes) -> Model:
        from models_ml.episodes import EpisodeModel

        return EpisodeModel.from_bytes(content)

    def example(
        self, sha256: str, subject: Subject, truth: Segmentation, lacked: Collection[str]
    ) -> AnyExample | None:
        from models_ml.episodes.events import is_duel
        from models_ml.episodes.training import EpisodeExample

        analysis = subject.analysis
        return (
            EpisodeExample.of(analysis, subject.number, truth, lacked)
            if is_duel(analysis.game)
            else None
        )

    def train(
        self, examples: Sequence[Any], names: Names, progress: Progress, guesses: object
    ) -> Model:
        from models_ml.episodes import training

        return training.train(examples, self.built_in(), names, progress)

    def folds(self, examples: Sequence[Any]) -> list[tuple[list[Any], list[Any]]]:
        return by_game(examples, 3)

    def trial_model(
        self, examples: Sequence[Any], names: Names, only: Collection[str] | None
    ) -> Model:
        from models_ml.episodes import training

        return training.train(examples, self.built_in(), names, only=only)

    def seeker(self, examples: Sequence[Any], names: Names, label: str) -> Model:
        from models_ml.episodes import training

        return training.train(examples, self.built_in(), names, only=[label], graded=True)

    def likeliest(self, model: Model, subject: Subject, label: str) -> tuple[float, int | None]:
        found: dict[int, tuple[float, int]] = model.likeliest(subject.analysis, label)
        return found.get(subject.number, (0, None))

    def score(self, trials: Sequence[Trial], labels: Collection[str]) -> Scorecard:
        from models_ml.episodes.training import EpisodeTally

        tally = EpisodeTally.of((example, own) for example, own, _ in trials)
        by_label = {label: tally.label_f1(label) for label in labels}
        return Scorecard({"Mean F1": tally.mean_f1}, by_label)


class Tags(_OfGames):
    noun, criterion = "tag", "the accuracy"
    most_lists, fewest_to_spare = 4000, 150

    def built_in(self) -> Model:
        from models_ml.tags import starter

        return starter()

    def load(self, content: bytes) -> Model:
        from models_ml.tags import TagModel

        return TagModel.from_bytes(content)

    def example(
        self, sha256: str, subject: Subject, truth: Segmentation, lacked: Collection[str]
    ) -> AnyExample | None:
        from models_ml.episodes.events import is_duel
        from models_ml.tags.training import TagExample

        analysis = subject.analysis
        return (
            TagExample.of(analysis, subject.number, truth, lacked)
            if is_duel(analysis.game)
            else None
        )

    def train(
        self, examples: Sequence[Any], names: Names, progress: Progress, guesses: object
    ) -> Model:
        from models_ml.tags import training

        return training.train(examples, names, progress)

    def likeliest(self, model: Model, subject: Subject, label: str) -> tuple[float, int | None]:
        found = self.label(model, subject, set(model.labels) - {label})
        return float(found.confidence[0]) if found and found.confidence is not None else 0, None

    def score(self, trials: Sequence[Trial], labels: Collection[str]) -> Scorecard:
        from models_ml.tags import training

        tally = training.score(
            (example, own)
            for example, own, other in trials
            if example.lacked.isdisjoint(other.segment_counts())
        )
        by_label = {label: tally.label_f1(label) for label in labels}
        return Scorecard({"Accuracy": tally.accuracy}, by_label, tally.actions)


LEARNERS: dict[str, Learner] = {SEGMENTS: Segments(), EPISODES: Episodes(), TAG: Tags()}
