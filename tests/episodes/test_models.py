"""The episode and tag models, without a project."""

import io
from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

from annotations.replays import ReplayError, read_replay
from annotations.segments import EPISODES, Segment, Segmentation, check_spans
from models_ml import boosting, classifiers, episodes, tags
from models_ml.episodes import training
from models_ml.episodes.events import is_old
from models_ml.episodes.series import NEVER, Clock
from models_ml.episodes.training import EpisodeExample, EpisodeTally
from models_ml.tags import training as tag_training
from tests import factories
from tests.episodes.games import in_loops, in_seconds, scouting, times
from tests.real import real_replays


def examples(seeds, first, second=lambda seed: ()):
    return [
        EpisodeExample.of(scouting(seed), number, in_loops(*truth(seed)))
        for seed in seeds
        for number, truth in ((1, first), (2, second))
    ]


def tagged(seeds, name):
    return [
        tag_training.TagExample.of(scouting(s), 1, Segmentation.of([Segment(0, 1, name(s))]))
        for s in seeds
    ]


def tag_of(model, seed):
    return model.predict(scouting(seed))[1].segments()[0].label


@pytest.mark.parametrize("seed", range(3))
def test_the_starter_finds_a_scout_and_nothing_at_home(seed):
    found = episodes.starter().predict(scouting(seed))
    ((start, end, label),) = in_seconds(found[1])
    assert (label, in_seconds(found[2])) == ("SCOUT", [])
    assert (start, end) == pytest.approx(times(seed), abs=6)


def test_only_duels_get_an_answer():
    team_game = read_replay(factories.game_bytes(minutes=1, leagues=(3, 3, 3, 3)))
    for game in (team_game, replace(scouting(), tracker=None)):
        assert episodes.starter().predict(game) == tags.starter().predict(game) == {}


def test_labels_of_a_teams_own_are_learnt_and_stored():
    """The second is like none of the starter's: being watched."""
    seen, watched = (
        (lambda s: [(*times(s), "LOOK")]),
        (lambda s: [(times(s)[0] + 30, times(s)[1], "SEEN")]),
    )
    model = training.train(examples(range(6), seen, watched), episodes.starter())
    stored = episodes.EpisodeModel.from_bytes(model.to_bytes())
    tally = EpisodeTally.of((e, e.guess(stored)) for e in examples(range(6, 10), seen, watched))
    assert min(tally.label_f1("LOOK"), tally.label_f1("SEEN")) > 0.85
    assert stored.predict(scouting(7))[1].segments() == model.predict(scouting(7))[1].segments()
    with np.load(io.BytesIO(model.to_bytes()), allow_pickle=False) as file:
        assert not any(file[name].dtype.hasobject for name in file.files)


def test_games_from_before_a_label_are_no_evidence_against_it():
    old = [replace(e, lacked=frozenset(["LOOK"])) for e in examples(range(2, 14), lambda s: ())]
    new = examples(range(2), lambda s: [(*times(s), "LOOK")])
    model = training.train(old + new, episodes.starter())
    assert [label for *_, label in in_seconds(model.predict(scouting(20))[1])] == ["LOOK"]
    assert EpisodeTally.of((e, e.guess(model)) for e in old).mean_f1 is None


def test_default_labels_that_a_team_has_not_used_yet_stay():
    names = {label: label.lower() for label in episodes.LABELS}
    model = training.train(
        examples([0], lambda s: [(*times(s), "scout")]), episodes.starter(), names
    )
    game = read_replay(factories.game_bytes(7, minutes=5))
    own, starters = (
        {s.label.upper() for found in m.predict(game).values() for s in found.segments()}
        for m in (model, episodes.starter())
    )
    assert own == starters > {"SCOUT"}
    plans = tag_training.train(tagged(range(2), lambda s: "MACRO"), {p: p for p in tags.PLANS})
    assert plans.labels == tags.starter().labels
    assert np.allclose(plans.classifier.weights, tags.starter().classifier.weights, atol=1)


def test_an_opening_is_learnt_and_stored():
    def opening(seed):
        return "CC first" if seed % 2 else "Barracks first"

    model = tags.TagModel.from_bytes(tag_training.train(tagged(range(8), opening)).to_bytes())
    assert [tag_of(model, seed) for seed in range(8, 12)] == [opening(s) for s in range(8, 12)]
    assert model.predict(scouting(9), ["CC first"])[1].segments()[0].confidence < 0.5


