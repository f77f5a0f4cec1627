"""Arranges a game's report for the page's lists."""

from collections.abc import Mapping
from typing import Any

from annotations.analysis.game import Analysis
from annotations.replays import clock
from frontend.charts import Chart, Series
from frontend.game.scene import colours

Json = Mapping[str, Any]
FIRST_MOMENTS = 3
APM_KINDS = ("raw", "effective")


def players_of(report: Json, analysis: Analysis) -> list[Json]:
    """Each with its colour on the map, and its moments, of which the costliest are unfolded."""
    game = analysis.game
    tints = colours([player["team"] for player in report["players"]])
    costliest = max((moment["cost"] for moment in report["moments"]), default=1)
    players: list[Json] = []
    for player, colour in zip(report["players"], tints, strict=True):
        own = [m | {"share": m["cost"] / costliest} for m in report["moments"] if _of(m, player)]
        shown = {"name": player["name"] or "Unnamed", "token": f"p{colour}"}
        # Everybody leaves in the end.
        left = game.player(player["player"]).left
        shown["left"] = game.seconds(left) if left is not None and left < game.end_loop else None
        lists = {"moments": own[:FIRST_MOMENTS], "more_moments": own[FIRST_MOMENTS:]}
        drawn = {"pace": player["apm"] and _pace(player["apm"])}
        players.append(player | shown | lists | drawn)
    return players


def teams_of(players: list[Json]) -> list[list[Json]]:
    """Allies need not have neighbouring numbers."""
    teams = dict.fromkeys(player["team"] for player in players)
    return [[player for player in players if player["team"] == team] for team in teams]


def _pace(apm: Json) -> Chart:
    series = [Series(name.title(), apm[f"{name}_by_step"], marks="line") for name in APM_KINDS]
    return Chart("line", "Actions a minute", apm["edges"][1:], series, x_format=clock, height=160)


def _of(part: Json, player: Json) -> bool:
    return bool(part["player"] == player["player"])


def fights_of(report: Json, players: list[Json]) -> list[Json]:
    """In a game of many, a fight lists only those who lost something in it."""
    return [
        fight
        | {
            "winners": [player for player in players if player["team"] == fight["ahead"]],
            "sides": [
                side | {"who": player}
                for side in fight["players"]
                for player in players
                if _of(side, player) and (side["lost"] or len(players) <= 2)
            ],
        }
        for fight in report["fights"]
    ]


def script_data(report: Json, players: list[Json]) -> Json:
    """See `PageData` in static/game/main.js."""
    kept = ("player", "name", "team", "token", "economy", "making")
    return {
        "seconds": report["seconds"],
        "players": [{key: player[key] for key in kept} for player in players],
    }
