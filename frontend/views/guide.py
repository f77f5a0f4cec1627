"""A layer's guide: reading any version, and publishing the next."""

from collections.abc import Iterable

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.html import format_html

from annotations.models import Layer
from annotations.services import access
from annotations.services.projects import guides
from annotations.services.projects.labels import LabelSet
from frontend.requests import explained, layer_in, layer_url, number, opens_first_layer, person


def news_of(request: HttpRequest, layers: Iterable[Layer]) -> list[str]:
    """What has changed in these layers' guides and labels since the person last submitted."""
    told: list[str] = []
    for layer in layers:
        news = guides.news(layer, person(request))
        if news and news.followed:
            told.append(
                format_html(
                    "The guide has changed since your last submission of {}. "
                    '<a href="{}?layer={}&amp;since={}">See how</a>.',
                    *(layer.name, reverse("guide", args=[layer.project_id])),
                    *(layer.name, news.followed),
                )
            )
        if news and news.labels:
            text = "The labels of {} have changed since your last submission. {}"
            told.append(format_html(text, layer.name, " ".join(news.labels)))
    return told


@opens_first_layer
def guide(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access.project_for(request.user, project_id)
    layer = layer_in(request, project)
    wanted = layer.guides.filter(version=min(number(request.GET, "version"), 10**9)).first()
    shown = wanted or guides.current(layer)
    since = number(request.GET, "since") or shown.version - 1
    earlier = layer.guides.filter(version__lte=min(since, shown.version - 1)).first()
    context = {
        "project": project,
        "layer": layer,
        "earlier": earlier,
        "changes": earlier and guides.changes(earlier, shown),
        "admin": access.is_admin(request.user, project),
        "guide": shown,
        "versions": layer.guides.defer("text"),
        "labels": LabelSet.of(layer).active,
    }
    return render(request, "projects/guide.html", context)


def edit_guide(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access.project_for(request.user, project_id, admin=True)
    layer = layer_in(request, project)
    if request.method == "POST":
        with explained(request):
            published = guides.publish(
                layer=layer,
                text=request.POST.get("text", ""),
                based_on=number(request.POST, "based_on"),
            )
            messages.success(request, f"Version {published.version} is the current guide.")
            return redirect(layer_url("guide", project.id, layer))
    current = guides.current(layer)
    text = request.POST.get("text", current.text)
    context = {"project": project, "layer": layer, "guide": current, "text": text}
    return render(request, "projects/guide_edit.html", context)
