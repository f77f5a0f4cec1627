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

from tests.episodes.games import scouting_bytes, times
from tests.processes import ROOT
from tests.service.lab import PASSWORD, Lab, ok
from tests.writer import scripted_game

ADDED = {"hands": "segments", "trips": "episodes", "style": "tag"}
OF_GAMES = ("episodes", "plan", "trips", "style")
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
    "projects/1/layers/",
    "projects/1/searches/",
    "projects/1/openings/definitions/",
    "projects/1/assignments/?layer=trips",
    *(f"projects/1/labels/?layer={layer}" for layer in ("episodes", "plan", *ADDED)),
    *(f"projects/1/agreement/?layer={layer}" for layer in OF_GAMES),
    *(f"projects/1/models/{layer}/versions/" for layer in ("episodes", "plan", *ADDED)),
)
NOTES = """
from datetime import date
from django.contrib.auth.models import User
from annotations.models import Replay
from annotations.services import notes
ada, replay = User.objects.get(username="ada"), Replay.objects.get(id=3)
notes.add_note(replay=replay, author=ada, time=63.5, text="A late depot, à revoir.")
notes.add_lesson(player=replay.lists.first(), author=ada, day=date(2026, 12, 1), text="Scout.")
"""


def submit(lab, list_id, layer, **work):
    draft = lab.post(f"lists/{list_id}/annotation/?layer={layer}")
    lab.post(f"annotations/{draft['id']}/submit/", version=draft["version"], **work)


def label_game(lab, replay, seed, late=0):
    """Player 1 scouts, and expands if the seed is odd."""
    start, end = times(seed)
    for player in replay["players"]:
        scouts = player is replay["players"][0]
        trips = [{"start_time": start + late, "end_time": end}] * scouts
        greedy = scouts and seed % 2
        for layer, label in (("episodes", "SCOUT"), ("trips", "TRIP")):
            submit(lab, player["id"], layer, episodes=[one | {"label": label} for one in trips])
        submit(lab, player["id"], "plan", tag={"label": "MACRO" if greedy else "ALL-IN"})
        submit(lab, player["id"], "style", tag={"label": "GREEDY" if greedy else "SAFE"})


def fill_layers(lab, first):
    """Work and a trained model on each built-in layer, and on an added one of each kind."""
    for name, kind in ADDED.items():
        lab.post("projects/1/layers/", name=name, kind=kind)
    for layer, label in (("hands", "BUSY"), ("trips", "TRIP"), ("style", "GREEDY")):
        lab.post(f"projects/1/labels/?layer={layer}", name=label)
    lab.post("projects/1/labels/?layer=style", name="SAFE")
    list_id = first["players"][0]["id"]
    length = len(lab.get(f"lists/{list_id}/")["actions"])
    submit(lab, list_id, "hands", segments=[{"start": 0, "end": length, "label": "BUSY"}])
    for seed in range(4):
        sent = ok(lab.api.post("/api/v1/replays/", files={"replay": scouting_bytes(seed)}))
        replay = lab.get(f"replays/{lab.ended(sent['id'])['result']['replay']}/")
        label_game(lab, replay, seed)
    ada, lab.api = lab.api, lab.client("bo")
    label_game(lab, replay, seed, late=4)
    lab.api = ada
    bo = max(member["user"] for member in lab.get("projects/1/members/")["results"])
    lab.post("projects/1/assignments/?layer=trips", list_ids=[list_id], user_ids=[bo])
    for layer in ("episodes", "plan", *ADDED):
        lab.post(f"projects/1/models/{layer}/train/")


def fill_questions(lab):
    book = lab.get("projects/1/openings/definitions/")["definitions"]
    book[0]["name"] = "Our own name"
    ok(lab.api.put("/api/v1/projects/1/openings/definitions/", json={"definitions": book}))
    for name, query in {
        "Trips": "trips:trip style:greedy",
        "Renamed": 'opening:"Our own name"',
        "Blocked": "moment:supply-block made:Barracks<4:00",
    }.items():
        lab.post("projects/1/searches/", name=name, query=query)
    lab.shell(NOTES)


def predictions(lab):
    """What the trained models of episodes and plans say of a game that they did not learn."""
    models = {"only": "episodes", "episode_model": "episodes:1", "plan_model": "plan:1"}
    sent = lab.api.post("/api/v1/predict/", data=models, files={"replay": scouting_bytes(5)})
    return [{key: player[key] for key in ("episodes", "plan")} for player in ok(sent)["players"]]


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
    fill_layers(lab, first)
    fill_questions(lab)
    lab.train()
    lab.post("projects/1/models/league/train/")
    for _ in range(2):  # A training queues more jobs.
        for job in lab.get("jobs/", page_size=200)["results"]:
            lab.ended(job["id"])
    lab.post("projects/1/models/segmenter/pin/", version="crf:1")
    server.stop()
    server = lab.serve("--no-worker")
    lab.upload(2)  # It stays queued, for the later release to import.
    answers = {question: lab.get(question) for question in QUESTIONS}
    predicted = predictions(lab)
    server.stop()
    return answers, predicted


def main():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    target = Path(__file__).with_name(version)
    target.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, Lab(Path(scratch, "lab")) as lab:
        answers, predicted = fill(lab)
        lab.shell("from annotations.models import Token; Token.objects.all().delete()")
        lab.run("backup", target / "backup.zip")
        with closing(sqlite3.connect(lab.data / "labelr.sqlite3")) as database:
            database.execute("VACUUM")
        for name in ("secret-key", "queue.sqlite3", "address"):
            (lab.data / name).unlink()
        shutil.make_archive(target / "data", "zip", lab.data)
    lines = (f"{json.dumps(pair, separators=(',', ':'))}\n" for pair in answers.items())
    (target / "answers.jsonl").write_text("".join(lines))
    (target / "predictions.json").write_text(json.dumps(predicted))


if __name__ == "__main__":
    main()
