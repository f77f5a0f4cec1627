"""Blind work among twins, notes, looks, rollbacks and second thoughts."""

import csv
import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotations import formats
from annotations.agreement import Filters, places, report
from annotations.records import Record
from annotations.services import notes
from annotations.services.annotation import agreement, drafts, queue
from annotations.services.library import ingest
from annotations.services.projects import layers, projects
from models_ml.services import league_features, versions
from tests.factories import (
    configure,
    finish,
    game_bytes,
    named_spans,
    opened,
    stored_replay,
    submitted,
)
from tests.formats.conftest import exported, imported
from tests.jobs import run_queued
from tests.real import real_replays
from tests.study.test_queue_pages import save_settings


@pytest.mark.real_replays
@pytest.mark.parametrize("way", ["predict", "report"])
def test_a_real_twin_is_as_blind_as_its_game(api, project, owner, teammate, way):
    ours, theirs = (
        next(path for path in real_replays("versions") if path.name.startswith(name)).read_bytes()
        for name in ("cd87282c", "64cf8fb5")
    )
    lists = ingest.store_replay(project=project, name="", data=ours).replay.lists.all()
    for layer in ("episodes", "plan"):
        configure(project, layer, blind_percent=100)
    for user, shown in ((teammate, False), (owner, True)):
        sent = {"replay": SimpleUploadedFile("twin.SC2Replay", theirs)}
        players = api(user).post(f"/api/v1/{way}/", sent, "multipart").json()["players"]
        assert {one[key] is not None for one in players for key in ("episodes", "plan")} == {shown}
        work = [finish(opened(row, user, layer)) for row in lists for layer in ("episodes", "plan")]
        assert {one.started_from for one in work} == {"starter" if shown else "blank"}


def test_others_notes_are_kept_from_blind_work(api, project, replay, owner, teammate, colleague):
    configure(project, "plan", blind_percent=100)
    notes.add_note(replay=replay, author=colleague, time=5, text="What a cheese")
    notes.add_note(replay=replay, author=teammate, time=6, text="My own thought")
    page = api(teammate).get(f"/replays/{replay.id}/report/").text
    assert ["What a cheese" in page, "My own thought" in page, "is hidden" in page] == [0, 1, 1]
    assert "What a cheese" in api(owner).get(f"/replays/{replay.id}/report/").text
    configure(project, "episodes", blind_percent=100)
    row = replay.lists.first()
    done = [(teammate, "plan"), (owner, "plan"), (owner, "episodes")]
    assert [finish(opened(row, *one)).started_from for one in done] == ["blank", "note", "blank"]


@pytest.mark.parametrize("way", ["page", "api"])
@pytest.mark.parametrize("blind", [True, False])
def test_others_comments_are_kept_from_an_admins_blind_work(
    api, project, replay, owner, teammate, colleague, way, blind
):
    configure(project, "plan", blind_percent=100)
    first, second = replay.lists.all()
    submitted(first, teammate, comments=[{"action": 0, "text": "Surely a cheese"}])
    submitted(second, owner, comments=[{"action": 0, "text": "My own thought"}])
    drafts.skip(annotation=opened(second, colleague), reason="Too short")
    if blind:
        assert opened(first, owner, "plan").started_from == "blank"
    paths = ["submissions", "skips"] if way == "api" else ["progress"]
    root = f"{'/api/v1' * (way == 'api')}/projects/{project.id}"
    text = "".join(api(owner).get(f"{root}/{path}/?layer=actions").text for path in paths)
    assert ["Surely a cheese" in text, "Too short" in text] == [not blind] * 2
    assert "My own thought" in text
    assert text.count('"withheld":true' if way == "api" else "blind work on this game") == 2 * blind
    assert finish(opened(first, owner, "plan")).started_from == ("blank" if blind else "note")
    assert first.tasks.get(layer__name="actions").submissions.get().comments


def test_a_look_fixes_nothing_and_the_admin_hears_what_is_lost(
    api, project, replay, owner, teammate, colleague
):
    held = queue.next_annotation(layer=layers.named(project), user=colleague).task.stored_list
    looked = replay.lists.exclude(id=held.id).get()
    assert opened(looked, owner).started_from == "rules"
    page = save_settings(api(owner), project, "actions", blind_percent=100).text
    assert "1 for anyone, as work began from pre-labels; 1 for owner, who has seen" in page
    assert [opened(row, teammate).started_from for row in (held, looked)] == ["rules", "blank"]
    url = f"/api/v1/projects/{project.id}/layers/actions/"
    assert "1 for owner" in api(owner).patch(url, {"blind_percent": 100}).json()["warnings"][0]


