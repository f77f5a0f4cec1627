"""`labelr actions`: prints the action lists of replays, with no server or database."""

import click


@click.command("actions")
@click.argument("files", nargs=-1, required=True, type=click.Path())
@click.option("--raw", is_flag=True, help="Every action, before the noise rules.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "json", "csv"]),
    default="text",
    show_default=True,
    help="json is one object a line for each replay; csv is one row for each action.",
)
def command(files: tuple[str, ...], raw: bool, form: str) -> None:
    """Print each player's action list.

    FILES are replays, folders or zips. A file that cannot be read is reported, the others go
    on, and the exit status is 1.

    \b
    Examples:
      labelr actions game.SC2Replay
      labelr actions replays/ --format csv > actions.csv
    """
    from labelr.cli.action_output import print_actions

    if not print_actions(files, raw, form):
        raise SystemExit(1)
