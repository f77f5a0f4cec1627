"""Writes and reads the zip of a backup."""

import json
import os
import re
import shutil
import tempfile
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from django.conf import settings
from django.contrib.auth.models import User
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import DEFAULT_DB_ALIAS as MAIN
from django.db import transaction
from django.utils import timezone

from annotations.models import Job, Project, Replay, Submission
from annotations.services.errors import Conflict, Refused
from annotations.services.library import files
from annotations.services.ops import housekeeping
from labelr import boot
from labelr.backup import tables

FORMAT = 1
MANIFEST, DATABASE = "manifest.json", "labelr.sqlite3"
STORED_FILE = re.compile(r"files/((?:[\w-]+/)+\w[\w.-]*)", re.ASCII)


@dataclass(frozen=True)
class Contents:
    projects: int
    users: int
    replays: int
    submissions: int
    missing: list[str]
    """Replay files that the installation had lost before it was backed up."""

    def __str__(self) -> str:
        return (
            f"projects: {self.projects:,}, users: {self.users:,}, replays: {self.replays:,}, "
            f"submissions: {self.submissions:,}"
        )


def contents(missing: list[str]) -> Contents:
    counts = (model._base_manager.count() for model in (Project, User, Replay, Submission))
    projects, users, replays, submissions = counts
    return Contents(projects, users, replays, submissions, missing)


def needed_files() -> list[str]:
    """Uploads come first, because a worker may be about to import and remove them."""
    hashes = Replay.objects.order_by().values_list("sha256", flat=True).distinct()
    uploads = housekeeping.files_of(Job.objects.exclude(state=Job.State.DONE))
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


def back_up(target: Path) -> Contents:
    """Safe while people work. The target is replaced only by a whole backup."""
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".labelr-backup-") as scratch:
        draft, database = Path(scratch, "backup.zip"), Path(scratch, DATABASE)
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
        draft.replace(target)
    return found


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
    if User.objects.exists() or Replay.objects.exists():
        raise Conflict(
            "not_empty",
            "This installation already has users or replays, and a restore would replace them. "
            "Point LABELR_DATA_DIR at a new folder, or DATABASE_URL at an empty database.",
        )


def restore(source: Path) -> Contents:
    """The rows come last, in one transaction, so a restore that was cut short can be run again."""
    require_empty()
    try:
        with ZipFile(source) as archive:
            return restore_from(archive)
    except (BadZipFile, EOFError, json.JSONDecodeError, zlib.error) as error:
        raise Refused("bad_backup", f"{source} is damaged, or no Labelr backup: {error}.") from None


def restore_from(archive: ZipFile) -> Contents:
    if not {MANIFEST, DATABASE} <= set(archive.namelist()):
        raise BadZipFile("it holds no database")
    about = json.loads(archive.read(MANIFEST))
    if about["format"] > FORMAT:
        raise Refused("newer_data", "A newer Labelr made this backup. Install that release.")
    with (
        tempfile.TemporaryDirectory(dir=settings.DATA_DIR) as scratch,
        tables.side_database(Path(archive.extract(DATABASE, scratch))) as side,
    ):
        boot.migrate(side)
        for member in archive.namelist():
            if match := STORED_FILE.fullmatch(member):
                with archive.open(member) as file:
                    default_storage.save(match[1], File(file))
        with transaction.atomic():
            require_empty()
            tables.copy_all(side, MAIN)
    return contents(about["missing"])
