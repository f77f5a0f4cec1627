"""The panel that shows how a person's uploads are getting on, and ways to begin."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import trigger_client_event

from annotations.models import Project
from annotations.services import access
from annotations.services.errors import Forbidden
from annotations.services.library import game_folder, uploads
from frontend.requests import number, person


def upload_status(request: HttpRequest, project: Project) -> uploads.Status:
    """The uploads of this login that have not been dismissed."""
    after = request.session.get(_key(project))
    if after is None:
        ended = project.jobs.filter(finished_at__lt=person(request).last_login)
        after = ended.values_list("id", flat=True).first() or 0
    return uploads.status(project=project, user=person(request), after_job=after)


def _key(project: Project) -> str:
    return f"uploads-dismissed-{project.id}"


def panel(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access.project_for(request.user, project_id, admin=True)
    if request.method == "POST":
        request.session[_key(project)] = number(request.POST, "job")
    status = upload_status(request, project)
    response = render(request, "library/_uploads.html", {"project": project, "uploads": status})
    if status.added != number(request.GET, "added") and status.added:
        trigger_client_event(response, "replays-added")
    return response


@require_POST
def add_sample(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access.project_for(request.user, project_id, admin=True)
    uploads.accept_sample(project=project, user=person(request))
    return redirect("library", project.id)


def offered_folder(request: HttpRequest) -> game_folder.GameFolder | None:
    """Only where the server's computer is the person's own: to its site admin, who sits at it."""
    at_it = request.META.get("REMOTE_ADDR") in ("127.0.0.1", "::1")
    local = at_it and not settings.PUBLIC_URL and "X-Forwarded-For" not in request.headers
    return game_folder.find() if local and request.user.is_superuser else None


@require_POST
def add_game_folder(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access.project_for(request.user, project_id, admin=True)
    if not offered_folder(request):
        raise Forbidden("not_local", "This needs a site admin at the computer that has the game.")
    uploads.accept_game_folder(project=project, user=person(request))
    return redirect("library", project.id)
