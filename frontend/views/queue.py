"""Asking for the next list or game, and giving up blind work in order to see others'."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from annotations.services.accounts import access
from annotations.services.annotation import gate, queue
from frontend.requests import layer_in, layer_url, person
from frontend.views.guide import news_of


@require_POST
def next_list(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access.project_for(request.user, project_id)
    offered = queue.sitting(layer_in(request, project))
    if annotation := queue.next_of(offered=offered, user=person(request)):
        for news in news_of(request, offered):
            messages.info(request, news)
        return redirect(layer_url("editor", annotation.task.stored_list_id, annotation.layer))
    messages.info(request, queue.EMPTY)
    return redirect("library", project.id)


@require_POST
def give_up(request: HttpRequest) -> HttpResponse:
    given = request.POST.get("tasks", "").split(",")
    gate.give_up(request.user, [int(text) for text in given if text.isdecimal() and len(text) < 18])
    target = request.POST.get("next", "")
    safe = target.startswith("/") and url_has_allowed_host_and_scheme(target, None)
    return redirect(target if safe else "home")
