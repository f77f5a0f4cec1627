"""Imports are whole or nothing, keep origins, and never quietly replace anyone's work."""

import io
import json

import pytest
from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.urls import reverse

from annotations.models import Job
from annotations.segments import unpack_spans
from annotations.services import jobs
from annotations.services.annotation import drafts
from annotations.services.annotation.patches import Patch
from annotations.services.errors import Conflict, Refused, TooLarge
from annotations.services.transfer import import_plan, imports
from tests import factories
from tests.caps import capped
from tests.factories import actions_layer, opened
from tests.formats.conftest import exported, imported, stored_work
from tests.jobs import run_queued

HEADER = "replay,player,annotator,start,end,label,list_hash\n"


def sheet(stored, *rows):
    return HEADER + "".join(f"{stored.replay.sha256},{row}\n" for row in rows)


@pytest.mark.parametrize("hide_names", [False, True])
@pytest.mark.parametrize("format", ["csv", "jsonl", "doccano", "label-studio"])
def test_importing_a_projects_own_export_changes_nothing(format, hide_names, project, work):
    result = imported(project, exported(project, format, hide_names=hide_names))
    assert (result.unchanged, result.new_accounts, actions_layer(project).submissions.count()) == (
        4,
        [],
        4,
    )


@pytest.mark.parametrize("format", ["csv", "jsonl", "doccano", "label-studio"])
def test_export_then_import_gives_the_same_annotations(format, project, work, other):
    result = imported(other, exported(project, format), create_labels=True)
    assert (result.submissions, result.gold, result.predictions) == (2, 1, 1)
    same = "csv" if format == "csv" else "jsonl"
    assert exported(other, same) == exported(project, same)
    assert not other.memberships.exists()


@pytest.mark.parametrize("format", ["csv", "jsonl", "doccano", "label-studio"])
def test_predictions_come_back_as_a_machines(format, project, replay, other):
    imported(other, exported(project, format, include=["predictions"]))
    assert stored_work(other) == {("machine", None, "rules", False)}
    assert actions_layer(other).submissions.count() == 2


def test_each_error_has_its_row_and_nothing_is_stored(project, stored):
    end = stored.length
    text = sheet(
        stored,
        f"1,fine,0,{end},MOVE,{stored.list_hash}",
        f"9,ada,0,{end},MOVE,",
        "2,ada,0,1,MOVE,",
        "2,ada,1,99999,DANCE,",
        f"1,no/good,0,{end},MOVE,",
    )
    with pytest.raises(Refused) as raised:
        imported(project, f"{text}cafe,1,ada,0,5,MOVE,\n")
    assert [(one["where"], one["code"]) for one in raised.value.details] == [
        ("row 3", "unknown_player"),
        ("row 5", "out_of_range"),
        ("row 5", "unknown_label"),
        ("row 6", "invalid"),
        ("row 7", "unknown_replay"),
    ]
    with pytest.raises(Refused, match="row 3"):
        imported(project, text, create_labels=True)
    assert (
        actions_layer(project).submissions.count(),
        User.objects.count(),
        actions_layer(project).labels.count(),
    ) == (0, 0, 10)


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("1,ada,0,{end},MOVE,0123456789abcdef", "a different list"),
        ("1,ada,0,{end},MOVE,1.23457E+15", "spreadsheet"),
        ("1,ada,0,5,MOVE,", "Actions 5 to"),
    ],
)
def test_offsets_never_land_on_another_list(row, words, project, stored):
    with pytest.raises(Refused, match=words):
        imported(project, sheet(stored, row.format(end=stored.length)))


def test_unknown_annotators_become_accounts_that_cannot_log_in(project, stored, teammate):
    rows = [f"1,{name},0,{stored.length},use ability," for name in ("Ada King", "TEAMMATE")]
    assert imported(project, sheet(stored, *rows)).new_accounts == ["Ada_King"]
    assert not User.objects.get(username="Ada_King").has_usable_password()
    assert stored_work(project) == {
        ("submission", n, "unknown", False) for n in ("Ada_King", "teammate")
    }


def test_different_work_is_replaced_only_on_request_and_kept(project, stored, work, teammate):
    text = sheet(stored, f"1,teammate,0,{stored.length},MOVE,")
    with pytest.raises(Conflict, match="row 2: This list already has different work by teammate"):
        imported(project, text)
    assert imported(project, text, replace=True).replaced == 1
    assert list(teammate.submissions.values_list("latest", flat=True)) == [False, True]


