"""Background work. A job's row is the truth; the broker only carries its id."""

from annotations.services.jobs.queueing import QUEUES, UNFINISHED, cancel, enqueue, retry
from annotations.services.jobs.running import Cancelled, job_task, report, run_until_done
from annotations.services.jobs.visibility import job_for, jobs_of

__all__ = [
    "QUEUES",
    "UNFINISHED",
    "Cancelled",
    "cancel",
    "enqueue",
    "job_for",
    "job_task",
    "jobs_of",
    "report",
    "retry",
    "run_until_done",
]
