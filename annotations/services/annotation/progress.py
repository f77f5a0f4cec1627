"""How far a layer's annotation has come, in all and by person."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from django.contrib.auth.models import User
from django.db.models import Avg, Count, Max, Q, QuerySet

from annotations.models import Annotation, Layer, Submission
from annotations.models.work import WorkKind
from annotations.services.annotation import drafts
from annotations.services.projects import tally

State = Annotation.State


@dataclass(frozen=True)
class PersonProgress:
    name: str
    submitted: int
    drafts: int
    assigned: int
    skipped: int
    minutes_per_list: float | None
    last_active: datetime | None


@dataclass(frozen=True)
class Progress:
    lists: int
    """Those that the queue offers."""
    finished: int
    """With gold, or with as many submissions as the layer asks for."""
    begun: int
    gold: int
    people: list[PersonProgress]


def progress_of(layer: Layer) -> Progress:
    drafts.lapse_overdue(layer)
    offered = layer.tasks.filter(queued__in=[True])
    worked = offered.filter(taken__gt=0, has_gold=False)
    counts = worked.aggregate(all=Count("id"), finished=Count("id", filter=tally.FINISHED))
    golden = layer.submissions.filter(kind=WorkKind.GOLD, latest=True)
    return Progress(
        lists=offered.count(),
        finished=counts["finished"] + golden.filter(task__queued=True).count(),
        begun=counts["all"] - counts["finished"],
        gold=golden.count(),
        people=_people(layer),
    )


def _people(layer: Layer) -> list[PersonProgress]:
    done = layer.submissions.filter(kind=WorkKind.SUBMISSION, latest=True).order_by()
    submitted = {
        author: (count, seconds, last)
        for author, count, seconds, last in done.values_list("author").annotate(
            count=Count("id"),
            seconds=Avg("active_seconds", filter=Q(active_seconds__gt=0)),
            last=Max("created_at"),
        )
    }
    states: dict[int, dict[str, int]] = defaultdict(dict)
    active = defaultdict(list)
    held = layer.annotations.filter(kind=WorkKind.SUBMISSION).exclude(state=State.SUBMITTED)
    grouped = held.order_by().values_list("author", "state")
    for author, state, count, last in grouped.annotate(Count("id"), Max("updated_at")):
        states[author][state] = count
        if state != State.ASSIGNED:
            active[author].append(last)

    involved = Q(id__in=[*submitted, *states]) | Q(id__in=layer.project.memberships.values("user"))
    people = []
    for user in User.objects.filter(involved).order_by("username"):
        count, seconds, last = submitted.get(user.id, (0, None, None))
        people.append(
            PersonProgress(
                name=user.username,
                submitted=count,
                drafts=states[user.id].get(State.DRAFT, 0),
                assigned=states[user.id].get(State.ASSIGNED, 0),
                skipped=states[user.id].get(State.SKIPPED, 0),
                minutes_per_list=None if seconds is None else seconds / 60,
                last_active=max(filter(None, [last, *active[user.id]]), default=None),
            )
        )
    return people


def skips(layer: Layer) -> QuerySet[Annotation]:
    skipped = layer.annotations.filter(state=State.SKIPPED).defer("spans", "marks")
    return skipped.select_related("author", "task__stored_list", "task__replay").order_by(
        "-updated_at"
    )


def recent_submissions(layer: Layer) -> QuerySet[Submission]:
    """Who submitted what and with which comments, without the labels."""
    latest = layer.submissions.filter(kind=WorkKind.SUBMISSION, latest__in=[True]).defer("spans")
    return latest.select_related("author", "task__stored_list", "task__replay").order_by("-id")
