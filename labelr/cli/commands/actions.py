"""`labelr actions`: prints the action lists of replays, with no server or database."""

import click

from labelr.cli import options


@click.command("actions")
@click.argument("files", nargs=-1, required=True, type=click.Path())
@click.option("--raw", is_flag=True, help="Every action, also camera moves and repeats.")
@options.form(
    "text", "json", "csv", about="json has a line for each replay, and csv a row for each action."
)
def command(files: tuple[str, ...], raw: bool, form: str) -> None:
    """Print each player's action list.

    FILES are replays, folders or zips. A file that cannot be read is reported, the others go
    on, and the exit status is 1.

    \b
      labelr actions game.SC2Replay
      labelr actions replays/ --format csv > actions.csv
    """
    from labelr.cli.action_output import print_actions

    if not print_actions(files, raw, form):
        raise SystemExit(1)
