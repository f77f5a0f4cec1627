"""What an admin does with replays chosen in the library: assign, queue or delete them."""

from collections.abc import Sequence

from django.contrib import messages
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize

from annotations.models import Layer, Project, Replay
from annotations.segments import SEGMENTS
from annotations.services import access, id_sets
from annotations.services.annotation import assignments, queue
from annotations.services.errors import Refused
from annotations.services.library import deletion
from annotations.services.projects import layers
from annotations.services.questions import library
from annotations.services.questions.search import Search
from annotations.services.questions.view import ProjectView
from frontend.requests import explained, layer_in, layer_url, numbers, opens_first_layer, person

MAX_OFFERED_LISTS = 800


def _filter(request: HttpRequest, project: Project) -> library.ReplayFilter:
    view = ProjectView(project, person(request))
    found = library.ReplayFilter(request.GET, project.replays.all(), request=request, view=view)
    if not found.is_valid():
        raise Refused("invalid", "The library's filters in this address are not valid.")
    return found


def _chosen(request: HttpRequest, project: Project) -> QuerySet[Replay]:
    """The ticked replays, or with `all`, every one that the library's filters match."""
    if not request.GET.get("all"):
        return project.replays.filter(id__in=numbers(request.GET, "replay"))
    found = _filter(request, project)
    matching: QuerySet[Replay] = found.qs
    for search in found.searches:
        search.view.require_complete()
    return matching


def _nothing_chosen(request: HttpRequest, project: Project) -> HttpResponse:
    ticked = numbers(request.GET, "replay")
    gone = ticked and not project.replays.filter(id__in=ticked).exists()
    told = "Those replays are already deleted." if gone else "Tick one or more replays first."
    messages.info(request, told)
    return redirect("library", project.id)


def _ticked_layers(request: HttpRequest, layer: Layer) -> list[Layer]:
    """The layer, and those of its tags that the form names."""
    ticked = request.POST.getlist("also")
    return [layer, *(tag for tag in layers.tags_beside(layer) if tag.name in ticked)]


@transaction.atomic
def queue_in(request: HttpRequest, chosen: list[Layer], ids: Sequence[int] | None) -> None:
    """Limit these layers' queues to the games, or with None lift the limit, and say so."""
    for layer in chosen:
        count = queue.queue_only(layer=layer, replay_ids=ids)
        told = f"The queue of {layer.name} now {'offers' if layer.queued else 'has'}"
        told += f" {'all ' if ids is None else ''}{count:,} game{pluralize(count)}."
        if ids and count < len(ids):
            told += f" {len(ids) - count:,} cannot be queued."
        if not layer.queued:
            told += " It is switched off, so it hands out nothing until you switch it on."
        messages.success(request, told)


@transaction.atomic
def _assign(request: HttpRequest, layer: Layer) -> str:
    """Assign what the form names, and say so in the unit that the layer hands out."""
    list_ids, user_ids = numbers(request.POST, "list"), numbers(request.POST, "person")
    chosen, blank = _ticked_layers(request, layer), request.POST.get("start") == "blank"
    for each in chosen:
        assignments.assign(layer=each, list_ids=list_ids, user_ids=user_ids, blank=blank)
    units = layer.project.lists.filter(id__in=list_ids)
    count = units.values("id" if layer.kind == SEGMENTS else "replay").distinct().count()
    people = f"{len(user_ids)} {pluralize(len(user_ids), 'person,people')}"
    names = " and ".join(each.name for each in chosen)
    return f"Assigned {count:,} {layer.unit}{pluralize(count)} to {people}, for {names}."


@opens_first_layer
def assign(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access.project_for(request.user, project_id, admin=True)
    layer = layer_in(request, project)
    if request.method == "POST":
        with explained(request):
            messages.success(request, _assign(request, layer))
            return redirect(layer_url("progress", project.id, layer))
    lists = project.lists.filter(replay__in=_chosen(request, project), length__gt=0)
    search = Search(ProjectView(project, person(request)), request.GET.get("q", ""))
    if search.query.strip():
        lists = lists.filter(id__in=search.lists().values("id"))
    shown = list(
        library.with_work(lists, layer.name).select_related("replay")[: MAX_OFFERED_LISTS + 1]
    )
    if not shown:
        return _nothing_chosen(request, project)
    search.record_sightings([row.id for row in shown[:MAX_OFFERED_LISTS]])
    context = {
        "project": project,
        "layer": layer,
        "lists": shown[:MAX_OFFERED_LISTS],
        "cut_short": len(shown) > MAX_OFFERED_LISTS,
        "people": access.people(project),
        "tags": queue.page_layers(layer)[1:],
        "ticked": {name: set(numbers(request.POST, name)) for name in ("list", "person")},
        "also": request.POST.getlist("also"),
    }
    return render(request, "library/assign.html", context)


@opens_first_layer
def queue_games(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access.project_for(request.user, project_id, admin=True)
    layer = layer_in(request, project)
    if request.method == "POST":
        ids = id_sets.parsed(request.POST.get("shown", ""))
        if not ids:
            return _nothing_chosen(request, project)
        if "switch_on" in request.POST:
            layers.update_layer(layer=layer, changes={"queued": True})
        queue_in(request, _ticked_layers(request, layer), ids)
        return redirect(layer_url("progress", project.id, layer))
    if not (ids := list(_chosen(request, project).values_list("id", flat=True))):
        return _nothing_chosen(request, project)
    context = {
        "project": project,
        "layer": layer,
        "count": len(ids),
        "shown": id_sets.written(ids),
        "tags": queue.page_layers(layer)[1:],
        "queued": layer.tasks.filter(queued=True).values("replay").distinct().count(),
    }
    return render(request, "library/queue.html", context)


def delete(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access.project_for(request.user, project_id, admin=True)
    if request.method == "POST":
        ids = id_sets.parsed(request.POST.get("shown", ""))
        if not project.replays.filter(id__in=id_sets.among(ids)).exists():
            messages.info(request, "Those replays are already deleted.")
            return redirect("library", project.id)
        with explained(request):
            count = deletion.delete_replays(
                project=project,
                replays=project.replays.filter(id__in=id_sets.among(ids)),
                mark=request.POST.get("mark", ""),
            )
            messages.success(request, f"Deleted {count} replay{pluralize(count)}.")
            return redirect("library", project.id)
    else:
        ids = list(_chosen(request, project).values_list("id", flat=True))
    replays = project.replays.filter(id__in=id_sets.among(ids))
    some = list(replays.order_by("-id").prefetch_related("lists")[:10])
    if not some:
        return _nothing_chosen(request, project)
    context = {
        "project": project,
        "losses": deletion.losses(replays),
        "some": some,
        "shown": id_sets.written(ids),
    }
    return render(request, "library/delete.html", context)
