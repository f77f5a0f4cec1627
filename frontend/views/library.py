"""A project's replays, and finding them."""

from urllib.parse import urlencode

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from annotations.models import Replay
from annotations.services import access
from annotations.services.annotation import copies, queue
from annotations.services.library import derived
from annotations.services.players.own import annotates, handle_of
from annotations.services.questions import library
from annotations.services.questions.search import BadQuery
from annotations.services.questions.view import ProjectView
from frontend.queries import after_filter, filters, pointed
from frontend.requests import person
from frontend.views.guide import news_of
from frontend.views.uploads import offered_folder, upload_status

PAGE_SIZE = 50
KEPT = ("matchup", "league", "version", "map", "sort")
"""The API's filters, which an address may have beside the search."""
NARROWING = ("state", *KEPT[:-1])
# Title, sort order, CSS class.
COLUMNS = [
    ("Game", "map", ""),
    ("Players", "", ""),
    ("Matchup", "matchup", "roomy-only"),
    ("League", "league", "roomy-only"),
    ("Length", "length", "num roomy-only"),
    ("Patch", "version", "wide-only patch"),
    ("Played", "played", "wide-only"),
]


@require_safe
def replay_library(request: HttpRequest, project_id: int) -> HttpResponse:
    view = ProjectView(access.project_for(request.user, project_id), person(request))
    project, query = view.project, request.GET.get("q", "")
    if moved := after_filter(request):
        return moved
    has_replays, handed_out = project.replays.exists(), queue.handed_out(project)
    context = {
        "project": project,
        "admin": view.admin,
        "news": news_of(request, handed_out),
        "offered": queue.offered_to(project, person(request)),
        "has_replays": has_replays,
        "annotating": not view.admin or annotates(project),
        "query": query,
        "kept": [(name, request.GET[name]) for name in KEPT if request.GET.get(name)],
        "filters": filters(view, query, ("race", "vs", "result", "league", "map", "patch")),
        "me": handle_of(person(request), project),
        "named": filters(view, query, ["player"])[0].chosen,
        "states": [one for one in Replay.State.choices if view.admin or one[0] != "gold"],
        "saved": project.searches.all(),
        "columns": COLUMNS,
        "sort": request.GET.get("sort", ""),
        "waiting": view.rebuilding,
        "game_folder": not has_replays and offered_folder(request),
        "uploads": view.admin and upload_status(request, project),
    }
    try:
        context |= _results(request, view)
    except BadQuery as mistake:
        context["mistake"] = pointed(mistake)
    return render(request, "library/library.html", context | {"view": view})


def _results(request: HttpRequest, view: ProjectView) -> dict[str, object]:
    replays = view.project.replays.order_by("-id")
    found = library.ReplayFilter(request.GET, replays, request=request, view=view)
    ids, games = found.found()
    page = Paginator(ids, PAGE_SIZE).get_page(request.GET.get("page"))
    shown = library.fetch(list(page))
    own, reasons = copies.own_work(request.user, shown), found.reasons(shown)
    rows = [
        (replay, [(row, own.get(row.id), reasons.get(row.id)) for row in replay.lists.all()])
        for replay in shown
    ]
    asked = {key: value for key, value in found.form.cleaned_data.items() if value}
    narrowing = {key: value for key, value in asked.items() if key in ("q", *NARROWING)}
    return {
        "page": page,
        "rows": rows,
        "games": games,
        "searched": bool(found.searches),
        "reading": [part for search in found.searches for part in search.reading],
        "narrowing": urlencode(narrowing),
        "narrowed": bool(narrowing.keys() - {"q"}),
    }


@require_safe
def rebuilding(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access.project_for(request.user, project_id)
    context = {"project": project, "waiting": derived.waiting(project), "ended": True}
    return render(request, "library/_waiting.html", context)
