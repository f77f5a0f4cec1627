"""The jobs that train, evaluate and rank: starting them, following them and doing them."""

from collections.abc import Collection, Mapping
from dataclasses import asdict
from functools import partial

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Max

from annotations.models import Job, Layer, Project
from annotations.models.work import WorkKind
from annotations.segments import SEGMENTS
from annotations.services import jobs
from annotations.services.errors import NotFound, Refused
from annotations.services.projects import projects
from annotations.services.projects.labels import LabelSet
from models_ml.league.model import METHODS as LEAGUE_METHODS
from models_ml.models import LiveModel, ModelKind, ModelVersion, kind_of
from models_ml.reports import part
from models_ml.services import evaluations, ranking, training, training_data, versions

TRAIN, EVALUATE, RANK = "models_ml.train", "models_ml.evaluate", "models_ml.rank"
LABEL_SOURCES = ("annotations", "rules")
LIVE_ACTIONS = ("pin", "unpin", "rollback")
SHORTEST_WAIT, LONGEST_WAIT = 5, 600


def noun(kind: str) -> str:
    return "the segmenter" if kind == ModelKind.SEGMENTER else f"the {kind} model"


def start_training(
    *, project: Project, kind: str, method: str = "", user: User | None = None
) -> Job:
    layer = versions.layer_of(project, kind)
    methods = ["crf" if layer.kind == SEGMENTS else "trees"] if layer else list(LEAGUE_METHODS)
    if method and method not in methods:
        raise Refused("invalid", f"The method of {noun(kind)} is one of: {', '.join(methods)}.")
    payload = {"kind": kind, "method": method or methods[0]}
    key = f"{kind}/{payload['method']}"
    return _enqueue(TRAIN, f"Train {noun(kind)}", project, payload, key, user)


def retrain_soon(layer: Layer, list_ids: Collection[int] | None) -> None:
    """Submissions within a wait share one training. The wait is a second for each list learnt."""
    work, kind = layer.submissions.exclude(kind=WorkKind.MACHINE), kind_of(layer.name)
    if list_ids is None and layer.queue_order == Layer.Order.LIKELIEST:
        _enqueue(
            RANK, "Find where the sought label is likeliest", layer.project, {"kind": kind}, kind
        )
    if (list_ids is not None and not list_ids) or not work.exists():
        return
    live = versions.live(layer.project, kind)
    wait = min(SHORTEST_WAIT + (live.data["lists"] if live else 0), LONGEST_WAIT)
    payload, key = {"kind": kind, "automatic": True}, f"{kind}/automatic"
    _enqueue(TRAIN, f"Retrain {noun(kind)}", layer.project, payload, key, delay=wait)


def delete_models(layer: Layer) -> None:
    """Models go by their layer's name, which a later layer may take."""
    project, kind = layer.project, kind_of(layer.name)
    project.live_models.filter(kind=kind).delete()
    project.model_versions.filter(kind=kind).delete()
    own = project.jobs.filter(task__in=(TRAIN, RANK), payload__kind=kind)
    for job in own.filter(state__in=jobs.UNFINISHED).select_for_update():
        jobs.cancel(job=job)


def run_training(job: Job) -> dict[str, object]:
    project, kind, progress = job.project, job.payload["kind"], partial(jobs.report, job)
    assert project is not None
    layer, automatic = versions.layer_of(project, kind), job.payload.get("automatic")
    nothing = {"version": None, "live": False, "verdict": "There was nothing new to learn."}
    # A second delivery finds the version that the first one stored.
    version = project.model_versions.filter(kind=kind, job_id=job.id).first()
    if version is None:
        if automatic and layer and _nothing_new(layer):
            return {**nothing}
        try:
            version = _train(job, project, layer)
        except Refused as refusal:
            if automatic and refusal.code == "no_training_data":
                return {**nothing}
            raise
    if layer:
        ranking.rank(layer=layer, progress=part(progress, 0.9, 1))
    return {"version": version.name, "live": version.promoted, "verdict": version.verdict}


