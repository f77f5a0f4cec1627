"""Uploaded files while they wait for a worker: replays, zips, annotations and batches alike."""

import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import IO

from django.contrib.auth.models import User
from django.core.files.base import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotations.models import Job, Project, Upload
from annotations.models.uploads import UPLOAD_GONE, UPLOADS_KEPT
from annotations.services import jobs
from annotations.services.errors import Refused
from annotations.services.library.columns import storable

FOLDER = "uploads"


def stage(file: "File[bytes]", name: str) -> Upload:
    """Puts the file in storage. `enqueue` then stores the row."""
    path = default_storage.save(f"{FOLDER}/{uuid.uuid4().hex}", file)
    return Upload(name=storable(name[-255:], 255), path=path)


@transaction.atomic
def enqueue(
    uploads: Sequence[Upload],
    *,
    task: str,
    project: Project | None,
    user: User | None,
    payload: Mapping[str, object] | None = None,
    queue: str = "imports",
    title: str = "",
    key: str = "",
) -> Job:
    """A job that finds these under `job.uploads`. By default it is named after the first."""
    job = jobs.enqueue(
        task=task,
        queue=queue,
        title=title or uploads[0].name,
        project=project,
        created_by=user,
        payload=payload or {},
        key=key,
    )
    for upload in uploads:
        upload.job = job
    Upload.objects.bulk_create(uploads)
    return job


@contextmanager
def opened(upload: Upload) -> Iterator[IO[bytes]]:
    """If the block refuses the file, it is thrown away, and its row keeps the cause."""
    if upload.error_code:
        raise Refused(upload.error_code, upload.error)
    try:
        if not upload.path or not default_storage.exists(upload.path):
            raise Refused("upload_gone", UPLOAD_GONE)
        with default_storage.open(upload.path) as file:
            yield file
    except Refused as refusal:
        upload.error_code, upload.error = refusal.code, refusal.message.replace("\0", "")
        discard(upload, refusal.details and {"problems": refusal.details})
        raise


def discard(upload: Upload, result: object) -> None:
    """Throws the file away. Its job keeps `result`, for an attempt that comes after this one."""
    with transaction.atomic():
        Job.objects.filter(id=upload.job_id).update(result=result)
        Upload.objects.filter(id=upload.id).update(
            path="", error_code=upload.error_code, error=upload.error
        )
    if upload.path:
        default_storage.delete(upload.path)


def paths_of(owners: QuerySet[Job]) -> list[str]:
    """The files that these jobs still have, in the order in which workers will take them."""
    kept = Upload.objects.filter(job__in=owners.order_by()).exclude(path="")
    return list(kept.order_by("job", "id").values_list("path", flat=True))


def tidy() -> None:
    """An upload outlives its failed or cancelled job by a week, so that the job can be retried."""
    old = timezone.now() - UPLOADS_KEPT
    wanted = set(paths_of(Job.objects.filter(state__in=jobs.UNFINISHED)))
    with suppress(FileNotFoundError):
        for path in {f"{FOLDER}/{name}" for name in default_storage.listdir(FOLDER)[1]} - wanted:
            if default_storage.get_modified_time(path) < old:
                default_storage.delete(path)