def test_work_is_not_blind_once_its_author_has_opened_the_prelabel(project, stored, teammate):
    opened(stored, teammate)
    text = sheet(stored, f"1,teammate,0,{stored.length},MOVE,blank")
    imported(project, text.replace("list_hash", "started_from"))
    assert stored_work(project) == {("submission", "teammate", "rules", False)}


def test_work_is_not_blind_if_it_replaces_prelabelled_work(project, stored, teammate):
    factories.submitted(stored, teammate, started_from="crf:2")
    text = sheet(stored, f"1,teammate,0,{stored.length},MINE,blank")
    imported(project, text.replace("list_hash", "started_from"), replace=True)
    assert stored_work(project) == {("submission", "teammate", "crf:2", False)}


def test_imported_comments_reach_a_list_that_was_open(project, work, other, teammate):
    copy = opened(other.lists.first(), teammate)
    imported(other, exported(project, "jsonl"), create_labels=True)
    copy = opened(other.lists.first(), teammate)
    assert copy.comments == [{"action": 3, "text": "Ask colleague"}]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"format_version": 2}, "Upgrade Labelr"),
        ({"segments": [[0, 1, "MOVE"]]}, "JSON object"),
        ({"segments": [{"start": 0, "end": 1.5, "label": "MOVE"}]}, "whole number"),
        ({"kind": "person"}, "submission, gold or machine"),
        ({"submitted_at": "01/02/2026"}, "write it as"),
        ({"comments": [{"action": 0, "text": "\0"}]}, "A comment"),
    ],
)
def test_faults_in_json_lines(change, words, project, work):
    line = json.loads(exported(project, "jsonl").splitlines()[0])
    with pytest.raises(Refused, match=f"line 3: .*{words}"):
        imported(project, f"\n\n{json.dumps(line | change)}\n")


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"", "No header"),
        (HEADER.encode(), "no annotations"),
        (b"PK\3\4 cut off", "damaged"),
        (b'{"a":' * 100_000, "nested too deeply"),
        (b'[{"data": {"text": "a"}}', "cut off"),
        (b'{"what": 1}\n{"text": \n{"x": 2}', "line 1: This is not Labelr's"),
    ],
    ids=range(6),
)
def test_unreadable_files(data, words, project):
    with pytest.raises(Refused, match=words):
        imported(project, data)


@pytest.mark.parametrize("route", ["transfer", "api:import"])
def test_admins_import_through_the_web(route, api, project, stored, owner, teammate):
    def post(user, label, **options):
        file = io.BytesIO(sheet(stored, f"1,ada,0,{stored.length},{label},").encode())
        file.name = "round.csv"
        url = reverse(route, args=[project.id])
        answer = api(user).post(url, {"file": file, **options}, format="multipart")
        for job in run_queued("imports"):
            assert not job.uploads.get().path
            answer = api(user).get(answer.get("Location", f"/api/v1/jobs/{job.id}/"))
        return answer

    assert post(teammate, "MOVE").status_code == 403
    assert "row 2" in post(owner, "SCOUT").text
    assert not actions_layer(project).submissions.exists()
    assert "SCOUT" in post(owner, "SCOUT", create_labels="1").text
    assert actions_layer(project).submissions.get().author.username == "ada"
    Job.objects.filter(state="done").update(state="queued")
    assert [job.result["new_labels"] for job in run_queued("imports")] == [["SCOUT"]]


@pytest.mark.parametrize("event", ["submitted", "deleted"])
def test_what_happens_while_a_file_is_checked_is_not_overwritten(event, project, stored, teammate):
    def meanwhile(progress):
        if progress > 0.5 and event == "submitted":
            factories.submitted(stored, teammate, [(0, stored.length, "MINE")])
        elif progress > 0.5:
            project.replays.all().delete()

    text = sheet(stored, f"1,teammate,0,{stored.length},MOVE,")
    with pytest.raises(Conflict, match="meanwhile"):
        imported(project, text, on_progress=meanwhile)
    assert actions_layer(project).submissions.count() == (event == "submitted")


def test_too_many_annotations_are_refused(project, work, monkeypatch):
    monkeypatch.setattr(imports, "MOST_ANNOTATIONS", 3)
    with pytest.raises(Refused, match="more than 3 annotations"):
        imported(project, exported(project, "csv"))


