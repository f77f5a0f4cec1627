"""What makes a Celery worker Labelr's, whether `celery` or `labelr worker` starts it."""

import logging
import os
import signal
import socket
import sys
from collections.abc import Callable, Sequence
from logging.handlers import WatchedFileHandler
from pathlib import Path
from typing import TYPE_CHECKING, Any

import psutil
from celery import signals
from celery.exceptions import TimeLimitExceeded
from celery.worker import autoscale, state, strategy

from annotations.services.errors import Refused
from labelr import boot
from labelr.celery import app
from labelr.server import broker, children

if TYPE_CHECKING:
    from labelr.server.sweeper import Sweeper

log = logging.getLogger(__name__)

IDLE_SECONDS = 7

sweeper: "Sweeper"


@signals.worker_init.connect
def start(sender: Any, **_: object) -> None:
    global sweeper
    try:
        boot.start()
    except Refused as refusal:
        sys.exit(f"Error: {refusal.message}")  # Celery would log any other error, and go on.
    from annotations.services.library import derived
    from annotations.services.outages import through_outages
    from labelr.server.sweeper import Sweeper

    with through_outages():
        derived.queue_outdated()
    queues = list(sender.app.amqp.queues.consume_from)
    broker.forget_messages(queues)
    sweeper = Sweeper(queues, sender.options.get("alive_file"))
    sweeper.start()


@signals.setup_logging.connect
def keep_logging(loglevel: int, logfile: str | None, **_: object) -> None:
    """With a receiver here, Celery leaves logging as Django sets it up."""
    boot.set_up()
    logging.getLogger("celery").setLevel(loglevel or logging.WARNING)
    if logfile:
        root, file = logging.getLogger(), WatchedFileHandler(logfile, encoding="utf-8")
        file.setFormatter(root.handlers[0].formatter)
        root.handlers = [file]


@signals.worker_process_init.connect
def start_process(**_: object) -> None:
    if "sweeper" not in globals():  # The solo pool says this of the main process.
        children.when_gone(os.getppid(), children.die)
        lower_priority()
        boot.set_up()


def lower_priority() -> None:
    """Below the web server, so that people never wait for a job."""
    if sys.platform == "win32":
        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(5)


@signals.task_failure.connect
def note_time_limit(task_id: str, exception: BaseException, **_: object) -> None:
    if isinstance(exception, TimeLimitExceeded):
        sweeper.overdue.add(task_id)


@signals.worker_shutdown.connect
def stop(**_: object) -> None:
    sweeper.give_back()


def receiver(task: Any, app: Any, consumer: Any, **options: Any) -> Callable[..., None]:
    """Celery's handler of messages, less those that the sweep is to send again later."""
    handle = strategy.default(task, app, consumer, **options)

    def receive(message: Any, body: Any, ack: Any, *rest: Any) -> None:
        if sweeper.has_room_for(message.delivery_info["routing_key"]):
            handle(message, body, ack, *rest)
            sweeper.received.add(message.headers["id"])
        else:
            ack(log, consumer.connection_errors)

    return receive


class ProcessPerQueue(autoscale.Autoscaler):
    """One process for each queue that has work, and none when idle: each holds over 100 MB."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.keepalive = IDLE_SECONDS

    @property
    def qty(self) -> int:
        return len({each.delivery_info["routing_key"] for each in list(state.requests.values())})


def leave() -> None:
    """Gives back the jobs, if the worker has got as far as taking any, and ends the process."""
    if "sweeper" in globals():
        sweeper.leave(0)
    os._exit(0)


def leave_from_a_thread() -> None:
    """A signal's handler holds Celery's loop still, which would replace the killed processes."""
    if app.conf.worker_pool == "prefork":
        os.kill(os.getpid(), signal.SIGTERM)
    else:
        leave()


def work(queues: Sequence[str], alive_file: Path | None = None) -> None:
    """Works until the process is told to stop, then gives its jobs back."""
    size: dict[str, Any] = {"autoscale": (len(queues), 0), "autoscaler_cls": ProcessPerQueue}
    if app.conf.worker_pool != "prefork":
        size = {"concurrency": len(queues)}
        lower_priority()
    # The pool's tracker frees the semaphores that `leave` drops, and need not warn of it.
    sys.warnoptions.append("ignore:semaphore_tracker")
    worker = app.WorkController(
        hostname=f"labelr-{os.getpid()}@{socket.gethostname()}",
        queues=queues,
        alive_file=alive_file,
        without_gossip=True,
        without_mingle=True,
        **size,
    )
    children.when_told_to_stop(leave)
    log.info("Worker ready", extra={"queues": ",".join(queues)})
    worker.start()
    sweeper.leave(1)
