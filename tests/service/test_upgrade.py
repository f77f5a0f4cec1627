"""The data of release 0.1.0 moves into layers whole, on both databases, also after a kill."""

import json
import shutil

import pytest

from tests.processes import ROOT
from tests.service.test_stored import assert_still_says

RELEASE = ROOT / "tests" / "stored" / "0.1.0"
KILLED_AT = """
import os, sys
from labelr import boot
boot.set_up()
from django.db.migrations.recorder import MigrationRecorder
record = MigrationRecorder.record_applied
MigrationRecorder.record_applied = lambda recorder, app, name: (
    os._exit(9) if name.endswith(sys.argv[1]) else record(recorder, app, name)
)
boot.start()
"""
STATE = """
import json
from annotations.models import *
print(json.dumps([list(rows) for rows in (
    Annotation.objects.values_list("task__stored_list", "layer__name", "state", "edited"),
    Sighting.objects.values_list("task__stored_list", "task__layer__name", "user"),
    ModelSighting.objects.values_list("layer", "source"),
    Task.objects.filter(stored_list=4).values_list("layer__name", "blind", "taken", "uncertainty"),
    Submission.objects.values_list("task__stored_list", "kind", "latest"),
)]))
"""


@pytest.mark.processes
@pytest.mark.parametrize("installation", ["lab", "deployed"])
def test_the_first_releases_data_moves_whole(request, installation, tmp_path):
    lab = request.getfixturevalue(installation)
    shutil.unpack_archive(RELEASE / "data.zip", lab.data)
    old = shutil.move(lab.data / "labelr.sqlite3", tmp_path)
    token = lab.python("-m", "tests.service.first_release", old).stdout.strip()
    for migration in ("action_layers", "work_on_tasks", "spans_and_marks"):
        killed = lab.python("-c", KILLED_AT, migration, check=False)
        assert (killed.returncode, migration in killed.stderr) == (9, True), killed.stderr

    copies, sightings, of_models, tasks, work = json.loads(lab.shell(STATE))
    assert copies == [
        [1, "actions", "draft", True],
        *([n, "actions", "submitted", False] for n in (3, 1, 1)),
        *([n, "actions", s, False] for n, s in ((4, "draft"), (5, "assigned"), (6, "skipped"))),
    ]
    assert (sightings, of_models) == ([[1, "actions", 2]], [["actions", "crf:1"]])
    assert tasks == [["actions", True, 1, 0.25], ["episodes", None, 0, 0], ["plan", None, 0, 0]]
    assert work == [[n, "submission", True] for n in (1, 3, 1)] + [[1, "gold", True]]

    lab.serve("--no-worker")
    lab.api = lab.client_with(token)
    for line in (RELEASE / "answers.jsonl").read_text().splitlines():
        question, then = json.loads(line)
        if question.startswith(("annotations/", "projects/1/")) and question != "projects/1/":
            assert_still_says(lab.get(question), then, question)
    layers = lab.get("projects/1/layers/")["results"]
    assert [(one["name"], one["queued"], one["blind_percent"]) for one in layers] == [
        *(("actions", True, 30), ("episodes", False, 0), ("plan", False, 0))
    ]
    assert lab.get("projects/2/")["annotators_per_list"] == 3
    assert [one["name"] for one in lab.get("projects/2/labels/")["results"]] == ["ONLY"]
    assert lab.get("projects/2/labels/", layer="episodes")["count"] == 5
    assert lab.post("projects/1/layers/", name="style", kind="tag")["name"] == "style"
    assert lab.post("projects/1/next/")["id"] == 1
