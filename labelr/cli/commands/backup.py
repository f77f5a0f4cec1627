"""`labelr backup`: everything in one file."""

import sys
from pathlib import Path

import click

from labelr import boot


@click.command("backup")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def command(file: Path) -> None:
    """Write all projects, accounts, replays, annotations and models to FILE, a zip.

    People can go on working: the backup holds one consistent moment. It includes password and
    token hashes, so keep it private. If replay files are missing, it exits with 1, and writes
    beside an earlier FILE, not over it.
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
