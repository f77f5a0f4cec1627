"""Notices replays and zips as they appear in folders, once whoever writes them has finished."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from annotations.replays.finding import candidates
from labelr.cli.importing import Outcome

LOOK_EVERY_SECONDS = 2.0
LOOKS_BEFORE_COMPLAINT = 10

Stamp = tuple[int, int]


def watch(
    folders: Sequence[Path],
    take: Callable[[list[Path]], Iterable[Outcome]],
    pause: Callable[[float], object] = time.sleep,
) -> Iterator[list[Outcome]]:
    """Polls for ever, and yields the outcomes of files that are unchanged since the last poll.

    A file that cannot be read may still be being written. So it is tried again when it
    changes, and reported only after it has stayed unchanged for a while.
    """
    before = _stamps(folders)
    taken: dict[Path, Stamp] = {}
    failing: dict[Path, tuple[Outcome, int]] = {}
    while True:
        pause(LOOK_EVERY_SECONDS)
        now = _stamps(folders)
        ready = [
            path for path, stamp in now.items() if before.get(path) == stamp != taken.get(path)
        ]
        taken.update((path, now[path]) for path in ready)
        failing = {
            path: (outcome, looks + 1)
            for path, (outcome, looks) in failing.items()
            if now.get(path) == taken[path] and looks < LOOKS_BEFORE_COMPLAINT
        }
        news = [outcome for outcome, looks in failing.values() if looks == LOOKS_BEFORE_COMPLAINT]
        for outcome in take(ready) if ready else ():
            if outcome.state == "failed" and Path(outcome.name) in taken:
                failing[Path(outcome.name)] = outcome, 0
            else:
                news.append(outcome)
        before = now
        yield news


def _stamps(folders: Sequence[Path]) -> dict[Path, Stamp]:
    stamps = {}
    for folder in folders:
        for path in candidates(folder):
            with suppress(OSError):  # It was renamed or deleted just now.
                about = path.stat()
                stamps[path] = about.st_size, about.st_mtime_ns
    return stamps
