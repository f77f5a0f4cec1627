"""`labelr restore`: fills an empty installation from a backup."""

import sys
from pathlib import Path

import click

from labelr import boot


@click.command("restore")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def command(file: Path) -> None:
    """Restore the backup FILE into an empty installation.

    The backup may come from an earlier release, from the other database (SQLite or PostgreSQL)
    and from the other file store (a folder or S3). Passwords and tokens work as before.
    """
    boot.start()
    from labelr.backup import restore
    from labelr.server import children

    children.when_told_to_stop(lambda: sys.exit(1))  # So that it clears its working folder.
    restored = restore(file)
    click.echo(f"Restored {file} ({restored.contents}).")
    if restored.contents.missing:
        click.echo(
            f"Warning: this backup was incomplete. {restored.contents.about_missing()}\n"
            "Their annotations are restored. Import those replays again to get the files back.",
            err=True,
        )
    if not restored.had_pseudonym_keys:
        click.echo(
            "This backup is from 0.1.0, whose pseudonyms hang on the secret key. Exports with "
            "hidden names map back only if this installation has the old key. If it has not, and "
            "you need them, restore again into a new folder with LABELR_SECRET_KEY set to the old "
            "key, which is the text of the old data folder's file secret-key.",
            err=True,
        )
