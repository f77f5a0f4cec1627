"""Runs a job for a command, with a progress bar."""

from typing import Any

from tqdm import tqdm

from annotations.models import Job
from annotations.services import jobs
from annotations.services.errors import Refused


def result_of(job: Job) -> dict[str, Any]:
    """Waits for the job. Its failure becomes the command's error."""
    shape = "{desc}: {percentage:3.0f}% {bar} {elapsed}"
    with tqdm(desc=job.title, total=1, bar_format=shape, disable=None, leave=False) as bar:
        job = jobs.run_until_done(job, lambda done: bar.update(done - bar.n))
    if job.state != Job.State.DONE:
        raise Refused(job.error_code or "cancelled", job.error or "The job was cancelled.")
    return dict(job.result or {})
