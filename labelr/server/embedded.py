"""Keeps one worker running, as a child of this process."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from labelr.server import children

log = logging.getLogger(__name__)


def supervise(options: tuple[str, ...], stopping: threading.Event) -> None:
    while not stopping.is_set():
        worker = children.start("labelr", "worker", *options)
        while worker.poll() is None and not stopping.wait(0.5):
            pass
        children.stop(worker, 7)
        if not stopping.wait(1):
            log.error("The worker ended, and starts again", extra={"exit": worker.returncode})


@contextmanager
def worker(*options: str) -> Iterator[None]:
    stopping = threading.Event()
    supervisor = threading.Thread(target=supervise, args=(options, stopping))
    supervisor.start()
    try:
        yield
    finally:
        stopping.set()
        supervisor.join()
