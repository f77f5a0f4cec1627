"""Predictions for many replays, as a job that resumes where it stopped."""

import json
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import timedelta
from functools import partial

from django.contrib.auth.models import User
from django.core.files.base import File
from django.db.models import QuerySet
from django.utils import timezone

from annotations.models import Job, Project, Replay
from annotations.replays import find_in_upload
from annotations.services import jobs
from annotations.services.errors import NotFound, Refused, TooLarge
from annotations.services.library import staging, uploads
from models_ml.models import BatchResult
from models_ml.services.prediction import Failure, Outcome, Predictor, Unread, withhold_blind

TASK = "models_ml.predict"
MOST_BYTES = uploads.MAX_ZIP_BYTES
MOST_WAITING = 10
SAVE_EVERY = 20
KEPT_FOR = timedelta(days=7)


def start(
    *,
    user: User,
    project: Project | None,
    predictor: Predictor,
    files: Sequence["File[bytes]"] = (),
    replay_ids: Sequence[int] = (),
) -> Job:
    """For uploaded replays and zips, then replays of the project. The models are fixed now."""
    if sum(file.size for file in files) > MOST_BYTES:
        raise TooLarge("too_large", f"A batch may hold at most {MOST_BYTES >> 20:,} MB. Split it.")
    own = Job.objects.filter(task=TASK, created_by=user, state=Job.State.QUEUED)
    if own.count() >= MOST_WAITING:
        raise Refused("too_many_batches", f"You have {MOST_WAITING} batches waiting. Let one end.")
    return staging.enqueue(
        [staging.stage(file, file.name or "replay") for file in files],
        task=TASK,
        queue="analysis",
        title="Predict a batch of replays",
        project=project,
        user=user,
        payload={"replay_ids": list(replay_ids), "options": predictor.options},
    )


def run(job: Job) -> dict[str, object]:
    # Results are bulky, so each batch clears away the old ones.
    Job.objects.filter(task=TASK, finished_at__lt=timezone.now() - KEPT_FOR).delete()
    predictor, stored = Predictor.of(job.project, **job.payload["options"]), results_of(job)
    total, done, pending = sum(1 for _ in _work(job, predictor)), stored.count(), []
    for position, predict in enumerate(_work(job, predictor)):
        if position >= done:
            prediction = predict()
            content = zlib.compress(json.dumps(prediction).encode(), 1)
            failed = "error" in prediction
            pending.append(BatchResult(job=job, position=position, failed=failed, content=content))
        if len(pending) == SAVE_EVERY or position == total - 1:
            BatchResult.objects.bulk_create(pending, ignore_conflicts=True)
            pending.clear()
            jobs.report(job, (position + 1) / total)
    return {"count": total, "failed": stored.filter(failed=True).count()}


def job_for(user: User, job_id: int) -> Job:
    if job := jobs.jobs_of(user).filter(id=job_id, task=TASK, created_by=user).first():
        return job
    raise NotFound("not_found", "You started no such batch.")


def results_of(job: Job) -> QuerySet[BatchResult]:
    return BatchResult.objects.filter(job=job)


def shown_to(user: User, results: Iterable[BatchResult]) -> list[Outcome]:
    predictions = [json.loads(zlib.decompress(result.content)) for result in results]
    withhold_blind(user, [one for one in predictions if "players" in one])
    return predictions


def _work(job: Job, predictor: Predictor) -> Iterator[Callable[[], Outcome]]:
    for upload in job.uploads.all():
        with staging.opened(upload) as file:
            for entry in find_in_upload(file, upload.name):
                yield partial(predictor.of_entry, entry)
    for replay_id in job.payload["replay_ids"]:
        yield partial(_of_stored, predictor, job.project, replay_id)


def _of_stored(predictor: Predictor, project: Project | None, replay_id: int) -> Outcome:
    if project and (replay := Replay.objects.filter(id=replay_id, project=project).first()):
        with suppress(NotFound):
            return predictor.of_stored(replay)
    problem = Failure(code="not_found", message="The batch's project has no such replay.")
    return Unread(file=None, error=problem, replay_id=replay_id)
