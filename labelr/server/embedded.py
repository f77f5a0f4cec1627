"""Keeps one worker running, as a child of this process."""

import logging
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from labelr.server import children

log = logging.getLogger(__name__)


def supervise(options: tuple[str, ...], stopping: threading.Event) -> None:
    while not stopping.is_set():
        worker = children.start("labelr", "worker", *options)
        while worker.poll() is None and not stopping.wait(0.5):
            pass
        if worker.poll() is not None and not stopping.wait(1):
            log.error("The worker ended, and starts again", extra={"exit": worker.returncode})
            continue
        worker.terminate()
        with suppress(subprocess.TimeoutExpired):
            worker.wait(7)
        children.kill(worker)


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
