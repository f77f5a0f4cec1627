"""Trains a model of tags on people's, and scores one."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from annotations.analysis.game import Analysis
from annotations.replays import Game
from annotations.segments import Segmentation, labels_in
from models_ml import classifiers
from models_ml.boosting import Floats, Settings
from models_ml.classifiers import Classifier, Inputs
from models_ml.episodes.events import is_duel, is_old
from models_ml.reports import Progress, part, quiet
from models_ml.segmenter.examples import by_game
from models_ml.segmenter.scores import Tally
from models_ml.tags.model import TagModel, starter
from models_ml.tags.traits import describe

TREES = Settings(trees=150, depth=3, rate=0.15, column_share=0.3, rows=2000, penalty=0.3)
NO_TREES = Settings(trees=0, depth=1, rate=0, column_share=0, rows=0, penalty=0)
PENALTY, PRIOR_PENALTY = 0.2, 1.0
MOST_TO_CHOOSE_BY = 200


@dataclass(frozen=True, eq=False)
class TagExample:
    """One player's game, with its tag."""

    game: str
    traits: Inputs
    old: bool
    truth: Segmentation
    lacked: frozenset[str] = frozenset()
    """The labels that did not yet exist for its author. The game is no evidence against them."""

    @classmethod
    def of(
        cls, game: Game | Analysis, player: int, truth: Segmentation, lacked: Iterable[str] = ()
    ) -> Self:
        analysis = Analysis.of(game)
        game = analysis.game
        if not is_duel(game):
            raise ValueError("Tags are learnt from 1v1 games that have tracker events.")
        both, side = analysis.part(describe), game.players.index(game.player(player))
        own = Inputs(both.names, both.values[:, [side]])
        return cls(game.sha256, own, is_old(game), truth, frozenset(lacked))

    def guess(self, model: TagModel, without: Iterable[str] = ()) -> Segmentation:
        return model.tag(self.traits, set(without))[0]


def train(
    examples: Sequence[TagExample],
    plan_names: Mapping[str, str] | None = None,
    progress: Progress = quiet,
) -> TagModel:
    """A tag that is like a plan is a matter of degree, and one like an opening is a sharp rule.

    So this fits a regression or trees, whichever does better on games that it has not seen.
    `plan_names` gives the examples' name for each of the starter's plans that they have kept.
    """
    splits = by_game(examples[-MOST_TO_CHOOSE_BY:])
    right = {True: 0, False: 0}
    for done, (known, unseen) in enumerate(splits):
        for trees in right:
            model = fit(known, trees, plan_names)
            right[trees] += score((e, e.guess(model)) for e in unseen).right_segments
        progress(0.8 * (done + 1) / len(splits))
    trees = right[True] > right[False] or (right[True] == right[False] and not plan_names)
    return fit(examples, trees, plan_names, part(progress, 0.8, 1))


def fit(
    examples: Sequence[TagExample],
    trees: bool,
    plan_names: Mapping[str, str] | None = None,
    progress: Progress = quiet,
) -> TagModel:
    """Trees on every trait, or a regression on those that restate the guide to plans.

    With `plan_names`, either begins with the starter's answer.
    """
    if not examples:
        raise ValueError("Training needs at least one tag.")
    inputs = Inputs(examples[0].traits.names, np.hstack([e.traits.values for e in examples]))
    linear = tuple(name for name in inputs.names if name.startswith("plan: ") and not trees)
    priors: dict[str, Floats] = {}
    if plan_names:
        base = starter().classifier
        rows = zip(base.labels, base.weights, strict=True)
        priors = {plan_names[plan]: row for plan, row in rows if plan in plan_names}
        linear = base.linear_inputs
    labels = sorted({*labels_in(example.truth for example in examples), *priors})
    truth = np.array([[_tag(e.truth) == label for e in examples] for label in labels], np.float32)
    lacked = np.array([[label in e.lacked for e in examples] for label in labels])
    settings = PRIOR_PENALTY if priors else PENALTY, TREES if trees else NO_TREES

    def fitted(weight: Floats, progress: Progress) -> Classifier:
        weight = weight.astype(np.float32)
        return classifiers.fit(labels, inputs, truth, weight, linear, priors, *settings, progress)

    weight = np.ones_like(truth)
    if lacked.any():
        # All the newer games may have the new tag, so the older ones must show what it is not.
        # Together they weigh no more than its uses, and then those that look like it are left out.
        shares = np.minimum(truth.sum(axis=1) / np.maximum(lacked.sum(axis=1), 1), 1)
        first = fitted(np.where(lacked, shares[:, None], 1), quiet)
        weight[:, ((first.logits(inputs) > -1) & lacked).any(axis=0)] = 0
    return TagModel(fitted(weight, progress), any(example.old for example in examples))


def _tag(found: Segmentation) -> str:
    return found.labels[int(found.spans[0, 2])]


def score(trials: Iterable[tuple[TagExample, Segmentation]]) -> Tally:
    """A tag counts as one action. A guess that the author could not give counts for nothing."""
    return Tally.of((e.truth, guess) for e, guess in trials if _tag(guess) not in e.lacked)
