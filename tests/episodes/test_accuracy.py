"""Floors under the starters for episodes and plans, on the model-made labels in `benchmarks/`."""

from unittest.mock import patch

import pytest

from models_ml import episodes, tags
from models_ml.episodes.training import EpisodeTally
from models_ml.tags import training as tag_training
from tests.episodes import labelled
from tests.real import real_replays

pytestmark = [pytest.mark.slow, pytest.mark.real_replays]


@pytest.fixture(scope="module")
def examples():
    real_replays()
    yield labelled.episode_examples(labelled.OURS)
    labelled.game.cache_clear()


def plans(examples):
    return labelled.plan_examples(labelled.games_of(examples), [labelled.OURS])


def test_the_shipped_starters_on_old_games_which_neither_trained_on(examples):
    old = [example for example in examples if example.old]
    tally = EpisodeTally.of((e, e.guess(episodes.starter())) for e in old)
    assert len(old) == 24 and tally.mean_f1 >= 0.73
    assert min(map(tally.label_f1, episodes.LABELS)) >= 0.66
    # MACRO for everyone would get 18 right.
    assert tag_training.score((e, e.guess(tags.starter())) for e in plans(old)).right_segments >= 20


def test_the_starters_recipes_on_games_that_they_did_not_train_on(examples):
    """The features were chosen on these games, so this is no estimate for new ones."""
    modern = [example for example in examples if not example.old]
    first = labelled.games_of(modern)[::2]
    halves = [[e for e in modern if (e.game in first) == side] for side in (True, False)]
    found, tagged = [], []
    for known, unseen in (halves, halves[::-1]):
        model = labelled.episode_starter(known)
        found += [(e, e.guess(model)) for e in unseen]
        # A plan's inputs come from the episodes, and the shipped starter knows every game here.
        with patch.object(tags.traits, "starter", return_value=model):
            of_plans = tag_training.fit(plans(known))
            tagged += [(e, e.guess(of_plans)) for e in plans(unseen)]
    tally, plan_tally = EpisodeTally.of(found), tag_training.score(tagged)
    assert tally.mean_f1 >= 0.78 and min(map(tally.label_f1, episodes.LABELS)) >= 0.69
    assert plan_tally.accuracy >= 0.86 and min(map(plan_tally.label_f1, tags.PLANS)) >= 0.68
