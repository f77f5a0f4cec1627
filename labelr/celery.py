"""The Celery app. Its one message says that a job, named by its id, can start."""

import logging
import time

from celery import Celery
from django.conf import settings

log = logging.getLogger(__name__)

RUN_JOB = "labelr.run_job"
QUIET_SECONDS = 5

app = Celery("labelr", fixups=[])
app.config_from_object(settings, namespace="CELERY")

quiet_until = 0.0


def send(job_id: int, queue: str) -> None:
    """Wakes a worker. A message that cannot be sent is dropped: the sweep finds its job."""
    global quiet_until
    if time.monotonic() < quiet_until:
        return
    try:
        app.send_task(RUN_JOB, (job_id, queue), queue=queue, retry=False, ignore_result=True)
    except Exception as error:  # Each transport has errors of its own, and none may fail a save.
        quiet_until = time.monotonic() + QUIET_SECONDS
        log.warning("The broker does not answer: %s", error, extra={"job": job_id})