def test_an_import_reaches_the_editor_of_work_that_it_replaces(project, stored, teammate):
    copy = opened(stored, teammate)
    whole = [{"start": 0, "end": stored.length, "label": "MOVE"}]
    drafts.submit(annotation=copy, version=copy.version, patch=Patch(whole))
    file = sheet(stored, "1,teammate,0,2,MINE,", f"1,teammate,2,{stored.length},MOVE,")
    imported(project, file, replace=True)

    versions = []
    for _ in range(2):
        assert imported(project, file, replace=True).unchanged == 1
        copy = opened(stored, teammate)
        assert unpack_spans(copy.spans)[:, 1].tolist() == [2, stored.length]
        versions.append(copy.version)
    assert versions[0] == versions[1]


@pytest.mark.parametrize("step", ["check_second_names", "stored"])
def test_a_cancelled_import_stores_nothing(step, project, stored, owner, monkeypatch):
    file = ContentFile(sheet(stored, f"1,ada,0,{stored.length},MOVE,").encode(), "a.csv")
    job = imports.accept(project=project, user=owner, file=file)
    if step == "stored":
        # After the last look at its state, and before the transaction.
        monkeypatch.setattr(jobs, "report", lambda _, done: done >= 0.6 and jobs.cancel(job=job))
    else:
        monkeypatch.setattr(import_plan, step, lambda *_: jobs.cancel(job=job))
    assert [ended.state for ended in run_queued("imports")] == ["cancelled"]
    assert not actions_layer(project).submissions.exists()
    assert not User.objects.filter(username="ada").exists()


def test_an_import_that_has_stored_its_work_is_done(project, stored, owner, monkeypatch):
    def cancel(*_):
        with pytest.raises(Conflict, match="already ended"):
            jobs.cancel(job=job)

    file = ContentFile(sheet(stored, f"1,ada,0,{stored.length},MOVE,").encode(), "a.csv")
    job = imports.accept(project=project, user=owner, file=file)
    monkeypatch.setattr(imports.staging, "discard", cancel)
    [done] = run_queued("imports")
    assert (done.state, done.result["submissions"]) == ("done", 1)


def test_a_csv_of_200_000_annotations_is_refused_cheaply(project):
    data = (HEADER + "".join(f"{n:064},1,ada,0,5,MOVE,\n" for n in range(200_000))).encode()
    with capped(megabytes=80, seconds=3), pytest.raises(TooLarge, match="20,000 annotations"):
        imported(project, data)


@pytest.mark.parametrize("format", ["csv", "jsonl", "doccano", "label-studio"])
@pytest.mark.parametrize("first", [False, True])
def test_hidden_names_beside_the_real_ones_are_refused(format, first, project, work, other):
    imported(other, exported(project, format, hide_names=first), create_labels=True)
    with pytest.raises(Refused, match=r"under a second name.*export with hidden names"):
        imported(other, exported(project, format, hide_names=not first))
    assert actions_layer(other).submissions.count() == 4


@pytest.mark.parametrize(("name", "saved"), [("Raúl", "RaÃºl"), ("007", "7"), ("1e3", "1.00E+03")])
def test_a_name_that_excel_changed_is_refused_even_with_other_work(name, saved, project, stored):
    imported(project, sheet(stored, f"1,{name},0,{stored.length},MOVE,"))
    with pytest.raises(Refused, match=f"what a spreadsheet makes of '{name}'"):
        imported(project, sheet(stored, f"1,{saved},0,{stored.length},MINE,"))
    assert imported(project, exported(project, "csv", excel=True)).unchanged == 1


def test_equal_work_of_two_people_is_welcome_and_goes_round(project, stored, other):
    for name in ("ada", "bo"):
        imported(project, sheet(stored, f"1,{name},0,{stored.length},MOVE,"))
    imported(project, sheet(stored, *(f"1,{name},0,{stored.length},MOVE," for name in "cd")))
    assert imported(other, exported(project, "csv")).submissions == 4


def test_a_hash_that_a_spreadsheet_rounded_still_names_its_list(project, stored):
    project.lists.filter(id=stored.id).update(list_hash="1234567890123456")
    assert imported(project, sheet(stored, f"1,a,0,{stored.length},MOVE,1.23457E+15")).submissions
    assert b',"=""1234567890123456""",' in exported(project, "csv", excel=True)
