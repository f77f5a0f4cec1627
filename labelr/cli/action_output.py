"""What `labelr actions` prints: action lists as text, JSON lines or CSV."""

import json
import sys
from collections.abc import Iterable, Iterator

import click

from annotations.formats.sheets import csv_lines
from annotations.replays import Game, clock, describe
from labelr.cli.reading import ReadGames, shown

_ACTION_COLUMNS = (
    "loop", "time", "kind", "name", "count", "text", "selection", "target", "side", "x", "y",
    "queued",
)  # fmt: skip


def print_actions(paths: Iterable[str], raw: bool, form: str) -> bool:
    """Returns whether every replay could be read."""
    readings, out = ReadGames(paths, form), sys.stdout
    if form == "csv":
        header = "file", "replay", "player", "list_hash", "index", *_ACTION_COLUMNS
        out.writelines(csv_lines([header]))
    for name, game in readings:
        if form == "json":
            print(json.dumps(_as_json(name, game, raw)))
            continue
        for warning in game.warnings:
            click.echo(f"{shown(name)}: {warning}", err=True)
        lines = csv_lines(_cells(name, game, raw)) if form == "csv" else _text(name, game, raw)
        out.write("".join(lines))
    return readings.all_read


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
    yield f"{shown(name)}: {game.map_name}, {clock(game.seconds())}, version {game.version}\n"
    for player in game.players:
        actions = player.actions
        size = f"{len(actions):,} clean actions of {len(actions.raw):,} raw"
        who = f"Player {player.number}: {player.name} ({player.race or 'race unknown'})"
        yield f"\n{who}, {size if player.human else 'a computer, whose actions are not recorded'}\n"
        for seconds, text in zip(actions.seconds(raw).tolist(), actions.texts(raw), strict=True):
            yield f"{clock(seconds):>7}  {text}\n"
    yield "\n"
