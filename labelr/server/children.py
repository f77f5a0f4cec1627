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

PARENT = "LABELR_PARENT_PID"


def start(*arguments: str) -> subprocess.Popen[bytes]:
    """Runs `python -m` with these arguments, on this very installation and data folder."""
    return subprocess.Popen(
        [sys.executable, "-m", *arguments],
        # `-m` imports from the working folder, where the user may keep a folder `annotations`.
        cwd=Path(__file__).parents[2],
        env={**os.environ, PARENT: str(os.getpid()), "LABELR_DATA_DIR": str(settings.DATA_DIR)},
        stdin=subprocess.DEVNULL,
    )


def kill(child: subprocess.Popen[bytes]) -> None:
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


def when_orphaned(act: Callable[[], object]) -> None:
    """Acts once the Labelr process that started this one, if one did, is gone."""
    if PARENT in os.environ:
        when_gone(int(os.environ.pop(PARENT)), act)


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
