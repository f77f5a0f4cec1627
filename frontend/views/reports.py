"""Trying replays that are not stored, and correcting a league."""

import os
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import IO, Any

from django.contrib import messages
from django.core.files.base import ContentFile
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.utils.http import urlsafe_base64_decode, urlsafe_base64_encode
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_POST

from annotations.analysis.game import Analysis
from annotations.services import access
from annotations.services.errors import Refused
from annotations.services.library import leagues
from frontend.charts import Chart, Series
from frontend.game import page
from frontend.game.review import review_of
from frontend.players.skill import LEAGUE_AXIS, league_at
from frontend.requests import explained, number
from frontend.views.game import download
from models_ml.league.history import shown_warnings
from models_ml.services import game_report, labellers, league, prediction, uploaded_games

_LARGEST_RESENT = 2 * 2**20


@gzip_page
def try_replay(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        with explained(request):
            return _tried(request)
    default = prediction.project_for(request.user)
    context = {
        "project": default,
        "projects": access.projects_of(request.user),
        "most": uploaded_games.MOST_GAMES,
        "chosen": number(request.POST, "project")
        if request.method == "POST"
        else default and default.id,
    }
    status = 400 if request.method == "POST" else 200
    return render(request, "reports/try.html", context, status=status)


def _tried(request: HttpRequest) -> HttpResponse:
    project_id = number(request.POST, "project")
    project = access.project_for(request.user, project_id) if project_id else None
    files = request.FILES.getlist("replay") or _sent_again(request.POST.get("sent", ""))
    uploads = uploaded_games.Uploads(files)
    games = iter(uploads)
    first, second = next(games, None), next(games, None)
    if first is None:
        raise Refused("no_file", "Choose a .SC2Replay file first.")
    if second is None:
        name, analysis = first[0], Analysis(first[1])
        labelled = analysis
        if "labels" in request.POST:
            labelled = labellers.with_predictions(request.user, project, analysis)
        if "review" in request.POST:
            hide_names = "hide_names" in request.POST
            return download(review_of(labelled, project, hide_names, user=request.user))
        only = game_report.of_game(request.user, project, name, analysis, labels=False)
        shown = page.with_scene(page.context_of(uploads.noted_in(only), labelled), analysis)
        return render(request, "game/page.html", shown | {"project": project} | _to_resend(files))
    if "review" in request.POST:
        raise Refused("many_replays", "A review is of one game. Choose one replay.")
    history = league.combine_games(
        (game for _, game in chain([first, second], games)),
        request.POST.get("player", ""),
        league.live(project),
    )
    context = {
        "project": project,
        "history": history,
        "warnings": [*uploads.warnings, *shown_warnings(history)],
        "chart": _trend(history),
    }
    return render(request, "reports/combined.html", context)


def _to_resend(files: Sequence[IO[bytes]]) -> dict[str, str]:
    """The file in Base64, if it is small. Nothing is stored, so a review needs it sent again."""
    if len(files) > 1 or files[0].seek(0, os.SEEK_END) > _LARGEST_RESENT:
        return {}
    files[0].seek(0)
    return {"sent": urlsafe_base64_encode(files[0].read())}


def _sent_again(sent: str) -> list[IO[bytes]]:
    try:
        return [ContentFile(urlsafe_base64_decode(sent), "The replay")] if sent else []
    except ValueError:
        return []


@require_POST
def correct_league(request: HttpRequest, list_id: int) -> HttpResponse:
    row = access.list_for(request.user, list_id, admin=True)
    choice, all_games = request.POST.get("league", ""), "all_games" in request.POST
    with explained(request):
        if choice == "file":
            count = leagues.restore(stored_list=row, all_games=all_games)
        else:
            chosen = None if choice == "none" else choice
            count = leagues.correct(stored_list=row, league=chosen, all_games=all_games)
        games = f"{count:,} game{pluralize(count)}"
        messages.success(request, f"The league of {row.name} is saved for {games}.")
    if "from_player" in request.POST:
        return redirect("player", row.id)
    return redirect("report", row.replay_id)


def _trend(history: Mapping[str, Any]) -> Chart | None:
    games = [game for game in reversed(history["games"]) if game["league"]]
    days = [(game["played_at"] or "")[:10] for game in games]
    levels = Series("Estimated league", [game["league"]["level"] for game in games])
    chart = Chart(
        "line",
        "League, game by game",
        range(len(games)),
        [levels],
        x_format=lambda place: days[int(place)],
        y_format=league_at,
        y_range=LEAGUE_AXIS,
        width=1100,
        height=320,
    )
    return chart if games[1:] else None
