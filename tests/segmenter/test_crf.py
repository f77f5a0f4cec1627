import numpy as np
import pytest
from hypothesis import given, settings

from annotations.segments import Segment, Segmentation, check_bounds
from models_ml.segmenter import rules, training
from models_ml.segmenter.crf import Crf
from models_ml.segmenter.examples import Example, folds, is_held_out
from models_ml.segmenter.scores import Tally, exact_segments
from tests.segmenter.games import examples, game, triples, with_workers
from tests.segmenter.noise import mislabel
from tests.segmenter.test_rules import ROWS, listed

UNSEEN = range(20, 24)


def scored(model, convention):
    return Tally.of((e.truth, model.tag(e.attributes)) for e in examples(UNSEEN, convention))


@pytest.fixture(scope="module")
def model():
    return training.train(examples(range(4), with_workers))


def test_one_default_list_gives_the_rules_own_answer():
    assert scored(training.train(examples([0])[:1]), rules.segment).segment_f1 == 1


def test_it_learns_an_invented_label(model):
    tally = scored(model, with_workers)
    assert tally.label_f1("WORKER") == 1
    assert tally.segment_f1 > 0.99


@pytest.mark.parametrize("apart", [True, False])
def test_it_learns_where_neighbours_of_one_label_part(apart):
    """Every action on its own, or every run of a label as one: the labels are the same."""

    def convention(actions):
        labels = rules.read(actions).label
        starts = np.flatnonzero(apart | (np.diff(labels, prepend=-1) != 0)).tolist()
        bounds = zip(starts, [*starts[1:], len(labels)], strict=True)
        return Segmentation.of(Segment(a, b, rules.LABELS[labels[a]]) for a, b in bounds)

    assert scored(training.fit(examples(range(2), convention)), convention).segment_f1 > 0.99


def test_slips_are_not_learnt_but_lower_the_confidence():
    clean = examples(range(12), with_workers)
    slipped = mislabel([example.truth for example in clean], seed=0)
    noisy = [Example(e.game, e.attributes, truth) for e, truth in zip(clean, slipped, strict=True)]
    model = training.train(noisy[:16])
    assert scored(model, with_workers).accuracy > 0.99
    guesses = [model.tag(example.attributes) for example in noisy[16:]]
    right = np.concatenate(
        [exact_segments(e.truth, g)[0] for e, g in zip(noisy[16:], guesses, strict=True)]
    )
    confidence = np.concatenate([guess.confidence for guess in guesses])
    assert confidence.mean() == pytest.approx(right.mean(), abs=0.025)
    assert confidence.max() < 0.98


def test_a_stored_model_gives_the_same_answer(model):
    actions = game(20).players[0].actions
    assert (
        Crf.from_bytes(model.to_bytes()).segment(actions).segments()
        == model.segment(actions).segments()
    )


def test_training_twice_gives_the_same_model():
    first, second = (training.fit(examples([0], with_workers)) for _ in range(2))
    assert np.array_equal(first.weights, second.weights)


def test_a_banned_label_gives_way_with_a_low_confidence(model):
    actions = game(20).players[0].actions
    starts = {start for start, _, label in triples(model.segment(actions)) if label == "WORKER"}
    found = model.segment(actions, without=["WORKER"]).segments()
    assert starts
    assert "WORKER" not in {s.label for s in found}
    assert all(s.confidence < 0.5 for s in found if s.start in starts)


@given(rows=ROWS)
def test_any_list_is_covered(model, rows):
    segments = model.segment(listed(*rows)).segments()
    check_bounds([(s.start, s.end) for s in segments], len(rows), complete=True)
    assert all(0 <= s.confidence <= 1 for s in segments)


@settings(max_examples=25)
@given(rows=ROWS.filter(bool))
def test_any_list_can_be_trained_on(rows):
    actions = listed(*rows)
    for truth in (rules.segment(actions), Segmentation.of([Segment(0, len(rows), "ALL")])):
        model = training.train([Example.of("game", actions, truth)])
        assert np.isfinite(model.segment(actions).confidence).all()


def test_folds_keep_a_games_lists_together():
    splits = folds(examples(range(7)))
    assert sum(len(unseen) for _, unseen in splits) == 14
    for known, unseen in splits:
        assert not {e.game for e in known} & {e.game for e in unseen}


def test_about_a_fifth_of_the_games_are_held_out():
    assert sum(is_held_out(str(n)) for n in range(2000)) == pytest.approx(400, abs=50)


def test_a_list_with_more_names_than_any_game(model):
    rows = [{"kind": "select", "selection": {f"Unit {i}": 1}} for i in range(2**16 + 10)]
    assert model.segment(listed(*rows)).length == len(rows)
