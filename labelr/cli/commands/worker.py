"""`labelr worker`: runs background jobs."""

import sys
import time
from pathlib import Path

import click

from labelr import boot


@click.command("worker")
@click.option(
    "--queue",
    "queues",
    multiple=True,
    type=click.Choice(["imports", "training", "analysis"]),
    help="Serve only this queue; may be repeated. By default it serves all, side by side.",
)
@click.option(
    "--alive-file",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Touch this file every few seconds while all is well, for a health check.",
)
def command(queues: tuple[str, ...], alive_file: Path | None) -> None:
    """Run background jobs: imports, training and analysis.

    `labelr serve` starts one worker by itself. Start more to go faster: each is a Celery worker
    with a process for each queue that has work. On other machines they need the server's
    DATABASE_URL, REDIS_URL and files.
    """
    boot.set_up()
    from django.conf import settings

    from annotations.services.jobs import QUEUES
    from labelr.server import children, embedded, worker

    supervised = children.when_dismissed(worker.leave_from_a_thread)
    boot.start()
    if supervised or settings.CELERY_WORKER_POOL == "prefork":
        worker.work(list(dict.fromkeys(queues or QUEUES)), alive_file)
        return
    # A worker of threads can stop a job that hangs only by ending, so it needs a supervisor.
    options = [f"--queue={queue}" for queue in queues]
    if alive_file:
        options.append(f"--alive-file={alive_file.resolve()}")
    children.when_told_to_stop(sys.exit)
    with embedded.worker(*options):
        while True:
            time.sleep(1)
