"""The "next list" queue: who gets which list, and how a claim is kept, lapses or is given up."""

import random
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from annotations.models import Annotation, Project, Sighting, StoredList, Submission
from annotations.models.work import Kind
from annotations.services.annotation import opening, tally
from annotations.services.errors import Refused
from annotations.services.projects import projects
from annotations.services.validation import validate

State = Annotation.State
EMPTY = "No list is waiting for you: you have done them all, or they have enough annotators."


@transaction.atomic
def next_annotation(*, project: Project, user: User) -> Annotation | None:
    """The user's unfinished or assigned list, else a new claim, else None."""
    projects.lock(project)
    lapse_claims(project)
    own = project.annotations.filter(author=user, kind=Kind.SUBMISSION)
    annotation = own.filter(state__in=tally.HOLDING).order_by("-state", "id").first()
    if annotation is None:
        check = _gold_check(project, user, own)
        stored_list = check or _wanting_people(project, user)
        if stored_list is None:
            return None
        stored_list.project = project
        annotation = own.filter(stored_list=stored_list).first() or Annotation(
            project=project,
            stored_list=stored_list,
            author=user,
            state=State.OPENED,
            gold_check=bool(check),
        )
    opening.begin(annotation)
    touch(annotation)
    return annotation


def touch(annotation: Annotation) -> None:
    """Renew, or take, the author's claim: they are working on it. Saves those fields only."""
    before = annotation.state
    if before != State.ASSIGNED:
        annotation.state, annotation.skip_reason = State.DRAFT, ""
        annotation.lapses_at = timezone.now() + timedelta(hours=annotation.project.claim_hours)
        annotation.save(update_fields=["state", "skip_reason", "lapses_at", "updated_at"])
    if before not in tally.HOLDING:
        tally.recount([annotation.stored_list_id])


@transaction.atomic
def skip(*, annotation: Annotation, reason: str) -> None:
    """Give the list back, for others only. The draft is kept."""
    projects.lock(annotation.project)
    annotation.refresh_from_db(fields=["state"])
    if annotation.kind == Kind.GOLD or annotation.state == State.SUBMITTED:
        raise Refused("cannot_skip", "Only a list that is waiting for your labels can be skipped.")
    annotation.skip_reason = reason.strip()
    if not annotation.skip_reason:
        raise Refused("invalid", "Say why you skip this list, so that an admin can act on it.")
    validate(annotation, "skip_reason")
    annotation.state, annotation.lapses_at = State.SKIPPED, None
    annotation.save(update_fields=["state", "skip_reason", "lapses_at", "updated_at"])
    tally.recount([annotation.stored_list_id])


def lapse_claims(project: Project) -> None:
    overdue = project.annotations.filter(state=State.DRAFT, lapses_at__lt=timezone.now())
    # Asked outside a transaction, which on SQLite would wait for every writer.
    if overdue.exists():
        with transaction.atomic():
            projects.lock(project)
            list_ids = list(overdue.values_list("stored_list", flat=True))
            overdue.update(state=State.LAPSED, lapses_at=None)
            tally.recount(list_ids)


def _open_to(project: Project, user: User) -> QuerySet[StoredList]:
    """The lists that this person has not submitted, skipped or seen others' labels for."""
    theirs = {"stored_list": OuterRef("id"), "author": user}
    return StoredList.objects.filter(
        ~Exists(Annotation.objects.filter(state=State.SKIPPED, **theirs)),
        ~Exists(Submission.objects.filter(**theirs)),
        ~Exists(Sighting.objects.filter(stored_list=OuterRef("id"), user=user)),
        project=project,
    )


def _wanting_people(project: Project, user: User) -> StoredList | None:
    # `queued__in`, because SQLite uses no index for a bare boolean column.
    lists = _open_to(project, user).filter(queued__in=[True], has_gold=False)
    # Lists that others have begun come first, so that agreement is known early.
    overlapped = lists.filter(overlap_draw__lt=project.overlap_percent)
    for taken in range(project.annotators_per_list - 1, 0, -1):
        if found := overlapped.filter(taken=taken).first():
            return found
    unsure_first = project.queue_order == Project.Order.UNSURE
    return lists.filter(taken=0).order_by(*["-uncertainty"] * unsure_first, "id").first()


def _gold_check(project: Project, user: User, own: QuerySet[Annotation]) -> StoredList | None:
    """A gold list, if one is due: one of each pair of a newcomer's first lists, unforeseeably."""
    if not project.gold_checks:
        return None
    given, checks = own.exclude(state=State.OPENED).count(), own.filter(gold_check=True).count()
    pair, second = divmod(given, 2)
    if checks >= project.gold_checks or checks > pair:
        return None
    luck = random.Random(f"{settings.SECRET_KEY}/{project.id}/{user.id}/{pair}")
    due = pair < project.gold_checks and (second or luck.random() < 0.5)
    if not due and (pair >= project.gold_checks or _wanting_people(project, user)):
        return None
    gold = project.submissions.filter(kind=Kind.GOLD, latest=True).values("stored_list")
    unseen = _open_to(project, user).filter(id__in=gold).exclude(id__in=own.values("stored_list"))
    return unseen.first()
