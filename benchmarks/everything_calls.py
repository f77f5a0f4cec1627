"""Makes the calls that `benchmarks.everything` times, and prints their figures as JSON."""

import itertools
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from labelr import boot

REPEATS = 5
# Reads with options that change what they cost.
QUERIES = {
    "library": [
        *("q=no-such-player", "q=a", "matchup=PvZ&league=Diamond", "version=5.0", "state=new"),
        *("state=submitted", "sort=-length", "sort=league&page=500", "page=1000"),
    ],
    "api:replays": ["q=no-such-player", "sort=-played", "page_size=200"],
    "api:list": ["raw=true"],
    "agreement": ["annotator=simulated-1&annotator=simulated-2"],
    "assign": ["all=1"],
    "delete-replays": ["all=1"],
}
# These need a one-time link or a finished batch; the Data page exports as the API does.
UNTIMED = {"join", "password-reset", "api:predict-batch", "export"}
STREAMED = {"api:export"}

results = {}


def timed(kind, name, call, repeats=REPEATS, **more):
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        call()
        seconds.append(time.perf_counter() - start)
    results[name] = {"kind": kind, "ms": statistics.median(seconds) * 1000, **more}


class Web:
    """Times requests over HTTP, and counts their queries in this process."""

    def __init__(self, url, user):
        from django.test import Client as DjangoClient

        from annotations.services import tokens
        from tests.processes import Client

        self.local = DjangoClient(HTTP_HOST="localhost")
        self.local.force_login(user, "django.contrib.auth.backends.ModelBackend")
        self.http = Client(url, tokens.create(user=user, name="benchmark")[1])
        self.http.cookies.set("sessionid", self.local.cookies["sessionid"].value)

    def read(self, name, path, streamed=False):
        from django.db import connection
        from django.test.utils import CaptureQueriesContext

        if self.http.get(path, allow_redirects=False).status_code == 405:
            return
        self.local.get(path)  # The server, too, is timed with its caches filled.
        with CaptureQueriesContext(connection) as queries:
            self.local.get(path)
        kind = "stream" if streamed else "api" if path.startswith("/api/") else "page"
        timed(kind, name, lambda: self.http.get(path).raise_for_status(), queries=len(queries))

    def send(self, method, path, **options):
        answer = self.http.request(method, f"/api/v1/{path}", **options)
        assert answer.ok, answer.text
        return answer.content and answer.json()


def routes():
    from labelr.urls import urlpatterns

    api, *pages = urlpatterns
    yield from ((route.name, route) for route in pages)
    for route in api.url_patterns:
        if hasattr(route.callback.cls, "get"):
            yield f"api:{route.name}", route


def time_reads(web, project, games):
    from django.urls import reverse

    common = {
        "project_id": project.id,
        "job_id": project.jobs.first().id,
        "evaluation_id": project.evaluations.first().id,
        "kind": "segmenter",
        "number": 1,
        "offset": 0,
    }
    for name, route in routes():
        needs = route.pattern.converters.keys()
        if name in UNTIMED:
            continue
        for which, ids in ({"": {}} if needs <= common.keys() else games).items():
            path = reverse(name, kwargs={key: (common | ids)[key] for key in needs})
            for query in ["", *QUERIES.get(name, [])]:
                title = " ".join(filter(None, [name, query, which]))
                web.read(title, f"{path}?{query}", name in STREAMED)
    web.read("models league", reverse("models-of", args=[project.id, "league"]))


