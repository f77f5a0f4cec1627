"""The pages for annotating and adjudicating: the action editor, and the game page with tracks."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from annotations.models import Annotation, Layer, StoredList
from annotations.models.work import WorkKind
from annotations.segments import SEGMENTS, TAG
from annotations.services import access, lists
from annotations.services.annotation import adjudication, copies, drafts, queue
from annotations.services.annotation.adjudication import Adjudication
from annotations.services.projects import guides
from frontend import editor_data
from frontend.game.page import STATIC
from frontend.requests import layer_in, layer_url, number, person
from frontend.views import game

# Named in the page, so that the browser fetches them at once and not import by import.
MODULES = sorted(file.relative_to(STATIC).as_posix() for file in STATIC.glob("editor/*/*.js"))
MOST_EARLIER = 8
UNTAUGHT = (
    "Your work on this game counts, but will not teach the model, "
    "which learns only from standard 1v1 games with tracker events."
)


@require_safe
@never_cache
def editor(request: HttpRequest, list_id: int) -> HttpResponse:
    stored_list = access.list_for(request.user, list_id)
    layer = layer_in(request, stored_list.project)
    tasks = queue.on_one_page(copies.task_of(layer, stored_list), person(request))
    opened = [drafts.open_annotation(task=task, user=person(request)) for task in tasks]
    return _page(request, stored_list, [Adjudication(copy, [], []) for copy in opened])


@require_safe
@never_cache
def adjudicate(request: HttpRequest, list_id: int) -> HttpResponse:
    stored_list = access.list_for(request.user, list_id, admin=True)
    task = copies.task_of(layer_in(request, stored_list.project), stored_list)
    opened = adjudication.open_adjudication(task=task, user=person(request))
    return _page(request, stored_list, [opened])


@require_safe
@never_cache
def guide_text(request: HttpRequest, project_id: int) -> HttpResponse:
    """For a page that was opened before the guide's newest version."""
    layer = layer_in(request, access.project_for(request.user, project_id))
    return render(request, "editor/_guide_text.html", {"guide": guides.current(layer)})


def _earlier_work(current: Annotation, layers: Sequence[Layer]) -> list[tuple[str, str]]:
    """Links to what this person last submitted or skipped in these layers, the newest first."""
    done = Annotation.objects.filter(
        author=current.author_id,
        layer__in=layers,
        kind=WorkKind.SUBMISSION,
        state__in=(Annotation.State.SUBMITTED, Annotation.State.SKIPPED),
    )
    # One page holds a list's segments, or all of a game's episodes and tags.
    by_list = current.layer.kind == SEGMENTS
    page = attrgetter("task.stored_list_id" if by_list else "task.replay_id")
    rows = done.select_related("layer", "task__stored_list", "task__replay").defer("spans", "marks")
    links: dict[int, tuple[str, str]] = {}
    newest = rows.order_by("-updated_at")[: 4 * len(layers) * MOST_EARLIER]
    for copy in newest:
        task, skipped = copy.task, " (skipped)" * (copy.state == Annotation.State.SKIPPED)
        title = f"{task.stored_list.name or 'Anonymous'} on {task.replay.map_name}{skipped}"
        # A tag's own page would lack the episodes.
        if page(copy) not in links or copy.layer.kind != TAG:
            links[page(copy)] = title, layer_url("editor", task.stored_list_id, copy.layer)
    links.pop(page(current), None)
    return list(links.values())[:MOST_EARLIER]


class Onward(NamedTuple):
    title: str
    path: str
    query: list[tuple[str, str]]


def _after_adjudication(request: HttpRequest, layer: Layer) -> Onward:
    """The list of disagreements that the admin came from, so that they can take the next one."""
    places = reverse("agreement-places", args=[layer.project_id])
    path, _, query = request.headers.get("Referer", "").partition("?")
    if path.endswith(places):
        return Onward("disagreements", places, parse_qsl(query))
    path, _, query = layer_url("agreement", layer.project_id, layer).partition("?")
    return Onward("report", path, parse_qsl(query))


def _page(
    request: HttpRequest, stored_list: StoredList, opened: Sequence[Adjudication]
) -> HttpResponse:
    layers = list(dict.fromkeys(each.annotation.layer for each in opened))
    layers.sort(key=lambda each: each.kind == TAG)  # One player may have only tags.
    layer, project, replay = layers[0], stored_list.project, stored_list.replay
    adjudicating = opened[0].annotation.kind == WorkKind.GOLD
    copy_data = [editor_data.copy_data(each) for each in opened]
    visit = {"user": request.user.pk, "me": reverse("api:me"), "adjudicating": adjudicating}
    data: dict[str, Any] = {"visit": visit, "player": stored_list.player}
    context: dict[str, Any] = {
        "project": project,
        "layer": layer,
        "list": stored_list,
        "replay": replay,
        "guides": [guides.current(each) for each in layers],
        "adjudicating": adjudicating,
        "queue": queue.entry_of(layer),
        "earlier": [] if adjudicating else _earlier_work(opened[0].annotation, layers),
        "onward": _after_adjudication(request, layer),
        "may_create_labels": layer.annotators_create_labels
        or access.is_admin(request.user, project),
    }
    if layer.kind == SEGMENTS:
        # See `ListData` in static/editor/view/page.js.
        data |= copy_data[0] | {
            "actions": editor_data.action_columns(lists.actions_of(stored_list)),
            "seconds": replay.seconds,
            "at": number(request.GET, "at") if "at" in request.GET else None,
        }
        data["urls"]["raw"] = reverse("api:raw-actions", args=[stored_list.id, 0])
        data["urls"]["scene"] = reverse("scene", args=[replay.id])
        context |= {"noun": "list", "modules": [*MODULES, "game/clock.js"]}
    else:
        # See `GameData` in static/episodes/view/page.js.
        data["copies"] = copy_data
        links = [("Watch without the tracks", reverse("report", args=[replay.id]))]
        if adjudicating:
            others = replay.lists.exclude(id=stored_list.id)
            links += [
                (f"Adjudicate {other.name}", layer_url("adjudicate", other.id, layer))
                for other in others.filter(tasks__layer=layer, tasks__submitted__gt=0)
            ]
        context = game.page_context(request, replay) | context | {"noun": "game", "links": links}
        if not (replay.standard and replay.mode == "1v1" and context["report"]["tracker_events"]):
            context["report"]["limits"].insert(0, UNTAUGHT)
    template = "editor/page.html" if layer.kind == SEGMENTS else "editor/game.html"
    return render(request, template, context | {"editor_data": editor_data.script_text(data)})
