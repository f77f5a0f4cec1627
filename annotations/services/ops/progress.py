"""Lets a long migration say how far it is, in a terminal or a log."""

import sys
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")

EVERY_SECONDS = 2


def counted(items: Iterable[Item], total: int, what: str) -> Iterator[Item]:
    """Yields the items, and every few seconds prints a line such as "replays: 1,200 of 50,000"."""
    said = time.monotonic()
    for done, item in enumerate(items):
        if time.monotonic() - said >= EVERY_SECONDS:
            print(f"    {what}: {done:,} of {total:,}", file=sys.stderr, flush=True)
            said = time.monotonic()
        yield item
