"""Reads the replays that a command was given, and reports those that cannot be read."""

import json
from collections.abc import Iterable, Iterator

import click

from annotations.replays import Game, ReplayError, find_replays, read_replay
from labelr.cli import terminal


class ReadGames:
    """Yields each replay's name and game. `form` is the command's output format."""

    def __init__(self, paths: Iterable[str], form: str) -> None:
        self.paths, self.form, self.all_read = paths, form, True

    def __iter__(self) -> Iterator[tuple[str, Game]]:
        terminal.show_compiling()
        for entry in find_replays(self.paths):
            try:
                game = read_replay(entry.read())
            except ReplayError as error:
                self.all_read = False
                if self.form == "json":
                    failure = {"code": error.code, "message": error.message}
                    print(json.dumps({"file": entry.name, "error": failure}))
                else:
                    click.echo(f"{shown(entry.name)}: {error}", err=True)
            else:
                yield entry.name, game


def shown(name: str) -> str:
    """A name from inside a zip may hold control characters."""
    return name if name.isprintable() else ascii(name)
