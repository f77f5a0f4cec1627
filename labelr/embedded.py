"""Keeps one worker running for as long as the web server runs."""

import logging
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from labelr import celery, children

log = logging.getLogger(__name__)


def supervise(stopping: threading.Event) -> None:
    while not stopping.is_set():
        worker = children.start("labelr", "worker")
        while worker.poll() is None and not stopping.wait(0.5):
            pass
        if not stopping.wait(1):
            log.error("The worker died, and starts again", extra={"exit": worker.returncode})
            continue
        worker.terminate()
        with suppress(subprocess.TimeoutExpired):
            worker.wait(7)
        children.kill(worker)


@contextmanager
def worker() -> Iterator[None]:
    celery.forget_messages()
    stopping = threading.Event()
    supervisor = threading.Thread(target=supervise, args=(stopping,))
    supervisor.start()
    try:
        yield
    finally:
        stopping.set()
        supervisor.join()
