"""Arranges a game's report for the page's lists."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from annotations.analysis import builds
from annotations.analysis.game import Analysis
from annotations.analysis.phrases import counted, plural
from annotations.replays import clock
from annotations.times import parse_time
from frontend.game.scene import colours

Json = Mapping[str, Any]
FIRST_MOMENTS = 3
_LAST_MINUTE = 98
"""Later build steps join this minute's row: game.css has a hundred, and one is the heading."""
_TIME = re.compile(r"(\b\d+(?::[0-5]\d){1,2}\b)")
_STEP = (
    '<a class="step {0}" href="?t={1}" data-time="{1}"><time>{2}</time>'
    '<span class="supply">{3}</span><span class="what">{4}</span></a>'
)


def verdict_of(analysis: Analysis) -> SafeString:
    """The verdict, with each time as a link to the moment, or else the sample, in that second."""
    samples = analysis.chance.time.round(1).tolist() if analysis.chance else []
    exact = {
        clock(time): time for time in [*samples, *(m["start"] for m in analysis.moments[::-1])]
    }
    parts = _TIME.split(analysis.verdict or "")
    for place in range(1, len(parts), 2):
        time = f"{exact.get(parts[place], parse_time(parts[place]))}"
        parts[place] = format_html('<a href="?t={0}" data-time="{0}">{1}</a>', time, parts[place])
    return format_html_join("", "{}", zip(parts))


def players_of(report: Json, analysis: Analysis, handle: str) -> list[Json]:
    """The report's players, each with their colour, their build and their moments."""
    game, moments = analysis.game, _moments(report)
    tints = colours([player["team"] for player in report["players"]])
    players: list[Json] = []
    for player, colour in zip(report["players"], tints, strict=True):
        own = [moment for moment in moments if moment["player"] == player["player"]]
        left = game.player(player["player"]).left
        shown = {
            "name": player["name"] or "Unnamed",
            "token": f"p{colour}",
            "own": bool(handle) and game.player(player["player"]).handle == handle,
            # Everybody leaves in the end.
            "left": game.seconds(left) if left is not None and left < game.end_loop else None,
            "moments": own[:FIRST_MOMENTS],
            "more_moments": own[FIRST_MOMENTS:],
            "steps": _steps(analysis, player["player"]),
        }
        players.append({**player, **shown})
    return players


def _points(swing: float) -> str:
    return f"\N{MINUS SIGN}{round(100 * swing)}%"


def _moments(report: Json) -> list[Json]:
    """The moments, each with its size (in win chance if there is one) and its fight's number."""
    measure = "cost" if report["verdict"] is None else "swing"
    greatest = max((moment[measure] for moment in report["moments"]), default=0) or 1
    return [
        moment
        | {
            "size": f"{moment['cost']:,}" if measure == "cost" else _points(moment["swing"]),
            "share": f"{moment[measure] / greatest:.0%}",
            "fight": fight,
            "shown": _shown_from(moment, report["fights"][fight - 1] if fight else None),
        }
        for moment in report["moments"]
        for fight in [_fight_of(moment, report["fights"])]
    ]


def _shown_from(moment: Json, fight: Json | None) -> float:
    """A moment may begin with smaller battles elsewhere. The map opens on the one that it names."""
    late = fight and fight["start"] > moment["start"] + 20 and fight["x"] == moment["x"]
    return float(fight["start"] if fight and late else moment["start"])


def _fight_of(moment: Json, fights: list[Json]) -> int | None:
    """The number, from 1, of the nearest fight that began during a moment."""
    found = [
        (math.dist((fight["x"], fight["y"]), (moment["x"], moment["y"])), number)
        for number, fight in enumerate(fights, 1)
        if moment["x"] is not None and moment["start"] <= fight["start"] <= moment["end"]
    ]
    return min(found)[1] if found else None


def _steps(analysis: Analysis, number: int) -> list[SafeString]:
    """The whole game's build, by minute. A template would take long over its hundreds of steps."""
    game, minutes = analysis.game, defaultdict[int, list[tuple[object, ...]]](list)
    for step in builds.build_order(analysis, game.player(number), game.loops):
        count = f"\N{NO-BREAK SPACE}\N{MULTIPLICATION SIGN}{step['count']}" * (step["count"] > 1)
        what = step["name"] + count + " (cancelled)" * step["cancelled"]
        time, supply = step["time"], "" if step["supply"] is None else step["supply"]
        row = step["kind"], time, clock(time), supply, what
        minutes[min(int(time // 60), _LAST_MINUTE)].append(row)
    return [format_html_join("", _STEP, minutes[at]) for at in range(max(minutes, default=-1) + 1)]


def teams_of(players: list[Json]) -> list[list[Json]]:
    """The players, grouped by team. Allies need not have neighbouring numbers."""
    teams = dict.fromkeys(player["team"] for player in players)
    return [[player for player in players if player["team"] == team] for team in teams]


def fights_of(report: Json, players: list[Json]) -> list[Json]:
    """The fights, each with its sides in words. Of many players, only those who were at it."""
    by_number = {player["player"]: player for player in players}
    return [
        fight
        | {
            "sides": [
                _side(side, by_number[side["player"]])
                for side in fight["players"]
                if side["lost"] or side["army"] or len(players) <= 2
            ],
        }
        for fight in report["fights"]
    ]


def _side(side: Json, player: Json) -> Json:
    def killers(name: str, lost: int) -> str:
        kills = side["killed_by"].get(name, {}).items()
        return ", ".join(f"{'all' if n == lost > 1 else n} to {plural(by)}" for by, n in kills)

    return {
        "name": player["name"],
        "token": player["token"],
        "swing": _points(side["swing"]) if round(side["swing"] or 0, 2) else "",
        "army": ", ".join(counted(count, name) for name, count in side["army"].items()),
        "upgrades": ", ".join(map(_upgrade, side["upgrades"])),
        "lost": [
            (counted(count, name), killers(name, count)) for name, count in side["lost"].items()
        ],
    } | {value: f"{side[value]:,}" for value in ("army_value", "elsewhere", "value_lost")}


def _upgrade(name: str) -> str:
    kind, _, level = name.partition(" Level ")
    return f"+{level}\N{NO-BREAK SPACE}{kind}" if level else name


def script_data(report: Json, players: list[Json]) -> Json:
    """What the page's scripts read. See `PageData` in static/game/main.js."""
    kept = ("player", "name", "token", "own", "result", "economy", "making", "benchmarks")
    sides = [{key: player.get(key) for key in kept} for player in players]
    first = players[0]
    chance = first["win_chance"] and first["win_chance"] | {"causes": first["causes"]}
    return {"seconds": report["seconds"], "players": sides, "chance": chance}
