"""Keeps the jobs' rows and a Celery worker's tasks in step, from the worker's main process.

That process runs no job, so it can beat for one that is busy in compiled code, and kill one that
hangs.
"""

import logging
import os
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import billiard
from celery.worker import state
from django.db import Error

from annotations.models import Job
from annotations.services.jobs import leases
from annotations.services.outages import through_outages
from labelr.celery import run_job, tidy
from labelr.server import broker, children

log = logging.getLogger(__name__)

LONG_QUEUES = ("training", "analysis")
MOST_RESENT = 500
TIDY_EVERY_SECONDS = 1800


def requests() -> list[Any]:
    """This worker's tasks of jobs, running or next in line."""
    return [each for each in list(state.requests.values()) if each.name == run_job.name]


class Sweeper(threading.Thread):
    def __init__(self, queues: list[str], alive_file: Path | None) -> None:
        super().__init__(name="sweeper", daemon=True)
        self.queues, self.alive_file = queues, alive_file
        self.received: set[str] = set()  # The ids of tasks, until they are seen to have ended.
        self.overdue: set[str] = set()
        self.unwanted: set[str] = set()
        self.tidy_at = time.monotonic() + TIDY_EVERY_SECONDS
        self.leaving = False

    def has_room_for(self, queue: str) -> bool:
        """A worker of several queues runs one long job of each at most, to hold up no import."""
        shared = queue in LONG_QUEUES and len(self.queues) > 1
        return not (self.leaving or (shared and any(each.args[1] == queue for each in requests())))

    def run(self) -> None:
        while not self.leaving:
            try:
                with through_outages():
                    self.tend_running()
                    self.settle_ended()
                    leases.sweep()
                    self.resend()
                    if self.alive_file:
                        with suppress(OSError):
                            self.alive_file.touch()
            except Exception:  # Without the next round, this worker's jobs would pass for lost.
                log.exception("The sweep failed")
            time.sleep(leases.beat_seconds())

    def tend_running(self) -> None:
        """A job that is no longer wanted has until the next round to stop by itself."""
        warned, self.unwanted = self.unwanted, set()
        for request in requests():
            if request.worker_pid and not leases.renew(request.args[0], request.id):
                self.unwanted.add(request.id)
                if request.id in warned:
                    self.kill(request)

    def kill(self, request: Any) -> None:
        log.warning("Killing a job that is no longer wanted", extra={"job": request.args[0]})
        if request.worker_pid == os.getpid():
            self.leave(1)  # A thread ends only with its process, which a supervisor restarts.
        children.kill_family(request.worker_pid)

    def settle_ended(self) -> None:
        """A task that has ended, though its job still runs, has lost its process."""
        ended = self.received.copy() - {each.id for each in requests()}
        if not ended or self.leaving:
            return
        for job in Job.objects.filter(state=Job.State.RUNNING):
            if job.task_id in ended and job.task_id in self.overdue:
                leases.timed_out(job)
            elif job.task_id in ended:
                log.error("A job's process died", extra={"job": job.pk})
                leases.crashed(job)
        self.received -= ended
        self.overdue -= ended

    def resend(self) -> None:
        """Sends the jobs that were put off, or whose message was lost."""
        here = {each.args[0] for each in requests()}
        for queue in filter(self.has_room_for, self.queues):
            most = 1 if queue in LONG_QUEUES else MOST_RESENT
            due = [job for job in leases.due(queue)[: most + len(here)] if job not in here]
            if due:
                broker.send_again(due[:most], queue)
        if time.monotonic() > self.tidy_at:
            self.tidy_at = time.monotonic() + TIDY_EVERY_SECONDS
            broker.forget_messages(self.queues)
            with broker.if_it_answers():
                tidy.apply_async(queue=self.queues[0], retry=False)

    def give_back(self) -> None:
        """Returns the jobs that this worker is dropping, at no cost to their attempts."""
        self.leaving = True
        with suppress(Error):  # Else they are free when their leases end.
            for job in Job.objects.filter(state=Job.State.RUNNING):
                if job.task_id in self.received:
                    leases.give_back(job)

    def leave(self, status: int) -> None:
        """Ends the worker now. Every job is safe to kill, and some would take an hour to end."""
        self.leaving = True
        for process in billiard.active_children():
            if process.pid:
                children.kill_family(process.pid)
        giving = threading.Thread(target=self.give_back, daemon=True)
        giving.start()
        giving.join(5)  # A job in a thread may hold the database's lock.
        os._exit(status)
