"""Fills a project to any size with copies of its replays, and with rule-labelled submissions.

Django must be started. Copies have no files of their own, so only the originals can be downloaded.
"""

import numpy as np
from django.contrib.auth.models import User
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.models import Max, QuerySet

from annotations.models import (
    Fact,
    LabelFacts,
    LabelMeasures,
    ListData,
    PlayerFacts,
    PlayerMeasures,
    Project,
    Replay,
    ReplayData,
    StoredList,
    Submission,
    Task,
)
from annotations.models.facts import PlayerState
from annotations.segments import pack_spans
from annotations.services import lists
from annotations.services.accounts import members
from annotations.services.annotation import submissions
from annotations.services.projects import tally
from annotations.services.projects.labels import LabelSet
from models_ml.models import LeagueFeatures
from models_ml.segmenter import rules
from tests.factories import actions_layer

BULK = (ReplayData, ListData, LeagueFeatures)
SHORT = (Replay, StoredList, Task, Fact, PlayerFacts, PlayerState, PlayerMeasures)
SHORT += (LabelFacts, LabelMeasures)
# The table whose ids each column holds.
POINTS_AT = {
    "replay_id": Replay,
    "twin_of_id": Replay,
    "stored_list_id": StoredList,
    "facts_id": LabelFacts,
}


def multiply(project: Project, total: int, originals: int = 0, bulk: bool = True) -> None:
    """Copy the first replays of the database's only project until there are `total`.

    By default all that it has are the `originals`, and nobody may have annotated them yet. Without
    `bulk`, the copies cannot be opened: they serve only questions across games.
    """
    present = project.replays.count()
    originals = originals or present
    ids = list(project.replays.values_list("id", flat=True)[:originals])
    for copy in range(present // originals, -(-total // originals)):
        upto = ids[min(originals, total - copy * originals) - 1]
        last_list = project.lists.filter(replay__lte=upto).aggregate(last=Max("id"))["last"]
        shift = {
            model: model.objects.aggregate(last=Max("id"))["last"] or 0
            for model in POINTS_AT.values()
        }
        with transaction.atomic(), connection.cursor() as cursor:
            for model in SHORT + BULK * bulk:
                cursor.execute(_copy_sql(model, copy, upto, last_list, shift))
    with connection.cursor() as cursor:
        for sql in connection.ops.sequence_reset_sql(no_style(), SHORT):
            cursor.execute(sql)


def _copy_sql(model: type, copy: int, upto: int, last_list: int, shift: dict[type, int]) -> str:
    changed = {
        "sha256": f"'{copy:08x}' || substr(sha256, 9)",
        "identity": f"'{copy:08x}' || substr(identity, 9)",
        "list_hash": f"'{copy:04x}' || substr(list_hash, 5)",
        "handle": f"handle || '-{copy}'",
        "name": f"name || '{copy}'",
        "folded_name": f"folded_name || '{copy}'",
        "id": f"id + {shift.get(model)}",
    } | {column: f"{column} + {shift[table]}" for column, table in POINTS_AT.items()}
    columns = [field.column for field in model._meta.concrete_fields]
    if model not in shift and "id" in columns:
        columns.remove("id")
    quoted = [connection.ops.quote_name(column) for column in columns]
    values = [changed.get(column, name) for column, name in zip(columns, quoted, strict=True)]
    table, labelled = model._meta.db_table, LabelFacts._meta.db_table
    of_lists = f"stored_list_id BETWEEN 1 AND {last_list}"
    wanted = {
        Replay: f"id <= {upto}",
        ReplayData: f"replay_id <= {upto}",
        StoredList: f"id <= {last_list}",
        LabelMeasures: f"facts_id IN (SELECT id FROM {labelled} WHERE {of_lists})",
    }.get(model, of_lists)
    return (
        f"INSERT INTO {table} ({', '.join(quoted)}) "
        f"SELECT {', '.join(values)} FROM {table} WHERE {wanted}"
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
