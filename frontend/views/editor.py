"""The editor page, for annotating a list and for adjudicating it."""

from collections.abc import Sequence
from pathlib import Path

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path, reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from annotations.api.draft_shapes import PastSubmissionSerializer, WorkingCopySerializer
from annotations.models import Annotation, Submission
from annotations.models.work import WorkKind
from annotations.replays import Game
from annotations.services.accounts import access
from annotations.services.annotation import adjudication, drafts
from annotations.services.annotation.patches import Marked
from annotations.services.library import lists
from annotations.services.projects import guides
from frontend import editor_data
from frontend.requests import layer_in, layer_url, number, person

STATIC = Path(__file__).parent.parent / "static"
# Named in the page, so that the browser fetches them at once and not import by import.
MODULES = sorted(file.relative_to(STATIC).as_posix() for file in STATIC.glob("editor/*/*.js"))


@require_safe
@never_cache
def editor(request: HttpRequest, list_id: int) -> HttpResponse:
    stored_list = access.list_for(request.user, list_id)
    task = drafts.task_of(layer_in(request, stored_list.project), stored_list)
    return _page(request, drafts.open_annotation(task=task, user=person(request)))


@require_safe
@never_cache
def adjudicate(request: HttpRequest, list_id: int) -> HttpResponse:
    stored_list = access.list_for(request.user, list_id, admin=True)
    task = drafts.task_of(layer_in(request, stored_list.project), stored_list)
    opened = adjudication.open_adjudication(task=task, user=person(request))
    return _page(request, opened.annotation, opened.sides, opened.disputes)


def _page(
    request: HttpRequest,
    annotation: Annotation,
    sides: Sequence[Submission] = (),
    disputes: Sequence[tuple[int, int]] = (),
) -> HttpResponse:
    layer, stored_list = annotation.layer, annotation.task.stored_list
    project, actions = layer.project, lists.actions_of(stored_list)
    game = Game.from_bytes(stored_list.replay.data.content)
    if game.tracker is None:  # The map is then drawn from every player's actions.
        game = lists.game_of(stored_list.replay)
    # See `PageData` in static/editor/view/page.js.
    data = {
        "annotation": WorkingCopySerializer(annotation).data,
        "segments": editor_data.segment_columns(Marked.read(annotation)),
        "sides": PastSubmissionSerializer(sides, many=True).data,
        "disputes": disputes,
        "actions": editor_data.action_columns(actions),
        "map": editor_data.map_of(game, stored_list.player, actions),
        "at": number(request.GET, "at") if "at" in request.GET else None,
        "urls": {
            "annotation": reverse("api:annotation", args=[annotation.id]),
            "labels": layer_url("api:labels", project.id, layer),
            "raw": reverse("api:raw-actions", args=[stored_list.id, 0]),
        },
    }
    context = {
        "project": project,
        "layer": layer,
        "list": stored_list,
        "replay": stored_list.replay,
        "guide": guides.current(layer),
        "adjudicating": annotation.kind == WorkKind.GOLD,
        "may_create_labels": layer.annotators_create_labels
        or access.is_admin(request.user, project),
        "tracked": game.tracker is not None,
        "modules": MODULES,
        "data": editor_data.script_text(data),
    }
    return render(request, "editor/page.html", context)


urlpatterns = [
    path("lists/<int:list_id>/", editor, name="editor"),
    path("lists/<int:list_id>/adjudicate/", adjudicate, name="adjudicate"),
]
