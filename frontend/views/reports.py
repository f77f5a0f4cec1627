"""The player page, trying a replay, and correcting a league."""

from collections.abc import Mapping
from itertools import chain
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import path
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_POST, require_safe

from annotations.replays import LEAGUES
from annotations.services.accounts import access
from annotations.services.errors import Refused
from frontend import report_drawing as drawing
from frontend.requests import explained, number
from frontend.views.game import tried_page
from models_ml.services import game_report, league, uploaded_games


@require_safe
def player(request: HttpRequest, list_id: int) -> HttpResponse:
    row = access.list_for(request.user, list_id)
    admin = access.is_admin(request.user, row.project)
    context = {"project": row.project, "stored_list": row, "admin": admin and row.human}
    return _player_page(request, league.player_history(row), context)


@gzip_page
def try_replay(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        with explained(request):
            return _tried(request)
    context = {
        "projects": access.projects_of(request.user),
        "most": uploaded_games.MOST_GAMES,
        "chosen": number(request.POST, "project"),
    }
    status = 400 if request.method == "POST" else 200
    return render(request, "reports/try.html", context, status=status)


def _tried(request: HttpRequest) -> HttpResponse:
    project_id = number(request.POST, "project")
    project = access.project_for(request.user, project_id) if project_id else None
    uploads = uploaded_games.Uploads(request.FILES.getlist("replay"))
    games = iter(uploads)
    first, second = next(games, None), next(games, None)
    if first is None:
        raise Refused("no_file", "Choose a .SC2Replay file first.")
    if second is None:
        labels = "labels" in request.POST
        only = game_report.of_game(request.user, project, *first, labels=labels)
        return tried_page(request, uploads.noted_in(only), first[1], labels)
    history = league.combine_games(
        (game for _, game in chain([first, second], games)),
        request.POST.get("player", ""),
        league.live(project),
    )
    return _player_page(request, uploads.noted_in(history), {})


@require_POST
def correct_league(request: HttpRequest, list_id: int) -> HttpResponse:
    row = access.list_for(request.user, list_id, admin=True)
    choice, all_games = request.POST.get("league", ""), "all_games" in request.POST
    with explained(request):
        if choice == "file":
            count = league.restore(stored_list=row, all_games=all_games)
        else:
            chosen = None if choice == "none" else choice
            count = league.correct(stored_list=row, league=chosen, all_games=all_games)
        games = f"{count:,} game{pluralize(count)}"
        messages.success(request, f"The league of {row.name} is saved for {games}.")
    if "from_player" in request.POST:
        return redirect("player", row.id)
    return redirect("report", row.replay_id)


def _player_page(
    request: HttpRequest, history: Mapping[str, Any], context: dict[str, Any]
) -> HttpResponse:
    context |= {"history": history, "trend": drawing.trend(history["games"]), "leagues": LEAGUES}
    return render(request, "reports/player.html", context)


urlpatterns = [
    path("lists/<int:list_id>/player/", player, name="player"),
    path("lists/<int:list_id>/league/", correct_league, name="correct-league"),
    path("try/", try_replay, name="try"),
]
