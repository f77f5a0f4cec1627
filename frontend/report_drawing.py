"""Lays out the drawings of the game report and the player page, for their templates' SVG.

The timeline's parts share one time axis and stretch with the page, which a chart library's fixed
plots cannot: paths are in seconds across, and text is placed in per cent.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from math import ceil
from typing import Any

from annotations.replays import LEAGUES, clock

Json = Mapping[str, Any]
_SHORTEST_MARK = 1 / 1500
_ROLLING_GAMES = 5
_FIGHT_COUNTS = ("army_lost", "workers_lost", "training_orders")


def _percent(share: float) -> str:
    return f"{100 * share:.2f}%"


def _boxes(boxes: Iterable[tuple[float, float, float, float]]) -> str:
    """One path for many (x, y, width, height): a page may hold thousands."""
    return "".join([f"M{x:.1f} {y:.3g}h{w:.2f}v{h:.3g}h{-w:.2f}z" for x, y, w, h in boxes if h])


def league_bars(league: Json, recorded: str | None) -> list[Json]:
    low, high = map(LEAGUES.index, league["range"])
    chances = league["probabilities"]
    tallest = max(0.5, *chances.values())
    return [
        {
            "name": name,
            "chance": f"{chance:.0%}" if chance >= 0.005 else "<1%",
            "top": _percent(1 - max(chance / tallest, 0.015)),
            "likeliest": name == league["name"],
            "in_range": low <= index <= high,
            "recorded": name == recorded,
        }
        for index, (name, chance) in enumerate(chances.items())
    ]


def time_axis(report: Json) -> Json:
    seconds = max(report["seconds"], 1)
    step = 60 * next((m for m in (1, 2, 5, 10, 20) if seconds / m <= 60 * 13), ceil(seconds / 780))
    ticks = range(0, int(seconds * 0.98) + 1, step)
    fights = [
        (fight["start"], max(fight["end"] - fight["start"], seconds / 200))
        for fight in report["fights"]
    ]
    return {
        "seconds": f"{seconds:.1f}",
        "ticks": [{"x": _percent(tick / seconds), "text": clock(tick)} for tick in ticks],
        "grid": "".join(f"M{tick} 0v1" for tick in ticks),
        "bands": _boxes((start, 0, length, 1) for start, length in fights),
        "fights": [
            fight | {"x": _percent((start + length / 2) / seconds)}
            for fight, (start, length) in zip(report["fights"], fights, strict=True)
        ],
    }


def fight_table(report: Json) -> Json:
    """A side is a team: a column for each of eight players would not fit."""
    teams: dict[int, list[Json]] = {}
    for player in report["players"]:
        teams.setdefault(player["team"], []).append(player)

    def totals(fight: Json, team: list[Json]) -> list[int]:
        numbers = {player["player"] for player in team}
        sides = [side for side in fight["players"] if side["player"] in numbers]
        return [sum(side[count] for side in sides) for count in _FIGHT_COUNTS]

    return {
        "sides": [", ".join(p["name"] or "Unnamed" for p in team) for team in teams.values()],
        "rows": [(f, [totals(f, team) for team in teams.values()]) for f in report["fights"]],
    }


def lanes(attention: Json, seconds: float) -> list[Json]:
    """For each label: its segments, and its layer of the stacked shares."""
    steps = list(pairwise(attention["edges"]))
    floor, drawn = [0.0] * len(steps), []
    for label in attention["labels"]:
        shares = label["share_by_step"]
        layer = zip(steps, floor, shares, strict=True)
        marks = (
            (a, 0.14, max(b - a, seconds * _SHORTEST_MARK), 0.72) for a, b in label["segments"]
        )
        drawn.append(
            label
            | {
                "marks": _boxes(marks),
                "layer": _boxes((a, y, (b - a) * 0.94, share) for (a, b), y, share in layer),
                "percent": f"{label['share']:.0%}" if label["share"] >= 0.005 else "<1%",
            }
        )
        floor = [y + share for y, share in zip(floor, shares, strict=True)]
    return drawn


def pace_scale(players: Sequence[Json]) -> int:
    """One scale for all players, so that their curves compare."""
    peaks: list[int] = [max(player["apm"]["raw_by_step"]) for player in players if player["apm"]]
    return 100 * ceil(max([1, *peaks]) / 100)


def pace_curves(apm: Json, scale: int) -> Json:
    edges = apm["edges"]
    times = [edges[0], *((a + b) / 2 for a, b in pairwise(edges)), edges[-1]]

    def curve(values: list[int]) -> str:
        points = zip(times, [values[0], *values, values[-1]], strict=True)
        return " ".join(f"{time:.1f},{1 - value / scale:.3f}" for time, value in points)

    return {name: curve(apm[f"{name}_by_step"]) for name in ("raw", "effective")}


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
