"""What the Models page says of each label, and the scores by which a rare one is sought."""

import random

from annotations.models import Layer, Task
from annotations.services.annotation import queue
from annotations.services.projects import labels, layers
from annotations.services.projects.labels import LabelSet
from models_ml import episodes
from models_ml.segmenter import experiments, rules
from models_ml.services import labellers, versions
from models_ml.services.standing import Standing
from tests import factories
from tests.episodes.games import in_loops, scouting, times
from tests.episodes.test_layers import new_layer, pair
from tests.jobs import run_queued
from tests.segmenter.games import game, triples, with_workers


def expansion(seed):
    """In every other game, player 1 begins a town hall at 0:20."""
    return [(20, 50, "EXPAND")] * (seed % 2)


def teach(project, user, seeds, spans, layer):
    for seed in seeds:
        first, second = pair(project, seed)
        factories.submitted(first, user, triples(in_loops(*spans(seed))), layer=layer)
        factories.submitted(second, user, [], layer=layer)


def standing(version):
    (table,) = [table for table in versions.tables_of(version) if table.slug == "standing"]
    return {label: rest for label, *rest in table.rows}


def test_a_label_that_is_found_and_one_that_is_not(api, project, owner, teammate):
    def spans(seed):
        start = random.Random(-seed - 99).randrange(230)
        return [*expansion(seed), (start, start + 4, "WHIM")]

    new_layer(project, "macro", "episodes", "EXPAND", "WHIM", "UNUSED")
    teach(project, teammate, range(8), spans, "macro")
    run_queued()
    rows = standing(versions.live(project, "macro"))
    examples, f1, outlook, reason = rows["EXPAND"]
    assert (examples, f1 > 0.95, outlook) == ("4 in 4 games", True, "Not needed")
    assert "town hall" in reason
    assert rows["WHIM"][3] == "Not proposed: it was not found in other games"
    assert rows["UNUSED"] == ["None", None, "Needed", "Not proposed: no examples"]
    assert set(labellers.named(project, "macro").names) == {"EXPAND"}
    for page in ("", "1/"):
        assert reason in api(owner).get(f"/projects/{project.id}/models/macro/{page}").text


def test_more_examples_help_if_half_of_them_do_worse():
    assert Standing(9, 6, 0.8, 0.6).outlook == "Still helping: 0.60 with half of them"
    assert Standing(9, 6, 0.8, 0.8).outlook == "Not helping: 0.80 with half of them"
    assert Standing(2, 2, 0.8, None).outlook == "Needed"


def test_a_new_label_carries_no_worse_default_labels_live(project, teammate):
    """A third of the games lack their SCOUT and have a long false one, which misleads a model."""

    def spans(seed):
        return [*expansion(seed), (150, 235, "SCOUT") if seed % 3 == 0 else (*times(seed), "SCOUT")]

    labels.create_label(layer=layers.named(project, "episodes"), name="EXPAND")
    teach(project, teammate, range(6), spans, "episodes")
    run_queued()
    live = versions.live(project, "episodes")
    (table,) = [table for table in versions.tables_of(live) if table.slug == "labels"]
    scores = {label: (own, rival) for label, _, own, rival in table.rows}
    assert scores["SCOUT"][0] >= scores["SCOUT"][1] and scores["EXPAND"][0] > 0.9
    found = labellers.named(project, "episodes").model.predict(scouting(9), ["EXPAND"])
    assert found[1].segments() == episodes.starter().predict(scouting(9))[1].segments()
    assert standing(live)["SCOUT"][3] == "The starter's proposals are kept"
    assert f"{live.scores['Mean F1']:.4f} against" in live.verdict


def test_a_team_that_marks_only_its_own_label_keeps_the_starters(project, teammate):
    labels.create_label(layer=layers.named(project, "episodes"), name="EXPAND")
    teach(project, teammate, range(6), expansion, "episodes")
    run_queued()
    live = versions.live(project, "episodes")
    found = labellers.named(project, "episodes").model.predict(scouting(9), ["EXPAND"])
    assert found[1].segments() == episodes.starter().predict(scouting(9))[1].segments() != []
    assert standing(live)["SCOUT"][3] == "The starter's proposals are kept"


def test_games_that_teach_nothing_are_counted_and_say_so(api, project, owner):
    new_layer(project, "macro", "episodes", "EXPAND")
    teach(project, owner, [1], expansion, "macro")
    untracked = factories.stored_replay(project, tracker=False).lists.first()
    odd, usual = pair(project, 2)[0], pair(project, 3)[0]
    project.replays.filter(id=odd.replay_id).update(standard=False)
    for row in (untracked, odd):
        factories.submitted(row, owner, [], layer="macro")
    run_queued()
    page = api(owner).get(f"/projects/{project.id}/models/macro/").text
    assert "1 submitted game could not be learnt from" in page
    assert "1 submitted game is kept out of training" in page
    assert "Proposed, but not yet shown to be right" in page
    assert "not scored" in page and "vs –" not in page
    for row in (untracked, odd, usual):
        page = api(owner).get(f"/lists/{row.id}/?layer=macro").text
        assert ("will not teach the model" in page) == (row != usual)


def test_a_sought_label_is_scored_without_a_live_version(api, project, teammate):
    layer = new_layer(project, "macro", "episodes", "EXPAND")
    versions.pin(project=project, kind="macro", name="none")
    teach(project, teammate, range(6), expansion, "macro")
    untouched = {seed: pair(project, seed)[0] for seed in range(10, 14)}
    sought = {"queue_order": Layer.Order.LIKELIEST, "sought": LabelSet.of(layer).find("EXPAND")}
    queue.queue_only(layer=layer, replay_ids=[untouched[10].replay_id])
    layers.update_layer(layer=layer, changes=sought)
    run_queued()
    queue.queue_only(layer=layer, replay_ids=None)  # The games that this adds are ranked too.
    run_queued()
    best = Task.objects.filter(layer=layer, likelihood__isnull=False).order_by("-likelihood")[:2]
    assert {task.stored_list for task in best} == {untouched[11], untouched[13]}
    assert all(15 < task.likeliest_at / 22.4 < 30 for task in best)
    assert (
        "t="
        in api(teammate).post(f"/projects/{project.id}/next/", {"layer": "macro"}, "multipart").url
    )


def test_the_papers_experiments_do_not_count_older_work_against_a_label():
    def cases(seeds, convention, lacked=()):
        return [
            experiments.Case.of(str(seed), p.actions, convention(p.actions), lacked)
            for seed in seeds
            for p in game(seed).players
        ]

    known = cases(range(4), rules.segment, ["WORKER"]) + cases([4, 5], with_workers)
    unseen = cases([6], rules.segment, ["WORKER"]) + cases([7], with_workers)
    taggers = experiments._taggers(known, rules.OWN_NAMES)
    for method in (experiments.CRF, experiments.OURS):
        assert experiments._score(taggers[method], unseen).label_f1("WORKER") > 0.85
