"""How far a project's annotation has come, in all and by person."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from django.contrib.auth.models import User
from django.db.models import Avg, Count, Max, Q, QuerySet

from annotations.models import Annotation, Project, Submission
from annotations.models.work import Kind
from annotations.services.annotation import queue, tally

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
    """With gold, or with as many submissions as the project asks for."""
    begun: int
    gold: int
    people: list[PersonProgress]


def progress_of(project: Project) -> Progress:
    queue.lapse_claims(project)
    offered = project.lists.filter(queued__in=[True])
    worked = offered.filter(taken__gt=0, has_gold=False)
    counts = worked.aggregate(all=Count("id"), finished=Count("id", filter=tally.FINISHED))
    golden = project.submissions.filter(kind=Kind.GOLD, latest=True)
    return Progress(
        lists=offered.count(),
        finished=counts["finished"] + golden.filter(stored_list__queued=True).count(),
        begun=counts["all"] - counts["finished"],
        gold=golden.count(),
        people=_people(project),
    )


def _people(project: Project) -> list[PersonProgress]:
    done = project.submissions.filter(kind=Kind.SUBMISSION, latest=True).order_by()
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
    held = project.annotations.filter(kind=Kind.SUBMISSION).exclude(state=State.SUBMITTED)
    grouped = held.order_by().values_list("author", "state")
    for author, state, count, last in grouped.annotate(Count("id"), Max("updated_at")):
        states[author][state] = count
        if state != State.ASSIGNED:
            active[author].append(last)

    involved = Q(id__in=[*submitted, *states]) | Q(id__in=project.memberships.values("user"))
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


def skips(project: Project) -> QuerySet[Annotation]:
    skipped = project.annotations.filter(state=State.SKIPPED).defer("segments")
    return skipped.select_related("author", "stored_list__replay").order_by("-updated_at")


def recent_submissions(project: Project) -> QuerySet[Submission]:
    """Who submitted what and with which comments, without the labels."""
    latest = project.submissions.filter(kind=Kind.SUBMISSION, latest__in=[True]).defer("spans")
    return latest.select_related("author", "stored_list__replay").order_by("-id")
