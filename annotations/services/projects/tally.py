"""Makes the tasks, and keeps their counts and their replays' states true to the work on them."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, TypeVar

from django.db import connection, transaction
from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, Value, When

from annotations.models import Annotation, Layer, Replay, StoredList, Submission, Task
from annotations.models.work import WorkKind
from annotations.segments import EPISODES, SEGMENTS

T = TypeVar("T")
HOLDING = (Annotation.State.ASSIGNED, Annotation.State.DRAFT)
WORKED = Q(kind=WorkKind.SUBMISSION) & (Q(edited=True) | Q(state=Annotation.State.SUBMITTED))
"""The working copies that hold someone's work."""
BEGUN = WORKED | (Q(kind=WorkKind.SUBMISSION, state__in=HOLDING) & ~Q(started_from=""))
"""`WORKED`, and the opened claims. They fix their task's pre-label, or that it is blind."""
FINISHED = (
    Q(has_gold=True)
    | Q(submitted__gte=F("layer__annotators_per_list"))
    | (Q(submitted__gte=1) & (Q(overlap_draw__gte=F("layer__overlap_percent")) | Q(queued=False)))
)
"""The tasks that have gold, or as many submissions as their layer asks for."""
# The queue leaves out lists shorter than this: someone who left at once.
MIN_QUEUED_ACTIONS = 5
QUEUEABLE = Q(
    replay__standard=True, replay__twin_of=None, stored_list__length__gte=MIN_QUEUED_ACTIONS
)


def batches(items: Iterable[T], size: int = 500) -> Iterator[list[T]]:
    """Slices that stay under a database's limit on a query's parameters."""
    source = iter(items)
    while batch := list(islice(source, size)):
        yield batch


def create_tasks(layers: Sequence[Layer], lists: Iterable[StoredList]) -> None:
    """A task for each layer on each of these lists, which come with their replays."""
    for batch in batches(lists):
        Task.objects.bulk_create(_task(layer, row) for layer in layers for row in batch)


def copy_tasks(source: Layer, new: Layer) -> None:
    """Untouched tasks for a new layer of the same kind, in one statement: others wait meanwhile."""
    values: dict[str, Any] = {
        **{name: F(name) for name in ("stored_list_id", "replay_id", "length")},
        **{name: F(name) for name in ("overlap_draw", "blind_draw")},
        **{name: Value(0) for name in ("taken", "submitted", "uncertainty")},
        "layer_id": Value(new.id),
        "has_gold": Value(False),
        "chosen_for": Value(""),
        "queued": QUEUEABLE,
    }
    select, parameters = source.tasks.values_list(*values.values()).query.sql_with_params()
    with connection.cursor() as cursor:
        columns = ", ".join(values)
        cursor.execute(f"INSERT INTO {Task._meta.db_table} ({columns}) {select}", parameters)


def requeue(replays: QuerySet[Replay]) -> None:
    """After these replays were read anew, or lost a twin: the queue offers those that are fit."""
    tasks = Task.objects.filter(replay__in=replays)
    tasks.filter(QUEUEABLE, queued=False, layer__queue_new_games=True).update(queued=True)
    tasks.filter(queued=True).exclude(QUEUEABLE).update(queued=False)


def _task(layer: Layer, stored_list: StoredList) -> Task:
    replay = stored_list.replay
    # What is handed out together is drawn together.
    seed = f"{replay.sha256}/{stored_list.player}" if layer.kind == SEGMENTS else replay.sha256
    draws = random.Random(seed)
    return Task(
        layer=layer,
        stored_list=stored_list,
        replay=replay,
        length={SEGMENTS: stored_list.length, EPISODES: replay.loops}.get(layer.kind, 1),
        overlap_draw=int(draws.random() * 100),
        blind_draw=int(draws.random() * 100),
        queued=layer.queue_new_games
        and replay.standard
        and not replay.twin_of_id
        and stored_list.length >= MIN_QUEUED_ACTIONS,
    )


@transaction.atomic
def recount(task_ids: Iterable[int]) -> None:
    for batch in batches(sorted(set(task_ids))):
        _recount(batch)


def _recount(task_ids: list[int]) -> None:
    # Locked first, so that two people who finish at once each count the other.
    replays = Replay.objects.filter(id__in=Task.objects.filter(id__in=task_ids).values("replay"))
    list(replays.select_for_update(no_key=True).values_list("id"))

    holders, authors, gold = defaultdict(set), defaultdict(set), set()
    claims = Annotation.objects.filter(task__in=task_ids).order_by()
    for task_id, author, kind, state, check in claims.values_list(
        "task", "author", "kind", "state", "gold_check"
    ):
        if kind == WorkKind.SUBMISSION and state in HOLDING and not check:
            holders[task_id].add(author)
    done = Submission.objects.filter(task__in=task_ids, latest=True, gold_check=False)
    for task_id, author, kind in done.order_by().values_list("task", "author", "kind"):
        if kind == WorkKind.GOLD:
            gold.add(task_id)
        elif kind == WorkKind.SUBMISSION:
            authors[task_id].add(author)

    changes = defaultdict(list)
    tasks = Task.objects.filter(id__in=task_ids)
    for task_id, *before in tasks.values_list("id", "taken", "submitted", "has_gold"):
        counts = len(holders[task_id] | authors[task_id]), len(authors[task_id]), task_id in gold
        if counts != tuple(before):
            changes[counts].append(task_id)
    for (taken, submitted, has_gold), ids in changes.items():
        changed = Task.objects.filter(id__in=ids)
        changed.update(taken=taken, submitted=submitted, has_gold=has_gold)
    if changes:
        restate(replays)


def restate(replays: QuerySet[Replay]) -> None:
    """Set each replay's state from the counts on its tasks, and their layers' settings."""
    tasks = Task.objects.filter(replay=OuterRef("id"))
    worked = Q(taken__gt=0) | Q(has_gold=True)
    # A layer that nobody has begun on this replay does not hold it back.
    begun = Task.objects.filter(worked, replay=OuterRef("replay"), layer=OuterRef("layer"))
    expected = tasks.filter(worked | (Q(queued=True) & Exists(begun)))
    replays.update(
        state=Case(
            When(~Exists(tasks.filter(worked)), then=Value(Replay.State.NEW)),
            When(~Exists(expected.filter(has_gold=False)), then=Value(Replay.State.GOLD)),
            When(~Exists(expected.filter(~FINISHED)), then=Value(Replay.State.FINISHED)),
            default=Value(Replay.State.STARTED),
        )
    )
