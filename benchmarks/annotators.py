"""Fifty annotators save every two seconds: on an idle server, then during import and training.

python -m benchmarks.annotators [--seconds 30] [--database sqlite]
"""

import random
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from zipfile import ZipFile

import click
import requests

from benchmarks.installations import database_option, installation, real_games, upload
from tests.processes import wait_for

PEOPLE, EVERY_SECONDS = 50, 2

SET_UP = f"""
from annotations.models import StoredList
from annotations.services.accounts import accounts
from annotations.services.annotation import drafts
from annotations.services.accounts import members
from tests.factories import opened
from annotations.services.projects import projects
from annotations.services.accounts import tokens

project = projects.named()
lists = list(StoredList.objects.filter(tasks__queued=True).distinct().order_by("id"))
for number in range({PEOPLE}):
    user = accounts.create_user(name=f"annotator-{{number}}", password=None)
    members.join(project=project, user=user)
    print(tokens.create(user=user, name="Benchmark")[1], lists[number].id)
ada = accounts.user_named("ada")
for stored_list in lists[{PEOPLE}:]:
    draft = opened(stored_list, ada)
    drafts.submit(annotation=draft, version=draft.version, patch=drafts.Patch())
"""


class Annotator:
    """Relabels one segment per save, as the editor does, and remembers what the server accepted."""

    def __init__(self, site, token, list_id):
        self.api, self.random = site.client_with(token), random.Random(list_id)
        self.draft = self.api.post(f"/api/v1/lists/{list_id}/annotation/").json()
        self.url = f"/api/v1/annotations/{self.draft['id']}/"
        self.errors = 0

    def save(self):
        segment = self.random.choice(self.draft["segments"])
        others = [label["id"] for label in self.draft["labels"] if label["id"] != segment["label"]]
        edit = {
            "start": segment["start"],
            "end": segment["end"],
            "label": self.random.choice(others),
        }
        body = {
            "version": self.draft["version"],
            "within": [[edit["start"], edit["end"]]],
            "segments": [edit],
        }
        try:
            answer = self.api.patch(self.url, json=body)
            answer.raise_for_status()
        except requests.RequestException:
            self.errors += 1
        else:
            segment["label"], self.draft["version"] = edit["label"], answer.json()["version"]

    def work(self, start, seconds):
        """Times each save from when it was due, so that a stall counts for all whom it delays."""
        waits = []
        for beat in range(seconds // EVERY_SECONDS):
            due = start + (beat + self.random.random()) * EVERY_SECONDS
            time.sleep(max(0, due - time.perf_counter()))
            self.save()
            waits.append(time.perf_counter() - due)
        return waits

    def lost(self):
        stored = self.api.get(self.url).json()["segments"]
        pairs = zip(stored, self.draft["segments"], strict=True)
        return sum(theirs["label"] != ours["label"] for theirs, ours in pairs)


def phase(people, seconds, meanwhile):
    with ThreadPoolExecutor(len(people)) as pool:
        start = time.perf_counter()
        working = [pool.submit(person.work, start, seconds) for person in people]
        seen = []
        while not all(each.done() for each in working):
            seen.append(meanwhile())
            time.sleep(1)
    waits = [wait * 1000 for each in working for wait in each.result()]
    return statistics.median(waits), statistics.quantiles(waits, n=20)[-1], seen


def count(site, **filters):
    return site.api.get("/api/v1/jobs/", params=filters | {"page_size": 1}).json()["count"]


def measure(database, seconds, games):
    with installation(database) as site:
        site.run("import", *games[:150], check=False)
        accounts = [line.split() for line in site.shell(SET_UP).splitlines()]
        with ZipFile(site.folder / "more.zip", "w") as pack:
            for number, game in enumerate(games[150:]):
                pack.write(game, f"{number}.SC2Replay")
        site.serve("--no-worker")
        people = [Annotator(site, *account) for account in accounts]

        def running():
            return [count(site, queue=q, state="running") > 0 for q in ("imports", "training")]

        def keep_busy():
            site.api.post("/api/v1/projects/1/models/segmenter/train/").raise_for_status()
            return running()

        idle_median, idle_slow, _ = phase(people, seconds, running)
        upload(site, site.folder / "more.zip")
        site.worker()
        wait_for(lambda: all(keep_busy()), "import and training", pause=0.5)
        median, slow, seen = phase(people, seconds, keep_busy)
        importing, training = (statistics.mean(column) for column in zip(*seen, strict=True))
        errors, lost = sum(each.errors for each in people), sum(each.lost() for each in people)
    print(
        f"{database}: {2 * PEOPLE * (seconds // EVERY_SECONDS)} saves, {errors} errors, {lost} lost"
    )
    print(f"  idle  median {idle_median:5.1f} ms, 95th percentile {idle_slow:6.1f} ms")
    print(f"  busy  median {median:5.1f} ms, 95th percentile {slow:6.1f} ms", end="")
    print(f" (importing {importing:.0%} and training {training:.0%} of the time)")
    print(f"  ratio of the 95th percentiles {slow / idle_slow:.2f} (target: at most 3)", flush=True)


@click.command()
@click.option("--seconds", default=30, show_default=True, help="Of each phase.")
@click.option("--count", "replays", type=int, help="Use this many replays, not all.")
@database_option
def main(seconds, replays, databases):
    for database in databases:
        measure(database, seconds, real_games(replays))


if __name__ == "__main__":
    main()
