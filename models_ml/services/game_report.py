"""The report on one game, stored or uploaded, as the page and the API both give it."""

from collections.abc import Mapping
from typing import Any

from annotations.models import Project, Replay, StoredList
from annotations.models.layers import ACTIONS
from annotations.replays import Game, Player, league_name
from annotations.services.accounts import access
from annotations.services.annotation import gate
from annotations.services.library.lists import game_of
from annotations.services.projects import defaults, layers
from annotations.services.projects.labels import LabelSet
from models_ml.league import opening, replaying
from models_ml.league.verdicts import Verdict
from models_ml.services import league, segmenters
from models_ml.services.segmenters import Segmenter


def of_replay(user: access.Visitor, replay: Replay) -> dict[str, Any]:
    game = game_of(replay)
    verdicts = league.judge_stored(replay, league.live(replay.project), game)
    lists = {row.player: row for row in replay.lists.all()}
    report = _report(user, replay.project, game, verdicts, lists)
    return {"replay": replay.id, "file": replay.file_name} | report


def of_game(user: access.Visitor, project: Project | None, name: str, game: Game) -> dict[str, Any]:
    """The game is not stored. Without a project, the rules and the starter model serve."""
    verdicts = league.judge_game(game, league.live(project))
    return {"replay": None, "file": name} | _report(user, project, game, verdicts, {})


def _report(
    user: access.Visitor,
    project: Project | None,
    game: Game,
    verdicts: Mapping[int, Verdict],
    lists: Mapping[int, StoredList],
) -> dict[str, Any]:
    segmenter = segmenters.named(project) if project else segmenters.DEFAULT
    hashes = [player.actions.list_hash for player in game.players if len(player.actions)]
    hidden = gate.show_model(user, ACTIONS, dict.fromkeys(hashes, segmenter.name))
    colours = (
        {label.name: label.colour for label in LabelSet.of(layers.named(project)).by_id.values()}
        if project
        else {name: colour for name, colour, *_ in defaults.LABELS}
    )
    players = []
    for player in game.players:
        row, verdict = lists.get(player.number), verdicts[player.number]
        recorded = row.league if row else player.league
        acted = len(player.actions) > 0
        blind = player.actions.list_hash in hidden
        players.append(
            {
                "player": player.number,
                "list": row and row.id,
                "name": player.name,
                "race": player.race,
                "team": player.team,
                "human": player.human,
                "result": player.result,
                "replay_league": league_name(player.league),
                "recorded": league_name(recorded),
                "league": verdict.league,
                "declined": verdict.declined,
                "apm": replaying.pace(game, player.actions) if acted else None,
                "blind": blind,
                "attention": _attention(game, player, segmenter, colours)
                if acted and not blind
                else None,
                "build_order": opening.build_order(game, player),
            }
        )
    return {
        "sha256": game.sha256,
        "map": game.map_name,
        "version": game.version,
        "mode": game.mode,
        "scripted": game.scripted,
        "played_at": game.played_at and game.played_at.isoformat(),
        "seconds": round(game.seconds(), 1),
        "tracker_events": game.tracker is not None,
        "warnings": list(game.warnings),
        "fights": replaying.fights(game),
        "players": players,
    }


def _attention(
    game: Game, player: Player, segmenter: Segmenter, colours: Mapping[str, str]
) -> dict[str, Any]:
    segments = segmenter.segment(player.actions).segments()
    found = replaying.attention(game, player.actions, segments)
    by_name = {label["label"]: label for label in found["labels"]}
    labels = [by_name[name] | {"colour": colours[name]} for name in colours if name in by_name]
    return {"segmenter": segmenter.name, "edges": found["edges"], "labels": labels}
