"""What each export holds, and who may have it."""

import csv
import io
import json
import sqlite3
import zipfile
from itertools import count
from pathlib import Path

import pandas
import pytest
from click.testing import CliRunner
from django.db import OperationalError, connection
from django.urls import reverse

from annotations.formats import FORMATS, writing
from annotations.models import ModelSighting, Replay, Sighting
from annotations.services import lists
from annotations.services.projects import labels
from annotations.services.transfer import export_source, exports
from labelr.cli import main
from tests import factories
from tests.factories import actions_layer
from tests.formats.conftest import exported


def rows_of(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))


def as_text(data):
    if not data.startswith(b"PK"):
        return data.decode()
    archive = zipfile.ZipFile(io.BytesIO(data))
    return "".join(name + archive.read(name).decode() for name in archive.namelist())


def test_the_csv_has_the_public_columns_first_and_no_formula(project, stored, work):
    rows = rows_of(exported(project, "csv"))
    assert ",".join(rows[0]).startswith(
        "replay,player,annotator,start,end,label,list_hash,kind,started_from"
    )
    assert {(row["replay"], row["list_hash"]) for row in rows} == {
        (stored.replay.sha256, stored.list_hash)
    }
    assert [row["label"] for row in rows[:3]] == ["TRAIN", "TRAIN", '\'=Späh; "x", y']


def test_a_row_or_a_line_for_each_action(project, stored, work):
    texts = lists.actions_of(stored).texts()
    rows = rows_of(exported(project, "actions-csv", include=["gold"]))
    assert [row["text"] for row in rows] == texts
    assert [(r["segment"], r["label"]) for r in rows[:2]] == [("0", "MINE"), ("1", "USE ABILITY")]
    first, _, rest = exported(project, "conll", include=["submissions"]).decode().split("\n\n")
    lines = [line.split() for line in first.splitlines()]
    assert (len(lines), {len(line) for line in lines}, rest) == (stored.length, {10}, "")
    assert [line[-1] for line in lines[:4]] == ["B-TRAIN", "I-TRAIN", "B-TRAIN", "I-TRAIN"]


def test_the_tools_count_characters_in_a_text_of_one_action_a_line(project, stored, work):
    texts = lists.actions_of(stored).texts()
    archive = zipfile.ZipFile(io.BytesIO(exported(project, "doccano")))
    names = {"teammate.jsonl", "colleague.jsonl", "(gold).jsonl", "(machine crf-7).jsonl"}
    assert set(archive.namelist()) == {*names, "label_config.json"}
    offered = [one["text"] for one in json.loads(archive.read("label_config.json"))]
    assert offered == [label.name for label in actions_layer(project).labels.all()]
    document = json.loads(archive.read("teammate.jsonl"))
    parts = [document["text"][start:end].split("\n") for start, end, _ in document["label"]]
    assert parts == [texts[:2], texts[2:5], texts[5:]]
    [task] = json.loads(exported(project, "label-studio"))
    assert task["data"]["text"] == document["text"]
    # A new Label Studio refuses any author who is not one of its users.
    assert [set(one) for one in task["annotations"]] == [{"id", "ground_truth", "result"}] * 3
    assert task["annotations"][0]["result"][0] == {
        "from_name": "label",
        "to_name": "text",
        "type": "labels",
        "value": {"start": 0, "end": document["label"][0][1], "labels": ["TRAIN"]},
    }
    assert [one["model_version"] for one in task["predictions"]] == ["crf:7"]


@pytest.mark.parametrize("format", [*FORMATS, "league-csv"])
def test_names_can_be_hidden(format, project, stored, work):
    names = ["teammate", "colleague", "owner", stored.name]
    assert any(name in as_text(exported(project, format)) for name in names)
    hidden = as_text(exported(project, format, hide_names=True))
    assert not any(name in hidden for name in [*names, stored.handle])


@pytest.mark.parametrize("route", ["export", "api:export"])
def test_annotators_get_their_own_work_and_no_blind_predictions(
    route, api, project, stored, work, teammate, outsider
):
    def get(user=teammate, **query):
        url = reverse(route, args=[project.id])
        query = {"include": "submissions"} | query
        return api(user).get(url, query, headers={"Accept": "text/csv"})

    assert {(r["annotator"], r["gold_check"]) for r in rows_of(get().getvalue())} == {
        ("teammate", "0")
    }
    assert "colleague.jsonl" not in as_text(get(format="doccano").getvalue())
    assert [get(include=what).status_code for what in ("gold", "machine")] == [403, 403]
    assert get(format="league-csv").status_code == 403
    assert get(outsider).status_code == 404
    assert get(include=[]).status_code == (400 if route == "export" else 200)
    predicted = rows_of(get(include="predictions").getvalue())
    assert {(row["kind"], row["player"]) for row in predicted} == {
        ("machine", "1"),
        ("machine", "2"),
    }
    assert all(0 < float(row["confidence"]) <= 1 for row in predicted)
    actions_layer(project).tasks.filter(stored_list__player=2).update(blind=True)
    assert {row["player"] for row in rows_of(get(include="predictions").getvalue())} == {"1"}
    assert not Sighting.objects.exists()


def test_an_admin_who_downloads_others_labels_has_seen_them(api, project, stored, work, owner):
    response = api(owner).get(reverse("api:export", args=[project.id]), {"format": "jsonl"})
    assert response.streaming
    assert response["Content-Disposition"] == 'attachment; filename="default-annotations.jsonl"'
    assert len(response.getvalue().splitlines()) == 4
    assert list(Sighting.objects.values_list("user", "task__stored_list")) == [
        (owner.id, stored.id)
    ]


def test_an_empty_project_gives_valid_files(project):
    assert rows_of(exported(project, "csv")) == json.loads(exported(project, "label-studio")) == []
    assert as_text(exported(project, "doccano", include=["predictions"])) == ""


