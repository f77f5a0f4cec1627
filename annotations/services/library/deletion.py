"""Deleting replays, layers and projects, after saying what work would go with them."""

import hashlib
from collections import Counter
from dataclasses import asdict, dataclass
from functools import partial

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from annotations.models import Annotation, Layer, Lesson, Note, Project, Replay, Submission
from annotations.models.work import WorkKind
from annotations.services import hooks
from annotations.services.errors import Conflict, Refused
from annotations.services.library import columns, files, staging
from annotations.services.projects import defaults, layers, projects, tally


@dataclass(frozen=True)
class AtRisk:
    replays: int
    submissions: int
    """With their history."""
    gold: int
    drafts: int
    notes: int
    """On games, and coaches' on players."""
    people: list[str]
    assignments: int
    """Those that nobody has begun."""
    assignees: list[str]
    mark: str
    """Changes with any of the above, also where their numbers stay the same."""

    @property
    def work(self) -> int:
        return self.submissions + self.gold + self.drafts + self.notes


def losses(
    replays: QuerySet[Replay], whole: Project | None = None, layer: Layer | None = None
) -> AtRisk:
    """`whole` is the replays' project, if that would go too. With `layer`, only that would go."""
    on_these = Q(layer=layer) if layer else Q(Exists(replays.filter(id=OuterRef("task__replay"))))
    submitted = Submission.objects.filter(on_these).exclude(kind=WorkKind.MACHINE)
    work = list(submitted.values_list("id", "kind", "author__username"))
    copies = Annotation.objects.filter(on_these).values_list("id", "author__username")
    drafts = list(copies.filter(edited=True))
    assigned = list(copies.filter(edited=False, state=Annotation.State.ASSIGNED))
    lessons = (
        whole.lessons.all() if whole else Lesson.objects.filter(stored_list__replay__in=replays)
    )
    written = () if layer else (Note.objects.filter(replay__in=replays), lessons)
    notes = [row for rows in written for row in rows.values_list("id", "author__username")]
    kinds, count = Counter(kind for _, kind, _ in work), replays.count()
    return AtRisk(
        replays=count,
        submissions=kinds[WorkKind.SUBMISSION],
        gold=kinds[WorkKind.GOLD],
        drafts=len(drafts),
        notes=len(notes),
        people=sorted({str(row[-1]) for row in (*drafts, *work, *notes)}),
        assignments=len(assigned),
        assignees=sorted({name for _, name in assigned}),
        mark=hashlib.sha256(repr((count, work, drafts, notes, assigned)).encode()).hexdigest()[:16],
    )


@transaction.atomic
def delete_replays(
    *,
    project: Project,
    replays: QuerySet[Replay],
    confirmed_work: int = 0,
    mark: str | None = None,
    whole: bool = False,
) -> int:
    """A page gives the `AtRisk.mark` that it showed, and any change since is refused.

    A program gives `confirmed_work`, the `AtRisk.work` that it accepts. Any more is refused.
    """
    projects.lock(project)
    replays = replays.filter(project=project)
    lost = losses(replays, project if whole else None)
    _require_confirmed(lost, confirmed_work, mark)
    worked = list(project.layers.filter(submissions__task__replay__in=replays).distinct())
    twins = project.replays.filter(twin_of__in=replays).values_list("identity", flat=True)
    identities = list(twins)
    for batch in tally.batches(list(replays.values_list("id", "sha256")), 200):
        Replay.objects.filter(id__in=[replay_id for replay_id, _ in batch]).only("id").delete()
        for _, sha256 in batch:
            transaction.on_commit(partial(files.release, sha256))
    columns.settle_twins(project, identities)
    for games in tally.batches(identities):
        tally.requeue(project.replays.filter(identity__in=games))
    for layer in worked:
        layers.changed(layer)
    return lost.replays


@transaction.atomic
def delete_layer(*, layer: Layer, confirmed_work: int = 0, mark: str | None = None) -> None:
    if layer.name in defaults.LAYERS:
        message = f"Every project has the layer {layer.name}. You can take it out of the queue."
        raise Refused("invalid", message)
    projects.lock(layer.project)
    replays = layer.project.replays.all()
    _require_confirmed(losses(replays, layer=layer), confirmed_work, mark)
    hooks.layer_deleted(layer)
    layer.delete()
    tally.restate(replays.exclude(state=Replay.State.NEW))


def _require_confirmed(lost: AtRisk, confirmed_work: int, mark: str | None) -> None:
    if mark not in (None, lost.mark):
        message = "Nothing was deleted: this changed after you were shown it. Look at it again."
        raise Conflict("changed_meanwhile", message)
    if mark is None and lost.work > confirmed_work:
        counts = {"notes": lost.notes, "assignments": lost.assignments}
        more = "".join(f"; {name}: {count}" for name, count in counts.items() if count)
        raise Conflict(
            "has_annotations",
            f"This would also delete work by {', '.join(lost.people)}: {lost.submissions} "
            f"submitted, {lost.gold} adjudicated and {lost.drafts} in draft{more}. "
            "Confirm to go on.",
            asdict(lost) | {"work": lost.work},
        )


@transaction.atomic
def delete_project(*, project: Project, confirmed_work: int = 0, mark: str | None = None) -> None:
    replays = project.replays.all()
    delete_replays(
        project=project, replays=replays, confirmed_work=confirmed_work, mark=mark, whole=True
    )
    for path in staging.paths_of(project.jobs.all()):
        transaction.on_commit(partial(default_storage.delete, path))
    project.delete()
