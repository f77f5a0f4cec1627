"""Writes and reads the zip of a backup."""

import json
import os
import re
import shutil
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from django.conf import settings
from django.contrib.auth.models import User
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import DEFAULT_DB_ALIAS as MAIN
from django.db import connections, transaction
from django.utils import timezone

from annotations.models import Job, Project, PseudonymKeys, Replay, Submission
from annotations.services.errors import Conflict, Refused
from annotations.services.library import files, staging
from labelr import boot
from labelr.backup import tables
from labelr.backup.scratch import scratch_folder

FORMAT = 1
MANIFEST, DATABASE = "manifest.json", "labelr.sqlite3"
MOST_NAMED = 20
STORED_FILE = re.compile(r"files/((?:[\w-]+/)+\w[\w.-]*)", re.ASCII)


@dataclass(frozen=True)
class Contents:
    projects: int
    users: int
    replays: int
    submissions: int
    missing: list[str]
    """Replay files that the installation had lost before it was backed up."""

    def about_missing(self) -> str:
        """Names the replays whose files are missing."""
        hashes = [Path(name).stem for name in self.missing[:MOST_NAMED]]
        rows = Replay.objects.filter(sha256__in=hashes).values_list("project__name", "file_name")
        lines = [f"  {project}: {name}" for project, name in rows]
        if len(self.missing) > MOST_NAMED:
            lines.append(f"  and {len(self.missing) - MOST_NAMED:,} more")
        return "\n".join([f"Replay files that are missing: {len(self.missing):,}", *lines])

    def __str__(self) -> str:
        return (
            f"projects: {self.projects:,}, users: {self.users:,}, replays: {self.replays:,}, "
            f"submissions: {self.submissions:,}"
        )


@dataclass(frozen=True)
class Restored:
    contents: Contents
    had_pseudonym_keys: bool


def contents(missing: list[str]) -> Contents:
    counts = (model._base_manager.count() for model in (Project, User, Replay, Submission))
    projects, users, replays, submissions = counts
    return Contents(projects, users, replays, submissions, missing)


def needed_files() -> list[str]:
    """Uploads come first, because a worker may be about to import and remove them."""
    hashes = Replay.objects.order_by().values_list("sha256", flat=True).distinct()
    uploads = staging.paths_of(Job.objects.exclude(state=Job.State.DONE))
    return [*uploads, *map(files.path_of, hashes)]


def add_files(archive: ZipFile, names: Iterable[str]) -> set[str]:
    """Adds those that are not in yet, and returns the ones that are gone."""
    present, gone = set(archive.namelist()), set()
    for name in dict.fromkeys(names):
        if f"files/{name}" in present:
            continue
        try:
            with default_storage.open(name) as file, archive.open(f"files/{name}", "w") as out:
                shutil.copyfileobj(file, out)
        except FileNotFoundError:
            gone.add(name)
    return gone


def is_empty() -> bool:
    return not (User.objects.exists() or Replay.objects.exists())


def back_up(target: Path) -> tuple[Path, Contents]:
    """Safe while people work. Returns the file that it wrote: the target is replaced only by a
    backup that lacks nothing."""
    if is_empty():
        raise Refused(
            "no_data",
            f"The installation at {settings.DATA_DIR} has no accounts and no replays, so no backup "
            "was written. Check LABELR_DATA_DIR and DATABASE_URL.",
        )
    with scratch_folder(target.parent) as scratch:
        draft, database = scratch / "backup.zip", scratch / DATABASE
        draft.touch(mode=0o600)
        with ZipFile(draft, "w") as archive:
            with tables.side_database(database) as side:
                boot.migrate(side)
                found = copy_one_moment(archive, side)
            archive.write(database, DATABASE)  # Not deflated: nearly all of it is packed values.
            about = {"format": FORMAT, "made_at": timezone.now().isoformat(), **vars(found)}
            archive.writestr(MANIFEST, json.dumps(about))
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        if found.missing and target.exists():
            target = target.with_stem(f"{target.stem}.incomplete")
        draft.replace(target)
    return target, found


def copy_one_moment(archive: ZipFile, side: str) -> Contents:
    gone = add_files(archive, needed_files())
    while True:
        with tables.snapshot():
            missing = add_files(archive, needed_files())
            # A file that went only after this moment would be lost. A later moment has what
            # became of it: the replay that an upload turned into, or the row's deletion.
            if missing <= gone:
                with transaction.atomic(side):
                    tables.copy_all(MAIN, side)
                return contents(sorted(name for name in missing if name.startswith("replays/")))
        gone |= missing


def require_empty() -> None:
    if not is_empty():
        raise Conflict(
            "not_empty",
            "This installation already has users or replays, and a restore would replace them. "
            "Point LABELR_DATA_DIR at a new folder, or DATABASE_URL at an empty database.",
        )


def restore(source: Path) -> Restored:
    """The rows come last, in one transaction, so a restore that was cut short can be run again."""
    require_empty()
    try:
        with ZipFile(source) as archive:
            return restore_from(archive)
    except (BadZipFile, EOFError, json.JSONDecodeError, zlib.error) as error:
        raise Refused("bad_backup", f"{source} is damaged, or no Labelr backup: {error}.") from None


@contextmanager
def files_restored(archive: ZipFile) -> Iterator[None]:
    """If the restore fails, the files that it brought go again."""
    brought = []
    try:
        for match in filter(None, map(STORED_FILE.fullmatch, archive.namelist())):
            if not default_storage.exists(match[1]):
                brought.append(match[1])
            with archive.open(match[0]) as file:
                default_storage.save(match[1], File(file))
        yield
    except BaseException:
        if is_empty():  # Else its rows are in, or someone has begun to use the installation.
            for name in brought:
                default_storage.delete(name)
        raise


def restore_from(archive: ZipFile) -> Restored:
    if not {MANIFEST, DATABASE} <= set(archive.namelist()):
        raise BadZipFile("it holds no database")
    about = json.loads(archive.read(MANIFEST))
    if about["format"] > FORMAT:
        raise Refused("newer_data", "A newer Labelr made this backup. Install that release.")
    with (
        scratch_folder(settings.DATA_DIR) as scratch,
        tables.side_database(Path(archive.extract(DATABASE, scratch))) as side,
    ):
        had_keys = PseudonymKeys._meta.db_table in connections[side].introspection.table_names()
        boot.migrate(side)
        with files_restored(archive), transaction.atomic():
            require_empty()
            tables.copy_all(side, MAIN)
    hashes = Replay.objects.order_by().values_list("sha256", flat=True).distinct()
    present = {name.removeprefix("files/") for name in archive.namelist()}
    return Restored(contents(sorted(set(map(files.path_of, hashes)) - present)), had_keys)
