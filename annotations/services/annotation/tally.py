"""Keeps the counts on lists, and the state of replays, true to the work that exists."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

from django.db import transaction
from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, Value, When

from annotations.models import Annotation, Replay, StoredList, Submission
from annotations.models.work import Kind

T = TypeVar("T")
HOLDING = (Annotation.State.ASSIGNED, Annotation.State.DRAFT)
FINISHED = (
    Q(has_gold=True)
    | Q(submitted__gte=F("project__annotators_per_list"))
    | (Q(submitted__gte=1) & (Q(overlap_draw__gte=F("project__overlap_percent")) | Q(queued=False)))
)
"""The lists that have gold, or as many submissions as their project asks for."""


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
    list(replays.select_for_update(no_key=True).values_list("id"))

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

    changes = defaultdict(list)
    lists = StoredList.objects.filter(id__in=list_ids)
    for list_id, *before in lists.values_list("id", "taken", "submitted", "has_gold"):
        counts = len(holders[list_id] | authors[list_id]), len(authors[list_id]), list_id in gold
        if counts != tuple(before):
            changes[counts].append(list_id)
    for (taken, submitted, has_gold), ids in changes.items():
        changed = StoredList.objects.filter(id__in=ids)
        changed.update(taken=taken, submitted=submitted, has_gold=has_gold)
    if changes:
        restate(replays)


def restate(replays: QuerySet[Replay]) -> None:
    """Set each replay's state from the counts on its lists, and its project's settings."""
    lists = StoredList.objects.filter(replay=OuterRef("id"))
    worked = Q(taken__gt=0) | Q(has_gold=True)
    expected = lists.filter(worked | Q(queued=True))
    replays.update(
        state=Case(
            When(~Exists(lists.filter(worked)), then=Value(Replay.State.NEW)),
            When(~Exists(expected.filter(has_gold=False)), then=Value(Replay.State.GOLD)),
            When(~Exists(expected.filter(~FINISHED)), then=Value(Replay.State.FINISHED)),
            default=Value(Replay.State.STARTED),
        )
    )
