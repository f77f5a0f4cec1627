"""Working folders that the next run clears away, if the process that made one was killed."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.core.files import locks

PREFIX, OWNER = ".labelr-backup-", "in-use"


def clear_abandoned(parent: Path) -> None:
    for folder in parent.glob(f"{PREFIX}*"):
        with suppress(OSError):
            with (folder / OWNER).open("r+b") as file:
                # A lock dies with its process. The file is empty until its maker has the lock.
                abandoned = locks.lock(file, locks.LOCK_EX | locks.LOCK_NB) and file.read(1)
            if abandoned:
                shutil.rmtree(folder)


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    clear_abandoned(parent)
    with (
        tempfile.TemporaryDirectory(
            dir=parent, prefix=PREFIX, ignore_cleanup_errors=True
        ) as folder,
        Path(folder, OWNER).open("wb", buffering=0) as file,
    ):
        locks.lock(file, locks.LOCK_EX)
        file.write(b"\n")
        yield Path(folder)
