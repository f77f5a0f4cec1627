"""Splits the segments of drafts and pre-labels into spans and marks, and fills the new layers."""

import numpy as np
from django.db import migrations

from annotations.services.ops.progress import counted
from annotations.services.projects import defaults

MARK = np.dtype([("confidence", "<f8"), ("confirmed", "?"), ("seen", "?")])
ROW = np.dtype([("span", "<i4", 3), ("mark", MARK)])


def split(apps, editor):
    for name in ("Annotation", "PreLabel"):
        stored = apps.get_model("annotations", name).objects.using(editor.connection.alias)
        keys = list(stored.values_list("pk", flat=True))
        for key in counted(keys, len(keys), "drafts and pre-labels"):
            one = stored.filter(pk=key)
            rows = np.frombuffer(one.values_list("spans", flat=True).get(), ROW)
            one.update(spans=rows["span"].tobytes(), marks=rows["mark"].tobytes())


def note_what_drafts_follow(apps, editor):
    alias = editor.connection.alias
    Layer, Submission = (apps.get_model("annotations", m) for m in ("Layer", "Submission"))
    for layer in Layer.objects.using(alias).filter(name="actions"):
        unfinished = layer.annotations.filter(version__gt=1).exclude(state="submitted")
        for copy in unfinished.iterator():
            same = {"task": copy.task_id, "author": copy.author_id, "kind": copy.kind}
            latest = Submission.objects.using(alias).filter(latest=True, **same).first()
            # An assignment and an adjudication raise the version too, with no edit.
            untouched = copy.state == "opened" or (
                copy.state == "assigned"
                and bytes(copy.spans) in (b"", latest and bytes(latest.spans))
                and copy.comments == (latest.comments if latest else [])
            )
            seen = layer.guides.filter(created_at__lte=copy.updated_at).order_by("version").last()
            unfinished.filter(id=copy.id).update(
                edited=not untouched, guide_version=seen and seen.version
            )
        for row in layer.submissions.filter(latest=True).exclude(kind="machine").defer("spans"):
            copies = layer.annotations.filter(task=row.task_id, author=row.author_id, kind=row.kind)
            copies.filter(state="submitted").update(guide_version=row.guide_version)


def fill_new_layers(apps, editor):
    layers = apps.get_model("annotations", "Layer").objects.using(editor.connection.alias)
    for layer in layers.exclude(name="actions"):
        _, labels, guide = defaults.LAYERS[layer.name]
        layer.guides.create(version=1, text=guide)
        for name, colour, key, text in labels:
            layer.labels.create(name=name, rule=name, colour=colour, key=key, description=text)


class Migration(migrations.Migration):
    dependencies = [("annotations", "0008_work_on_tasks")]
    operations = [
        migrations.RunPython(step) for step in (split, note_what_drafts_follow, fill_new_layers)
    ]
