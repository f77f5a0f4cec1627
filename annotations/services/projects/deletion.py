"""Deleting replays and projects, after saying what work would go with them."""

from collections import Counter
from dataclasses import asdict, dataclass
from functools import partial

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from annotations.models import Annotation, Project, Replay, Submission
from annotations.models.work import Kind
from annotations.services import hooks
from annotations.services.annotation import tally
from annotations.services.errors import Conflict
from annotations.services.library import files
from annotations.services.projects import projects


@dataclass(frozen=True)
class Losses:
    replays: int
    submissions: int
    """With their history."""
    gold: int
    drafts: int
    people: list[str]

    @property
    def work(self) -> int:
        return self.submissions + self.gold + self.drafts


def losses(replays: QuerySet[Replay]) -> Losses:
    on_these = Exists(replays.filter(id=OuterRef("stored_list__replay")))
    submitted = Submission.objects.filter(on_these).exclude(kind=Kind.MACHINE)
    work = list(submitted.values_list("kind", "author__username"))
    edited = Annotation.objects.filter(on_these, version__gt=1)
    drafts = edited.exclude(state=Annotation.State.SUBMITTED)
    drafters = list(drafts.values_list("author__username", flat=True))
    kinds = Counter(kind for kind, _ in work)
    return Losses(
        replays=replays.count(),
        submissions=kinds[Kind.SUBMISSION],
        gold=kinds[Kind.GOLD],
        drafts=len(drafters),
        people=sorted({*drafters, *(name for _, name in work)}),
    )


@transaction.atomic
def delete_replays(*, project: Project, replays: QuerySet[Replay], confirmed_work: int = 0) -> int:
    """`confirmed_work` is the `Losses.work` that the person was shown. Any more is refused."""
    projects.lock(project)
    replays = replays.filter(project=project)
    lost = losses(replays)
    if lost.work > confirmed_work:
        raise Conflict(
            "has_annotations",
            f"This would also delete work by {', '.join(lost.people)}: {lost.submissions} "
            f"submitted, {lost.gold} gold and {lost.drafts} in draft. Confirm to go on.",
            asdict(lost) | {"work": lost.work},
        )
    for batch in tally.batches(list(replays.values_list("id", "sha256")), 200):
        Replay.objects.filter(id__in=[replay_id for replay_id, _ in batch]).only("id").delete()
        for _, sha256 in batch:
            transaction.on_commit(partial(files.release, sha256))
    if lost.work:
        for hook in hooks.on_submit:
            hook(project)
    return lost.replays


@transaction.atomic
def delete_project(*, project: Project, confirmed_work: int = 0) -> None:
    delete_replays(project=project, replays=project.replays.all(), confirmed_work=confirmed_work)
    project.delete()
