"""`labelr restore`: fills an empty installation from a backup."""

from pathlib import Path

import click

from labelr import boot


@click.command("restore")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def command(file: Path) -> None:
    """Fill an empty installation from the backup FILE.

    The backup may come from an earlier release, from the other database (SQLite or PostgreSQL)
    and from the other file store (a folder or S3). Passwords and tokens work as before.
    """
    boot.start()
    from labelr.backup import restore

    click.echo(f"Restored {file} ({restore(file)}).")
