"""What a stage is, and the one job that brings all that is derived from replays up to date.

`library/derived.py` lists the stages, and `questions/upkeep.py` is the job.
"""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta

from celery.exceptions import SoftTimeLimitExceeded
from django.db import Error as DatabaseError
from django.db.models import Q
from django.utils import timezone

from annotations.analysis.game import Analysis
from annotations.models import Job, Project, StoredList
from annotations.services import jobs
from annotations.services.errors import Refused

log = logging.getLogger(__name__)

TASK = "annotations.rebuild"
REST_AFTER_FAILURE = timedelta(minutes=30)
SaveWithLists = Callable[[Sequence[StoredList]], None]


@dataclass(frozen=True)
class Stage:
    """Derives stored data from a game: at import, and again when its version changes."""

    name: str
    version: int | str
    prepare: Callable[[Analysis], SaveWithLists]
    """Does the work, outside any transaction. What it returns is called inside the one that stores
    the game, with a list for each of `game.players`, and replaces what it stored before."""


def queue(project: Project) -> None:
    """Queues the job. Call it after leaving games, their labels or their openings out of date."""
    title = "Bring the games' facts and labels up to date"
    jobs.enqueue(task=TASK, queue="analysis", title=title, project=project, payload={}, key="1")


def remind(project: Project) -> None:
    """Queues the job for a reader, unless it is under way or has just failed or been cancelled."""
    stopped = Q(state__in=(Job.State.FAILED, Job.State.CANCELLED))
    stopped &= Q(finished_at__gt=timezone.now() - REST_AFTER_FAILURE)
    if not project.jobs.filter(Q(state__in=jobs.UNFINISHED) | stopped, task=TASK).exists():
        with suppress(DatabaseError):  # A full disk is no reason to refuse someone who reads.
            queue(project)


@contextmanager
def skip_game_on_error(replay_id: int) -> Iterator[None]:
    """Logs and suppresses an error that one odd game causes. An outage or a refusal is raised."""
    try:
        yield
    except (DatabaseError, OSError, MemoryError, Refused, SoftTimeLimitExceeded):
        raise
    except Exception:
        log.exception("A replay could not be analysed", extra={"replay": replay_id})
