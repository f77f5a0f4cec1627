"""Stands in for the broker and the worker in tests that start no process."""

from annotations.models import Job
from annotations.services import jobs
from annotations.services.questions import upkeep

sent = []


def record(job_id, queue):
    sent.append((job_id, queue))


def run_queued(queue=None):
    """Runs every waiting job, delayed ones too, and those that they add. Returns them ended."""
    waiting = Job.objects.filter(state=Job.State.QUEUED, **({"queue": queue} if queue else {}))
    ended = []
    while job := waiting.order_by("pk").first():
        ended.append(jobs.run_until_done(job))
    return ended


def index(project):
    """Does what a job does after an import or a new model: labels the games for searches."""
    upkeep.catch_up(project)
