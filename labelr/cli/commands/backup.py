"""`labelr backup`: everything in one file."""

import sys
from pathlib import Path

import click

from labelr import boot


@click.command("backup")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def command(file: Path) -> None:
    """Back up everything to the zip FILE.

    It holds all projects, accounts, replays, annotations and models. People can go on working: it
    is a consistent snapshot. It includes password and token hashes, so keep it private. If replay
    files are missing, the exit status is 1, and an earlier FILE is not overwritten.
    """
    from labelr import environment

    if not environment.text("DATABASE_URL") and not (folder := environment.data_path()).is_dir():
        raise click.ClickException(f"There is no data folder {folder}. Check LABELR_DATA_DIR.")
    boot.start()
    from labelr.backup import back_up
    from labelr.server import children

    children.when_told_to_stop(lambda: sys.exit(1))  # So that it clears its working folder.
    try:
        written, found = back_up(file)
    except OSError as error:
        raise click.ClickException(f"Cannot write {file}: {error.strerror}.") from None
    click.echo(f"Wrote {written} ({found}).")
    if found.missing:
        raise click.ClickException(
            f"This backup is incomplete. {found.about_missing()}\n"
            "Check LABELR_DATA_DIR and LABELR_S3_BUCKET, or import those replays again."
        )