def test_a_new_tag_is_learnt_from_newer_games_that_all_have_it():
    old = [replace(e, lacked=frozenset(["CC first"])) for e in tagged(range(12), lambda s: "Any")]
    model = tag_training.train(old + tagged([13, 15, 17, 19], lambda s: "CC first"))
    assert [tag_of(model, seed) for seed in range(20, 24)] == ["Any", "CC first"] * 2


def test_f1_over_seconds_agrees_with_scikit_learn():
    truth, guess = [(10, 30, "A"), (20, 50, "B"), (60, 70, "A")], [(15, 65, "A"), (0, 5, "C")]
    tally = EpisodeTally.of(
        [(EpisodeExample.of(scouting(), 1, in_loops(*truth)), in_loops(*guess))]
    )
    expected = [
        f1_score(
            *(
                [any(a <= t < b and n == label for a, b, n in one) for t in range(99)]
                for one in (truth, guess)
            )
        )
        for label in "AB"
    ]
    assert [tally.label_f1("A"), tally.label_f1("B")] == pytest.approx(expected)
    assert tally.mean_f1 == pytest.approx(np.mean(expected))


def test_a_merge_of_labels_unites_their_episodes():
    merged = in_loops((0, 10, "A"), (2, 4, "C"), (5, 20, "B"), (30, 40, "A"))
    merged = merged.renamed({"A": "A", "B": "A", "C": "C"}).united()
    assert in_seconds(merged) == [(0, 20, "A"), (2, 4, "C"), (30, 40, "A")]


def test_series():
    clock = Clock(np.arange(8))
    counts = clock.count(np.array([1, 2, 2, 6, 99]))
    timing = clock.timing({"a": counts})
    assert timing["a since"].tolist() == [NEVER, 0, 0, 1, 2, 3, 0, 1]
    assert timing["a until"].tolist() == [1, 0, 0, 3, 2, 1, 0, NEVER]
    assert clock.runs(counts, 2, 1, 0).total(counts).tolist() == [3, 3, 3, -1, -1, 1, 1, -1]


def test_the_regression_agrees_with_scikit_learn():
    random = np.random.default_rng(0)
    values = random.normal(2, 1, (3, 400)).astype(np.float32)
    truth = (values[0] - values[1] + random.logistic(size=400) > 0.5).astype(np.float32)[None]
    inputs, weight = classifiers.Inputs(("a", "b", "c"), values), np.ones_like(truth)
    found = classifiers.fit("Y", inputs, truth, weight, inputs.names, {}, 2, tag_training.NO_TREES)
    other = LogisticRegression(C=0.5).fit(values.T, truth[0])
    assert found.logits(inputs)[0] == pytest.approx(other.decision_function(values.T), abs=0.01)


def test_boosting_finds_the_chances_behind_noisy_answers():
    random = np.random.default_rng(0)
    values, unseen = random.random((2, 6, 8000), np.float32)

    def chance(rows):
        return np.where((rows[1] > 0.5) & (rows[4] < 0.25), 0.8, 0.1)

    truth = (random.random(8000) < chance(values)).astype(np.float32)
    settings = boosting.Settings(trees=60, depth=2, rate=0.15, column_share=1, rows=2000, penalty=5)
    trees = boosting.fit(
        boosting.Binned.of(values), truth, np.ones_like(truth), 0 * truth, settings
    )
    assert np.abs(boosting.sigmoid(trees.logits(unseen)) - chance(unseen)).mean() < 0.03


@pytest.mark.real_replays
@pytest.mark.slow
def test_every_real_game_gets_valid_episodes_or_none():
    answered = 0
    for path in real_replays("versions"):
        try:
            game = read_replay(path.read_bytes())
        except ReplayError:
            continue
        found, plans = episodes.starter().predict(game), tags.starter().predict(game)
        for own in found.values():
            check_spans(EPISODES, own.spans.tolist(), game.loops)
            assert ((own.confidence > 0) & (own.confidence <= 1)).all()
        if game.mode == "1v1" and game.tracker and not is_old(game):
            assert found.keys() == {p.number for p in game.players}, path.name
            assert plans.keys() == (found.keys() if game.seconds() >= 20 else set()), path.name
            answered += 1
        else:
            assert not plans
    assert answered > 10