def _nothing_new(layer: Layer) -> bool:
    labels = LabelSet.of(layer)
    newest = layer.project.model_versions.filter(kind=kind_of(layer.name)).first()
    fingerprint = training_data.fingerprint(training_data.choices(layer, labels), labels)
    return newest is not None and newest.data["fingerprint"] == fingerprint


def _train(job: Job, project: Project, layer: Layer | None) -> ModelVersion:
    kind, progress = job.payload["kind"], part(partial(jobs.report, job), 0, 0.9)
    live = versions.live(project, kind)
    if layer:
        candidate = training.train(layer, live, progress)
    else:
        from models_ml.services import league_training

        candidate = league_training.train(project, live, job.payload["method"], progress)
    with transaction.atomic():
        projects.lock(project)
        if layer and not project.layers.filter(id=layer.id).exists():
            raise NotFound("not_found", f"The layer {layer.name} was deleted during the training.")
        return versions.record(
            project=project, kind=kind, candidate=candidate, live_before=live, job=job
        )


def start_evaluation(
    *,
    project: Project,
    kind: str,
    labels: str = "annotations",
    quick: bool = False,
    user: User | None = None,
) -> Job:
    if kind not in ModelKind.values:
        message = f"No paper has experiments for {noun(kind)}. Each version has its own scores."
        raise Refused("invalid", message)
    if labels != "annotations" and kind != ModelKind.SEGMENTER:
        raise Refused("invalid", "Only the segmenter can be evaluated on the rules' labels.")
    payload = {"kind": kind, "labels": labels, "quick": quick}
    key = f"{kind}/{labels}/{quick}"
    return _enqueue(EVALUATE, f"Evaluate {noun(kind)}", project, payload, key, user)


def run_evaluation(job: Job) -> dict[str, object]:
    project, progress, options = job.project, partial(jobs.report, job), dict(job.payload)
    assert project is not None
    kind = options.pop("kind")
    if kind == ModelKind.SEGMENTER:
        by_rules = options["labels"] == "rules"
        report = evaluations.of_segmenter(project, by_rules, options["quick"], progress)
    else:
        from models_ml.services import league_evaluation

        del options["labels"]
        report = league_evaluation.evaluate(project, options["quick"], progress)
    stored = {"kind": kind, "options": options, "report": asdict(report)}
    return {"evaluation": project.evaluations.get_or_create(job=job, defaults=stored)[0].id}


@transaction.atomic
def change_live(
    *, project: Project, kind: str, action: str, version: str = "", shown: str = ""
) -> LiveModel:
    """Pin a version (by default the live one), unpin, or roll back to one.

    `shown` is the model that the caller saw live: what has happened since is not undone unseen.
    """
    if action == "unpin":
        return versions.unpin(project=project, kind=kind, shown=shown)
    change = versions.pin if action == "pin" else versions.roll_back
    slot = change(project=project, kind=kind, name=version, shown=shown)
    if kind != ModelKind.LEAGUE:
        _enqueue(RANK, "Find the least sure lists", project, {"kind": kind}, kind)
    return slot


def run_ranking(job: Job) -> dict[str, object]:
    assert job.project is not None
    layer = versions.layer_of(job.project, job.payload["kind"])
    assert layer is not None
    return {"lists": ranking.rank(layer=layer, progress=partial(jobs.report, job))}


def current_jobs(project: Project, kind: str) -> list[Job]:
    """The latest job of each sort for this kind of model, if it is unfinished or failed."""
    own = project.jobs.filter(task__in=(TRAIN, EVALUATE), payload__kind=kind)
    latest = own.order_by().values_list("task").annotate(last=Max("id"))
    shown = Job.objects.filter(id__in=[last for _, last in latest])
    return list(shown.exclude(state__in=(Job.State.DONE, Job.State.CANCELLED)))


def _enqueue(
    task: str,
    title: str,
    project: Project,
    payload: Mapping[str, object],
    key: str,
    user: User | None = None,
    delay: float = 0,
) -> Job:
    return jobs.enqueue(
        task=task,
        queue="analysis" if task == EVALUATE else "training",
        title=title,
        project=project,
        payload=payload,
        created_by=user,
        key=key,
        delay=delay,
    )
