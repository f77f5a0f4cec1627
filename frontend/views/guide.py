"""A project's guide: reading any version, and publishing the next."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.utils.html import format_html

from annotations.models import Project
from annotations.services.accounts import access
from annotations.services.projects import projects
from annotations.services.projects.labels import LabelSet
from frontend.requests import explained, number, person


def news_of_guide(request: HttpRequest, project: Project) -> str:
    """Submissions count under the version in force, so people must hear of a new one."""
    if followed := projects.outdated_guide(project, person(request)):
        return format_html(
            'The guide has changed since your last submission. <a href="{}?since={}">See how</a>.',
            reverse("guide", args=[project.id]),
            followed,
        )
    return ""


def guide(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access.project_for(request.user, project_id)
    wanted = project.guides.filter(version=min(number(request.GET, "version"), 10**9)).first()
    shown = wanted or projects.current_guide(project)
    since = number(request.GET, "since") or shown.version - 1
    earlier = project.guides.filter(version__lte=min(since, shown.version - 1)).first()
    context = {
        "project": project,
        "earlier": earlier,
        "changes": earlier and projects.guide_changes(earlier, shown),
        "admin": access.is_admin(request.user, project),
        "guide": shown,
        "versions": project.guides.defer("text"),
        "labels": LabelSet.of(project).active,
    }
    return render(request, "projects/guide.html", context)


def edit_guide(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access.project_for(request.user, project_id, admin=True)
    if request.method == "POST":
        with explained(request):
            published = projects.publish_guide(
                project=project,
                text=request.POST.get("text", ""),
                based_on=number(request.POST, "based_on"),
            )
            messages.success(request, f"Version {published.version} is the current guide.")
            return redirect("guide", project.id)
    current = projects.current_guide(project)
    context = {"project": project, "guide": current, "text": request.POST.get("text", current.text)}
    return render(request, "projects/guide_edit.html", context)


urlpatterns = [
    path("projects/<int:project_id>/guide/", guide, name="guide"),
    path("projects/<int:project_id>/guide/edit/", edit_guide, name="guide-edit"),
]
