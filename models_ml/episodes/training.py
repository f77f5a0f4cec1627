"""Trains a model of episodes on people's, and scores one."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import NDArray

from annotations.analysis.game import Analysis
from annotations.replays import Game
from annotations.segments import Segmentation, labels_in
from models_ml import classifiers
from models_ml.boosting import Settings
from models_ml.classifiers import Inputs
from models_ml.episodes.events import is_duel, is_old, step_of
from models_ml.episodes.model import EpisodeModel, answer_names, with_answers
from models_ml.episodes.signals import describe
from models_ml.reports import Progress, quiet

AFRESH = Settings(trees=400, depth=6, rate=0.05, column_share=0.08, rows=5000, penalty=10)
ON_A_BASE = Settings(trees=100, depth=4, rate=0.06, column_share=0.1, rows=1500, penalty=20)
BASE_PENALTY = 100.0
STRIDE, MOST_STEPS = 2, 60_000
"""Neighbouring seconds say nearly the same, so training takes every other one, or fewer."""


@dataclass(frozen=True, eq=False)
class EpisodeExample:
    """One player's game, with all its episodes."""

    game: str
    signals: Inputs
    """Of both players, who share them."""
    side: int
    end: int
    old: bool
    truth: Segmentation
    """In game loops."""
    lacked: frozenset[str] = frozenset()
    """The labels that did not yet exist for its author. The game is no evidence against them."""

    @classmethod
    def of(
        cls, game: Game | Analysis, player: int, truth: Segmentation, lacked: Iterable[str] = ()
    ) -> Self:
        analysis = Analysis.of(game)
        game = analysis.game
        if not is_duel(game):
            raise ValueError("Episodes are learnt from 1v1 games that have tracker events.")
        side = game.players.index(game.player(player))
        facts = side, game.end_loop, is_old(game)
        return cls(game.sha256, analysis.part(describe), *facts, truth, frozenset(lacked))

    @property
    def steps(self) -> int:
        return int(self.signals.values.shape[1]) // 2

    def guess(self, model: EpisodeModel, without: Iterable[str] = ()) -> Segmentation:
        return model.find(self.signals, self.end, set(without))[self.side]


def train(
    examples: Sequence[EpisodeExample],
    base: EpisodeModel | None,
    base_names: Mapping[str, str] | None = None,
    progress: Progress = quiet,
) -> EpisodeModel:
    """With the starter as its `base`, a label that is like one of the starter's needs few games.

    `base_names` gives the examples' name for each label of the base that they have kept. Until
    they show otherwise, the model says of those what the base says.
    """
    stages, known = (base.stages, base.labels) if base else ((), ())
    priors = {
        base_names[label]: np.eye(len(known) + 1, dtype=np.float32)[i]
        for i, label in enumerate(known)
        if base_names and label in base_names
    }
    labels = sorted({*labels_in(example.truth for example in examples), *priors})
    if not examples or not labels:
        raise ValueError("Training needs at least one episode.")
    readings = defaultdict(list)
    for example in examples:
        readings[example.game, example.side].append(example)
    stride = max(STRIDE, -(-sum(own[0].steps for own in readings.values()) // MOST_STEPS))
    values, truth, weight = [], [], []
    for own in readings.values():
        inputs, steps = with_answers(stages, own[0].signals), own[0].steps
        values.append(np.hsplit(inputs.values, 2)[own[0].side][:, ::stride].copy())
        knew = np.array([[[label not in e.lacked] for label in labels] for e in own])
        marks = np.array([_marks(e.truth, labels, steps)[:, ::stride] for e in own])
        truth.append((marks * knew).sum(axis=0) / np.maximum(knew.sum(axis=0), 1))
        weight.append(np.broadcast_to(knew.any(axis=0), truth[-1].shape))
    stage = classifiers.fit(
        labels,
        Inputs(inputs.names, np.hstack(values)),
        np.hstack(truth, dtype=np.float32),
        np.hstack(weight, dtype=np.float32),
        answer_names(stages[-1]) if stages else (),
        priors,
        BASE_PENALTY,
        ON_A_BASE if stages else AFRESH,
        progress,
    )
    old_games = any(example.old for example in examples) or bool(base and base.old_games)
    return EpisodeModel((*stages, stage), old_games)


def _marks(episodes: Segmentation, labels: Sequence[str], steps: int) -> NDArray[np.bool_]:
    """By label and step."""
    marks = np.zeros((len(labels), steps), np.bool_)
    codes = episodes.codes({label: i for i, label in enumerate(labels)})
    for (start, end), code in zip(step_of(episodes.spans[:, :2]), codes, strict=True):
        if code >= 0:
            marks[code, start:end] = True
    return marks


@dataclass
class EpisodeTally:
    """Seconds, by label. The time in which there is no episode counts for nothing."""

    true: Counter[str] = field(default_factory=Counter)
    guessed: Counter[str] = field(default_factory=Counter)
    right: Counter[str] = field(default_factory=Counter)

    @classmethod
    def of(cls, trials: Iterable[tuple[EpisodeExample, Segmentation]]) -> Self:
        tally = cls()
        for example, guess in trials:
            labels = [n for n in labels_in([example.truth, guess]) if n not in example.lacked]
            truth, marks = (_marks(one, labels, example.steps) for one in (example.truth, guess))
            for counts, rows in (
                (tally.true, truth),
                (tally.guessed, marks),
                (tally.right, truth & marks),
            ):
                counts.update(dict(zip(labels, rows.sum(axis=1).tolist(), strict=True)))
        return tally

    def label_f1(self, label: str) -> float | None:
        mentions = self.true[label] + self.guessed[label]
        return 2 * self.right[label] / mentions if mentions else None

    @property
    def mean_f1(self) -> float | None:
        """Over the labels that people used."""
        scores = [self.label_f1(label) or 0 for label in +self.true]
        return sum(scores) / len(scores) if scores else None
