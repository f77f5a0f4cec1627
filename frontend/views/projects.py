"""The home page, and the list of projects."""

from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotations.services import access
from annotations.services.players import own
from annotations.services.projects import projects
from frontend.requests import explained, person


def home(request: HttpRequest) -> HttpResponse:
    mine = list(access.projects_of(request.user)[:2])
    if len(mine) != 1:
        return redirect("projects")
    return redirect(
        "my-games" if own.handle_of(person(request), mine[0]) else "library", mine[0].id
    )


def project_list(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        access.require_site_admin(request.user)
        with explained(request):
            project = projects.create_project(name=request.POST.get("name", ""))
            return redirect("library", project.id)
    mine = access.projects_of(request.user).annotate(replay_count=Count("replays")).order_by("name")
    return render(request, "projects/list.html", {"projects": mine})
