"""The page that takes annotations out of a project and brings them in."""

from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render

from annotations.api.downloads import download
from annotations.api.transfer import AnnotationFileSerializer, ExportSerializer
from annotations.formats.problems import MOST_PROBLEMS
from annotations.formats.spans_csv import required
from annotations.formats.writing import FORMATS, TABLES
from annotations.services import access, jobs
from annotations.services.errors import Refused
from annotations.services.projects.labels import LabelSet
from annotations.services.transfer import exports, imports
from frontend.parameters import checked
from frontend.requests import explained, layer_in, number, opens_first_layer, person


def _by_message(problems: list[dict[str, str]]) -> list[tuple[str, list[str]]]:
    """Each message once, with its places: one missing replay is a problem in many rows."""
    places: dict[str, list[str]] = {}
    for problem in problems:
        places.setdefault(problem["message"], []).append(problem["where"] or "File")
    return list(places.items())


@opens_first_layer
def transfer_page(request: HttpRequest, project_id: int) -> HttpResponse:
    posted = request.method == "POST"
    project = access.project_for(request.user, project_id, admin=posted)
    admin, layer = access.is_admin(request.user, project), layer_in(request, project)
    if posted:
        with explained(request):
            options = checked(AnnotationFileSerializer, request.POST.dict() | request.FILES.dict())
            options["layer"] = layer.name
            queued = imports.accept(project=project, user=person(request), **options)
            return redirect(f"{request.path}?layer={layer.name}&job={queued.id}")
    visible = jobs.jobs_of(person(request)).filter(project=project, task=imports.TASK)
    known = {**FORMATS, **(TABLES if admin else {})}
    offered = {name: known[name] for name in exports.format_names(layer.kind) if name in known}
    usual = {name: one for name, one in FORMATS.items() if one.any_layer}
    job = visible.filter(id=number(request.GET, "job")).first()
    problems = (job.result or {}).get("problems", []) if job else []
    context = {
        "project": project,
        "layer": layer,
        "columns": ",".join(required(layer.kind)),
        "admin": admin,
        "formats": usual,
        "rare_formats": {name: one for name, one in offered.items() if name not in usual},
        "labels": LabelSet.of(layer).active,
        "job": job,
        "problems": _by_message(problems),
        "may_be_more": len(problems) >= MOST_PROBLEMS,
    }
    return render(request, "transfer.html", context)


def export_file(request: HttpRequest, project_id: int) -> StreamingHttpResponse:
    project = access.project_for(request.user, project_id)
    options = checked(ExportSerializer, request.GET) | {"excel": "plain" not in request.GET}
    if "best" in request.GET:
        options |= {"include": ["best"], "history": False}
    if not options["include"] and options["format"] not in TABLES:
        raise Refused("invalid", "Tick at least one thing to include.")
    export = exports.export(project=project, user=person(request), **options)
    return download(export.chunks, export.file_name, export.media_type)
