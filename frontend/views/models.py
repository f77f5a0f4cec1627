"""The admins' pages on models: versions, their scores, the effort per list, and evaluations."""

from dataclasses import replace

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotations.models import Layer, Project
from annotations.models.work import WorkKind
from annotations.services import access
from annotations.services.errors import Refused
from annotations.services.library import derived
from frontend.charts import Chart, Series
from frontend.figures import Figure
from frontend.requests import explained, layer_in, opens_first_layer, person
from models_ml.learners import LEARNERS
from models_ml.models import built_in_name, kind_of
from models_ml.reports import Report, Table, model_title
from models_ml.services import effort, evaluations, runs, standing, versions


@opens_first_layer
def models_page(request: HttpRequest, project_id: int, kind: str = "") -> HttpResponse:
    project = access.project_for(request.user, project_id, admin=True)
    kind = versions.kind_named(project, kind or layer_in(request, project).name)
    if request.method == "POST":
        with explained(request, model_title):
            _act(request, project, kind)
        return redirect("models-of", project.id, kind)
    layer = versions.layer_of(project, kind)
    page = Paginator(versions.of_kind(project, kind), 15).get_page(request.GET.get("page"))
    newest = versions.of_kind(project, kind).first()
    context = {
        "project": project,
        "kind": kind,
        "layer": layer,
        "standing": _standing(versions.tables_of(newest)) if newest and layer else None,
        "standing_of": newest,
        "nonstandard": layer and _nonstandard_games(layer),
        "tabs": [(kind_of(each.name), each.name) for each in project.layers.all()],
        "built_in": built_in_name(kind),
        "live": versions.state(project, kind),
        "page": page,
        "jobs": runs.current_jobs(project, kind),
        "waiting": None if layer else derived.waiting(project),
        "imported": versions.imported_sources(layer).items() if layer else (),
        "evaluations": project.evaluations.filter(kind=kind).defer("report")[:10],
        "charts": _effort_charts(layer) if layer else [],
    }
    return render(request, "models/models.html", context)


def _nonstandard_games(layer: Layer) -> int:
    """How many games have submissions, but are kept out of training."""
    work = layer.submissions.filter(
        task__replay__standard=False, kind__in=[WorkKind.SUBMISSION, WorkKind.GOLD]
    )
    return work.values("task__replay").distinct().count()


def _act(request: HttpRequest, project: Project, kind: str) -> None:
    sent, user = request.POST, person(request)
    action = sent.get("action", "")
    if action == "train":
        runs.start_training(project=project, kind=kind, method=sent.get("method", ""), user=user)
    elif action == "evaluate":
        labels = "rules" if sent.get("labels") == "rules" else "annotations"
        quick = "quick" in sent
        runs.start_evaluation(project=project, kind=kind, labels=labels, quick=quick, user=user)
    elif action in runs.LIVE_ACTIONS:
        shown = {"version": sent.get("version", ""), "shown": sent.get("live", "")}
        live = runs.change_live(project=project, kind=kind, action=action, **shown)
        messages.success(
            request, f"Now live{' and pinned' if live.pinned else ''}: {model_title(live.name)}."
        )
    elif action == "prelabels":
        live = versions.choose_prelabels(project=project, kind=kind, source=sent.get("source", ""))
        messages.success(request, f"New work starts from {live.imported or 'the live model'}.")
    else:
        raise Refused("invalid", "That button is not known. Reload the page and try again.")


def _effort_charts(layer: Layer) -> list[Chart]:
    stretches = effort.stretches(layer)
    plans = {
        f"Corrections per 100 {LEARNERS[layer.kind].noun}s": [
            Series("Corrections", [s.corrections_per_100 for s in stretches])
        ],
        f"Minutes per {layer.item}": [
            Series("Pre-labelled", [s.minutes for s in stretches]),
            Series("Blind", [s.blind_minutes for s in stretches]),
        ],
    }
    dated = len({s.until.date() for s in stretches}) > 1
    dates = {
        s.submissions: f"{s.submissions:,}" + f" ({s.until.day} {s.until:%b})" * dated
        for s in stretches
    }
    charts = []
    for title, series in plans.items():
        if values := [value for one in series for value in one.values if value is not None]:
            shown = [one for one in series if set(one.values) != {None}]
            chart = Chart(
                "line",
                title,
                list(dates),
                shown,
                x_title="Submissions so far",
                width=480,
                height=220,
                y_range=(0, max(*values, 1) * 1.05),
                x_format=lambda count: dates[int(count)],
            )
            charts.append(chart)
    return charts


def version_page(request: HttpRequest, project_id: int, kind: str, number: int) -> HttpResponse:
    project = access.project_for(request.user, project_id, admin=True)
    kind = versions.kind_named(project, kind)
    version = versions.trained(project, kind, number)
    tables = [version.score_table(), *versions.tables_of(version)]
    context = {
        "project": project,
        "kind": kind,
        "layer": versions.layer_of(project, kind),
        "version": version,
        "live": versions.state(project, kind),
        "standing": _standing(tables),
        "figures": [Figure(_with_titles(one)) for one in tables if one.slug != standing.SLUG],
    }
    return render(request, "models/version.html", context)


def _standing(tables: list[Table]) -> Table | None:
    """The table "Where each label stands". The league and earlier releases' versions have none."""
    return next((table for table in tables if table.slug == standing.SLUG), None)


def _with_titles(table: Table) -> Table:
    """A confusion matrix's columns are labels; other tables' may name a model."""
    if table.chart == "matrix":
        return table
    return replace(table, columns=[model_title(name) for name in table.columns])


def evaluation_page(request: HttpRequest, project_id: int, evaluation_id: int) -> HttpResponse:
    project = access.project_for(request.user, project_id, admin=True)
    evaluation = evaluations.evaluation_in(project, evaluation_id)
    report = Report.from_json(evaluation.report)
    context = {
        "project": project,
        "evaluation": evaluation,
        "report": report,
        "figures": [Figure(table) for table in report.tables],
    }
    return render(request, "models/evaluation.html", context)
