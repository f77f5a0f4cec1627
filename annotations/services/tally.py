"""Keeps the counts on lists, and the state of replays, true to the work that exists."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

from django.db import transaction

from annotations.models import Annotation, Replay, StoredList, Submission
from annotations.models.work import Kind

T = TypeVar("T")
HOLDING = (Annotation.State.ASSIGNED, Annotation.State.DRAFT)


def batches(items: Iterable[T], size: int = 500) -> Iterator[list[T]]:
    """Slices that stay under a database's limit on a query's parameters."""
    source = iter(items)
    while batch := list(islice(source, size)):
        yield batch


@transaction.atomic
def recount(list_ids: Iterable[int]) -> None:
    for batch in batches(sorted(set(list_ids))):
        _recount(batch)


def _recount(list_ids: list[int]) -> None:
    # Locked first, so that two people who finish at once each count the other.
    replays = Replay.objects.filter(
        id__in=StoredList.objects.filter(id__in=list_ids).values("replay")
    )
    states = dict(replays.select_for_update(no_key=True).values_list("id", "state"))
    lists = list(StoredList.objects.filter(replay__in=states))

    holders, authors, gold = defaultdict(set), defaultdict(set), set()
    claims = Annotation.objects.filter(stored_list__in=list_ids).order_by()
    for list_id, author, kind, state, check in claims.values_list(
        "stored_list", "author", "kind", "state", "gold_check"
    ):
        if kind == Kind.SUBMISSION and state in HOLDING and not check:
            holders[list_id].add(author)
    done = Submission.objects.filter(stored_list__in=list_ids, latest=True, gold_check=False)
    for list_id, author, kind in done.order_by().values_list("stored_list", "author", "kind"):
        if kind == Kind.GOLD:
            gold.add(list_id)
        elif kind == Kind.SUBMISSION:
            authors[list_id].add(author)

    changes, by_replay, wanted = defaultdict(list), defaultdict(list), set(list_ids)
    for row in lists:
        by_replay[row.replay_id].append(row)
        counts = len(holders[row.id] | authors[row.id]), len(authors[row.id]), row.id in gold
        if row.id in wanted and counts != (row.taken, row.submitted, row.has_gold):
            row.taken, row.submitted, row.has_gold = counts
            changes[counts].append(row.id)
    for (taken, submitted, has_gold), ids in changes.items():
        changed = StoredList.objects.filter(id__in=ids)
        changed.update(taken=taken, submitted=submitted, has_gold=has_gold)

    moved = defaultdict(list)
    for replay_id, rows in by_replay.items():
        if (state := _state(rows)) != states[replay_id]:
            moved[state].append(replay_id)
    for state, ids in moved.items():
        Replay.objects.filter(id__in=ids).update(state=state)


def _state(lists: list[StoredList]) -> str:
    worked = [row for row in lists if row.taken or row.has_gold]
    if not worked:
        return Replay.State.NEW
    expected = [*worked, *(row for row in lists if row.queued)]
    if all(row.has_gold for row in expected):
        return Replay.State.GOLD
    if all(row.has_gold or row.submitted for row in expected):
        return Replay.State.SUBMITTED
    return Replay.State.STARTED
