"""Training and evaluation as jobs, for both kinds of model. Heavy imports wait for the worker."""

from collections.abc import Mapping
from dataclasses import asdict
from functools import partial

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Max

from annotations.models import Job, Project
from annotations.services import jobs
from annotations.services.errors import NotFound, Refused
from annotations.services.labels import LabelSet
from models_ml.league.features import VERSION as FEATURES_VERSION
from models_ml.models import Evaluation, LeagueFeatures, LiveModel, ModelKind, ModelVersion
from models_ml.reports import part
from models_ml.services import league_features, ranking, training_data, versions

TRAIN, EVALUATE, RANK = "models_ml.train", "models_ml.evaluate", "models_ml.rank"
REBUILD = "models_ml.rebuild_league_features"
LABEL_SOURCES = ("annotations", "rules")
STEERINGS = ("pin", "unpin", "rollback")
SHORTEST_WAIT, LONGEST_WAIT = 5, 600
_NOUNS = {ModelKind.SEGMENTER.value: "the segmenter", ModelKind.LEAGUE.value: "the league model"}


def start_training(
    *, project: Project, kind: str, method: str = "", user: User | None = None
) -> Job:
    methods = _methods(kind)
    if method and method not in methods:
        raise Refused("invalid", f"The method of {_NOUNS[kind]} is one of: {', '.join(methods)}.")
    payload = {"kind": kind, "method": method or methods[0]}
    key = f"{kind}/{payload['method']}"
    return _enqueue(TRAIN, f"Train {_NOUNS[kind]}", project, payload, key, user)


def retrain_soon(project: Project) -> None:
    """Submissions within a wait share one training. The wait is a second for each list learnt."""
    live = versions.live(project, ModelKind.SEGMENTER)
    wait = min(SHORTEST_WAIT + (live.data["lists"] if live else 0), LONGEST_WAIT)
    payload = {"kind": ModelKind.SEGMENTER.value, "automatic": True}
    _enqueue(TRAIN, "Retrain the segmenter", project, payload, "automatic", delay=wait)


def rebuild_if_stale(project: Project) -> None:
    """Has a worker measure the lists whose league features an older release stored."""
    if LeagueFeatures.objects.filter(project=project, version__lt=FEATURES_VERSION).exists():
        _enqueue(REBUILD, "Rebuild the league features", project, {"kind": "league"}, "rebuild")


def start_evaluation(
    *,
    project: Project,
    kind: str,
    labels: str = "annotations",
    quick: bool = False,
    user: User | None = None,
) -> Job:
    if labels != "annotations" and kind != ModelKind.SEGMENTER:
        raise Refused("invalid", "Only the segmenter can be evaluated on the rules' labels.")
    payload = {"kind": kind, "labels": labels, "quick": quick}
    key = f"{kind}/{labels}/{quick}"
    return _enqueue(EVALUATE, f"Evaluate {_NOUNS[kind]}", project, payload, key, user)


@transaction.atomic
def steer(*, project: Project, kind: str, action: str, version: str = "") -> LiveModel:
    """Pin a version (by default the live one), unpin, or roll back."""
    if action == "unpin":
        return versions.unpin(project=project, kind=kind)
    if action == "pin":
        slot = versions.pin(project=project, kind=kind, name=version)
    else:
        slot = versions.roll_back(project=project, kind=kind)
    if kind == ModelKind.SEGMENTER:
        _enqueue(RANK, "Find the least sure lists", project, {}, "rank")
    return slot


def current_jobs(project: Project, kind: str) -> list[Job]:
    """The latest job of each sort for this kind of model, if it is unfinished or failed."""
    own = project.jobs.filter(task__in=(TRAIN, EVALUATE, REBUILD), payload__kind=kind)
    latest = own.order_by().values_list("task").annotate(last=Max("id"))
    shown = Job.objects.filter(id__in=[last for _, last in latest])
    return list(shown.exclude(state__in=(Job.State.DONE, Job.State.CANCELLED)))


def evaluation_in(project: Project, evaluation_id: int) -> Evaluation:
    if found := project.evaluations.filter(id=evaluation_id).first():
        return found
    raise NotFound("not_found", "This project has no such evaluation.")


def run_training(job: Job) -> dict[str, object]:
    project, kind, progress = job.project, job.payload["kind"], partial(jobs.report, job)
    assert project is not None
    # A second delivery finds the version that the first one stored.
    version = project.model_versions.filter(kind=kind, job_id=job.id).first()
    if version is None:
        if job.payload.get("automatic") and _nothing_new(project):
            return {"version": None, "live": False, "verdict": "There was nothing new to learn."}
        version = _train(job, project)
    if kind == ModelKind.SEGMENTER:
        ranking.rank(project=project, progress=part(progress, 0.9, 1))
    return {"version": version.name, "live": version.promoted, "verdict": version.verdict}


def run_evaluation(job: Job) -> dict[str, object]:
    project, progress, options = job.project, partial(jobs.report, job), dict(job.payload)
    assert project is not None
    kind = options.pop("kind")
    if kind == ModelKind.SEGMENTER:
        from models_ml.services import segmenter_evaluation

        by_rules = options["labels"] == "rules"
        report = segmenter_evaluation.evaluate(project, by_rules, options["quick"], progress)
    else:
        from models_ml.services import league_evaluation

        del options["labels"]
        report = league_evaluation.evaluate(project, options["quick"], progress)
    stored = {"kind": kind, "options": options, "report": asdict(report)}
    return {"evaluation": project.evaluations.get_or_create(job=job, defaults=stored)[0].id}


def run_ranking(job: Job) -> dict[str, object]:
    assert job.project is not None
    return {"lists": ranking.rank(project=job.project, progress=partial(jobs.report, job))}


def run_rebuild(job: Job) -> dict[str, object]:
    assert job.project is not None
    return {"rebuilt": league_features.rebuild(job.project, partial(jobs.report, job))}


def _train(job: Job, project: Project) -> ModelVersion:
    kind, progress = job.payload["kind"], part(partial(jobs.report, job), 0, 0.9)
    live = versions.live(project, kind)
    if kind == ModelKind.SEGMENTER:
        from models_ml.services import segmenter_training

        candidate = segmenter_training.train(project, live, progress)
    else:
        from models_ml.services import league_training

        candidate = league_training.train(project, live, job.payload["method"], progress)
    return versions.record(
        project=project, kind=kind, candidate=candidate, live_before=live, job=job
    )


def _methods(kind: str) -> tuple[str, ...]:
    if kind == ModelKind.SEGMENTER:
        return ("crf",)
    from models_ml.services import league_training

    return tuple(league_training.METHODS)


def _nothing_new(project: Project) -> bool:
    labels = LabelSet.of(project)
    chosen = training_data.choices(project, labels)
    newest = project.model_versions.filter(kind=ModelKind.SEGMENTER).first()
    known = newest.data["fingerprint"] if newest else None
    return not chosen or known == training_data.fingerprint(chosen, labels)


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
        queue="training",
        title=title,
        project=project,
        payload=payload,
        created_by=user,
        key=key,
        delay=delay,
    )
