"""Sends jobs' ids to the broker: Redis, or without it an SQLite file."""

import logging
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from django.conf import settings

from labelr.celery import app, run_job
from labelr.environment import locked

log = logging.getLogger(__name__)

QUIET_SECONDS = 5

quiet_until = 0.0


@contextmanager
def channel() -> Iterator[Any]:
    with app.connection_for_write() as connection:
        yield connection.ensure_connection(max_retries=0).default_channel


@cache
def prepare() -> None:
    """kombu makes the SQLite broker's tables on first use, and fails if two processes do."""
    if not settings.REDIS:
        with locked(settings.DATA_DIR), channel() as broker:
            broker.queue_declare("imports")


@contextmanager
def if_it_answers() -> Iterator[None]:
    """Nothing depends on one message: a worker's sweep sends it again."""
    global quiet_until
    try:
        yield
    except Exception as error:  # Each transport has errors of its own, and none may fail a save.
        quiet_until = time.monotonic() + QUIET_SECONDS
        log.warning("The broker does not answer: %s", error)


def send(job_id: int, queue: str) -> None:
    if time.monotonic() >= quiet_until:
        with if_it_answers():
            prepare()
            run_job.apply_async((job_id, queue), queue=queue, retry=False)


def send_again(job_ids: Iterable[int], queue: str) -> None:
    """Only to an empty queue, so that a backlog is never sent twice over."""
    with if_it_answers(), channel() as broker:
        prepare()
        if not broker.queue_declare(queue).message_count:
            producer = app.amqp.Producer(broker)
            for job_id in job_ids:
                run_job.apply_async((job_id, queue), queue=queue, retry=False, producer=producer)


def forget_messages(queues: Iterable[str]) -> None:
    """The SQLite broker keeps every message that it ever carried."""
    if not settings.REDIS:
        with if_it_answers(), channel() as broker:
            prepare()
            for queue in queues:
                if not broker.queue_declare(queue).message_count:
                    broker.queue_purge(queue)
