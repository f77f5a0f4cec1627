"""Versions of both kinds of model: recording, promotion, pinning and rolling back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache
from typing import Any, TypeVar, cast

from django.db import transaction
from django.db.models import Max, QuerySet

from annotations.models import Job, Project
from annotations.services.errors import Conflict, NotFound
from annotations.services.projects import projects
from models_ml.models import BUILT_IN, PREFIX, LiveModel, ModelFile, ModelKind, ModelVersion
from models_ml.reports import Table

Model = TypeVar("Model")
Scores = Mapping[str, float | None]


@dataclass(frozen=True)
class Candidate:
    """A newly trained model, and how it did against its rival on data that neither has seen."""

    content: bytes
    summary: str
    data: Mapping[str, Any]
    scores: Scores
    rival: str
    rival_scores: Scores
    tables: Sequence[Table]
    no_worse: bool
    verdict: str


def kind_named(name: str) -> str:
    if name not in ModelKind.values:
        raise NotFound("not_found", f"The kinds of model are {' and '.join(ModelKind.values)}.")
    return name


def state(project: Project, kind: str) -> LiveModel:
    found = LiveModel.objects.filter(project=project, kind=kind).select_related("version").first()
    return found or LiveModel(project=project, kind=kind)


def live(project: Project, kind: str) -> ModelVersion | None:
    """The live version, or None while the built-in model serves."""
    return state(project, kind).version


def name_of(version: ModelVersion | None, kind: str) -> str:
    return version.name if version else BUILT_IN[kind]


def named(project: Project | None, kind: str, name: str = "") -> ModelVersion | None:
    """The version called "crf:3" or "3"; None for "rules" or "starter"; by default the live one."""
    name = name.strip().lower()
    if name in ("", "live"):
        return live(project, kind) if project else None
    if name == BUILT_IN[kind]:
        return None
    number = name.removeprefix(f"{PREFIX[kind]}:")
    if project and number.isdecimal() and len(number) < 10:
        found = project.model_versions.filter(kind=kind, number=int(number)).first()
        if found:
            return found
    raise NotFound(
        "no_such_model",
        f"There is no {kind} model “{name[:40]}” here. "
        f"Name a version, such as {PREFIX[kind]}:1, or {BUILT_IN[kind]}.",
    )


def of_kind(project: Project, kind: str) -> QuerySet[ModelVersion]:
    """Newest first, without the details of their data."""
    return project.model_versions.filter(kind=kind).defer("data")


def content_of(version: ModelVersion) -> bytes:
    return bytes(ModelFile.objects.values_list("content", flat=True).get(version=version))


def file_name(version: ModelVersion) -> str:
    return f"{version.name.replace(':', '-')}.labelr-model"


def trained(project: Project, kind: str, number: int) -> ModelVersion:
    """The version with this number."""
    version = named(project, kind, str(number))
    assert version is not None
    return version


def tables_of(version: ModelVersion) -> list[Table]:
    stored = ModelFile.objects.values_list("tables", flat=True).get(version=version)
    return [Table(**table) for table in stored]


def load(version: ModelVersion, parse: Callable[[bytes], Model]) -> Model:
    """The version's model, parsed once in each process."""
    # The time tells apart two rows that had the same id, as after a restore.
    return cast(Model, _load(version, version.created_at, parse))


@lru_cache(maxsize=8)
def _load(version: ModelVersion, _: object, parse: Callable[[bytes], object]) -> object:
    return parse(content_of(version))


@transaction.atomic
def record(
    *,
    project: Project,
    kind: str,
    candidate: Candidate,
    live_before: ModelVersion | None,
    job: Job | None = None,
) -> ModelVersion:
    """Store a version. It goes live if it is no worse, and `live_before` is live and unpinned."""
    slot = _locked(project, kind)
    promoted, verdict = candidate.no_worse, candidate.verdict
    if promoted and (slot.pinned or slot.version != live_before):
        why = "is pinned" if slot.pinned else "went live during the training"
        promoted, verdict = False, f"{verdict} Not live, because {slot.name} {why}."
    last = project.model_versions.filter(kind=kind).aggregate(last=Max("number"))["last"]
    version = ModelVersion.objects.create(
        project=project,
        kind=kind,
        number=(last or 0) + 1,
        job=job,
        summary=candidate.summary,
        data=candidate.data,
        scores=candidate.scores,
        rival=candidate.rival,
        rival_scores=candidate.rival_scores,
        promoted=promoted,
        verdict=verdict,
    )
    tables = [asdict(table) for table in candidate.tables]
    ModelFile.objects.create(version=version, tables=tables, content=candidate.content)
    if promoted:
        _serve(slot, version)
    return version


@transaction.atomic
def pin(*, project: Project, kind: str, name: str) -> LiveModel:
    """Make this model live, and keep it so whatever is trained later."""
    slot = _locked(project, kind)
    slot.pinned = True
    return _serve(slot, named(project, kind, name))


@transaction.atomic
def unpin(*, project: Project, kind: str) -> LiveModel:
    slot = _locked(project, kind)
    slot.pinned = False
    slot.save()
    return slot


@transaction.atomic
def roll_back(*, project: Project, kind: str) -> LiveModel:
    """Return to the model that was live before this one."""
    slot = _locked(project, kind)
    if slot.previous is None:
        raise Conflict("nothing_earlier", f"No {kind} model was live before this one.")
    slot.version = named(project, kind, slot.previous)
    slot.earlier.pop()
    slot.save()
    return slot


def _locked(project: Project, kind: str) -> LiveModel:
    projects.lock(project)
    return state(project, kind)


def _serve(slot: LiveModel, version: ModelVersion | None) -> LiveModel:
    if version != slot.version:
        slot.earlier.append(slot.version.number if slot.version else 0)
        slot.version = version
    slot.save()
    return slot
