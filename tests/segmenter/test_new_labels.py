"""A label that is added to a running project is learnt, whatever the older work says."""

import io
from dataclasses import replace

import pytest

from annotations.formats.sheets import csv_lines
from annotations.replays import read_replay
from annotations.services import lists
from annotations.services.projects import labels
from annotations.services.transfer import imports
from models_ml.segmenter import rules, training
from models_ml.segmenter.examples import Example, is_held_out, lacked_by
from models_ml.segmenter.scores import Tally
from models_ml.services import labellers, versions
from tests import factories
from tests.factories import actions_layer
from tests.jobs import run_queued
from tests.real import real_replays
from tests.segmenter.games import examples, game, triples, with_workers
from tests.segmenter.test_loop import stored

UNSEEN = [player.actions for seed in range(40, 44) for player in game(seed).players]


def worker_f1(project):
    live = labellers.named(project, "actions")
    return Tally.of((with_workers(one), live.segment(one)) for one in UNSEEN).label_f1("WORKER")


def in_the_editor(project, user, *batches):
    for rows, convention in batches:
        for row in rows:
            spans = triples(convention(lists.actions_of(row)))
            factories.finish(factories.opened(row, user), spans)


def imported(project, user, *batches):
    lines = [("replay", "player", "annotator", "start", "end", "label")]
    for rows, convention in batches:
        for row in rows:
            spans = triples(convention(lists.actions_of(row)))
            lines += [(row.replay.sha256, row.player, user.username, *span) for span in spans]
    file = io.BytesIO("".join(csv_lines(lines)).encode())
    imports.import_annotations(project=project, name="work.csv", file=file, create_labels=True)


@pytest.mark.parametrize("submit", [in_the_editor, imported])
def test_four_lists_teach_it_after_twelve_without(project, teammate, submit):
    rows = [row for seed in range(8) for row in factories.stored_replay(project, seed).lists.all()]
    submit(project, teammate, (rows[:12], rules.segment))
    run_queued()
    labels.create_label(layer=actions_layer(project), name="WORKER")
    submit(project, teammate, (rows[12:], with_workers))
    run_queued()
    assert worker_f1(project) > 0.95


def test_old_and_new_work_in_one_file_in_any_order(project, teammate):
    rows = [row for seed in range(8) for row in factories.stored_replay(project, seed).lists.all()]
    imported(project, teammate, (rows[12:], with_workers), (rows[:12], rules.segment))
    run_queued()
    assert worker_f1(project) > 0.95


@pytest.mark.slow
def test_its_first_lists_are_not_held_out_and_old_ones_do_not_judge_it(project, teammate):
    spare, rest = stored(project, True, 4), stored(project, False, 9)
    in_the_editor(project, teammate, (spare[:4] + rest, rules.segment))
    run_queued()
    labels.create_label(layer=actions_layer(project), name="WORKER")
    in_the_editor(project, teammate, (spare[4:], with_workers))
    run_queued()
    live = versions.live(project, "segmenter")
    assert all(is_held_out(row.replay.sha256) for row in spare[4:])
    assert (live.name, live.rival, live.data["held_out_lists"]) == ("crf:2", "crf:1", 4)
    assert worker_f1(project) > 0.95


def test_many_old_lists_do_not_outvote_four():
    old = [replace(e, lacked=frozenset(["WORKER"])) for e in examples(range(10))] * 10
    model = training.fit(old + examples([10, 11], with_workers))
    tally = Tally.of((with_workers(actions), model.segment(actions)) for actions in UNSEEN)
    assert tally.label_f1("WORKER") > 0.95
    assert tally.segment_f1 > 0.99


def test_a_label_of_one_race_does_not_make_the_other_races_lists_old():
    def zerg_only(actions):
        return (with_workers if actions.race == "Zerg" else rules.segment)(actions)

    work = examples(range(10), zerg_only)
    assert 0 < sum("WORKER" in e.truth.segment_counts() for e in work) < len(work)
    assert not any(lacked_by(work, ["WORKER"]))


@pytest.mark.real_replays
def test_on_real_games():
    games = [read_replay(path.read_bytes()) for path in real_replays("amateur", 14)]
    old, new, unseen = (
        [Example.of(g.sha256, p.actions, convention(p.actions)) for g in some for p in g.players]
        for some, convention in [
            (games[:6], rules.segment),
            (games[6:8], with_workers),
            (games[8:], with_workers),
        ]
    )
    pairs = zip(old + new, lacked_by(old + new, ["WORKER"]), strict=True)
    model = training.fit([replace(e, lacked=frozenset(lacked)) for e, lacked in pairs])
    assert Tally.of((e.truth, e.guess(model)) for e in unseen).label_f1("WORKER") >= 0.85
