"""A project's replays, and finding them."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_safe

from annotations.models import Replay
from annotations.services.accounts import access
from annotations.services.annotation import queue
from annotations.services.library import derived, library
from frontend.views.guide import news_of
from frontend.views.uploads import offered_folder, upload_status

PAGE_SIZE = 50
FILTERS = ("q", "matchup", "league", "version", "map", "state")
# Title, sort order, CSS class.
COLUMNS = [
    ("Map (opens the report)", "map", ""),
    ("Players (open in the editor)", "", ""),
    ("Matchup", "matchup", ""),
    ("League", "league", ""),
    ("Length", "length", "num"),
    ("Version", "version", "wide-only"),
    ("Played", "played", "wide-only"),
]


@require_safe
def replay_library(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access.project_for(request.user, project_id)
    admin = access.is_admin(request.user, project)
    found = library.ReplayFilter(request.GET, project.replays.order_by("-id"), request=request).qs
    page = Paginator(found.values_list("id", flat=True), PAGE_SIZE).get_page(
        request.GET.get("page")
    )
    replays = library.fetch(list(page))
    own = library.own_states(request.user, replays)
    states = [choice for choice in Replay.State.choices if admin or choice[0] != Replay.State.GOLD]
    options = {name: [(v, v) for v in values] for name, values in library.choices(project).items()}
    handed_out = queue.handed_out(project)
    context = {
        "project": project,
        "admin": admin,
        "page": page,
        "news": news_of(request, handed_out),
        "offered": queue.entries(handed_out),
        "rows": [
            (replay, [(row, own.get(row.id)) for row in replay.lists.all()]) for replay in replays
        ],
        "has_replays": bool(options["matchup"]),
        "filtered": any(request.GET.get(name) for name in FILTERS),
        "selects": [
            (name, request.GET.get(name), values)
            for name, values in (options | {"state": states}).items()
        ],
        "columns": COLUMNS,
        "sort": request.GET.get("sort", ""),
        "waiting": derived.waiting(project),
        "game_folder": not options["matchup"] and offered_folder(request),
        "uploads": admin and upload_status(request, project),
    }
    return render(request, "library/library.html", context)


@require_safe
def rebuilding(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access.project_for(request.user, project_id)
    context = {"project": project, "waiting": derived.waiting(project), "ended": True}
    return render(request, "library/_waiting.html", context)


urlpatterns = [
    path("projects/<int:project_id>/", replay_library, name="library"),
    path("projects/<int:project_id>/rebuilding/", rebuilding, name="rebuilding"),
]
