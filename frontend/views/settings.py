"""A project's settings: its name, and deleting it."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotations.services import access
from annotations.services.library import deletion
from annotations.services.projects import projects
from frontend.requests import explained


def project_settings(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access.project_for(request.user, project_id, admin=True)
    name = request.POST.get("name", project.name)
    if request.method == "POST":
        with explained(request):
            projects.rename_project(project=project, name=name, shown=request.POST.get("shown"))
            messages.success(request, "Saved.")
            return redirect("settings", project.id)
    return render(request, "projects/settings.html", {"project": project, "name": name})


def delete_project(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access.project_for(request.user, project_id, admin=True)
    if request.method == "POST":
        if request.POST.get("name", "").strip() != project.name:
            messages.error(request, "Type the project's name to confirm.")
        else:
            with explained(request):
                deletion.delete_project(project=project, mark=request.POST.get("mark", ""))
                messages.success(request, f"Deleted the project {project.name}.")
                return redirect("projects")
    losses = deletion.losses(project.replays.all(), whole=project)
    context = {"project": project, "losses": losses, "whole": True}
    return render(request, "library/delete.html", context)