def time_writes(web, project, games, files):
    fresh = itertools.count()
    here = f"projects/{project.id}/"

    def claim_and_skip():
        claimed = web.send("POST", f"{here}next/")
        web.send("POST", f"annotations/{claimed['id']}/skip/", json={"reason": "Timing"})

    timed("write", "next list, then skip it", claim_and_skip)
    one_list, user = games["shortest"]["list_id"], project.memberships.last().user_id
    for method, path, body in [
        ("PATCH", here, lambda: {"claim_hours": 48}),
        ("POST", f"{here}guides/", lambda: {"text": str(next(fresh))}),
        ("POST", f"{here}invitations/", lambda: {"role": "admin"}),
        ("PUT", f"{here}members/{user}/", lambda: {"role": "annotator"}),
        ("POST", f"{here}members/{user}/password-link/", dict),
        ("PATCH", f"{here}labels/1/", lambda: {"description": str(next(fresh))}),
        ("POST", f"{here}assignments/", lambda: {"list_ids": [one_list], "user_ids": [user]}),
        ("POST", f"{here}models/segmenter/pin/", lambda: {"version": "crf:1"}),
        ("POST", f"{here}models/segmenter/train/", dict),
        ("POST", "predict/batches/", lambda: {"project": project.name, "all_replays": True}),
        ("POST", f"lists/{one_list}/adjudication/", dict),
        ("PUT", f"lists/{one_list}/league/", lambda: {"league": "Gold"}),
        ("POST", "tokens/", lambda: {"name": "Timing"}),
    ]:
        name = f"{method} {re.sub('[0-9]+', 'N', path)}"
        timed("write", name, lambda m=method, p=path, b=body: web.send(m, p, json=b()))
    doomed = iter(project.replays.order_by("-id").values_list("id", flat=True)[:3])
    timed(
        "write",
        "DELETE replays/N/",
        lambda: web.send("DELETE", f"replays/{next(doomed)}/?confirm=99"),
        3,
    )
    for which, ids in games.items():
        path, upload = f"annotations/{ids['annotation_id']}/", {"replay": files[which].read_bytes()}
        draft = web.send("GET", path)

        def save(submit=False, draft=draft, path=path):
            first = draft["segments"][0] | {"label": ("MOVE", "MINE")[next(fresh) % 2]}
            edit = {"segments": [first], "within": [[0, first["end"]]], "version": draft["version"]}
            draft["version"] = web.send("PATCH", path, json=edit)["version"]
            if submit:
                web.send("POST", f"{path}submit/", json={"version": draft["version"]})

        timed("write", f"save an edit {which}", save)
        timed("write", f"save and submit {which}", lambda save=save: save(submit=True))
        for name, target, options in [
            ("upload", "replays/", {"files": upload}),
            ("predict a file", "predict/", {"files": upload}),
            ("report on a file", "report/", {"files": upload}),
            ("predict a stored replay", "predict/", {"json": {"replay_id": ids["replay_id"]}}),
        ]:
            timed("write", f"{name} {which}", lambda t=target, o=options: web.send("POST", t, **o))


def time_commands(files, folder):
    def run(*arguments, repeats=3, **env):
        command = [sys.executable, "-m", "labelr", *map(str, arguments)]
        name = " ".join(Path(part).name for part in command[2:])
        call = partial(
            subprocess.run, command, check=True, capture_output=True, env=os.environ | env
        )
        timed("command", name, call, repeats)

    run("--help")
    run("token", "admin")
    run("agreement")
    run("user", "add", "simulated-1", "--project", "default")
    for path in files.values():
        for command in ("actions", "predict", "import"):
            run(command, path)
    for format in ("csv", "jsonl", "conll", "league-csv"):
        run("export", "--format", format, "-o", folder / format, repeats=1)
    run("import", (folder / "csv").rename(folder / "annotations.csv"), repeats=1)
    for kind in ("segmenter", "league"):
        run("train", kind, repeats=1)
        run("evaluate", kind, "--quick", repeats=1)
    run("backup", folder / "backup.zip", repeats=1)
    run("restore", folder / "backup.zip", repeats=1, LABELR_DATA_DIR=str(folder / "restored"))


def time_functions(project, files, annotations):
    from annotations import agreement, formats
    from annotations.replays import ActionList, read_replay
    from models_ml.league.model import starter
    from models_ml.league.verdicts import judge
    from models_ml.segmenter import rules
    from models_ml.services import segmenters

    crf = segmenters.named(project).model
    for which, path in files.items():
        data = path.read_bytes()
        game = read_replay(data)
        actions = max((player.actions for player in game.players), key=len)
        rows, packed = actions.rows(), actions.to_bytes()
        for name, call, *arguments in [
            ("read_replay", read_replay, data),
            ("ActionList.rows", actions.rows),
            ("ActionList.from_rows", ActionList.from_rows, rows),
            ("ActionList.from_bytes", ActionList.from_bytes, packed),
            ("rules.segment", rules.segment, actions),
            ("Crf.segment", crf.segment, actions),
            ("judge", judge, game, starter(), "starter"),
        ]:
            timed("python", f"{name} {which}", lambda c=call, a=arguments: c(*a))
    records = formats.read_file(annotations)
    timed("python", "formats.read_file", lambda: formats.read_file(annotations), 1)
    timed("python", "agreement.report", lambda: agreement.report(records).headline.fleiss_kappa)


def main(url, web_only, folder):
    from django.contrib.auth.models import User

    from annotations.services import files as storage
    from annotations.services import opening, projects

    project, admin = projects.named(), User.objects.get(username="admin")
    games, files = {}, {}
    for which in ("shortest", "longest"):
        replay = project.replays.filter(file_name=which).first()
        stored_list = replay.lists.order_by("-length").first()
        draft = opening.open_annotation(stored_list=stored_list, user=admin)
        games[which] = {
            "replay_id": replay.id,
            "list_id": stored_list.id,
            "annotation_id": draft.id,
        }
        files[which] = folder / which
        files[which].write_bytes(storage.read(replay.sha256))
    web = Web(url, admin)
    time_reads(web, project, games)
    time_writes(web, project, games, files)
    if not web_only:
        time_commands(files, folder)
        time_functions(project, files, folder / "annotations.csv")
    print(json.dumps(results))


if __name__ == "__main__":
    boot.start()
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], sys.argv[2] == "True", Path(scratch))
