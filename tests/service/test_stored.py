"""This release opens the data folder and the backup of every release, whole."""

import json
import shutil

import pytest

from tests.processes import ROOT
from tests.service.lab import PASSWORD
from tests.stored.__main__ import predictions

RELEASES = sorted(file.parent for file in (ROOT / "tests" / "stored").glob("*/data.zip"))


def assert_still_says(now, then, where):
    """A later release may add keys to an answer, and change nothing else."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert_still_says(now[key], value, f"{where}.{key}")
    elif isinstance(then, list):
        for index, (new, old) in enumerate(zip(now, then, strict=True)):
            assert_still_says(new, old, f"{where}[{index}]")
    else:
        assert now == (pytest.approx(then) if isinstance(then, float) else then), where


def test_there_is_stored_data():
    assert RELEASES


@pytest.mark.processes
@pytest.mark.parametrize("kind", ["data folder", "backup"])
@pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
def test_it_opens_whole(lab, release, kind):
    if kind == "backup":
        lab.run("restore", release / "backup.zip")
    else:
        shutil.unpack_archive(release / "data.zip", lab.data)
    lab.serve("--no-worker")
    lab.api = lab.client("ada")
    for line in (release / "answers.jsonl").read_text().splitlines():
        question, then = json.loads(line)
        assert_still_says(lab.get(question), then, question)

    for player in lab.post("predict/", replay_id=1)["players"]:
        assert player["segmenter"] == "crf:1" and player["segments"]
    for player in lab.post("predict/", replay_id=3, league_model="league:1")["players"]:
        assert player["league"]["model"] == "league:1"
    if (predicted := release / "predictions.json").exists():
        assert_still_says(predictions(lab), json.loads(predicted.read_text()), "predictions")
    assert lab.get("replays/1/report/")["players"]
    browser = lab.client()
    browser.get("/login/")
    form = {"username": "bo", "password": PASSWORD}
    browser.post("/login/", data=form | {"csrfmiddlewaretoken": browser.cookies["csrftoken"]})
    assert browser.get("/api/v1/replays/1/file/").ok

    (waiting,) = lab.get("jobs/", queue="imports", state="queued")["results"]
    lab.worker("--queue", "imports")
    assert lab.ended(waiting["id"])["result"]["created"]
