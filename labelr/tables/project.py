"""A project's stored games as tables, with people's labels and the project's models."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, TypeVar

from annotations.analysis import tables
from annotations.analysis.frames import Sheet
from annotations.replays import Game
from annotations.services.errors import Refused
from labelr import boot
from labelr.tables.data import Data
from labelr.tables.source import Unread, with_progress

if TYPE_CHECKING:
    from labelr.tables.readings import Readings

_T = TypeVar("_T")
_BULKY = ("actions", "units", "cameras")
_LABELLED = ("players", "benchmarks")
_FACTS = tuple(name for name in tables.TABLES if name not in (*_BULKY, *_LABELLED))


def open_project(name: str, search: str, progress: bool | None) -> Data:
    def opened() -> "Readings":
        boot.start()
        from annotations.services.projects import projects
        from annotations.services.questions.search import BadQuery
        from labelr.tables.readings import Readings

        try:
            return Readings(projects.named(name), search=search)
        except BadQuery as mistake:
            raise mistake.error from None

    try:
        readings = _in_django(opened)
        message = "Labelr could not analyse this game. The log has more."
        unread = [Unread(file, "not_rebuilt", message) for file in readings.failed]
        return Data(_Stored(readings, progress), unread)
    except Refused as error:
        raise (LookupError if error.status == 404 else RuntimeError)(error.message) from None


def _in_django(work: Callable[[], _T]) -> _T:
    """A notebook's thread runs an event loop, and Django refuses to query in such a thread."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(_and_close, work).result()
    return work()


def _and_close(work: Callable[[], _T]) -> _T:
    from django.db import connections

    try:
        return work()
    finally:
        connections.close_all()


class _Stored:
    """One pass over the games serves all tables that need the same work, and so they agree."""

    def __init__(self, readings: "Readings", progress: bool | None) -> None:
        self.readings, self.progress = readings, progress
        self.replays: Sequence[str] = readings.replays
        self.layers, self.definitions = readings.layers, readings.definitions
        self.waiting: dict[str, dict[str, Sheet]] = {}

    def sheets(self, table: str) -> dict[str, Sheet]:
        if table not in self.waiting:
            labelled = (*_LABELLED, *(f"layer {name}" for name in self.layers))
            names = next((group for group in (labelled, _FACTS) if table in group), (table,))
            found: dict[str, dict[str, Sheet]] = {name: {} for name in names}
            for reading in with_progress(
                self._all(names == labelled), len(self.replays), self.progress
            ):
                for name in names:
                    found[name][reading.game.sha256] = reading.sheet(name)
            self.waiting |= found
        return self.waiting.pop(table)

    def _all(self, labelled: bool) -> Iterator[tables.LabelledGame]:
        batches = self.readings.batches(labelled)
        while (batch := _in_django(lambda: next(batches, None))) is not None:
            yield from batch

    def game(self, replay: str) -> Game | None:
        return _in_django(lambda: self.readings.game(replay))
