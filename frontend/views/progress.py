"""The admins' view of who has done what in a layer, and of what they have assigned."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize

from annotations.services import access, notes
from annotations.services.annotation import assignments, progress
from frontend.requests import layer_in, layer_url, numbers, opens_first_layer


@opens_first_layer
def progress_page(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access.project_for(request.user, project_id, admin=True)
    layer = layer_in(request, project)
    if request.method == "POST":
        count = assignments.withdraw(layer=layer, ids=numbers(request.POST, "assignment"))
        messages.success(request, f"Withdrew {count} assignment{pluralize(count)}.")
        return redirect(layer_url("progress", project.id, layer))
    skips = Paginator(progress.skips(layer), 50).get_page(request.GET.get("skips"))
    page = Paginator(progress.recent_submissions(layer), 25).get_page(request.GET.get("page"))
    context = {
        "project": project,
        "layer": layer,
        "progress": progress.progress_of(layer),
        "assigned": Paginator(assignments.waiting(layer), 50).get_page(request.GET.get("assigned")),
        "skips": skips,
        "hidden_skips": notes.hide_comments(request.user, project, skips),
        "page": page,
        "hidden_comments": notes.hide_comments(request.user, project, page),
    }
    return render(request, "projects/progress.html", context)