def test_a_label_that_is_made_during_a_download_has_its_name(
    project, replay, teammate, monkeypatch
):
    monkeypatch.setattr(export_source, "BATCH", 1)
    monkeypatch.setattr(writing, "CHUNK", 1)
    first, second = replay.lists.all()
    factories.submitted(first, teammate)
    chunks = exports.export(project=project, format="csv").chunks
    begun = next(chunks) + next(chunks)
    labels.create_label(layer=actions_layer(project), name="SCOUT")
    factories.submitted(second, teammate, [(0, second.length, "SCOUT")])
    assert [row["label"] for row in rows_of(begun + b"".join(chunks))] == ["MOVE", "SCOUT"]


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("format", ["jsonl", "doccano", "league-csv"])
def test_a_replay_that_is_deleted_during_a_download_is_whole_or_absent(
    format, project, replay, owner, teammate
):
    def download(delete_at):
        """Deletes the replay just before the export's n-th query, if it has that many."""
        doomed, queries = factories.stored_replay(project, 1), count()
        factories.submitted(doomed.lists.first(), teammate)

        def watch(execute, *query):
            if not connection.in_atomic_block and next(queries) == delete_at:
                Replay.objects.filter(id=doomed.id).delete()
            return execute(*query)

        include = ["submissions", "predictions"]
        export = exports.export(project=project, format=format, user=owner, include=include)
        with connection.execute_wrapper(watch):
            data = b"".join(export.chunks)
        return as_text(data), not Replay.objects.filter(id=doomed.id).delete()[0]

    without = as_text(exported(project, format, include=["predictions"]))
    for delete_at in count():
        text, deleted = download(delete_at)
        assert set(without.splitlines()[1:]) <= set(text.splitlines())
        if not deleted:
            break
    assert delete_at > 2


@pytest.mark.parametrize("format", ["csv", "actions-csv", "league-csv"])
def test_the_page_writes_for_excel_and_the_api_only_on_request(format, api, project, work, owner):
    def marked(route, **more):
        query = {"format": format, "include": "gold", **more}
        return (
            api(owner).get(reverse(route, args=[project.id]), query).getvalue()[:3]
            == b"\xef\xbb\xbf"
        )

    assert [marked("export"), marked("api:export", excel=1)] == [True, True]
    assert [marked("export", plain=1), marked("api:export")] == [False, False]


def test_the_best_labels_are_gold_else_a_submission_else_the_models(
    project, stored, work, teammate
):
    second = factories.stored_replay(project, 1).lists.first()
    factories.submitted(second, teammate)

    def sources(**options):
        rows = rows_of(exported(project, "csv", include=["best"], **options))
        return list(
            {(r["replay"], r["player"]): (r["kind"], r["annotator"]) for r in rows}.values()
        )

    own, model = ("submission", "teammate"), ("machine", "rules")
    assert sources() == [("gold", "owner"), model, own, model]
    assert sources(user=teammate) == [own, model, own, model]


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("route", ["export", "api:export"])
@pytest.mark.parametrize("include", ["submissions", "predictions"])
def test_a_full_disk_leaves_the_download_whole(route, include, api, project, work, owner):
    """What the admin saw is recorded once there is room."""

    def full(execute, sql, *rest):
        if sql.startswith("INSERT") and "sighting" in sql:
            cause = sqlite3.OperationalError()
            cause.sqlite_errorname = "SQLITE_FULL"
            raise OperationalError from cause
        return execute(sql, *rest)

    client = api(owner)
    client.raise_request_exception = False
    with connection.execute_wrapper(full):
        answer = client.get(reverse(route, args=[project.id]), {"include": include})
        content = b"".join(answer.streaming_content)
    table = Sighting if include == "submissions" else ModelSighting
    assert answer.status_code == 200 and not table.objects.filter(user=owner).exists()
    client.get(reverse("projects"))
    assert table.objects.filter(user=owner).exists()
    again = client.get(reverse(route, args=[project.id]), {"include": include})
    assert content == b"".join(again.streaming_content)


@pytest.fixture
def command(monkeypatch):
    monkeypatch.setattr("labelr.boot.start", lambda: None)
    return lambda *words: CliRunner().invoke(main, ["export", *map(str, words)])


def test_the_command_writes_tables_into_a_folder(command, work, tmp_path):
    assert "Name a folder" in command("--format", "tables").output
    assert "Is a directory" in command("-o", tmp_path).output
    assert command("--format", "tables", "-o", tmp_path / "tables").exit_code == 0
    segments = rows_of((tmp_path / "tables/segments.csv").read_bytes())
    assert {row["source"] for row in segments} == {"gold", "rules"}
    assert command("--format", "tables", "--parquet", "-o", tmp_path / "typed").exit_code == 0
    assert len(pandas.read_parquet(tmp_path / "typed/segments.parquet")) == len(segments)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="Only Linux has a full device")
def test_the_command_names_a_full_disk(command, work):
    assert "Cannot write /dev/full: No space left" in command("-o", "/dev/full").output


@pytest.mark.parametrize("format", ["csv", "league-csv"])
def test_a_search_narrows_an_export_and_what_it_shows(
    format, api, project, replay, owner, teammate
):
    first, second = replay.lists.all()
    for row in (first, second):
        factories.submitted(row, teammate)
    url = reverse("api:export", args=[project.id])
    found = api(owner).get(url, {"format": format, "search": f'player:"{second.name}"'})
    assert {row["player"] for row in rows_of(found.getvalue())} == {"2"}
    assert not Sighting.objects.filter(task__stored_list=first).exists()
    assert api(owner).get(url, {"search": "race:elf"}).json()["error"]["code"] == "invalid_query"
