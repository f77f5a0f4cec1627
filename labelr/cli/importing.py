"""Imports many replays with a pool of processes, in flat memory."""

import hashlib
import multiprocessing
import os
import signal
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from typing import Literal

from annotations.replays import Entry, ReplayError
from annotations.services.errors import Refused
from labelr import boot
from labelr.cli import terminal
from labelr.server import children

AHEAD_PER_WORKER = 4


@dataclass(frozen=True)
class Outcome:
    name: str
    state: Literal["added", "known", "failed"]
    message: str = ""


Pending = tuple[str, bytes, Future[Outcome]]


def import_replays(
    entries: Iterable[Entry], *, project_id: int, known: set[str], workers: int
) -> Iterator[Outcome]:
    """Store each entry whose SHA-256 is not `known`. Every replay is its own transaction."""
    pool = _Pool(project_id, workers)
    try:
        for entry in entries:
            try:
                data = entry.read()
            except ReplayError as error:
                yield Outcome(entry.name, "failed", error.message)
                continue
            if hashlib.sha256(data).hexdigest() in known:
                yield Outcome(entry.name, "known")
            else:
                pool.submit(entry.name, data)
                yield from pool.drain(leave=workers * AHEAD_PER_WORKER)
        yield from pool.drain(leave=0)
    finally:
        pool.executor.shutdown(cancel_futures=True)


class _Pool:
    """A process pool that outlives a file that kills its process, and names that file."""

    def __init__(self, project_id: int, workers: int) -> None:
        self.project_id, self.workers = project_id, workers
        self.pending: deque[Pending] = deque()
        self._restart()

    def _restart(self) -> None:
        spawn = multiprocessing.get_context("spawn")
        self.executor = ProcessPoolExecutor(self.workers, spawn, _start_child, (os.getpid(),))

    def submit(self, name: str, data: bytes) -> None:
        try:
            future = self.executor.submit(_store, self.project_id, name, data)
        except BrokenProcessPool as error:
            future = Future()
            future.set_exception(error)
        self.pending.append((name, data, future))

    def drain(self, leave: int) -> Iterator[Outcome]:
        while len(self.pending) > leave:
            if isinstance(self.pending[0][2].exception(), BrokenProcessPool):
                yield from self._retry_singly()
            else:
                yield self.pending.popleft()[2].result()

    def _retry_singly(self) -> Iterator[Outcome]:
        self.executor.shutdown()
        self._restart()
        while self.pending:
            name, data, _ = self.pending.popleft()
            try:
                yield self.executor.submit(_store, self.project_id, name, data).result()
            except BrokenProcessPool:
                yield Outcome(name, "failed", "The process that read this file died.")
                self._restart()


def _start_child(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    children.when_gone(parent, children.die)
    boot.set_up()
    terminal.show_compiling()


def _store(project_id: int, name: str, data: bytes) -> Outcome:
    from annotations.models import Project
    from annotations.services.library.ingest import store_replay

    try:
        stored = store_replay(project=Project(id=project_id), name=name, data=data)
    except Refused as refusal:
        return Outcome(name, "failed", refusal.message)
    if stored.twin:
        message = f"Another person's file of the same game as {stored.replay.file_name}, so it is"
        return Outcome(name, "known", f"{message} stored once.")
    return Outcome(name, "added" if stored.created else "known")
