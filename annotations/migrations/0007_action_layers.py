"""Gives each project the layer `actions`, and each list its tasks.

That layer takes its project's id and its tasks their lists' ids, so that all work points at the
right rows once its columns are renamed.
"""

import random
from itertools import islice

from django.core.management.color import no_style
from django.db import migrations

from annotations.services.ops.progress import counted

SETTINGS = (
    "annotators_per_list", "overlap_percent", "blind_percent", "gold_checks", "claim_hours",
    "queue_order", "annotators_create_labels",
)
STATE = "overlap_draw, blind_draw, blind, queued, taken, submitted, has_gold, uncertainty"
GAME_LAYERS = {"episodes": ("episodes", "12345"), "plan": ("tag", "qwe")}


def fill(apps, editor):
    alias = editor.connection.alias
    Project, Layer, Task = (apps.get_model("annotations", m) for m in ("Project", "Layer", "Task"))
    projects = list(Project.objects.using(alias).order_by("id"))
    for project in projects:
        keys = {*"1234567890", *project.labels.values_list("key", flat=True)}
        Layer.objects.using(alias).create(
            id=project.id,
            project=project,
            name="actions",
            kind="segments",
            used_keys="".join(sorted(keys)),
            **{name: getattr(project, name) for name in SETTINGS},
        )
    editor.execute(
        f"INSERT INTO annotations_task (id, layer_id, stored_list_id, replay_id, length, {STATE}) "
        f"SELECT id, project_id, id, replay_id, length, {STATE} FROM annotations_storedlist"
    )
    for statement in editor.connection.ops.sequence_reset_sql(no_style(), [Layer, Task]):
        editor.execute(statement)

    for project in projects:
        layers = [
            Layer.objects.using(alias).create(
                project=project, name=name, kind=kind, used_keys=keys, queued=False
            )
            for name, (kind, keys) in GAME_LAYERS.items()
        ]
        rows = list(
            project.lists.values_list("id", "queued", "replay", "replay__sha256", "replay__loops")
        )
        left = iter(counted(rows, len(rows), "lists"))
        while batch := list(islice(left, 1000)):
            Task.objects.using(alias).bulk_create(
                Task(**task(layer, *row)) for layer in layers for row in batch
            )


def task(layer, list_id, queued, replay_id, sha256, loops):
    draws = random.Random(sha256)
    return {
        "layer_id": layer.id,
        "stored_list_id": list_id,
        "replay_id": replay_id,
        "length": loops if layer.kind == "episodes" else 1,
        "overlap_draw": int(draws.random() * 100),
        "blind_draw": int(draws.random() * 100),
        "queued": queued,
    }


class Migration(migrations.Migration):
    dependencies = [("annotations", "0006_layers")]
    operations = [migrations.RunPython(fill)]
