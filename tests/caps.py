"""Runs code under a cap on memory and CPU time, to show that a limit bites before they are spent.

with capped(megabytes=50, seconds=2):
    answer = client.post(url, bomb)

Build the input, and import what the code needs, before the block.
"""

import gc
import signal
import sys
from contextlib import ExitStack, contextmanager

import psutil
import pytest


@contextmanager
def capped(*, megabytes, seconds):
    """Beyond `megabytes` more than the process has now, an allocation raises MemoryError. Beyond
    `seconds` of CPU time, which a busy machine does not stretch, the test fails."""
    if sys.platform != "linux":
        pytest.skip("only Linux can cap a process's memory")
    import resource

    def overdue(*_):
        pytest.fail(f"This took more than {seconds} s of CPU time.")

    gc.collect()
    before = resource.getrlimit(resource.RLIMIT_DATA)
    most = psutil.Process().memory_info().data + megabytes * 2**20
    with ExitStack() as undo:
        undo.callback(signal.signal, signal.SIGPROF, signal.signal(signal.SIGPROF, overdue))
        undo.callback(signal.setitimer, signal.ITIMER_PROF, 0)
        undo.callback(resource.setrlimit, resource.RLIMIT_DATA, before)
        resource.setrlimit(resource.RLIMIT_DATA, (most, before[1]))
        signal.setitimer(signal.ITIMER_PROF, seconds)
        yield
