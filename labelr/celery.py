"""The Celery app. Its one message says that a job, named by its id, can start."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from celery import Celery
from django.conf import settings

from annotations.services.jobs import QUEUES
from labelr.environment import locked

log = logging.getLogger(__name__)

RUN_JOB = "labelr.run_job"
QUIET_SECONDS = 5

app = Celery("labelr", fixups=[])
app.config_from_object(settings, namespace="CELERY")

quiet_until = 0.0


@cache
def declare_queues() -> None:
    """kombu makes the SQLite broker's tables on first use, and fails if two processes do."""
    if not settings.REDIS:
        with locked(settings.DATA_DIR), app.connection_for_write() as broker:
            for queue in QUEUES:
                app.amqp.queues[queue].bind(broker.default_channel).declare()


@contextmanager
def if_the_broker_answers() -> Iterator[None]:
    """Nothing depends on a message: without it, a worker finds the job a little later."""
    global quiet_until
    try:
        yield
    except Exception as error:  # Each transport has errors of its own, and none may fail a save.
        quiet_until = time.monotonic() + QUIET_SECONDS
        log.warning("The broker does not answer: %s", error)


def send(job_id: int, queue: str) -> None:
    if time.monotonic() >= quiet_until:
        with if_the_broker_answers():
            declare_queues()
            app.send_task(RUN_JOB, (job_id, queue), queue=queue, retry=False, ignore_result=True)


def forget_messages() -> None:
    """The SQLite broker keeps every message that it ever carried."""
    if not settings.REDIS:
        with if_the_broker_answers(), app.connection_for_write() as broker:
            declare_queues()
            for queue in QUEUES:
                app.amqp.queues[queue].bind(broker.default_channel).purge()
