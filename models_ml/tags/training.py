"""Trains a model of tags on people's, and scores one."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from annotations.analysis.game import Analysis
from annotations.replays import Game
from annotations.segments import Segmentation, labels_in
from models_ml import classifiers
from models_ml.boosting import Floats, Settings
from models_ml.classifiers import Classifier, Inputs
from models_ml.episodes.events import is_duel, is_old
from models_ml.reports import Progress, quiet
from models_ml.segmenter.examples import by_game
from models_ml.segmenter.scores import Tally
from models_ml.tags import forest
from models_ml.tags.course import Course
from models_ml.tags.model import Analysed, TagModel, starter

NO_TREES = Settings(trees=0, depth=1, rate=0, column_share=0, rows=0, penalty=0)
PENALTY, PRIOR_PENALTY = 0.2, 1.0
MOST_TO_CHOOSE_BY, TRIAL_TREES = 200, 10


@dataclass(frozen=True, eq=False)
class TagExample:
    """One player's game, with its tag."""

    game: str
    plans: Inputs
    course: Course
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
        both, side = Analysed(analysis, builds=True), game.players.index(game.player(player))
        plans, traits = (
            Inputs(i.names, i.values[:, [side]]) for i in (both.plans, both.course.traits)
        )
        course = Course(traits, (both.course.openings[side],))
        return cls(game.sha256, plans, course, is_old(game), truth, frozenset(lacked))

    def guess(self, model: TagModel, without: Iterable[str] = ()) -> Segmentation:
        return model.tag(self, set(without))[0]


def train(
    examples: Sequence[TagExample],
    plan_names: Mapping[str, str] | None = None,
    progress: Progress = quiet,
) -> TagModel:
    """A tag that is like a plan is a matter of degree, and one like an opening is a sharp rule.

    So this fits a regression, a forest, or a forest that defers to the usual openings, whichever
    does best on games that it has not seen. `plan_names` gives the examples' name for each of the
    starter's plans that they have kept.
    """
    if not examples:
        raise ValueError("Training needs at least one tag.")
    examples = _without_doubtful(examples)
    splits, right = by_game(examples[-MOST_TO_CHOOSE_BY:]), np.zeros(3)
    for done, (known, unseen) in enumerate(splits):
        grown = _forest(known, plan_names, TRIAL_TREES)
        for i, model in enumerate((fit(known, plan_names), replace(grown, by_opening={}), grown)):
            right[i] += score((e, e.guess(model)) for e in unseen).right_segments
        progress(0.5 * (done + 1) / len(splits))
    right[0] += 0.5 if plan_names else -0.5
    if right.argmax() == 0:
        return fit(examples, plan_names)
    grown = _forest(examples, plan_names)
    return grown if right.argmax() == 2 else replace(grown, by_opening={})


def fit(examples: Sequence[TagExample], plan_names: Mapping[str, str] | None = None) -> TagModel:
    """A regression on the traits that restate the guide to plans.

    With `plan_names`, it begins with the starter's answer.
    """
    inputs, (labels, truth) = _joined([e.plans for e in examples]), _truth(examples, plan_names)
    linear, priors = [name for name in inputs.names if name.startswith("plan: ")], {}
    if plan_names:
        base = starter().classifier
        assert isinstance(base, Classifier)
        rows = zip(base.labels, base.weights, strict=True)
        priors = {plan_names[plan]: row for plan, row in rows if plan in plan_names}
        linear = list(base.linear_inputs)
    inputs, penalty = (
        Inputs(tuple(linear), inputs.picked(linear)),
        PRIOR_PENALTY if priors else PENALTY,
    )
    fitted = classifiers.fit(
        labels, inputs, truth.T, np.ones_like(truth.T), linear, priors, penalty, NO_TREES
    )
    return TagModel(labels, fitted, any(example.old for example in examples))


def _forest(
    examples: Sequence[TagExample], plan_names: Mapping[str, str] | None, trees: int = forest.TREES
) -> TagModel:
    labels, truth = _truth(examples, plan_names)
    traits = _joined([example.course.traits for example in examples])
    grown = forest.grow(traits, truth, np.ones(len(examples), np.float32), trees)
    named = np.array([example.course.openings[0] for example in examples])
    by_opening = {
        name: truth[named == name].sum(axis=0).tolist()
        for name in sorted(set(named.tolist()) - {""})
    }
    return TagModel(labels, grown, any(example.old for example in examples), by_opening)


def _without_doubtful(examples: Sequence[TagExample]) -> Sequence[TagExample]:
    """Without the older work that looks like a tag which its author did not have.

    All the newer games may have the new tag, so the older ones must show what it is not. A tree
    sees no more of them than the tag has uses.
    """
    labels, truth = _truth(examples, None)
    lacked = np.array([[label in example.lacked for label in labels] for example in examples])
    if not lacked.any():
        return examples
    shares = (truth.sum(axis=0) / lacked.sum(axis=0).clip(1)).clip(max=0.5)
    traits = _joined([example.course.traits for example in examples])
    grown = forest.grow(traits, truth, np.where(lacked, shares, 1).min(axis=1))
    doubtful = ((grown.chances(traits).T > 0.3) & lacked).any(axis=1)
    return [example for example, doubt in zip(examples, doubtful, strict=True) if not doubt]


def _joined(parts: Sequence[Inputs]) -> Inputs:
    return Inputs(parts[0].names, np.hstack([part.values for part in parts]))


def _truth(
    examples: Sequence[TagExample], plan_names: Mapping[str, str] | None
) -> tuple[tuple[str, ...], Floats]:
    """The labels, and by example whether it has each."""
    labels = sorted({*labels_in(e.truth for e in examples), *(plan_names or {}).values()})
    truth = [[_tag(example.truth) == label for label in labels] for example in examples]
    return tuple(labels), np.array(truth, np.float32)


def _tag(found: Segmentation) -> str:
    return found.labels[int(found.spans[0, 2])]


def score(trials: Iterable[tuple[TagExample, Segmentation]]) -> Tally:
    """A tag counts as one action. A guess that the author could not give counts for nothing."""
    return Tally.of((e.truth, guess) for e, guess in trials if _tag(guess) not in e.lacked)
