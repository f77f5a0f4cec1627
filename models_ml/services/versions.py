"""Versions of every model: recording, promotion, pinning and rolling back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache
from typing import Any, TypeVar, cast

from django.db import transaction
from django.db.models import Count, Max, QuerySet

from annotations.models import Job, Layer, Project, Submission
from annotations.models.layers import ACTIONS
from annotations.models.work import BLANK, UNKNOWN, WorkKind
from annotations.services import stages
from annotations.services.annotation import prelabels
from annotations.services.errors import Conflict, NotFound, Refused
from annotations.services.projects import layers, projects
from models_ml.models import (
    LiveModel,
    ModelFile,
    ModelKind,
    ModelVersion,
    built_in_name,
    kind_of,
    version_name,
)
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


def kind_named(project: Project, name: str) -> str:
    """From `league`, or a layer's name. `segmenter` is the model of `actions`."""
    kind, names = kind_of(name.strip().lower()), project.layers.values_list("name", flat=True)
    known = [*map(kind_of, names), ModelKind.LEAGUE.value]
    if kind not in known:
        raise NotFound("not_found", f"This project's models are: {', '.join(known)}.")
    return kind


def layer_of(project: Project, kind: str) -> Layer | None:
    """None for the league model."""
    if kind == ModelKind.LEAGUE:
        return None
    return layers.named(project, ACTIONS if kind == ModelKind.SEGMENTER else kind)


def state(project: Project, kind: str) -> LiveModel:
    found = LiveModel.objects.filter(project=project, kind=kind).select_related("version").first()
    return found or LiveModel(project=project, kind=kind)


def live(project: Project, kind: str) -> ModelVersion | None:
    """The live version, or None while the built-in model serves."""
    return state(project, kind).version


def name_of(version: ModelVersion | None, kind: str) -> str:
    return version.name if version else built_in_name(kind)


def named(project: Project | None, kind: str, name: str = "") -> ModelVersion | None:
    """The version called "crf:3" or "3"; None for "rules" or "starter"; by default the live one."""
    name = name.strip().lower()
    if name in ("", "live"):
        return live(project, kind) if project else None
    if name == built_in_name(kind):
        return None
    number = name.removeprefix(version_name(kind, 1)[:-1])
    if project and number.isdecimal() and len(number) < 10:
        found = project.model_versions.filter(kind=kind, number=int(number)).first()
        if found:
            return found
    raise NotFound(
        "no_such_model",
        f"There is no {kind} model “{name[:40]}” here. "
        f"Name a version, such as {version_name(kind, 1)}, or {built_in_name(kind)}.",
    )


def each_named(project: Project | None, names: Mapping[str, str]) -> list[ModelVersion | None]:
    """`named` for each kind and name. The live ones take one query."""
    slots = project.live_models.select_related("version") if project else ()
    serving = {slot.kind: slot.version for slot in slots}
    return [
        named(project, kind, name) if name else serving.get(kind) for kind, name in names.items()
    ]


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
        why = "was pinned" if slot.pinned else "went live during the training"
        promoted, verdict = False, f"{verdict} It was not promoted, because {slot.name} {why}."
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
def pin(*, project: Project, kind: str, name: str, shown: str = "") -> LiveModel:
    """Make this model live, and keep it so whatever is trained later.

    Here and below, `shown` names the model that the caller saw live.
    """
    slot, version = _locked(project, kind), named(project, kind, name or shown)
    if slot.pinned and slot.version != version:
        _check(slot, shown)
    slot.pinned = True
    if slot.version != version:
        _release_prelabels(project, kind)
    return _serve(slot, version)


@transaction.atomic
def unpin(*, project: Project, kind: str, shown: str = "") -> LiveModel:
    slot = _locked(project, kind)
    if slot.pinned:
        _check(slot, shown)
    slot.pinned = False
    slot.save()
    return slot


@transaction.atomic
def roll_back(*, project: Project, kind: str, name: str = "", shown: str = "") -> LiveModel:
    """Return to the model that was live before this one. The caller expects that to be `name`."""
    slot = _locked(project, kind)
    if name and named(project, kind, name) == slot.version:
        return slot  # As after a double click.
    _check(slot, shown)
    if slot.previous is None:
        raise Conflict("nothing_earlier", f"No {kind} model was live before this one.")
    earlier = named(project, kind, slot.previous)
    if name and named(project, kind, name) != earlier:
        raise _changed(f"A rollback would now return to {slot.previous}")
    slot.version = earlier
    slot.earlier.pop()
    _reindex_labels(project, kind)
    slot.save()
    _release_prelabels(project, kind)
    return slot


def predictions(layer: Layer) -> QuerySet[Submission]:
    """Those that were imported. `started_from` names their model."""
    return layer.submissions.filter(kind=WorkKind.MACHINE, latest__in=[True])


def imported_sources(layer: Layer) -> dict[str, int]:
    """How many lists each imported model has labelled."""
    names = predictions(layer).order_by("started_from").values_list("started_from")
    return dict(names.annotate(lists=Count("id")))


@transaction.atomic
def choose_prelabels(*, project: Project, kind: str, source: str) -> LiveModel:
    """Start new work from these imported predictions, or with none from the live model again."""
    slot, layer = _locked(project, kind), layer_of(project, kind)
    known = imported_sources(layer) if layer else {}
    if source and source not in known:
        have = f"It has: {', '.join(known)}." if known else "Import some first."
        raise NotFound("no_such_model", f"This layer has no predictions by “{source[:40]}”. {have}")
    if source in (BLANK, UNKNOWN):
        raise Refused("invalid", f"Import these predictions under another name than “{source}”.")
    if slot.imported != source:
        _release_prelabels(project, kind)
        _reindex_labels(project, kind)
    slot.imported = source
    slot.save()
    return slot


def _reindex_labels(project: Project, kind: str) -> None:
    if kind != ModelKind.LEAGUE:
        stages.queue(project)


def _release_prelabels(project: Project, kind: str) -> None:
    if layer := layer_of(project, kind):
        prelabels.release(layer)


def _check(slot: LiveModel, shown: str) -> None:
    if shown and named(slot.project, slot.kind, shown) != slot.version:
        raise _changed(f"{slot.name} has {'been pinned' if slot.pinned else 'gone live'} meanwhile")


def _changed(what: str) -> Conflict:
    return Conflict("changed_meanwhile", f"{what}, so nothing was changed. Look, and try again.")


def _locked(project: Project, kind: str) -> LiveModel:
    projects.lock(project)
    return state(project, kind)


def _serve(slot: LiveModel, version: ModelVersion | None) -> LiveModel:
    if version != slot.version:
        slot.earlier.append(slot.version.number if slot.version else 0)
        slot.version = version
        _reindex_labels(slot.project, slot.kind)
    slot.save()
    return slot
