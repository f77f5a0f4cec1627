"""A worker: Celery hands it job ids, and it runs each queue's jobs in a child process.

A job that crashes, leaks or hangs therefore harms no other, and a cancelled one can be killed.
"""

import logging
import subprocess
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import Empty, SimpleQueue

from celery import signals
from django.db import Error, connection

from annotations.models import Job
from annotations.services.jobs import leases
from annotations.services.ops import housekeeping
from labelr import children
from labelr.celery import RUN_JOB, app, declare_queues, if_the_broker_answers

log = logging.getLogger(__name__)

TIDY_EVERY_SECONDS = 1800
# A process takes a second or two to start, and holds over 100 MB. One that has trained holds
# much more, so it ends with its job.
IDLE_SECONDS = {"imports": 15, "training": 0, "analysis": 0}


@contextmanager
def through_outages() -> Iterator[None]:
    try:
        yield
    except Error as error:
        log.warning("The database does not answer: %s", error)
        connection.close()


class Lane(threading.Thread):
    """Runs the jobs of one queue, one at a time."""

    def __init__(self, queue: str, stopping: threading.Event) -> None:
        super().__init__(name=queue, daemon=True)
        self.queue, self.stopping = queue, stopping
        self.inbox: SimpleQueue[int | None] = SimpleQueue()
        self.job: Job | None = None
        self.unwanted: Job | None = None
        self.process: subprocess.Popen[str] | None = None

    def next_message(self) -> int | None:
        if self.process:
            with suppress(Empty):
                return self.inbox.get(timeout=IDLE_SECONDS[self.queue])
            children.kill(self.process)
        return self.inbox.get()

    def run(self) -> None:
        while not self.stopping.is_set():
            job_id = self.next_message()
            with through_outages():
                # While jobs wait, the next one needs no message.
                while job_id and not self.stopping.is_set():
                    if job := leases.claim(job_id):
                        self.see_through(job)
                    following = leases.next_due(self.queue)
                    job_id = None if following == job_id else following

    def see_through(self, job: Job) -> None:
        if self.process is None or self.process.poll() is not None:
            self.process = children.start("labelr.job_process", self.queue, output=subprocess.PIPE)
        process, answered = self.process, False
        assert process.stdin and process.stdout
        self.job = job
        with suppress(OSError):
            print(job.pk, job.attempts, file=process.stdin, flush=True)
            answered = bool(process.stdout.readline())
        self.job = None
        if not (answered and IDLE_SECONDS[self.queue]):
            children.kill(process)
        if answered or job is self.unwanted:
            return
        # A signal to the whole process group may reach the child a moment before the worker.
        if self.stopping.wait(0.2):
            leases.give_back(job)
        else:
            log.error("A job's process died", extra={"job": job.pk, "exit": process.returncode})
            leases.crashed(job)

    def tend(self) -> None:
        """Beats for the running job, or looks for one whose message was lost."""
        job, process = self.job, self.process
        if job is None:
            if job_id := leases.next_due(self.queue):
                self.inbox.put(job_id)
        elif job is self.unwanted and process:
            children.kill(process)
        elif not leases.beat(job):
            self.unwanted = job  # It has until the next beat to stop by itself.

    def stop(self) -> None:
        self.inbox.put(None)
        for _ in range(25):
            if self.process:
                children.kill(self.process)
            self.join(0.2)
            if not self.is_alive():
                return


def keep(lanes: Sequence[Lane], stopping: threading.Event, alive_file: Path | None) -> None:
    while not stopping.is_set():
        with through_outages():
            for lane in lanes:
                lane.tend()
            leases.sweep()
            if alive_file:
                with suppress(OSError):
                    alive_file.touch()
        stopping.wait(leases.beat_seconds())


def keep_tidy(stopping: threading.Event) -> None:
    while not stopping.wait(TIDY_EVERY_SECONDS):
        try:
            housekeeping.tidy()
        except Exception:  # It can wait for the next round, whatever is wrong.
            log.exception("Could not tidy up")
        connection.close()


def work(queues: Sequence[str], alive_file: Path | None = None) -> None:
    """Works until the process is told to stop, then gives its jobs back."""
    stopping = threading.Event()
    children.when_told_to_stop(stopping.set)
    children.when_orphaned(stopping.set)
    lanes = {queue: Lane(queue, stopping) for queue in queues}

    @app.task(name=RUN_JOB, ignore_result=True)
    def run_job(job_id: int, queue: str) -> None:
        lanes[queue].inbox.put(job_id)

    with if_the_broker_answers():
        declare_queues()
    # With a receiver here, Celery leaves logging as Django has set it up.
    signals.setup_logging.connect(lambda **_: None, weak=False)
    consumer = app.WorkController(
        pool_cls="solo",
        queues=list(lanes),
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    threads = [
        *lanes.values(),
        threading.Thread(target=keep, args=([*lanes.values()], stopping, alive_file), daemon=True),
        threading.Thread(target=keep_tidy, args=(stopping,), daemon=True),
        threading.Thread(target=consumer.start, daemon=True),
    ]
    try:
        for thread in threads:
            thread.start()
        log.info("Worker ready", extra={"queues": ",".join(lanes)})
        while all(thread.is_alive() for thread in threads) and not stopping.is_set():
            time.sleep(0.2)  # Not `stopping.wait`, whose lock a signal's handler needs.
        if not stopping.is_set():
            raise SystemExit("A part of the worker has stopped, so the whole worker stops.")
    finally:
        stopping.set()
        for lane in lanes.values():
            lane.stop()
