"""A project's settings: how its queue deals lists, and deleting it."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from annotations.models import Project
from annotations.services.accounts import access
from annotations.services.projects import deletion, projects
from frontend.requests import explained, number


class SettingsForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = Project
        fields = projects.SETTINGS
        labels = {
            "overlap_percent": "Overlapped lists (%)",
            "blind_percent": "Blind lists (%)",
            "gold_checks": "Gold checks for a newcomer",
            "claim_hours": "A claim lapses after (hours)",
        }


def project_settings(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access.project_for(request.user, project_id, admin=True)
    # The form gets a copy, so that a rejected name does not show in the top bar.
    form = SettingsForm(request.POST or None, instance=Project.objects.get(id=project.id))
    if form.is_valid():
        with explained(request):
            projects.update_project(project=form.instance, changes=form.cleaned_data)
            messages.success(request, "Saved.")
            return redirect("settings", project.id)
    return render(request, "projects/settings.html", {"project": project, "form": form})


def delete_project(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access.project_for(request.user, project_id, admin=True)
    if request.method == "POST":
        if request.POST.get("name", "").strip() != project.name:
            messages.error(request, "Type the project's name to confirm.")
        else:
            with explained(request):
                work = number(request.POST, "work")
                deletion.delete_project(project=project, confirmed_work=work)
                messages.success(request, f"Deleted the project {project.name}.")
                return redirect("projects")
    context = {"project": project, "losses": deletion.losses(project.replays.all()), "whole": True}
    return render(request, "library/delete.html", context)


urlpatterns = [
    path("projects/<int:project_id>/settings/", project_settings, name="settings"),
    path("projects/<int:project_id>/settings/delete/", delete_project, name="delete-project"),
]
