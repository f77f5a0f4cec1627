"""Stores this release's data folder and backup, of scripted games, and the API's answers on them.

Run `python -m tests.stored` once for each release, after its last migration.
"""

import json
import shutil
import sqlite3
import tempfile
import tomllib
from contextlib import closing
from pathlib import Path

from tests.processes import ROOT
from tests.service.lab import PASSWORD, Lab, ok
from tests.writer import scripted_game

QUESTIONS = (
    "projects/1/",
    "projects/1/labels/",
    "projects/1/guides/",
    "projects/1/members/",
    "projects/1/agreement/",
    "projects/1/models/",
    "projects/1/models/segmenter/versions/",
    "projects/1/models/league/versions/",
    "replays/",
    "lists/1/",
    "lists/1/?raw=true",
    "annotations/1/",
    "annotations/1/history/",
    "jobs/1/",
)


def fill(lab):
    lab.run("user", "add", "bo", input=f"{PASSWORD}\n{PASSWORD}\n")
    server = lab.serve()
    lab.post("projects/1/labels/", name="ÉCLAIREUR", description="Scouting, with an accent.")
    lab.post("projects/1/guides/", text="# Round two\n\nScouts have a label of their own.")
    first, second = lab.imported(0), lab.imported(1)
    lab.submit(first), lab.submit(second)
    ada, lab.api = lab.api, lab.client("bo")
    draft = lab.draft(first)
    whole = [{"start": 0, "end": draft["length"], "label": "ÉCLAIREUR"}]
    lab.post(f"annotations/{draft['id']}/submit/", version=draft["version"], segments=whole)
    lab.api = ada
    gold = lab.post("lists/1/adjudication/")["annotation"]
    rows = lab.get("annotations/1/")["segments"]
    lab.post(f"annotations/{gold['id']}/submit/", version=gold["version"], segments=rows)
    ok(lab.comment(lab.draft(first), 1))
    long_enough = scripted_game(seed=3, minutes=6)  # To judge a league by.
    lab.ended(ok(lab.api.post("/api/v1/replays/", files={"replay": long_enough}))["id"])
    lab.train()
    lab.post("projects/1/models/league/train/")
    for job in lab.get("jobs/")["results"]:
        lab.ended(job["id"])
    lab.post("projects/1/models/segmenter/pin/", version="crf:1")
    server.stop()
    server = lab.serve("--no-worker")
    lab.upload(2)  # It stays queued, for the later release to import.
    answers = {question: lab.get(question) for question in QUESTIONS}
    server.stop()
    return answers


def main():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    target = Path(__file__).with_name(version)
    target.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, Lab(Path(scratch, "lab")) as lab:
        answers = fill(lab)
        lab.shell("from annotations.models import Token; Token.objects.all().delete()")
        lab.run("backup", target / "backup.zip")
        with closing(sqlite3.connect(lab.data / "labelr.sqlite3")) as database:
            database.execute("VACUUM")
        for name in ("secret-key", "queue.sqlite3", "address"):
            (lab.data / name).unlink()
        shutil.make_archive(target / "data", "zip", lab.data)
    lines = (f"{json.dumps(pair, separators=(',', ':'))}\n" for pair in answers.items())
    (target / "answers.jsonl").write_text("".join(lines))


if __name__ == "__main__":
    main()
