"""Runs a claimed job's task and records how it ended."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import TypeVar

from celery.exceptions import SoftTimeLimitExceeded
from django.db import Error as DatabaseError
from django.db import connection
from django.db.models.functions import Now
from django.utils import timezone
from django.utils.module_loading import autodiscover_modules

from annotations.models import Job
from annotations.services.errors import Conflict, Refused
from annotations.services.jobs import leases
from annotations.services.jobs.queueing import UNFINISHED, cancel
from annotations.services.outages import as_outage

log = logging.getLogger(__name__)

Task = Callable[[Job], Mapping[str, object] | None]
T = TypeVar("T", bound=Task)

TASKS: dict[str, Task] = {}
MOST_ATTEMPTS = 20
LONGEST_PAUSE_SECONDS = 300
REPORT_EVERY_SECONDS = 0.5

watcher: ContextVar[Callable[[float], object] | None] = ContextVar("watcher", default=None)
last_written: ContextVar[tuple[int, float]] = ContextVar("last_written", default=(0, 0))


class Cancelled(Exception):
    """The job was cancelled, deleted or handed to another worker."""


def job_task(name: str) -> Callable[[T], T]:
    """Names a task for `enqueue`. It must be safe to run twice, and to kill at any point."""

    def register(task: T) -> T:
        TASKS[name] = task
        return task

    return register


def report(job: Job, progress: float) -> None:
    """Notes progress from 0 to 1, and raises `Cancelled` if the task should stop.

    It is cheap to call in a loop: the row is written at most twice a second.
    """
    job.progress = min(max(float(progress), 0), 1)
    if watch := watcher.get():
        watch(job.progress)
    job_id, written_at = last_written.get()
    if job_id == job.pk and time.monotonic() - written_at < REPORT_EVERY_SECONDS:
        return
    if not leases.held(job).update(progress=job.progress, heartbeat_at=Now()):
        raise Cancelled
    last_written.set((job.pk, time.monotonic()))


def execute(job: Job) -> None:
    autodiscover_modules("tasks")
    last_written.set((0, 0))
    started, about = time.monotonic(), {"job": job.pk, "task": job.task, "attempt": job.attempts}
    try:
        leases.finish(job, TASKS[job.task](job))
    except Cancelled:
        log.info("Job stopped", extra=about)
    except SoftTimeLimitExceeded:
        leases.timed_out(job)
    except Refused as refusal:
        log.info("Job refused", extra={**about, "code": refusal.code})
        leases.fail(job, refusal.code, refusal.message)
    except Exception as error:
        log.exception("Job failed", extra=about)
        outage = as_outage(error)
        if not outage:
            message = f"Labelr met a fault of its own ({type(error).__name__}). The log has more."
            leases.fail(job, "internal_error", message)
        elif job.attempts < MOST_ATTEMPTS:
            pause = min(2**job.attempts, LONGEST_PAUSE_SECONDS)
            leases.postpone(job, outage.code, outage.message, pause)
        else:
            leases.fail(job, outage.code, outage.message)
    else:
        log.info("Job done", extra={**about, "seconds": round(time.monotonic() - started, 3)})


@contextmanager
def heartbeat(job: Job) -> Iterator[None]:
    ended = threading.Event()

    def keep_beating() -> None:
        while not ended.wait(leases.beat_seconds()):
            with suppress(DatabaseError):
                leases.beat(job)
            connection.close()

    threading.Thread(target=keep_beating, daemon=True).start()
    try:
        yield
    finally:
        ended.set()


def run_until_done(job: Job, on_progress: Callable[[float], object] | None = None) -> Job:
    """Runs the job here and now, or follows the worker that took it first. Ctrl-C cancels it.

    Returns the job as it ended: done, failed or cancelled.
    """
    Job.objects.filter(pk=job.pk, state=Job.State.QUEUED).update(run_after=timezone.now())
    token = watcher.set(on_progress)
    try:
        while True:
            if claimed := leases.claim(job.pk):
                with heartbeat(claimed):
                    execute(claimed)
            job.refresh_from_db()
            if on_progress:
                on_progress(job.progress)
            if job.state not in UNFINISHED:
                return job
            time.sleep(0.1)
            leases.sweep()
    except KeyboardInterrupt:
        with suppress(Conflict):
            cancel(job=job)
        raise
    finally:
        watcher.reset(token)
