"""Saving a search under a name, and deleting it."""

from contextlib import suppress
from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotations.services import access
from annotations.services.errors import NotFound
from annotations.services.questions import saved
from frontend.requests import explained, number, person


@require_POST
def saved_searches(request: HttpRequest, project_id: int) -> HttpResponse:
    project, user = access.project_for(request.user, project_id), person(request)
    query = request.POST.get("q", "")
    with explained(request):
        if "delete" in request.POST:
            with suppress(NotFound):  # In another tab.
                saved.delete(project=project, user=user, search_id=number(request.POST, "delete"))
        else:
            row = saved.save(
                project=project, user=user, name=request.POST.get("name", ""), query=query
            )
            messages.success(request, f"Saved as {row.name}, for everyone in the project.")
    return redirect(f"{reverse('library', args=[project.id])}?{urlencode({'q': query[:1000]})}")
