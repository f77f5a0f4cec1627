"""The game report, the player page, trying a replay, and correcting a league."""

from collections.abc import Mapping
from itertools import chain
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import path
from django.views.decorators.http import require_POST, require_safe

from annotations.replays import LEAGUES
from annotations.services.accounts import access
from annotations.services.annotation import gate
from annotations.services.errors import Refused
from frontend import report_drawing as drawing
from frontend.requests import explained, number
from models_ml.services import game_report, league, uploaded_games

OPENING_STEPS = 16


@require_safe
def report(request: HttpRequest, replay_id: int) -> HttpResponse:
    replay = access.replay_for(request.user, replay_id)
    context = {"project": replay.project, "admin": access.is_admin(request.user, replay.project)}
    return _report_page(request, game_report.of_replay(request.user, replay), context)


@require_safe
def player(request: HttpRequest, list_id: int) -> HttpResponse:
    row = access.list_for(request.user, list_id)
    admin = access.is_admin(request.user, row.project)
    context = {"project": row.project, "stored_list": row, "admin": admin and row.human}
    return _player_page(request, league.player_history(row), context)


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
        only = game_report.of_game(request.user, project, *first)
        return _report_page(request, uploads.noted_in(only), {})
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


def _report_page(
    request: HttpRequest, report: Mapping[str, Any], context: dict[str, Any]
) -> HttpResponse:
    scale = drawing.pace_scale(report["players"])
    players = [
        one
        | {
            "bars": one["league"] and drawing.league_bars(one["league"], one["recorded"]),
            "lanes": one["attention"] and drawing.lanes(one["attention"], report["seconds"]),
            "curves": one["apm"] and drawing.pace_curves(one["apm"], scale),
            "opening": one["build_order"][:OPENING_STEPS],
            "later": one["build_order"][OPENING_STEPS:],
        }
        for one in report["players"]
    ]
    context |= {"report": report, "players": players, "axis": drawing.time_axis(report)}
    context |= {"pace_scale": scale, "leagues": LEAGUES, "blind_note": gate.HIDDEN}
    context["fights"] = drawing.fight_table(report)
    return render(request, "reports/game.html", context)


def _player_page(
    request: HttpRequest, history: Mapping[str, Any], context: dict[str, Any]
) -> HttpResponse:
    combined = history["league"]
    context |= {"history": history, "trend": drawing.trend(history["games"]), "leagues": LEAGUES}
    context["bars"] = combined and drawing.league_bars(combined, combined["recorded"])
    return render(request, "reports/player.html", context)


urlpatterns = [
    path("replays/<int:replay_id>/report/", report, name="report"),
    path("lists/<int:list_id>/player/", player, name="player"),
    path("lists/<int:list_id>/league/", correct_league, name="correct-league"),
    path("try/", try_replay, name="try"),
]
