"""`labelr worker`: runs background jobs."""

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
    """Run imports, training and analysis (evaluations, batches) in the background.

    `labelr serve` starts one worker by itself. Start more to go faster: each runs one job per
    queue at a time. On other machines they need the server's DATABASE_URL, REDIS_URL and files.
    """
    boot.start()
    from annotations.services.jobs import QUEUES
    from labelr.worker import work

    work(queues or QUEUES, alive_file)
