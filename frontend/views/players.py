"""The list of players, and one player's page, which prints as a lesson sheet."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_http_methods, require_safe

from annotations.models import Lesson, StoredList
from annotations.replays import LEAGUES
from annotations.services import notes
from annotations.services.accounts import access
from annotations.services.errors import NotFound, Refused
from annotations.services.library import derived
from annotations.services.players import findings, roster, tendencies
from annotations.services.players.career import Career, OwnGame, career_of
from annotations.services.questions.search import BadQuery
from annotations.services.questions.view import ProjectView
from frontend.players.progress import progress_of
from frontend.requests import explained, number, person

PLAYERS_A_PAGE, GAMES_A_PAGE = 50, 20


@require_safe
def player_list(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access.project_for(request.user, project_id)
    view, name = ProjectView(project, person(request)), request.GET.get("q", "")[:200]
    order = next((key for key in roster.ORDERS if key == request.GET.get("sort")), "games")
    found: Any = roster.Roster(view, name, order)
    page = Paginator(found, PLAYERS_A_PAGE).get_page(request.GET.get("page"))
    context = {"project": project, "page": page, "people": list(page)}
    return render(request, "players/list.html", context | {"name": name, "order": order})


@require_http_methods(["GET", "HEAD", "POST"])
def player(
    request: HttpRequest, list_id: int = 0, project_id: int = 0, handle: str = ""
) -> HttpResponse:
    """The player of a list, or of a handle. A POST adds or deletes a lesson."""
    if not handle:
        row = access.list_for(request.user, list_id)
    elif found := access.project_for(request.user, project_id).lists.filter(handle=handle).last():
        row = found
    else:
        raise NotFound("not_found", "This project has no game of that player.")
    if request.method != "POST":
        return _page(request, row)
    form = request.POST
    with explained(request):
        if "delete" in form:
            notes.delete_lesson(player=row, user=person(request), lesson_id=number(form, "delete"))
        else:
            day = _date(form, "day") or timezone.localdate()
            notes.add_lesson(player=row, author=person(request), day=day, text=form.get("text", ""))
        return redirect(f"{_address(row)}?{request.GET.urlencode()}".removesuffix("?"))
    return _page(request, row, status=400)


def _address(row: StoredList) -> str:
    """By the handle, it outlives any one of the player's games."""
    if row.handle:
        return reverse("player-of", args=[row.project_id, row.handle])
    return reverse("player", args=[row.id])


def _date(values: QueryDict, name: str) -> date | None:
    try:
        return date.fromisoformat(str(values[name])) if values.get(name) else None
    except ValueError:
        raise Refused("invalid", "Write the date as year, month and day: 2025-03-01.") from None


def _page(request: HttpRequest, row: StoredList, status: int = 200) -> HttpResponse:
    view, query = ProjectView(row.project, person(request)), request.GET.get("q", "")
    try:
        career, narrowed = career_of(view, row, query), bool(query.strip())
    except BadQuery as refusal:
        messages.error(request, f"{refusal.message} All games are shown.")
        career, narrowed, status = career_of(view, row), False, 400
    taught = list(notes.lessons_of(row))
    context = {
        "project": row.project,
        "section": "Players",
        "player": row,
        "here": _address(row),
        "name": (career.games[-1].name if career.games else row.name) or "Unnamed",
        "career": career,
        "query": query,
        "narrowed": narrowed,
        "lessons": taught,
        "today": timezone.localdate(),
        "admin": view.admin,
        "leagues": LEAGUES,
        "waiting": derived.waiting(row.project),
        "view": view,
    }
    if career.games:
        since = _last_lesson(taught, career) if "since" not in request.GET else None
        with explained(request):
            since = _date(request.GET, "since") or since
        labelled = "labels" in request.GET or tendencies.harmless(career)
        page = Paginator(career.games[::-1], GAMES_A_PAGE).get_page(request.GET.get("page"))
        context |= {
            "since": since,
            "progress": progress_of(career, since),
            "record": findings.record_of("", career.search(), career.counted),
            "records": findings.records(career),
            "recurring": findings.recurring(career, career.counted),
            "contrast": findings.contrast(career),
            "matchups": tendencies.by_matchup(career, labelled),
            "labelled": labelled,
            "sources": [view.used[name].words() for name in tendencies.LAYERS if name in view.used],
            "page": page,
            "rows": _with_opponents(list(page)),
        }
    return render(request, "players/player.html", context, status=status)


def _last_lesson(taught: Sequence[Lesson], career: Career) -> date | None:
    """The newest that has games on both sides of it."""
    days = [game.played_at.date() for game in career.main if game.played_at]
    return next((one.day for one in taught if days and days[0] < one.day <= days[-1]), None)


def _with_opponents(games: Sequence[OwnGame]) -> list[tuple[OwnGame, StoredList | None]]:
    duels = [game.replay for game in games if game.opponent_race]
    others = StoredList.objects.filter(replay__in=duels).exclude(id__in=[game.id for game in games])
    opponents = {other.replay_id: other for other in others}
    return [(game, opponents.get(game.replay)) for game in games]
