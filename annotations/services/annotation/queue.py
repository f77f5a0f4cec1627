"""The queue: who gets which list or game next."""

import random
from collections.abc import Iterable

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet

from annotations.models import Annotation, Label, Layer, Project, Replay, Sighting, Submission, Task
from annotations.models.work import WorkKind
from annotations.segments import EPISODES, SEGMENTS, TAG
from annotations.services.annotation import drafts, tally
from annotations.services.library import id_sets
from annotations.services.projects import projects

State = Annotation.State
EMPTY = "Nothing is waiting for you: you have done it all, or it has enough annotators."


def handed_out(project: Project) -> list[Layer]:
    """The layers that the queue offers."""
    labelled = Exists(Label.objects.filter(layer=OuterRef("id")))
    return list(project.layers.filter(labelled, queued=True))


def entries(offered: list[Layer]) -> list[Layer]:
    """Those of the layers that a person asks for: tags come with episodes, if there are any."""
    with_episodes = any(layer.kind == EPISODES for layer in offered)
    return [layer for layer in offered if not (with_episodes and layer.kind == TAG)]


def sitting(layer: Layer) -> list[Layer]:
    """The layers that a person annotates together: episodes bring the queued tags along."""
    others = handed_out(layer.project) if layer.kind == EPISODES else []
    return [layer, *(other for other in others if other.kind == TAG)]


@transaction.atomic
def next_annotation(*, layer: Layer, user: User) -> Annotation | None:
    """The user's unfinished or assigned work, else a new claim, else None.

    A game's other tasks, for both players and the rest of the sitting, are claimed with it.
    """
    projects.lock(layer.project)
    together = sitting(layer)
    for each in together:
        drafts.lapse_overdue(each)
    own = layer.annotations.filter(author=user, kind=WorkKind.SUBMISSION)
    if held := own.filter(state__in=tally.HOLDING).order_by("-state", "id").first():
        task, check = held.task, held.gold_check
    elif layer not in handed_out(layer.project):
        return None
    elif found := _gold_check(layer, user, own):
        task, check = found, True
    elif found := _wanting_people(layer, user):
        task, check = found, False
    else:
        return None
    task.layer = layer
    annotation = drafts.claim(task, user, check)
    if layer.kind != SEGMENTS and not held:
        rest = _open_to(user).filter(replay=task.replay_id, layer__in=together).exclude(id=task.id)
        # A blank tag would give a check away, unless that layer has blind work anyway.
        as_check = Q(has_gold=True) & (Q(layer=layer) | Q(layer__blind_percent__gt=0))
        for other in rest.filter(as_check if check else _HAS_ROOM):
            drafts.claim(other, user, check)
    return annotation


def next_of(*, offered: Iterable[Layer], user: User) -> Annotation | None:
    """From the first of these layers that has work for the user."""
    found = (next_annotation(layer=layer, user=user) for layer in offered)
    return next(filter(None, found), None)


@transaction.atomic
def queue_only(*, layer: Layer, replay_ids: Iterable[int] | None) -> int:
    """Have the queue offer just these games, or with None every game, also those to come.

    Returns the number of games. Work that is begun or assigned goes on.
    """
    projects.lock(layer.project)
    layer.queued, layer.queue_new_games = True, replay_ids is None
    layer.save(update_fields=["queued", "queue_new_games"])
    wanted = tally.QUEUEABLE
    if replay_ids is not None:
        wanted &= Q(replay__in=id_sets.among(replay_ids))
    layer.tasks.filter(queued=True).exclude(wanted).update(queued=False)
    layer.tasks.filter(wanted, queued=False).update(queued=True)
    tally.restate(layer.project.replays.exclude(state=Replay.State.NEW))
    return layer.tasks.filter(queued=True).values("replay").distinct().count()


_HAS_ROOM = Q(queued=True, has_gold=False) & (
    Q(taken=0)
    | Q(taken__lt=F("layer__annotators_per_list"), overlap_draw__lt=F("layer__overlap_percent"))
)


def _open_to(user: User) -> QuerySet[Task]:
    """The tasks that this person has not submitted, skipped or seen others' labels for."""
    theirs = {"task": OuterRef("id"), "author": user}
    return Task.objects.filter(
        ~Exists(Annotation.objects.filter(state=State.SKIPPED, **theirs)),
        ~Exists(Submission.objects.filter(**theirs)),
        ~Exists(Sighting.objects.filter(task=OuterRef("id"), user=user)),
    )


def _wanting_people(layer: Layer, user: User) -> Task | None:
    # `queued__in`, because SQLite uses no index for a bare boolean column.
    tasks = _open_to(user).filter(layer=layer, queued__in=[True], has_gold=False)
    # Tasks that others have begun come first, so that agreement is known early.
    overlapped = tasks.filter(overlap_draw__lt=layer.overlap_percent)
    for taken in range(layer.annotators_per_list - 1, 0, -1):
        if found := overlapped.filter(taken=taken).first():
            return found
    unsure_first = layer.queue_order == Layer.Order.UNSURE
    return tasks.filter(taken=0).order_by(*["-uncertainty"] * unsure_first, "id").first()


def _gold_check(layer: Layer, user: User, own: QuerySet[Annotation]) -> Task | None:
    """A task with gold, if one is due: one of each pair of a newcomer's first, unforeseeably."""
    if not layer.gold_checks:
        return None
    units = own.order_by().values("task" if layer.kind == SEGMENTS else "task__replay").distinct()
    given, checks = units.exclude(state=State.OPENED).count(), units.filter(gold_check=True).count()
    pair, second = divmod(given, 2)
    if checks >= layer.gold_checks or checks > pair:
        return None
    draw = random.Random(f"{settings.SECRET_KEY}/{layer.id}/{user.id}/{pair}")
    due = pair < layer.gold_checks and (second or draw.random() < 0.5)
    if not due and (pair >= layer.gold_checks or _wanting_people(layer, user)):
        return None
    gold = layer.submissions.filter(kind=WorkKind.GOLD, latest=True).values("task")
    unseen = _open_to(user).filter(id__in=gold).exclude(id__in=own.values("task"))
    if layer.kind != SEGMENTS:  # Both players must start blank, as in any blind game.
        others = layer.tasks.filter(replay=OuterRef("replay"), stored_list__length__gt=0)
        unseen = unseen.exclude(Exists(others.filter(has_gold=False)))
    return unseen.first()
