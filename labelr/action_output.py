"""What `labelr actions` prints: action lists as text, JSON lines or CSV."""

import io
import json
import sys
from collections.abc import Iterable, Iterator

import click

from annotations.formats.sheets import csv_lines
from annotations.replays import Game, ReplayError, clock, describe, find_replays, read_replay

_ACTION_COLUMNS = (
    "loop", "time", "kind", "name", "count", "text", "selection", "target", "side", "x", "y",
    "queued",
)  # fmt: skip


def print_actions(paths: Iterable[str], raw: bool, form: str) -> bool:
    """Returns whether every replay could be read."""
    out, all_read = sys.stdout, True
    if isinstance(out, io.TextIOWrapper):
        # A redirected Windows console would refuse many players' names, and double CSV's line ends.
        out.reconfigure(encoding="utf-8", errors="replace", newline="" if form == "csv" else None)
    if form == "csv":
        header = "file", "replay", "player", "list_hash", "index", *_ACTION_COLUMNS
        out.writelines(csv_lines([header]))
    for entry in find_replays(paths):
        try:
            game = read_replay(entry.read())
        except ReplayError as error:
            all_read = False
            if form == "json":
                failure = {"code": error.code, "message": error.message}
                print(json.dumps({"file": entry.name, "error": failure}))
            else:
                click.echo(f"{_shown(entry.name)}: {error}", err=True)
            continue
        if form == "json":
            print(json.dumps(_as_json(entry.name, game, raw)))
            continue
        for warning in game.warnings:
            click.echo(f"{_shown(entry.name)}: {warning}", err=True)
        lines = csv_lines(_cells(entry.name, game, raw)) if form == "csv" else None
        out.write("".join(lines or _text(entry.name, game, raw)))
    return all_read


def _shown(name: str) -> str:
    """A name from inside a zip may hold characters that a terminal would obey."""
    return name if name.isprintable() else ascii(name)


def _as_json(name: str, game: Game, raw: bool) -> dict[str, object]:
    players = [
        {
            "player": player.number,
            "name": player.name,
            "race": player.race,
            "human": player.human,
            "list_hash": player.actions.list_hash,
            "loops_per_second": player.actions.loops_per_second,
            "start": player.actions.start,
            "actions": player.actions.rows(raw),
        }
        for player in game.players
    ]
    return {
        "file": name,
        "sha256": game.sha256,
        "version": game.version,
        "map": game.map_name,
        "mode": game.mode,
        "standard": game.standard,
        "scripted": game.scripted,
        "warnings": game.warnings,
        "players": players,
    }


def _cells(name: str, game: Game, raw: bool) -> Iterator[list[object]]:
    for player in game.players:
        whose = name, game.sha256, player.number, player.actions.list_hash
        for index, row in enumerate(player.actions.rows(raw)):
            row["selection"] = describe(tuple(row["selection"].items()))
            yield [*whose, index, *(row[column] for column in _ACTION_COLUMNS)]


def _text(name: str, game: Game, raw: bool) -> Iterator[str]:
    yield f"{_shown(name)}: {game.map_name}, {clock(game.seconds())}, version {game.version}\n"
    for player in game.players:
        actions = player.actions
        size = f"{len(actions):,} clean actions of {len(actions.raw):,} raw"
        who = f"Player {player.number}: {player.name} ({player.race or 'race unknown'})"
        yield f"\n{who}, {size if player.human else 'a computer, whose actions are not recorded'}\n"
        for seconds, text in zip(actions.seconds(raw).tolist(), actions.texts(raw), strict=True):
            yield f"{clock(seconds):>7}  {text}\n"
    yield "\n"
