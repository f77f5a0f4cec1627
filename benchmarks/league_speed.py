"""League prediction against an sc2reader load; training and pages in a project of 46,000 replays.

python -m benchmarks.league_speed [--replays 46000]. All times are CPU time.
"""

import gc
import os
import tempfile
import time
from statistics import mean, median

import click
import numpy as np
import sc2reader

from annotations.replays import read_replay
from benchmarks.installations import real_games
from labelr import boot
from models_ml.league.features import PlayerFeatures, measure
from models_ml.league.model import METHODS
from models_ml.league.verdicts import judge


def seconds(work, *arguments):
    started = time.process_time()
    work(*arguments)
    return time.process_time() - started


def per_game(paths):
    games = [read_replay(path.read_bytes()) for path in paths]
    judge(games[0])
    load = mean(seconds(sc2reader.load_replay, str(path)) for path in paths)
    click.echo(f"sc2reader's load: {load * 1000:.0f} ms a game")
    for name, work in {"features": measure, "features, leagues and habits": judge}.items():
        ours = mean(seconds(work, game) for game in games)
        click.echo(f"{name}: {ours * 1000:.1f} ms, {ours / load:.3f} of the load")


def at_scale(paths, replays):
    from django.test import Client
    from django.urls import reverse

    from annotations.models import Replay, StoredList
    from annotations.services.accounts import accounts, members
    from annotations.services.library import ingest
    from annotations.services.projects import projects, tally
    from benchmarks import large
    from models_ml.models import LeagueFeatures
    from models_ml.services import league_training

    project = projects.named()
    stored = [ingest.store_replay(project=project, name="", data=p.read_bytes()) for p in paths]
    # Training reads no action list, so the copies need none.
    large.COPIED = (Replay, StoredList, LeagueFeatures)
    large.multiply(project, replays)
    # Exact copies would give the forest small trees, and so flatter it.
    luck = np.random.default_rng(0)
    for batch in tally.batches(list(LeagueFeatures.objects.values_list("pk", flat=True))):
        rows = list(LeagueFeatures.objects.filter(pk__in=batch))
        for row in rows:
            copy = PlayerFeatures.from_bytes(row.content)
            paper = copy.paper * luck.lognormal(0, 0.2, copy.paper.shape)
            row.content = PlayerFeatures(paper, copy.own).to_bytes()
        LeagueFeatures.objects.bulk_update(rows, ["content"])
    for method in METHODS:
        taken = seconds(league_training.train, project, None, method)
        click.echo(f"training ({method}) on {project.replays.count():,} replays: {taken:.0f} s")

    user = accounts.create_user(name="coach", password=None)
    members.join(project=project, user=user, role="admin")
    client = Client(SERVER_NAME="localhost")
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    project.lists.filter(player=1, replay_id__lte=1000).update(handle="1-S2-1-1")
    regular = project.lists.filter(handle="1-S2-1-1").first()
    pages = {
        "game report": [reverse("report", args=[each.replay.id]) for each in stored],
        "player page, 1,000 games": [reverse("player", args=[regular.id])] * 10,
    }
    # A server has not loaded sc2reader's games or scikit-learn, so its collector is not slowed.
    gc.collect()
    gc.freeze()
    for name, urls in pages.items():
        assert client.get(urls[0]).status_code == 200
        times = [seconds(client.get, url) * 1000 for url in urls]
        click.echo(f"{name}: median {median(times):.0f} ms, longest {max(times):.0f} ms")


@click.command()
@click.option("--replays", default=46_000)
def main(replays):
    paths = [path for path in real_games(200) if path.parent.name != "versions"]
    per_game(paths[::4])
    with tempfile.TemporaryDirectory() as folder:
        os.environ["LABELR_DATA_DIR"] = folder
        boot.start()
        at_scale(paths, replays)


if __name__ == "__main__":
    main()
