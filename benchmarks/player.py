"""A player's page for 1,000 games, copied from one real player's: python -m benchmarks.player"""

import os
import tempfile
import time
from collections import Counter
from datetime import timedelta
from statistics import median

import click

from labelr import boot
from tests.real import real_replays

# What the page reads, besides the replay and its lists.
COPIED = {"StoredList", "PlayerFacts", "PlayerMeasures", "Fact", "LabelFacts", "LeagueFeatures"}


def copy_below(original, copy):
    for link in original._meta.related_objects:
        model, name = link.related_model, link.field.name
        if model.__name__ not in COPIED:
            continue
        rows = list(model.objects.filter(**{name: original}))
        fields = [field.attname for field in model._meta.concrete_fields if field.name != "id"]
        values = ({key: getattr(row, key) for key in fields} for row in rows)
        copies = model.objects.bulk_create(model(**v | {f"{name}_id": copy.pk}) for v in values)
        for pair in zip(rows, copies, strict=True) if model.__name__ == "StoredList" else ():
            copy_below(*pair)


def filled(project, games):
    """One of the player's lists. Their real games come from among the first files."""
    from django.db import transaction

    from annotations.replays import read_replay
    from annotations.services.library import ingest
    from annotations.services.questions.view import ProjectView

    read = {path: read_replay(path) for path in real_replays("ladder-modern")[:150]}
    counts = Counter((p.handle, p.race) for game in read.values() for p in game.players if p.handle)
    [((handle, _), _)] = counts.most_common(1)
    for path, game in read.items():
        if handle in [player.handle for player in game.players]:
            ingest.store_replay(project=project, name="a", data=path.read_bytes())
    for layer in ("plan", "episodes"):
        ProjectView(project, None).labels(layer)
    originals = list(project.replays.all())
    with transaction.atomic():
        for number in range(len(originals), games):
            original = originals[number % len(originals)]
            copy = project.replays.get(id=original.id)
            copy.pk, copy.sha256, copy.identity = None, f"{number:064x}", f"{number:064x}"
            copy.played_at += timedelta(days=number)
            copy.save()
            copy_below(original, copy)
    return project.lists.filter(handle=handle).first()


@click.command(help=__doc__)
@click.option("--games", default=1000, show_default=True)
def main(games):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        for name in ("DATABASE_URL", "REDIS_URL"):
            os.environ.pop(name, None)
        os.environ["LABELR_DATA_DIR"] = folder
        boot.start()
        report(games)


def report(games):
    from django.test import Client
    from django.urls import reverse

    from annotations.services.players import own
    from annotations.services.projects import projects
    from tests import factories

    project, client = projects.named(), Client(headers={"Host": "localhost"})
    row = filled(project, games)
    user = factories.member(project, "ada", "admin")
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    own.answer(user=user, project=project, handle=row.handle)
    pages = {
        "the game's page, the baseline": reverse("report", args=[row.replay_id]),
        "the player's page": reverse("player", args=[row.id]),
        "the same, as an opponent": reverse("player", args=[row.id]) + "?as=opponent",
        "their own home": reverse("my-games", args=[project.id]),
        "the list of players": reverse("players", args=[project.id]),
    }
    spent = {}
    for name, url in pages.items():
        times = []
        for _ in range(8):
            started = time.process_time()
            answer = client.get(url)
            times.append(1000 * (time.process_time() - started))
            assert answer.status_code == 200 and "not complete" not in answer.text
        spent[name] = median(times[1:])
        ratio = spent[name] / next(iter(spent.values()))
        print(f"{name}: {spent[name]:.0f} ms of CPU, {ratio:.1f} times the baseline")


if __name__ == "__main__":
    main()
