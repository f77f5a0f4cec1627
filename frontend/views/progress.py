"""The admins' view of who has done what."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from annotations.services.accounts import access
from annotations.services.projects import progress


def progress_page(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access.project_for(request.user, project_id, admin=True)
    submissions = Paginator(progress.recent_submissions(project), 25)
    context = {
        "project": project,
        "progress": progress.progress_of(project),
        "skips": progress.skips(project)[:50],
        "page": submissions.get_page(request.GET.get("page")),
    }
    return render(request, "projects/progress.html", context)


urlpatterns = [path("projects/<int:project_id>/progress/", progress_page, name="progress")]