def test_untouched_work_follows_a_rollback(project, replay, owner, teammate, colleague):
    for row in replay.lists.all():
        submitted(row, owner)
    run_queued()
    model = versions.pin(project=project, kind="segmenter", name="crf:1").name
    configure(project, overlap_percent=0)
    rows = [row for seed in (1, 2) for row in stored_replay(project, seed).lists.all()][:3]
    claimed = queue.next_annotation(layer=layers.named(project), user=teammate)
    copies = [claimed, *(opened(row, teammate) for row in rows[1:])]
    assert (claimed.task.stored_list, {copy.started_from for copy in copies}) == (rows[0], {model})
    drafts.save(annotation=copies[2], version=1, patch=drafts.Patch([]))
    versions.roll_back(project=project, kind="segmenter")
    ours, theirs = ([opened(row, user) for row in rows] for user in (teammate, colleague))
    for own in (ours, theirs):
        assert [copy.started_from for copy in own] == ["rules", "rules", model]
    assert (ours[0].version, named_spans(ours[0])) == (2, named_spans(theirs[0]))


@pytest.fixture
def redone(api, project, replay, owner, teammate):
    """Two blind submissions that differ, and then the admin's copy of the other, after a model."""
    configure(project, blind_percent=100)
    row = replay.lists.first()
    theirs = [(0, 5, "MINE"), (5, row.length, "MOVE")]
    finish(opened(row, teammate), theirs)
    finish(opened(row, owner), [(0, 20, "MINE"), (20, row.length, "MOVE")])
    before = agreement.report(layers.named(project), Filters()).headline.fleiss_kappa
    api(owner).post("/api/v1/predict/", {"replay_id": replay.id})
    assert finish(opened(row, owner), theirs).started_from == "rules"
    return before


def test_a_blind_submission_outlasts_its_revision(api, project, owner, redone):
    found = agreement.report(layers.named(project), Filters())
    assert (found.basis, found.headline.fleiss_kappa, found.left_out) == ("blind", redone, 1)
    assert "Left out: 1 submission" in api(owner).get(f"/projects/{project.id}/agreement/").text
    file = api(owner).get(f"/api/v1/projects/{project.id}/agreement/csv/")
    rows = list(csv.DictReader(file.getvalue().decode().splitlines()))
    assert [row["value"] for row in rows if row["measure"] == "left_out"] == ["1"]
    assert {row["layer"] for row in rows} == {"actions"}
    assert "actions-agreement.csv" in file["Content-Disposition"]


@pytest.mark.parametrize("format", ["csv", "jsonl", "doccano", "label-studio"])
def test_every_export_brings_the_counted_submission_back(project, redone, format):
    data, other = exported(project, format), projects.named("other", create=True)
    stored_replay(other)
    assert imported(other, data).submissions == 3
    filed = report(formats.read(io.BytesIO(data), "file"))
    for found in (filed, agreement.report(layers.named(other), Filters())):
        assert (found.basis, found.headline.fleiss_kappa, found.left_out) == ("blind", redone, 1)
    assert imported(project, data).unchanged == 3


def test_an_episode_shorter_than_a_second_has_that_second():
    marks = {"ada": [(10.6, 10.9, "A"), (20.1, 20.2, "B")], "bo": [(10.6, 10.9, "A")]}
    records = {who: Record.of_episodes("game", 1, who, own) for who, own in marks.items()}
    section = report(records.values()).headline
    assert (section.actions, section.observed_agreement.value) == (2, pytest.approx(2 / 3))
    assert [(place.start, place.end) for place in places(records)] == [(20, 21)]


def test_the_benchmarks_do_not_give_a_blind_plan_away(api, project, owner, teammate, monkeypatch):
    content = game_bytes(minutes=10, mmrs=(3000, 3000))
    replay = ingest.store_replay(project=project, name="a", data=content).replay
    configure(project, "plan", blind_percent=100)

    def seen(user, plan):
        monkeypatch.setattr(league_features, "stored_plans", lambda _: {1: plan, 2: plan})
        report = api(user).get(f"/api/v1/replays/{replay.id}/report/?labels=false").json()
        return [player["benchmarks"] for player in report["players"]]

    assert seen(owner, "MACRO") != seen(owner, "CHEESE")
    assert seen(teammate, "MACRO") == seen(teammate, "CHEESE")
    assert "blind for you" in seen(teammate, "CHEESE")[0]["note"]
