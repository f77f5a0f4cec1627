"""Lists that went to doccano or Label Studio, as those tools give them back."""

import io
import json
import zipfile

import pytest

from annotations.formats import is_annotation_file, reading
from annotations.segments import unpack_spans
from annotations.services.errors import Refused
from tests.factories import actions_layer
from tests.formats.conftest import exported, imported, stored_work


def documents(project, *include):
    archive = zipfile.ZipFile(io.BytesIO(exported(project, "doccano", include=include)))
    names = [name for name in archive.namelist() if name.endswith(".jsonl")]
    return [json.loads(line) for name in names for line in archive.open(name)]


def from_doccano(**users):
    """Every user's file has an id and comments added to each text."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for user, own in users.items():
            lines = (
                json.dumps({"id": 1, **one, "Comments": []}, ensure_ascii=False) for one in own
            )
            archive.writestr(f"{user}.jsonl", "\n".join(lines))
        archive.writestr("__MACOSX/._ada.jsonl", b"\0\5")
    return data.getvalue()


def all_move(document):
    return document | {"label": [[0, len(document["text"]), "MOVE"]]}


def test_lists_annotated_in_doccano_are_blind_work_of_its_users(project, stored):
    first, second = documents(project, "lists")
    cut = first["text"].index("\n")
    # A mouse seldom hits a line's ends: this begins inside the first line and takes its newline.
    sloppy = first | {"label": [[cut + 3, len(first["text"]) - 1, "MINE"], [2, cut + 1, "TRAIN"]]}
    imported(project, from_doccano(ada=[sloppy, second], bo=[all_move(first), second]))
    assert stored_work(project) == {("submission", name, "blank", False) for name in ("ada", "bo")}
    spans = unpack_spans(actions_layer(project).submissions.get(author__username="ada").spans)
    assert spans[:, :2].tolist() == [[0, 1], [1, stored.length]]


@pytest.mark.parametrize("keys", [("text", "label", "labelr"), ("text", "label")])
def test_a_prediction_is_a_persons_work_only_once_they_change_it(keys, project, replay):
    first, second = ({key: one[key] for key in keys} for one in documents(project, "predictions"))
    imported(project, from_doccano(admin=[first, all_move(second)]))
    assert stored_work(project) == {
        ("machine", None, "rules", False),
        ("submission", "admin", "rules" if "labelr" in keys else "unknown", False),
    }
    assert actions_layer(project).submissions.get(kind="submission").task.stored_list.player == 2


def test_editing_someone_elses_work_is_no_independent_judgement(project, work):
    gold = documents(project, "gold")[0]
    assert imported(project, from_doccano(admin=[gold])).unchanged == 1
    imported(project, from_doccano(admin=[all_move(gold)]))
    assert ("submission", "admin", "unknown", True) in stored_work(project)


@pytest.mark.parametrize("noted", [True, False])
def test_a_changed_text_is_refused(noted, project, replay):
    document = all_move(documents(project, "lists")[0])
    document["text"] = document["text"].replace("Select", "Choose", 1)
    if not noted:
        del document["labelr"]
    with pytest.raises(Refused, match=r"ada.jsonl, line 1: .*text"):
        imported(project, from_doccano(ada=[document]))


def test_unfinished_work_is_refused(project, replay):
    document = documents(project, "lists")[0] | {"label": [[0, 3, "MOVE"]]}
    with pytest.raises(Refused, match="ada left lines 2 to"):
        imported(project, json.dumps(document), "ada.jsonl")


def result_of(task, label="MOVE"):
    value = {"start": 0, "end": len(task["data"]["text"]), "labels": [label]}
    return [{"type": "labels", "value": value}, {"type": "choices", "value": {"choices": ["ok"]}}]


def test_label_studio_may_hand_everything_to_whoever_imported_it(project, work, other):
    [task] = json.loads(exported(project, "label-studio"))
    for annotation in task["annotations"]:
        annotation["completed_by"] = 7
    task["annotations"] += [
        {"completed_by": 7, "result": task["predictions"][0]["result"]},
        {"completed_by": {"id": 8, "email": "ada@example.org"}, "result": result_of(task, "MINE")},
        {"completed_by": 9, "result": result_of(task), "was_cancelled": True},
    ]
    task["predictions"] = [41]
    imported(other, json.dumps([task], indent=2), create_labels=True)
    new = ("submission", "ada@example.org", "crf:7", True)
    assert stored_work(other) == stored_work(project) | {new}


def test_label_studio_without_our_note_finds_the_list_by_its_text(project, replay):
    task = json.loads(exported(project, "label-studio", include=["lists"]))[1]
    bare = {"data": {"text": task["data"]["text"]}}
    bare["annotations"] = [{"completed_by": 1, "result": result_of(task)}]
    imported(project, json.dumps([bare]))
    assert stored_work(project) == {("submission", "label-studio-1", "unknown", False)}
    assert actions_layer(project).submissions.get().task.stored_list.player == 2


def test_a_zip_is_measured_unpacked(project, monkeypatch):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("ada.jsonl", " " * 100_000)
    monkeypatch.setattr(reading, "MOST_BYTES", 10_000)
    with pytest.raises(Refused) as raised:
        imported(project, data.getvalue())
    assert raised.value.status == 413


def test_annotation_files_are_told_from_replays(tmp_path):
    for name, members in {"a.zip": ["ada.jsonl"], "b.zip": ["x.jsonl", "g.SC2Replay"]}.items():
        with zipfile.ZipFile(tmp_path / name, "w") as archive:
            for member in members:
                archive.writestr(member, "")
    names = ["a.zip", "A.CSV", "b.zip", "g.SC2Replay", "missing.zip"]
    assert [is_annotation_file(tmp_path / name) for name in names] == [
        True,
        True,
        False,
        False,
        False,
    ]
