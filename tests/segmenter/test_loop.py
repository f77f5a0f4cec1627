"""From submissions to a live model, and back to the next list's pre-labels."""

from dataclasses import replace
from itertools import count, islice
from types import SimpleNamespace

import pytest

from annotations.models import Annotation, Job, Replay, Task
from annotations.segments import Segment, unpack_spans
from annotations.services import hooks, lists
from annotations.services.annotation import drafts, queue
from annotations.services.annotation.patches import Patch
from annotations.services.errors import Conflict
from annotations.services.projects import labels
from annotations.services.projects.labels import LabelSet
from models_ml.segmenter import rules, training
from models_ml.segmenter.examples import is_held_out
from models_ml.services import (
    effort,
    ranking,
    runs,
    training_data,
    versions,
)
from models_ml.services.training import train as train_layer
from tests import factories
from tests.factories import actions_layer, opened
from tests.jobs import run_queued
from tests.segmenter.games import game, submit, triples, with_workers

KIND = "segmenter"


def live(project):
    return versions.state(project, KIND).name


def proposed(project, seed=20):
    """What the live model would pre-label a list with, which is not stored."""
    layer, player = actions_layer(project), game(seed).players[0]
    stored = SimpleNamespace(content=player.actions.to_bytes())
    found = hooks.prelabeller(layer)(SimpleNamespace(data=stored, race=player.race))
    names = LabelSet.of(layer).names
    segments = [Segment(start, end, names[label]) for start, end, label in found.stored.tolist()]
    return SimpleNamespace(source=found.source, segments=segments)


def labels_of(proposal):
    return {segment.label for segment in proposal.segments}


def chosen(project):
    return [
        c.submission_id
        for c in training_data.choices(actions_layer(project), LabelSet.of(actions_layer(project)))
    ]


def stored(project, held_out, number):
    """The lists of so many games of the held-out fifth, or of the rest."""
    seeds = islice((s for s in count() if is_held_out(game(s).sha256) == held_out), number)
    return [row for s in seeds for row in factories.stored_replay(project, s).lists.all()]


def train(project):
    job = runs.start_training(project=project, kind=KIND)
    run_queued()
    job.refresh_from_db()
    return job


def test_the_first_list_gives_a_live_crf_for_untouched_lists_only(
    project, replay, owner, teammate, colleague, worker_label
):
    first, begun = replay.lists.all()
    draft = opened(begun, colleague)
    assert draft.started_from == "rules"
    edit = Patch([{"start": 0, "end": begun.length, "label": worker_label.id}])
    drafts.save(annotation=draft, version=draft.version, patch=edit)
    submit(first, teammate)
    run_queued()
    assert opened(begun, owner).started_from == "rules"
    fresh = opened(factories.stored_replay(project, 1).lists.first(), owner)
    assert fresh.started_from == "crf:1"
    assert worker_label.id in unpack_spans(fresh.spans)[:, 2]


def test_submissions_share_one_delayed_training(project, replay, teammate, colleague):
    for stored_list in replay.lists.all():
        for author in (teammate, colleague):
            factories.submitted(stored_list, author)
    job = Job.objects.get()
    assert job.queue == "training"
    assert job.run_after > job.created_at


def test_a_submission_that_changes_nothing_adds_no_version(
    project, replay, trained, teammate, colleague, owner
):
    first = replay.lists.first()
    submit(first, owner, kind="gold")
    run_queued()
    factories.submitted(first, colleague)
    run_queued()
    assert project.model_versions.count() == 2


def test_gold_else_the_submission_that_agrees_most(project, replay, owner, teammate, colleague):
    first = replay.lists.first()
    agreeing = [submit(first, author, rules.segment).id for author in (teammate, owner)]
    factories.submitted(first, colleague)
    assert chosen(project) == agreeing[-1:]
    gold = factories.submitted(first, owner, kind="gold")
    assert chosen(project) == [gold.id]


def test_a_held_out_list_prefers_blind_work(project, owner, teammate, colleague):
    first = stored(project, held_out=True, number=1)[0]
    blind = factories.submitted(first, colleague)
    for author in (teammate, owner):
        submit(first, author, rules.segment, started_from="rules")
    assert chosen(project) == [blind.id]


def test_drafts_machines_and_odd_games_are_no_training_data(project, replay, teammate):
    first, second = replay.lists.all()
    opened(first, teammate)
    Annotation.objects.update(state="draft")
    factories.submitted(second, None, kind="machine", started_from="other-tool")
    arcade = factories.stored_replay(project, 1)
    Replay.objects.filter(id=arcade.id).update(standard=False)
    factories.submitted(arcade.lists.first(), teammate)
    assert train(project).error_code == "no_training_data"
    assert not project.model_versions.exists()


def test_the_held_out_fifth_decides_and_is_never_trained_on(project, teammate, worker_label):
    spare, rest = stored(project, True, 2), stored(project, False, 8)
    for stored_list in spare + rest:
        submit(stored_list, teammate)
    run_queued()
    good = versions.live(project, KIND)
    assert (good.data["lists"], good.data["held_out_lists"], good.rival) == (16, 4, "rules")
    used = next(table for table in versions.tables_of(good) if table.slug == "submissions")
    assert {row[1] for row in used.rows} == {str(stored_list.id) for stored_list in rest}

    for stored_list in rest:
        factories.submitted(stored_list, teammate, newest_label=worker_label.id)
    run_queued()
    bad = project.model_versions.first()
    assert (bad.name, bad.promoted, bad.rival, live(project)) == ("crf:2", False, "crf:1", "crf:1")
    assert bad.verdict.startswith("Worse than crf:1 on 4 held-out adjudicated or blind lists")


