"""The Celery app, for `labelr worker` and for a stock `celery -A labelr worker`.

A message names a job by its id. The task claims the job's row, and runs it.
"""

from typing import Any

from celery import Celery, Task
from django.conf import settings

from labelr import boot

boot.limit_threads()
boot.choose_settings()

# Celery's Django fix-up would import every view into each worker.
app = Celery("labelr", fixups=[], include=["labelr.server.worker"])
app.config_from_object("django.conf:settings", namespace="CELERY")


@app.task(name="labelr.run_job", bind=True, Strategy="labelr.server.worker:receiver")
def run_job(task: "Task[Any, None]", job_id: int, queue: str) -> None:
    from annotations.services.jobs import leases, running
    from annotations.services.outages import through_outages

    with through_outages():
        if job := leases.claim(job_id, task.request.id):
            running.execute(job)


@app.task(name="labelr.tidy")
def tidy() -> None:
    from annotations.services.ops import housekeeping
    from annotations.services.outages import through_outages
    from labelr.backup.scratch import clear_abandoned

    clear_abandoned(settings.DATA_DIR)
    with through_outages():
        housekeeping.tidy()
