"""The game page, with its map's data, its notes, its review and, on request, its labels."""

from typing import Any

from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_http_methods, require_safe

from annotations.analysis.game import Analysis
from annotations.models import Replay
from annotations.services import access, lists, notes
from annotations.services.annotation import labellings
from annotations.services.players import similar
from annotations.services.players.own import annotates, handle_of
from frontend.game import page
from frontend.game.review import Review, review_of
from frontend.requests import number, person
from models_ml.services import game_report


@require_safe
@gzip_page
def watch(request: HttpRequest, replay_id: int) -> HttpResponse:
    replay = access.replay_for(request.user, replay_id)
    context = page_context(request, replay, _analysis_for(request, replay))
    # Whoever was made an annotator is there to annotate.
    context["annotating"] = not context["admin"] or annotates(replay.project)
    return render(request, "game/page.html", context)


def page_context(
    request: HttpRequest, replay: Replay, labelled: Analysis | None = None
) -> dict[str, Any]:
    """The context of `game/page.html` and of templates that extend it; by default, no labels."""
    report = game_report.of_replay(request.user, replay, labels=False)
    handle = handle_of(person(request), replay.project) or ""
    context = page.context_of(report, labelled or lists.analysis_of(replay), handle)
    return context | _notes(request, replay) | {"project": replay.project, "section": "Replays"}


def _analysis_for(request: HttpRequest, replay: Replay) -> Analysis:
    """The replay's analysis, with the labels of every layer if the request asks for them."""
    analysis = lists.analysis_of(replay)
    if "labels" not in request.GET:
        return analysis
    people, layers = list(replay.lists.filter(human=True)), replay.project.layers.order_by("id")
    with transaction.atomic():  # If the gate asks first, nothing counts as seen.
        labels = labellings.of_games(layers, people, request.user, ask=True)[replay.id]
    return analysis.with_labels(labels)


@require_safe
def review(request: HttpRequest, replay_id: int) -> HttpResponse:
    replay = access.replay_for(request.user, replay_id)
    analysis = _analysis_for(request, replay)
    shown = notes.shown_to(request.user, replay)[0] if "notes" in request.GET else []
    hide_names = "hide_names" in request.GET
    return download(review_of(analysis, replay.project, hide_names, shown, request.user))


def download(made: Review) -> HttpResponse:
    disposition = content_disposition_header(True, made.file_name)
    return HttpResponse(made.html, headers={"Content-Disposition": disposition})


@require_safe
def scene(request: HttpRequest, replay_id: int) -> HttpResponse:
    content = page.scene_json(lists.analysis_of(access.replay_for(request.user, replay_id)))
    headers = {"Cache-Control": "private", "Vary": "Accept-Encoding"}
    if "gzip" in request.headers.get("Accept-Encoding", ""):
        content, headers["Content-Encoding"] = page.compressed(content), "gzip"
    return HttpResponse(content, "application/json", headers=headers)


@require_safe
def like_games(request: HttpRequest, replay_id: int) -> HttpResponse:
    """The project's games that were won from a position like a player's at some second."""
    replay = access.replay_for(request.user, replay_id)
    asked = number(request.GET, "player"), number(request.GET, "second")
    games = similar.similar_games(person(request), replay, *asked)
    return render(request, "game/_likes.html", {"likes": games})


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
