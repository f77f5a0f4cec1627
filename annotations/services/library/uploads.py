"""Takes an uploaded replay or zip, and has a worker import it: one job for each replay."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from os import SEEK_END

from django.contrib.auth.models import User
from django.core.files.base import ContentFile, File
from django.db.models import Count, QuerySet

from annotations.models import Job, Project, Upload
from annotations.replays import (
    MAX_FILE_BYTES,
    SAMPLE_REPLAY,
    Entry,
    ReplayError,
    find_in_upload,
    find_replays,
)
from annotations.services import jobs
from annotations.services.errors import NotFound, TooLarge
from annotations.services.library import columns, game_folder, ingest, staging

IMPORT, UNPACK = "annotations.import_replay", "annotations.unpack_zip"
FOLDER = "annotations.import_folder"
MAX_ZIP_BYTES = 2**30
SHOWN_FILES = 50


def accept(*, project: Project, user: User, file: "File[bytes]", folder: str = "") -> Job:
    """Once this returns, the file is safe in storage and its job is on record."""
    name = file.name or "replay"
    is_zip = name.lower().endswith(".zip") or file.read(2) == b"PK"
    limit = MAX_ZIP_BYTES if is_zip else MAX_FILE_BYTES
    if file.size > limit:
        raise TooLarge("too_large", f"{name} is larger than the limit of {limit >> 20:,} MB.")
    file.seek(0)
    task = UNPACK if is_zip else IMPORT
    return staging.enqueue(
        [staging.stage(file, f"{folder}/{name}" if folder else name)],
        task=task,
        project=project,
        user=user,
    )


def accept_sample(*, project: Project, user: User) -> Job:
    file = ContentFile(SAMPLE_REPLAY.read_bytes(), "Scripted sample.SC2Replay")
    return accept(project=project, user=user, file=file)


def import_staged(job: Job) -> dict[str, object]:
    assert job.project is not None
    if job.result and "replay" in job.result:
        return dict(job.result)  # An earlier attempt got as far as removing the upload.
    upload = job.uploads.get()
    with staging.opened(upload) as file:
        stored = ingest.store_replay(project=job.project, name=upload.name, data=file.read())
    replay = stored.replay
    result = {"replay": replay.id, "sha256": replay.sha256, "created": stored.created}
    if stored.twin:
        result["twin_of"] = replay.file_name
    staging.discard(upload, result)
    return result


def unpack_staged(job: Job) -> dict[str, object]:
    if job.result and "jobs" in job.result:
        return dict(job.result)
    pack = job.uploads.get()
    with staging.opened(pack) as file:
        size = max(file.seek(0, SEEK_END), 1)
        entries = enumerate(find_in_upload(file, pack.name))
        result = _share_out(job, ((index, entry, file.tell() / size) for index, entry in entries))
    staging.discard(pack, result)
    return result


def accept_game_folder(*, project: Project, user: User) -> Job:
    """The caller sees to it that this computer is the person's own."""
    title = "StarCraft II's replay folder"
    return staging.enqueue([], task=FOLDER, project=project, user=user, title=title, key="1")


def import_game_folder(job: Job) -> dict[str, object]:
    if not (folder := game_folder.find()):
        raise NotFound("not_found", "StarCraft II's replay folder is no longer there.")
    return _share_out(
        job,
        (
            (hashlib.sha256(entry.name.encode()).hexdigest(), entry, index / folder.replays)
            for index, entry in enumerate(find_replays(folder.path))
        ),
    )


def _share_out(job: Job, entries: Iterable[tuple[object, Entry, float]]) -> dict[str, object]:
    """Gives each replay its own job, so that a bad one stops no other.

    Each comes with a mark that is the same in another attempt, and with the progress so far.
    """
    assert job.project is not None
    members = job.project.jobs.filter(task=IMPORT, key__startswith=f"{job.id}/")
    queued_before = set(members.values_list("key", flat=True))
    for mark, entry, progress in entries:
        if (key := f"{job.id}/{mark}") not in queued_before:
            staging.enqueue(
                [_member(entry)], task=IMPORT, project=job.project, user=job.created_by, key=key
            )
            jobs.report(job, progress)
    return {"jobs": list(members.order_by("id").values_list("id", flat=True))}


def _member(entry: Entry) -> Upload:
    try:
        return staging.stage(ContentFile(entry.read()), entry.name)
    except ReplayError as error:
        name = columns.storable(entry.name[-255:], 255)
        return Upload(name=name, error_code=error.code, error=error.message)


@dataclass(frozen=True)
class Status:
    """How one person's recent uploads stand."""

    waiting: int
    added: int
    known: int
    twins: QuerySet[Job]
    """Those of the known that were someone else's file of a stored game."""
    failed: int
    failures: QuerySet[Job]
    last_job: int

    @property
    def ended(self) -> int:
        return self.added + self.known + self.failed

    @property
    def total(self) -> int:
        return self.ended + self.waiting


def status(*, project: Project, user: User, after_job: int) -> Status:
    recent = project.jobs.filter(
        task__in=(IMPORT, UNPACK, FOLDER), created_by=user, id__gt=after_job
    )
    states = dict(recent.order_by().values_list("state").annotate(Count("id")))
    done = recent.filter(task=IMPORT, state=Job.State.DONE)
    return Status(
        waiting=states.get(Job.State.QUEUED, 0) + states.get(Job.State.RUNNING, 0),
        added=done.filter(result__created=True).count(),
        known=done.filter(result__created=False).count(),
        twins=done.filter(result__has_key="twin_of")[:SHOWN_FILES],
        failed=states.get(Job.State.FAILED, 0),
        failures=recent.filter(state=Job.State.FAILED)[:SHOWN_FILES],
        last_job=recent.values_list("id", flat=True).first() or after_job,
    )