def test_a_live_model_is_not_scored_on_games_that_it_learnt(project, teammate, worker_label):
    for stored_list in stored(project, True, 2):
        submit(stored_list, teammate)
    run_queued()
    assert "cross-validation" in versions.live(project, KIND).verdict
    for stored_list in stored(project, False, 8):
        submit(stored_list, teammate)
    run_queued()
    newer = versions.live(project, KIND)
    assert (newer.name, newer.rival) == ("crf:2", "rules")
    assert newer.verdict.endswith("not compared with crf:1, which has trained on those games.")


def test_a_failed_training_leaves_the_live_model(project, trained, monkeypatch):
    monkeypatch.setattr(training, "fit", lambda *_: 1 / 0)
    assert train(project).state == "failed"
    assert (live(project), project.model_versions.count()) == ("crf:1", 1)


def test_a_job_delivered_twice_adds_one_version(project, trained):
    project.jobs.filter(id=trained.job_id).update(state="running")
    assert runs.run_training(trained.job)["version"] == "crf:1"
    assert project.model_versions.count() == 1


def test_pinning_and_rolling_back(project, trained):
    def change(action, version=""):
        return runs.change_live(project=project, kind=KIND, action=action, version=version).name

    assert change("pin") == "crf:1"
    assert "was pinned" in train(project).result["verdict"]
    assert change("unpin") == "crf:1"
    train(project)
    assert live(project) == "crf:3"
    assert [change("rollback"), change("rollback")] == ["crf:1", "rules"]
    assert proposed(project).source == "rules"
    with pytest.raises(Conflict):
        change("rollback")
    assert change("pin", "crf:2") == proposed(project).source == "crf:2"


def test_a_rollback_during_a_training_stands(project, trained):
    candidate = replace(train_layer(actions_layer(project), trained, lambda _: None), no_worse=True)
    versions.roll_back(project=project, kind=KIND)
    assert not versions.record(
        project=project, kind=KIND, candidate=candidate, live_before=trained
    ).promoted


def test_a_model_follows_renamed_merged_and_archived_labels(project, trained, worker_label):
    find = LabelSet.of(actions_layer(project)).find
    labels.update_label(label=worker_label, changes={"name": "Economy"})
    labels.update_label(label=find("MOVE"), changes={"name": "WORKER"})
    workers = [
        s for s in with_workers(game(0).players[0].actions).segments() if s.label == "WORKER"
    ]
    assert sum(s.label == "Economy" for s in proposed(project, 0).segments) == len(workers)
    labels.merge_label(label=worker_label, into=find("TRAIN"))
    assert "Economy" not in labels_of(proposed(project))
    labels.update_label(label=find("BUILD"), changes={"archived": True})
    after = proposed(project)
    assert "BUILD" not in labels_of(after)
    assert sum(s.end - s.start for s in after.segments) == len(game(20).players[0].actions)
    assert train(project).state == "done"
    assert {"BUILD", "Economy"}.isdisjoint(project.model_versions.first().data["labels"])


def test_the_rules_leave_an_archived_label_out(project):
    before = proposed(project).segments
    labels.update_label(
        label=LabelSet.of(actions_layer(project)).find("BUILD"), changes={"archived": True}
    )
    assert proposed(project).segments == [s for s in before if s.label != "BUILD"] != before


def test_the_queue_can_serve_the_least_sure_list_first(project, trained, owner, monkeypatch):
    for seed in (1, 2, 3):
        factories.stored_replay(project, seed)
    monkeypatch.setattr(ranking, "KEPT", 2)
    monkeypatch.setattr(ranking, "DRAWN", 3)
    assert (
        ranking.rank(layer=actions_layer(project))
        == Task.objects.filter(uncertainty__gt=0).count()
        == 5
    )
    factories.configure(project, queue_order="unsure", annotators_per_list=1)
    served = queue.next_annotation(layer=actions_layer(project), user=owner).task.stored_list
    assert served == Task.objects.order_by("-uncertainty").first().stored_list


def test_effort_counts_first_passes_and_keeps_blind_work_apart(
    project, replay, teammate, colleague
):
    first, second = replay.lists.all()
    segments = triples(rules.segment(lists.actions_of(first)))
    mended = {"started_from": "rules", "corrections": 30, "active_seconds": 600}
    factories.submitted(first, teammate, segments, **mended)
    factories.submitted(first, teammate, segments, **mended | {"corrections": 31})
    factories.submitted(second, teammate, active_seconds=1800)
    factories.submitted(second, colleague)
    # As from an imported file: timed and pre-labelled, but with no count of corrections.
    factories.submitted(first, colleague, started_from="rules", active_seconds=60)
    found = [
        (s.submissions, s.corrections, s.corrections_per_100, s.minutes, s.blind_minutes)
        for s in effort.stretches(actions_layer(project))
    ]
    assert found == [
        (1, 30, pytest.approx(3000 / len(segments)), 10, None),
        (2, None, None, None, 30),
        (3, None, None, None, None),
    ]
