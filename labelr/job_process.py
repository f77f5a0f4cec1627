"""The process in which a worker's jobs run: it reads "id attempt" lines, and answers each."""

import os
import signal
import sys

import psutil

from labelr import boot, children

# Below the web server, so that people never wait for a job; a long job below a short one.
NICENESS = {"imports": 5, "training": 10, "analysis": 15}


def lower_priority(queue: str) -> None:
    if sys.platform == "win32":
        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(NICENESS[queue])


def main(queue: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the worker, which ends this.
    children.when_orphaned(children.die)
    lower_priority(queue)
    # Whatever a library prints must not pass for an answer.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    boot.set_up()
    from django.db import Error, close_old_connections

    from annotations.models import Job
    from annotations.services.jobs import leases, running

    for line in sys.stdin:
        job_id, attempt = map(int, line.split())
        close_old_connections()
        try:
            if job := leases.held(Job(pk=job_id, attempts=attempt)).first():
                running.execute(job)
        except Error:
            running.log.exception("Could not record a job's end", extra={"job": job_id})
        print(file=answers, flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
