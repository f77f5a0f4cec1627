"""Brings what is derived up to date: in a job, or for a command that is about to ask."""

import time
from collections.abc import Callable
from functools import partial
from math import inf

from django.contrib.auth.models import User

from annotations.models import Job, Layer, Membership, Project
from annotations.services import jobs, stages
from annotations.services.annotation import label_facts
from annotations.services.annotation.label_facts import MODEL, TEAM, LabelIndex
from annotations.services.library import derived
from annotations.services.library.definitions import Naming

Progress = Callable[[float], object]
EARLIER_TASK = "annotations.index_labels"
"""Release 0.2.0 may have left a job of this name."""
COMMAND_SECONDS = 10
"""How long a command replaces an earlier model's labels, before it makes do with them."""
_ROUND = 1000


def _indexes(project: Project) -> list[LabelIndex]:
    members = project.memberships.filter(role=Membership.Role.ANNOTATOR).select_related("user")
    sources: list[str | User] = [TEAM, *(member.user for member in members), MODEL]
    layers = list(project.layers.all())
    return [LabelIndex(layer, source) for source in sources for layer in layers]


def queue_if_behind(project: Project) -> None:
    behind = derived.outdated(project).exists() or Naming(project).behind()
    if behind or any(index.behind for index in _indexes(project)):
        stages.remind(project)


def run(job: Job) -> dict[str, object]:
    assert job.project is not None
    return catch_up(job.project, partial(jobs.report, job))


def catch_up(project: Project, progress: Progress = lambda _: None) -> dict[str, object]:
    """Rebuilds games, names openings and indexes labels. It is safe to stop at any point."""
    rebuilt = derived.rebuild(project, progress)

    def indexes() -> list[LabelIndex]:
        Naming(project).catch_up()
        return _indexes(project)

    return {"rebuilt": rebuilt, "indexed": _index_labels(project, indexes, progress, inf)}


def for_a_command(layer: Layer, progress: Progress) -> None:
    def indexes() -> list[LabelIndex]:
        return [LabelIndex(layer, TEAM), LabelIndex(layer, MODEL)]

    _index_labels(layer.project, indexes, progress, COMMAND_SECONDS)


def _index_labels(
    project: Project, indexes: Callable[[], list[LabelIndex]], progress: Progress, patience: float
) -> int:
    """Indexes labels in rounds, so that new games and a newer model need not wait for the end."""
    done, until = 0, time.monotonic() + patience
    while behind := [index for index in indexes() if index.behind]:
        left, missing = sum(index.behind for index in behind), any(i.missing for i in behind)
        # Labels that were made from a game before its rebuild would be wrong.
        ready = project.lists.exclude(replay__in=derived.outdated(project))
        wanted = {index: index.next_lists(ready, missing, _ROUND) for index in behind}
        if not any(wanted.values()):
            break
        before = done
        for count in label_facts.update(wanted):
            done += count
            progress(done / (before + left))
            if not missing and time.monotonic() > until:
                return done
    return done
