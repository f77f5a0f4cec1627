"""`labelr backup`: everything in one file."""

from pathlib import Path

import click

from labelr import boot


@click.command("backup")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def command(file: Path) -> None:
    """Write all projects, accounts, replays, annotations and models to FILE, a zip.

    People can go on working: the backup holds one consistent moment. It includes password and
    token hashes, so keep it private.
    """
    boot.start()
    from labelr.backup import back_up

    try:
        found = back_up(file)
    except OSError as error:
        raise click.ClickException(f"Cannot write {file}: {error.strerror}.") from None
    click.echo(f"Wrote {file} ({found}).")
    for name in found.missing:
        click.echo(f"Warning: the file {name} is lost. Import that replay again.", err=True)
