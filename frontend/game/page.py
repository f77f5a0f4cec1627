"""What `game/page.html` is filled with, for a stored game, a tried one or a review."""

import gzip
from base64 import b64encode
from pathlib import Path
from typing import Any

import orjson

from annotations.analysis.game import Analysis
from annotations.analysis.moments import KINDS
from annotations.replays import LEAGUES
from frontend.game import barcode, panels
from frontend.game.scene import scene_of

STATIC = Path(__file__).parent.parent / "static"
# Named in the page, so that the browser fetches them at once and not import by import.
MODULES = [
    *sorted(file.relative_to(STATIC).as_posix() for file in STATIC.glob("game/*.js")),
    *("editor/view/dom.js", "editor/view/surface.js"),
]
STYLES = ["css/map.css", "css/reports.css", "css/game.css"]


def context_of(report: panels.Json, analysis: Analysis, handle: str = "") -> dict[str, Any]:
    """The template's context, with any labels of the analysis. `handle` is the reader's."""
    players = panels.players_of(report, analysis, handle)
    if analysis.labels:
        players = [{**p, "bands": barcode.bands(analysis, p["player"])} for p in players]
    return {
        "report": report,
        "players": players,
        "teams": panels.teams_of(players),
        "fights": panels.fights_of(report, players),
        "labelled": bool(analysis.labels),
        "verdict": panels.verdict_of(analysis),
        "benchmarked": report["mode"] == "1v1",
        "reader_first": sorted(players, key=lambda one: (not one["own"], one["result"] == "win")),
        "kinds": [KINDS[kind] for kind in dict.fromkeys(m["kind"] for m in report["moments"])],
        "leagues": LEAGUES,
        "modules": MODULES,
        "styles": STYLES,
        "data": panels.script_data(report, players),
    }


def scene_json(analysis: Analysis) -> bytes:
    return orjson.dumps(scene_of(analysis), option=orjson.OPT_SERIALIZE_NUMPY)


def compressed(scene: bytes) -> bytes:
    # Django's own level takes five times as long on these numbers, to save a tenth.
    return gzip.compress(scene, 4, mtime=0)


def with_scene(context: dict[str, Any], analysis: Analysis) -> dict[str, Any]:
    """The context with the map's data added, for a page that cannot fetch them."""
    return context | {"scene": b64encode(compressed(scene_json(analysis))).decode()}
