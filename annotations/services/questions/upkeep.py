"""The job that brings labels and openings up to date, where they are too many for a request."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Protocol

from django.contrib.auth.models import User

from annotations.models import Job, Membership, Project
from annotations.services import jobs
from annotations.services.library import derived
from annotations.services.questions.definitions import Naming
from annotations.services.questions.label_facts import MODEL, TEAM, Index

TASK = "annotations.index_labels"


class Backlog(Protocol):
    at_once: int
    """How many lists a request may wait for."""

    def behind(self) -> int: ...
    def catch_up(self, progress: Callable[[float], object] = ...) -> int: ...


def queue(project: Project) -> None:
    derived.queue_once(project, TASK, "Make labels and openings searchable")


def _backlogs(project: Project) -> Iterator[Backlog]:
    yield Naming(project)
    members = project.memberships.filter(role=Membership.Role.ANNOTATOR).select_related("user")
    sources: list[str | User] = [TEAM, *(member.user for member in members), MODEL]
    for source in sources:
        for layer in project.layers.all():
            yield Index(layer, source)


def queue_if_behind(project: Project) -> None:
    """So that the first question after a large import need not wait."""
    if any(one.behind() > one.at_once for one in _backlogs(project)):
        queue(project)


def run(job: Job) -> dict[str, object]:
    assert job.project is not None
    behind = [(one, count) for one in _backlogs(job.project) if (count := one.behind())]
    total, done = sum(count for _, count in behind), 0

    def report(before: int, count: int, share: float) -> None:
        jobs.report(job, (before + share * count) / total)

    for backlog, count in behind:
        backlog.catch_up(partial(report, done, count))
        done += count
    return {"indexed": total}
