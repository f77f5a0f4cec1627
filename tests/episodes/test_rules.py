"""The search for rules on the state: its parts against plain loops, and what it finds and says."""

import numpy as np
import pytest

from annotations.analysis import state
from annotations.analysis.game import Analysis
from annotations.replays import read_replay
from models_ml import episodes
from models_ml.episodes import kernels, rules, training, wording
from models_ml.episodes.kernels import CHANGE, GROWTH
from models_ml.episodes.quantities import Columns, FullTable, Quantity, Table, View
from models_ml.episodes.rules import Clause, Condition, Shape
from models_ml.episodes.search import search
from models_ml.episodes.training import EpisodeExample, EpisodeTally
from tests import factories
from tests.episodes import kinds
from tests.episodes.games import in_loops, scouting, times
from tests.real import real_replays


def made_up(seed, steps=500):
    """A duel in which each of a few columns goes its own way."""
    random = np.random.default_rng(seed)
    walks = np.abs(random.normal(0, 60, (3, 2, steps)).cumsum(axis=2))
    return {
        "time": np.tile(np.arange(steps), (2, 1)),
        **dict(zip(("minerals", "gas", "army_value"), walks.round(), strict=True)),
        "town_halls_begun": (random.random((2, steps)) < 0.005).cumsum(axis=1),
        "attack_orders": random.poisson(0.3, (2, steps)),
    }


def table_of(seeds):
    return FullTable([(made_up(seed), side) for seed in seeds for side in (0, 1)], made_up(0))


def at_least(threshold, column, *window, whose="own"):
    return Condition(View(Quantity(column, whose), *window), True, threshold)


@pytest.mark.parametrize("seed", range(20))
def test_a_shape_agrees_with_a_plain_loop(seed):
    random = np.random.default_rng(seed)
    games = [{"time": np.zeros((2, n)), "gas": random.random((2, n))} for n in (1, 40, 90)]
    shape = Shape(*random.integers([0, 0, -2, -2, 0], [4, 6, 5, 5, 9]).tolist())
    expected = []
    for game in games:
        held = kinds.tidy(game["gas"][0] >= 0.6, shape.shortest, shape.pause)
        own = np.zeros_like(held)
        for start, end in kinds.runs(held).tolist():
            start, end = max(start - shape.lead, 0), end + shape.tail * (end < len(held))
            own[start : max(min(end, start + (shape.longest or 999)), 0)] = True
        expected += own.tolist()
    rule = (Clause((at_least(0.6, "gas"),), shape),)
    assert rules.marks(rule, Table([(game, 0) for game in games])).tolist() == expected


def test_a_window_stops_at_its_game():
    values, bounds = np.float32([1, 2, 4, 100, 300]), np.array([0, 3, 5])
    assert kernels.windowed(values, bounds, CHANGE, 1, 1).tolist() == [1, 3, 2, 200, 200]
    assert kernels.windowed(values, bounds, GROWTH, 0, 9)[:3] == pytest.approx([2.5, 5 / 3, 1])


HIDDEN = {
    "a town hall was begun in the last 30 s": [[at_least(1, "town_halls_begun", CHANGE, 30, 0)]],
    "the lead in army value is at least 500": [[at_least(500, "army_value", whose="lead")]],
    "at least 7 orders to attack within 6 s either way": [
        [at_least(7, "attack_orders", CHANGE, 6, 6)]
    ],
    "the amount of gas in the bank is at least 600 and the army value is at least 800": [
        [at_least(600, "gas"), at_least(800, "army_value")]
    ],
    "the amount of gas in the bank is at least 1,500; or the army value is at least 1,200": [
        [at_least(1500, "gas")],
        [at_least(1200, "army_value")],
    ],
}


@pytest.mark.parametrize("words", HIDDEN)
def test_a_hidden_rule_is_found_and_put_in_words(words):
    hidden = tuple(Clause(tuple(conditions), Shape()) for conditions in HIDDEN[words])
    known, unseen = table_of(range(6)), table_of(range(6, 12))
    found = search(known, rules.marks(hidden, known)).rule
    assert (rules.marks(found, unseen) == rules.marks(hidden, unseen)).all(), wording.of_rule(found)
    assert wording.of_rule(hidden) == words


def test_a_missed_episode_gets_no_condition_of_its_own():
    hidden, known = (
        (Clause((at_least(1, "town_halls_begun", CHANGE, 30, 0),), Shape()),),
        table_of(range(3)),
    )
    truth = rules.marks(hidden, known)
    truth[slice(*kinds.runs(truth)[2])] = False
    assert search(known, truth).rule == hidden


def test_whatever_a_rule_may_speak_of_has_words():
    columns = Columns(Analysis(read_replay(factories.game_bytes(7, minutes=5))))
    names = {*columns, *(n + "Marine" for t in state.TOPICS for n in t.words if n.endswith(":"))}
    table = FullTable([(columns, 0)], names)
    for view in map(table.view_at, range(len(table.views))):
        for above, threshold in ((True, 1), (False, 3)):
            said = wording.of_rule((Clause((Condition(view, above, threshold),), Shape()),))
            assert not set(said) & set("_{}") and "the the" not in said, view


def test_a_new_label_changes_nothing_of_the_others():
    def model(more):
        examples = [
            EpisodeExample.of(
                scouting(s), 1, in_loops((*times(s), "SCOUT"), (9 * s, 99, "ODD"), *more(s))
            )
            for s in range(4)
        ]
        return training.train(examples, episodes.starter(), {"SCOUT": "SCOUT"})

    without, added = model(lambda s: []), model(lambda s: [(10 + s, 40 + 20 * s, "A NEW ONE")])
    assert "A NEW ONE" in added.labels
    for seed in (8, 9):
        own, others = (
            without.predict(scouting(seed))[1],
            added.predict(scouting(seed), ["A NEW ONE"])[1],
        )
        assert own.segments() == others.segments() != []


@pytest.mark.real_replays
@pytest.mark.slow
def test_kinds_of_every_sort_are_learnt_from_six_real_games():
    names = "expanding", "floating", "army_lead", "across_the_map", "watching_the_enemy"
    chosen = {name: kinds.KINDS[name] for name in names}
    games = [Analysis(read_replay(path)) for path in real_replays("amateur", 14)]
    examples = [example for game in games for example in kinds.marked(game, chosen)]
    trained = training.train(examples[:12], episodes.starter())
    model = episodes.EpisodeModel.from_bytes(trained.to_bytes())
    tally = EpisodeTally.of((example, example.guess(model)) for example in examples[12:])
    assert min(map(tally.label_f1, names)) > 0.75
    assert model.reason("expanding").startswith("a town hall was begun in the last")


@pytest.mark.real_replays
def test_the_starter_calls_no_builder_of_a_proxy_a_scout():
    (path,) = [path for path in real_replays("ladder-wide") if path.stem == "6e7201a0b8664ec0"]
    game = read_replay(path)
    (terran,) = [player.number for player in game.players if player.race == "Terran"]
    found = episodes.starter().predict(game)[terran].segments()
    assert not [one for one in found if one.label == "SCOUT" and game.seconds(one.start) < 120]
