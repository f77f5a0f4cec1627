"""Asking for the next list or game, and giving up blind work in order to see others'."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from annotations.models import Annotation
from annotations.segments import EPISODES
from annotations.services import access
from annotations.services.annotation import gate, prelabels, queue
from frontend.requests import layer_in, layer_url, person
from frontend.views.guide import news_of


@require_POST
def next_list(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access.project_for(request.user, project_id)
    layer = layer_in(request, project)
    if annotation := queue.next_page(layer=layer, user=person(request)):
        for news in news_of(request, queue.page_layers(layer)):
            messages.info(request, news)
        return redirect(_editor_of(request, annotation))
    messages.info(request, queue.EMPTY)
    return redirect("library", project.id)


def _editor_of(request: HttpRequest, annotation: Annotation) -> str:
    """The editor's address: where a sought label is likeliest, if the person may be told that."""
    layer, task = annotation.layer, prelabels.hint(annotation)
    if task is None or task.likeliest_at is None:
        return layer_url("editor", annotation.task.stored_list_id, layer)
    # The label's name would tell people what to expect in their blind games.
    what = "a label that is sought" if layer.blind_percent else task.chosen_for
    messages.info(request, f"Opened where {what} is likeliest. Annotate the whole {layer.unit}.")
    place: dict[str, float] = {"at": task.likeliest_at}
    if layer.kind == EPISODES:
        place = {"t": round(task.likeliest_at / task.replay.loops_per_second, 1)}
    return reverse("editor", args=[task.stored_list_id], query={"layer": layer.name, **place})


@require_POST
def give_up(request: HttpRequest) -> HttpResponse:
    given = request.POST.get("tasks", "").split(",")
    gate.give_up(request.user, [int(text) for text in given if text.isdecimal() and len(text) < 18])
    target = request.POST.get("next", "")
    safe = target.startswith("/") and url_has_allowed_host_and_scheme(target, None)
    return redirect(target if safe else "home")
