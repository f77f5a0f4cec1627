"""Files that Label Studio 1.23.2 and doccano 1.8.4 wrote, from exports of a scripted game.

Both were new installations with two users, driven through their own APIs.
"""

import io
import json
import zipfile
from pathlib import Path

import pytest

from annotations.formats import FormatError, read, read_file

WRITTEN = Path(__file__).with_name("written")


def work(records):
    return sorted(
        (r.player, r.kind, r.annotator, r.started_from, r.after_sighting, r.rows()[0][2])
        for r in records
    )


def member(archive, name):
    return zipfile.ZipFile(WRITTEN / archive).read(name)


def test_an_edit_in_label_studio_is_its_editors_and_the_rest_is_what_it_was():
    """ada and bo had the same segments. User 1 imported them, and user 2 changed one of bo's."""
    assert work(read_file(WRITTEN / "label-studio-edited.json")) == [
        (1, "gold", "cy", "unknown", False, "TRAIN"),
        (1, "submission", "ada", "blank", False, "TRAIN"),
        (1, "submission", "label-studio-2", "unknown", True, "MINE"),
        (2, "gold", "cy", "unknown", False, "TRAIN"),
        (2, "submission", "ada", "blank", False, "TRAIN"),
        (2, "submission", "bo", "blank", False, "TRAIN"),
    ]


def test_lists_labelled_in_label_studio_are_blind_until_someone_else_edits_them():
    assert work(read_file(WRITTEN / "label-studio-lists.json")) == [
        (1, "submission", "label-studio-1", "blank", False, "MOVE"),
        (1, "submission", "label-studio-2", "blank", False, "TRAIN"),
        (2, "submission", "label-studio-2", "unknown", True, "MINE"),
    ]


def test_a_user_who_edits_anothers_work_keeps_their_own_as_an_earlier_revision():
    task = json.loads((WRITTEN / "label-studio-lists.json").read_bytes())[0]
    task["annotations"][0] |= {"updated_by": 2, "updated_at": "2099"}
    records = read(io.BytesIO(json.dumps([task]).encode()), "a.json")
    assert [(r.annotator, r.revision, r.after_sighting) for r in records] == [
        ("label-studio-2", 1, False),
        ("label-studio-2", 2, True),
    ]


def test_only_whoever_imported_predictions_into_doccano_saw_them():
    """admin imported the rules' labels and changed the first list's. bo was shown none."""
    assert work(read_file(WRITTEN / "doccano-predictions.zip")) == [
        (1, "submission", "admin", "rules", False, "MINE"),
        (1, "submission", "bo", "blank", False, "MOVE"),
        (2, "machine", "rules", "rules", False, "TRAIN"),
        (2, "submission", "bo", "blank", False, "TRAIN"),
    ]


def test_one_users_file_may_not_tell_whether_they_saw_them():
    own = member("doccano-predictions.zip", "bo.jsonl")
    assert {r.started_from for r in read(io.BytesIO(own), "bo.jsonl")} == {"unknown"}
    first, second = map(json.loads, own.splitlines())
    unfinished = f"{json.dumps(first)}\n{json.dumps(second | {'label': []})}".encode()
    assert [r.started_from for r in read(io.BytesIO(unfinished), "bo.jsonl")] == ["blank"]


def test_doccanos_shared_annotations_are_nobodys_until_they_are_named():
    with pytest.raises(FormatError, match="does not say who did the work"):
        read_file(WRITTEN / "doccano-shared.zip")
    shared = io.BytesIO(member("doccano-shared.zip", "all.jsonl"))
    assert [r.kind for r in read(shared, "(gold).jsonl")] == ["gold", "gold"]
