"""The game page, with its map's data, its notes and, on request, its labels."""

import gzip
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import orjson
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_http_methods, require_safe

from annotations.analysis.game import Analysis
from annotations.analysis.moments import KINDS
from annotations.models import Project, Replay
from annotations.replays import LEAGUES
from annotations.services import notes
from annotations.services.accounts import access
from annotations.services.annotation import labellings
from annotations.services.library import lists
from frontend.game import barcode, panels
from frontend.game.scene import scene_of
from frontend.requests import number, person
from models_ml.services import game_report

STATIC = Path(__file__).parent.parent / "static"
# Named in the page, so that the browser fetches them at once and not import by import.
MODULES = [
    *sorted(file.relative_to(STATIC).as_posix() for file in STATIC.glob("game/*.js")),
    *("editor/view/dom.js", "editor/view/surface.js"),
]


@require_safe
@gzip_page
def watch(request: HttpRequest, replay_id: int) -> HttpResponse:
    replay = access.replay_for(request.user, replay_id)
    context = page_context(request, replay)
    if "labels" in request.GET:
        people, layers = list(replay.lists.filter(human=True)), replay.project.layers.order_by("id")
        with transaction.atomic():  # If the gate asks first, nothing counts as seen.
            labels = labellings.of_games(layers, people, request.user, ask=True)[replay.id]
        _add_labels(context, lists.analysis_of(replay).with_labels(labels))
    return render(request, "game/page.html", context)


def page_context(request: HttpRequest, replay: Replay) -> dict[str, Any]:
    """For `game/page.html` and the templates that extend it. It holds no labels."""
    report = game_report.of_replay(request.user, replay, labels=False)
    place = {"project": replay.project, "section": "Replays"}
    return _context(report) | _notes(request, replay) | place


def tried_page(
    request: HttpRequest,
    report: Mapping[str, Any],
    analysis: Analysis,
    project: Project | None,
) -> HttpResponse:
    """The game is not stored, so the page brings its map's data along."""
    context = _context(report) | {"scene": _scene(analysis).decode(), "project": project}
    if analysis.labels:
        _add_labels(context, analysis)
    return render(request, "game/page.html", context)


def _context(report: Mapping[str, Any]) -> dict[str, Any]:
    players = panels.players_of(report)
    return {
        "report": report,
        "players": players,
        "fights": panels.fights_of(report, players),
        "methods": KINDS,
        "leagues": LEAGUES,
        "modules": MODULES,
        "data": panels.script_data(report, players),
    }


def _add_labels(context: dict[str, Any], analysis: Analysis) -> None:
    players = [
        player | {"bands": barcode.bands(analysis, player["player"])}
        for player in context["players"]
    ]
    context |= {"players": players, "labelled": True}


def _scene(analysis: Analysis) -> bytes:
    return orjson.dumps(scene_of(analysis), option=orjson.OPT_SERIALIZE_NUMPY)


@require_safe
def scene(request: HttpRequest, replay_id: int) -> HttpResponse:
    analysis = lists.analysis_of(access.replay_for(request.user, replay_id))
    content, headers = _scene(analysis), {"Cache-Control": "private", "Vary": "Accept-Encoding"}
    if "gzip" in request.headers.get("Accept-Encoding", ""):
        # Django's own level takes five times as long on these numbers, to save a tenth.
        content, headers["Content-Encoding"] = gzip.compress(content, 4), "gzip"
    return HttpResponse(content, "application/json", headers=headers)


def _notes(request: HttpRequest, replay: Replay) -> dict[str, Any]:
    admin = access.is_admin(request.user, replay.project)
    shown, withheld = notes.shown_to(request.user, replay)
    return {"replay": replay, "notes": shown, "notes_withheld": withheld, "admin": admin}


@require_http_methods(["GET", "POST"])
def game_notes(request: HttpRequest, replay_id: int) -> HttpResponse:
    """The list of notes, after adding or deleting one."""
    replay, form = access.replay_for(request.user, replay_id), request.POST
    if "delete" in form:
        notes.delete_note(replay=replay, user=person(request), note_id=number(form, "delete"))
    elif request.method == "POST":
        time, text = number(form, "milliseconds") / 1000, form.get("text", "")
        notes.add_note(replay=replay, author=person(request), time=time, text=text)
    return render(request, "game/_notes.html", _notes(request, replay))
