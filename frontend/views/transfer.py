"""The page that takes annotations out of a project and brings them in."""

from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render

from annotations.api.downloads import download
from annotations.api.transfer import AnnotationFileSerializer, ExportSerializer
from annotations.formats.problems import MOST_PROBLEMS
from annotations.formats.spans_csv import required
from annotations.services import jobs
from annotations.services.accounts import access
from annotations.services.errors import Refused
from annotations.services.projects.labels import LabelSet
from annotations.services.transfer import export_tables, exports, imports
from frontend.parameters import checked
from frontend.requests import explained, layer_in, number, person

FORMATS = {
    "csv": ("CSV", "A row for each segment, episode or tag. Can be re-imported."),
    "actions-csv": ("CSV of actions", "A row for each action, with its time, text and label."),
    "jsonl": ("JSON Lines", "One annotation per line, with its comments. Can be re-imported."),
    "conll": ("CoNLL columns", "One action per line with a B- or I- tag, for CRF tools."),
    "doccano": ("doccano", "A zip with a file for each annotator. Can be re-imported."),
    "label-studio": ("Label Studio", "Tasks with annotations and predictions. Can be re-imported."),
    "league-csv": ("League features", "A CSV of the features of every player in every game."),
}
USUAL = ("csv", "jsonl")


def _by_message(problems: list[dict[str, str]]) -> list[tuple[str, list[str]]]:
    """Each message once, with its places: one missing replay is a problem in many rows."""
    places: dict[str, list[str]] = {}
    for problem in problems:
        places.setdefault(problem["message"], []).append(problem["where"] or "File")
    return list(places.items())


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
    offered = [name for name in exports.format_names(layer.kind) if admin or name != "league-csv"]
    job = visible.filter(id=number(request.GET, "job")).first()
    problems = (job.result or {}).get("problems", []) if job else []
    context = {
        "project": project,
        "layer": layer,
        "columns": ",".join(required(layer.kind)),
        "admin": admin,
        "formats": [(name, *FORMATS[name]) for name in offered if name in USUAL],
        "rare_formats": [(name, *FORMATS[name]) for name in offered if name not in USUAL],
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
    if not options["include"] and options["format"] not in export_tables.tables:
        raise Refused("invalid", "Tick at least one thing to include.")
    export = exports.export(project=project, user=person(request), **options)
    return download(export.chunks, export.file_name, export.media_type)
