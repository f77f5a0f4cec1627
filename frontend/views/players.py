"""The list of players, and a player's page: a lesson that prints, or them as an opponent."""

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
from annotations.replays import LEAGUES, RACES
from annotations.services import access, notes
from annotations.services.errors import NotFound, Refused
from annotations.services.players import findings, own, roster, tendencies
from annotations.services.players.career import Career, career_of, opponents_in, verdicts_in
from annotations.services.players.story import story
from annotations.services.questions.search import BadQuery
from annotations.services.questions.view import ProjectView
from frontend.players import lesson
from frontend.players.progress import progress_of
from frontend.requests import explained, number, person

PLAYERS_A_PAGE, GAMES_A_PAGE, LOSSES_SHOWN = 50, 20, 5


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
    elif found := own.list_of(access.project_for(request.user, project_id), handle):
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
            race = form["race"] if form.get("race") in RACES else ""
            kept = lesson.kept_in(list(notes.lessons_of(row)), str(race))
            notes.add_lesson(
                player=row,
                author=person(request),
                day=day,
                text=form.get("text", ""),
                race=str(race),
                targets=lesson.from_form(form, day, kept) if race else [],
            )
        return redirect(f"{_address(row)}?{request.GET.urlencode()}".removesuffix("?"))
    return _page(request, row, status=400)


def _address(row: StoredList) -> str:
    """The address of a player's page: by handle if they have one, as that outlives any game."""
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
    race = request.GET.get("race", "")
    try:
        career, narrowed = career_of(view, row, query, race), bool(query.strip())
    except BadQuery as refusal:
        messages.error(request, f"{refusal.message} All games are shown.")
        career, narrowed, status = career_of(view, row, race=race), False, 400
    me = own.handle_of(person(request), row.project)
    other = bool(me) and me != row.handle
    usual = "opponent" if other and request.method != "POST" else "lesson"
    as_opponent = request.GET.get("as", usual) == "opponent"
    context: dict[str, Any] = {
        "project": row.project,
        "section": "Players",
        "player": row,
        "here": _address(row),
        "career": career,
        "query": query,
        "narrowed": narrowed,
        "today": timezone.localdate(),
        "waiting": view.rebuilding,
        "view": view,
        "as_opponent": as_opponent,
        "me": me,
        "other": other,
    }
    if career.games:
        labelled = "labels" in request.GET or tendencies.may_show_labels(career)
        plans = tendencies.plans_in(career) if labelled else {}
        page = Paginator(career.games[::-1], GAMES_A_PAGE).get_page(request.GET.get("page"))
        opponents = opponents_in(list(page))
        context |= {
            "record": findings.record_of("", "", career.counted),
            "story": story(career.main, plans),
            "records": findings.records(career),
            "recurring": findings.recurring(career, plans),
            "labelled": labelled,
            "page": page,
            "rows": [(game, opponents.get(game.id)) for game in page],
            **(_opponent(career, labelled) if as_opponent else _lesson(request, career, plans)),
            "sources": [view.used[name].words() for name in tendencies.LAYERS if name in view.used],
        }
    return render(request, "players/player.html", context, status=status)


def _lesson(request: HttpRequest, career: Career, plans: dict[int, str]) -> dict[str, Any]:
    taught = list(notes.lessons_of(career.player))
    since = _last_lesson(taught, career) if "since" not in request.GET else None
    with explained(request):
        since = _date(request.GET, "since") or since
    measured = lesson.MeasuredGames.of(career, plans)
    progress = progress_of(career, measured, since)
    kept = lesson.kept_in(taught, career.race)
    return {
        "lessons": taught,
        "printed": next((one for one in taught if one.text), None),
        "since": since,
        "progress": progress,
        "targets": lesson.targets_of(career, measured, progress.level, kept),
        "compared": [career.search(f"result:{one}", main=True) for one in ("win", "loss")],
        "admin": career.view.admin,
        "leagues": LEAGUES,
        "races": RACES,
    }


def _opponent(career: Career, labelled: bool) -> dict[str, Any]:
    opponents = opponents_in(career.main)
    losses = [game for game in career.main[::-1] if game.result == "loss"]
    verdicts = verdicts_in(losses := losses[:LOSSES_SHOWN])
    return {
        "mmr": next((game.mmr for game in reversed(career.main) if game.mmr), None),
        "matchups": tendencies.by_matchup(career, opponents, labelled),
        "losses": [(game, opponents.get(game.id), verdicts.get(game.id)) for game in losses],
    }


def _last_lesson(taught: Sequence[Lesson], career: Career) -> date | None:
    """The day of the newest lesson that has games both before and since."""
    days = [game.played_at.date() for game in career.main if game.played_at]
    return next((one.day for one in taught if days and days[0] < one.day <= days[-1]), None)
