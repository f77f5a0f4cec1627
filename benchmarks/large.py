"""Fills a project to any size with copies of its replays, and with rule-labelled submissions.

Django must be started. Copies have no files of their own, so only the originals can be downloaded.
"""

import numpy as np
from django.contrib.auth.models import User
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.models import Max, QuerySet

from annotations.models import ListData, Project, Replay, ReplayData, StoredList, Submission
from annotations.segments import pack_spans
from annotations.services.accounts import members
from annotations.services.annotation import submissions, tally
from annotations.services.library import lists
from annotations.services.projects.labels import LabelSet
from models_ml.models import LeagueFeatures
from models_ml.segmenter import rules
from tests.factories import actions_layer

COPIED = (Replay, ReplayData, StoredList, ListData, LeagueFeatures)


def multiply(project: Project, total: int) -> None:
    """Copy the replays of the database's only project until there are `total`."""
    originals = project.replays.count()
    last_replay = Replay.objects.aggregate(last=Max("id"))["last"]
    last_list = StoredList.objects.aggregate(last=Max("id"))["last"]
    ids = list(project.replays.values_list("id", flat=True))
    for copy in range(1, -(-total // originals)):
        upto = ids[min(originals, total - copy * originals) - 1]
        wanted = {
            "replay": f"<= {upto}",
            "list": f"IN (SELECT id FROM {StoredList._meta.db_table} WHERE replay_id <= {upto})",
        }
        shift = {"replay": copy * last_replay, "list": copy * last_list}
        with transaction.atomic(), connection.cursor() as cursor:
            for model in COPIED:
                cursor.execute(_copy_sql(model, copy, wanted, shift))
    with connection.cursor() as cursor:
        for sql in connection.ops.sequence_reset_sql(no_style(), [Replay, StoredList]):
            cursor.execute(sql)
    copies = project.lists.filter(id__gt=last_list).select_related("replay")
    with transaction.atomic():
        tally.create_tasks(list(project.layers.all()), copies.iterator(2000))


def _copy_sql(model: type, copy: int, wanted: dict[str, str], shift: dict[str, int]) -> str:
    own = "replay" if model in (Replay, ReplayData) else "list"
    key = model._meta.pk.column
    changed = {
        "sha256": f"'{copy:08x}' || substr(sha256, 9)",
        "list_hash": f"'{copy:04x}' || substr(list_hash, 5)",
        "handle": f"handle || '-{copy}'",
        "name": f"name || '{copy}'",
        "replay_id": f"replay_id + {shift['replay']}",
        key: f"{key} + {shift[own]}",
    }
    columns = [field.column for field in model._meta.concrete_fields]
    quoted = [connection.ops.quote_name(column) for column in columns]
    values = [changed.get(column, name) for column, name in zip(columns, quoted, strict=True)]
    table = model._meta.db_table
    return (
        f"INSERT INTO {table} ({', '.join(quoted)}) "
        f"SELECT {', '.join(values)} FROM {table} WHERE {key} {wanted[own]}"
    )


def annotate(project: Project, chosen: QuerySet, people: int = 3, noise: float = 0.1) -> None:
    """Have simulated annotators submit the rules' labels, each with a share changed at random."""
    users = [User.objects.get_or_create(username=f"simulated-{n + 1}")[0] for n in range(people)]
    for user in users:
        members.join(project=project, user=user)
    ids = {label.name: label.id for label in LabelSet.of(actions_layer(project)).active}
    tasks = actions_layer(project).tasks.filter(stored_list__in=chosen)
    luck = np.random.default_rng(0)
    for batch in tally.batches(list(tasks.select_related("stored_list")), 200):
        work = []
        for task in batch:
            row = task.stored_list
            segments = rules.segment(lists.actions_of(row)).segments()
            spans = np.array([(each.start, each.end, ids[each.label]) for each in segments])
            for user in users:
                theirs, wrong = spans.copy(), luck.random(len(spans)) < noise
                theirs[wrong, 2] = luck.choice(list(ids.values()), wrong.sum())
                work.append(
                    Submission(
                        task=task,
                        author=user,
                        spans=pack_spans(theirs),
                        started_from="blank" if task.blind_draw < 20 else "rules",
                        guide_version=1,
                        corrections=int(wrong.sum()),
                        active_seconds=float(len(spans)),
                    )
                )
        submissions.add(actions_layer(project), work)
