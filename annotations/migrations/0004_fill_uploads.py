"""Moves waiting uploads out of their jobs' payloads, and fills the columns that need no file."""

from collections import defaultdict

from django.db import migrations
from django.db.models import F


def move_uploads(apps, editor):
    Job, Upload = (apps.get_model("annotations", name) for name in ("Job", "Upload"))
    alias = editor.connection.alias
    for job in list(Job.objects.using(alias).exclude(state="done")):
        payload = job.payload
        files = payload.pop("files", [])
        if "file" in payload or "error" in payload:
            files = [(payload["name"], payload.pop("file", ""))]
        code, message = payload.pop("error", ""), payload.pop("message", "")
        for name, path in files:
            Upload.objects.using(alias).create(
                job=job,
                name=name,
                path="" if code else path,
                error_code=code,
                error=message,
                created_at=job.created_at,
            )
        if files:
            job.save(update_fields=["payload"])


def fill_columns(apps, editor):
    Replay, StoredList = (apps.get_model("annotations", name) for name in ("Replay", "StoredList"))
    alias = editor.connection.alias
    Replay.objects.using(alias).update(map_in_file=F("map_name"))
    games = defaultdict(list)
    for replay, *row in StoredList.objects.using(alias).values_list("replay", "id", "name", "race"):
        games[replay].append(row)
    with editor.connection.cursor() as cursor:
        cursor.executemany(
            "UPDATE annotations_storedlist SET folded_name = %s, opponent_race = %s WHERE id = %s",
            [
                (name.casefold()[:200], rows[1 - place][2] if len(rows) == 2 else "", row_id)
                for rows in games.values()
                for place, (row_id, name, _) in enumerate(rows)
            ],
        )


class Migration(migrations.Migration):
    dependencies = [("annotations", "0003_uploads_twins_and_maps")]
    operations = [migrations.RunPython(move_uploads), migrations.RunPython(fill_columns)]
