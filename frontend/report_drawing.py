"""Lays out the drawings of the game report and the player page, for their templates' SVG.

The timeline's parts share one time axis and stretch with the page, which a chart library's fixed
plots cannot: paths are in seconds across, and text is placed in per cent.
"""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from annotations.replays import LEAGUES

Json = Mapping[str, Any]
_SHORTEST_MARK = 1 / 1500
_ROLLING_GAMES = 5
_FIGHT_COUNTS = ("army_lost", "workers_lost", "training_orders")


def _percent(share: float) -> str:
    return f"{100 * share:.2f}%"


def trend(games: Sequence[Json]) -> Json:
    """The judged games from oldest to newest, against the leagues from Grandmaster down."""

    def height(level: float) -> str:
        return _percent((len(LEAGUES) + 0.5 - level) / len(LEAGUES))

    judged = [game for game in reversed(games) if game["league"]]
    levels = [game["league"]["level"] for game in judged]
    points = []
    for place, game in enumerate(judged):
        low, high = (LEAGUES.index(name) + 1 for name in game["league"]["range"])
        recent = levels[max(0, place + 1 - _ROLLING_GAMES) : place + 1]
        points.append(
            {
                "game": game,
                "x": _percent((place + 0.5) / len(judged)),
                "y": height(levels[place]),
                "low": height(low - 0.3),
                "high": height(high + 0.3),
                "rolling": height(sum(recent) / len(recent)),
            }
        )
    rows = [{"name": name, "y": height(level)} for level, name in enumerate(LEAGUES, 1)]
    return {"points": points, "links": list(pairwise(points)), "rows": rows}
