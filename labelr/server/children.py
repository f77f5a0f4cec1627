"""Starts and stops Labelr's own processes, so that none outlives the one that started it."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil
from django.conf import settings

SUPERVISED = "LABELR_SUPERVISED"


def start(*arguments: str) -> subprocess.Popen[bytes]:
    """Runs `python -m` with these arguments, on this very installation and data folder.

    Closing the child's standard input asks it to stop; see `when_dismissed`.
    """
    return subprocess.Popen(
        [sys.executable, "-m", *arguments],
        # `-m` imports from the working folder, where the user may keep a folder `annotations`.
        cwd=Path(__file__).parents[2],
        env={**os.environ, SUPERVISED: "1", "LABELR_DATA_DIR": str(settings.DATA_DIR)},
        stdin=subprocess.PIPE,
    )


def stop(child: subprocess.Popen[bytes], seconds: float) -> None:
    """Asks the child to stop, and kills it with its family if it has not done so in time."""
    with suppress(subprocess.TimeoutExpired):
        child.communicate(timeout=seconds)
    if child.poll() is None:
        kill_family(child.pid)
    child.wait()


def kill_family(pid: int) -> None:
    """Kills a process with whatever it started."""
    with suppress(psutil.Error):
        head = psutil.Process(pid)
        for process in [*head.children(recursive=True), head]:
            with suppress(psutil.Error):
                process.kill()


def die() -> None:
    kill_family(os.getpid())


def when_dismissed(act: Callable[[], object]) -> bool:
    """Acts once the Labelr process that started this one asks it to stop, or is gone.

    Returns whether there is such a process. A signal would not do: on Windows it kills at once.
    """
    if not os.environ.pop(SUPERVISED, ""):
        return False
    # On Windows, a library that looks at standard input as it loads hangs while that is read.
    pipe = os.dup(0)
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)

    def watch() -> None:
        with suppress(OSError):
            os.read(pipe, 1)
        act()

    threading.Thread(target=watch, daemon=True).start()
    return True


def when_gone(pid: int, act: Callable[[], object]) -> None:
    def watch() -> None:
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        act()

    threading.Thread(target=watch, daemon=True).start()


def when_told_to_stop(act: Callable[[], object]) -> None:
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"):
        number = getattr(signal, name, None)
        # Under nohup the hang-up is ignored on purpose.
        if number and not (name == "SIGHUP" and signal.getsignal(number) == signal.SIG_IGN):
            signal.signal(number, lambda *_: act())
