"""Times calls and keeps their figures."""

import statistics
import time

REPEATS = 5

timings = {}


def timed(kind, name, call, prepare=tuple, repeats=REPEATS):
    """`prepare` gives each call its arguments, off the clock. Returns the last call's answer."""
    ms = []
    for _ in range(repeats):
        arguments = prepare()
        start = time.perf_counter()
        answer = call(*arguments)
        ms.append((time.perf_counter() - start) * 1000)
    assert name not in timings, name
    timings[name] = {"kind": kind, "ms": statistics.median(ms), "first": ms[0], "queries": None}
    return answer
