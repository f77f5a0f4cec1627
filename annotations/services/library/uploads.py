"""Takes an uploaded replay or zip, and has a worker import it: one job for each replay."""

import hashlib
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO

from django.contrib.auth.models import User
from django.core.files.base import ContentFile, File
from django.core.files.storage import default_storage
from django.db.models import Count, QuerySet

from annotations.models import Job, Project
from annotations.models.jobs import UPLOAD_GONE
from annotations.replays import MAX_FILE_BYTES, SAMPLE_REPLAY, ReplayError, find_in_upload
from annotations.services import jobs
from annotations.services.errors import Refused, TooLarge
from annotations.services.library import ingest

IMPORT, UNPACK = "annotations.import_replay", "annotations.unpack_zip"
MAX_ZIP_BYTES = 2**30
SHOWN_FAILURES = 50


def accept(*, project: Project, user: User, file: "File[bytes]") -> Job:
    """Once this returns, the file is safe in storage and its job is on record."""
    name = file.name or "replay"
    is_zip = name.lower().endswith(".zip") or file.read(2) == b"PK"
    limit = MAX_ZIP_BYTES if is_zip else MAX_FILE_BYTES
    if file.size > limit:
        raise TooLarge("too_large", f"{name} is larger than the limit of {limit >> 20:,} MB.")
    file.seek(0)
    if is_zip:
        return enqueue(UNPACK, project, user, name, {"file": stage(file)})
    return _accept_replay(project, user, name, file.read())


def accept_sample(*, project: Project, user: User) -> Job:
    return _accept_replay(project, user, "Scripted sample.SC2Replay", SAMPLE_REPLAY.read_bytes())


def _accept_replay(
    project: Project, user: User | None, name: str, data: bytes, key: str = ""
) -> Job:
    payload = {"file": stage(ContentFile(data)), "sha256": hashlib.sha256(data).hexdigest()}
    return enqueue(IMPORT, project, user, name, payload, key)


def stage(file: "File[bytes]") -> str:
    return default_storage.save(f"uploads/{uuid.uuid4().hex}", file)


def enqueue(
    task: str,
    project: Project,
    user: User | None,
    name: str,
    payload: Mapping[str, object],
    key: str = "",
) -> Job:
    name = ingest.storable(name[-255:], 255)
    return jobs.enqueue(
        task=task,
        queue="imports",
        title=name,
        project=project,
        created_by=user,
        payload={**payload, "name": name},
        key=key,
    )


@contextmanager
def staged_file(job: Job) -> Iterator[IO[bytes]]:
    """The job's upload. If the block refuses it, it is thrown away, and the job keeps the cause."""
    if "error" in job.payload:
        raise Refused(job.payload["error"], job.payload["message"])
    try:
        if not default_storage.exists(job.payload["file"]):
            raise Refused("upload_gone", UPLOAD_GONE)
        with default_storage.open(job.payload["file"]) as file:
            yield file
    except Refused as refusal:
        fault = {"error": refusal.code, "message": refusal.message}
        problems = refusal.details and {"problems": refusal.details}
        Job.objects.filter(id=job.id).update(payload=job.payload | fault, result=problems)
        default_storage.delete(job.payload["file"])
        raise


def import_staged(job: Job) -> dict[str, object]:
    assert job.project is not None
    # An earlier attempt may have stored it, and then removed the upload.
    removed = "error" not in job.payload and not default_storage.exists(job.payload["file"])
    if removed and (replay := job.project.replays.filter(sha256=job.payload["sha256"]).first()):
        return {"replay": replay.id, "sha256": replay.sha256, "created": True}
    with staged_file(job) as file:
        name, data = job.payload["name"], file.read()
        stored = ingest.store_replay(project=job.project, name=name, data=data)
    default_storage.delete(job.payload["file"])
    return {"replay": stored.replay.id, "sha256": stored.replay.sha256, "created": stored.created}


def unpack_staged(job: Job) -> dict[str, object]:
    """Gives each replay in the zip its own job, so that a bad one stops no other."""
    project, staged = job.project, job.payload["file"]
    assert project is not None
    members = project.jobs.filter(task=IMPORT, key__startswith=f"{job.id}/")
    if default_storage.exists(staged):
        queued_before = set(members.values_list("key", flat=True))
        with default_storage.open(staged) as file:
            for index, entry in enumerate(find_in_upload(file, job.payload["name"])):
                if (key := f"{job.id}/{index}") in queued_before:
                    continue
                try:
                    _accept_replay(project, job.created_by, entry.name, entry.read(), key)
                except ReplayError as error:
                    fault = {"error": error.code, "message": error.message}
                    enqueue(IMPORT, project, job.created_by, entry.name, fault, key)
                jobs.report(job, file.tell() / max(file.size, 1))
        default_storage.delete(staged)
    elif not members.exists():
        raise Refused("upload_gone", UPLOAD_GONE)
    return {"jobs": list(members.order_by("id").values_list("id", flat=True))}


@dataclass(frozen=True)
class Status:
    """How one person's recent uploads stand."""

    waiting: int
    added: int
    known: int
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
    recent = project.jobs.filter(task__in=(IMPORT, UNPACK), created_by=user, id__gt=after_job)
    states = dict(recent.order_by().values_list("state").annotate(Count("id")))
    done = recent.filter(task=IMPORT, state=Job.State.DONE)
    return Status(
        waiting=states.get(Job.State.QUEUED, 0) + states.get(Job.State.RUNNING, 0),
        added=done.filter(result__created=True).count(),
        known=done.filter(result__created=False).count(),
        failed=states.get(Job.State.FAILED, 0),
        failures=recent.filter(state=Job.State.FAILED)[:SHOWN_FAILURES],
        last_job=recent.values_list("id", flat=True).first() or after_job,
    )
