"""Starts and follows the jobs that train and evaluate both kinds of model."""

from collections.abc import Collection, Mapping

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Max

from annotations.models import Job, Layer, Project
from annotations.models.layers import ACTIONS
from annotations.services import jobs
from annotations.services.errors import NotFound, Refused
from models_ml.league.features import VERSION as FEATURES_VERSION
from models_ml.league.model import METHODS as LEAGUE_METHODS
from models_ml.models import Evaluation, LeagueFeatures, LiveModel, ModelKind
from models_ml.services import versions

TRAIN, EVALUATE, RANK = "models_ml.train", "models_ml.evaluate", "models_ml.rank"
REBUILD = "models_ml.rebuild_league_features"
LABEL_SOURCES = ("annotations", "rules")
STEERINGS = ("pin", "unpin", "rollback")
SHORTEST_WAIT, LONGEST_WAIT = 5, 600
_NOUNS = {ModelKind.SEGMENTER.value: "the segmenter", ModelKind.LEAGUE.value: "the league model"}
_METHODS = {ModelKind.SEGMENTER.value: ("crf",), ModelKind.LEAGUE.value: tuple(LEAGUE_METHODS)}


def start_training(
    *, project: Project, kind: str, method: str = "", user: User | None = None
) -> Job:
    methods = _METHODS[kind]
    if method and method not in methods:
        raise Refused("invalid", f"The method of {_NOUNS[kind]} is one of: {', '.join(methods)}.")
    payload = {"kind": kind, "method": method or methods[0]}
    key = f"{kind}/{payload['method']}"
    return _enqueue(TRAIN, f"Train {_NOUNS[kind]}", project, payload, key, user)


def retrain_soon(layer: Layer, list_ids: Collection[int] | None) -> None:
    """Submissions within a wait share one training. The wait is a second for each list learnt."""
    if layer.name != ACTIONS or list_ids == set() or not layer.submissions.exists():
        return
    project = layer.project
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
