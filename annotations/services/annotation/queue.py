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
from annotations.services import hooks, id_sets
from annotations.services.annotation import drafts
from annotations.services.projects import layers, projects, tally
from annotations.services.projects.labels import LabelSet

State = Annotation.State
EMPTY = "Nothing is waiting for you: you have done it all, or it has enough annotators."


def handed_out(project: Project) -> list[Layer]:
    """The layers that the queue offers."""
    labelled = Exists(Label.objects.filter(layer=OuterRef("id")))
    return list(project.layers.filter(labelled, queued=True))


def offered_to(project: Project, user: User) -> list[Layer]:
    """The layers that this person can ask for: those of the queue, and any with work for them."""
    asked = [layer for layer in handed_out(project) if entry_of(layer) == layer]
    reached = {each for layer in asked for each in page_layers(layer)}
    held = project.layers.filter(id__in=_held(user).values("layer"))
    return sorted({*asked, *(set(held) - reached)}, key=lambda layer: layer.id)


def entry_of(layer: Layer) -> Layer:
    """The layer whose queue hands this one out: itself, or for tags a layer of episodes."""
    for other in handed_out(layer.project) if layer.kind == TAG and layer.queued else ():
        beyond = layer.tasks.filter(~_queued_in(other), queued__in=[True])
        if other.kind == EPISODES and (other.queue_new_games or not beyond.exists()):
            return other
    return layer


def page_layers(layer: Layer) -> list[Layer]:
    """The layers that a person annotates together: episodes bring the queued tags along."""
    return [layer, *(tag for tag in layers.tags_beside(layer) if tag.queued)]


def on_one_page(task: Task, user: User) -> list[Task]:
    """The tasks of this game, for its players and tags, that the user annotates on one page.

    Those are the ones that they were given or, if they opened the game themselves, all queued ones.
    """
    if task.layer.kind == SEGMENTS:
        return [task]
    near = task.replay.tasks.filter(
        layer__in=[task.layer, *layers.tags_beside(task.layer)], stored_list__length__gt=0
    )
    copies = {copy.task_id: copy for copy in _own(user).filter(task__replay=task.replay_id)}
    given = {key for key, copy in copies.items() if copy.edited or copy.state in _GIVEN}
    main = copies[task.id] if task.id in given else None

    def belongs(other: Task) -> bool:
        layer = other.layer
        if other.id in given:
            return True
        queued = layer.queued and (other.queued or layer.queue_new_games)
        if layer != task.layer and task.layer.queued and not queued:
            return False
        if main is None or (main.gold_check and other.has_gold):  # A gap would reveal a check.
            return True
        # Their first edit of a game that they opened must not take the rest away.
        looked = other.id in copies and copies[other.id].state == State.OPENED
        return looked and main.edited and main.state != State.ASSIGNED

    found = {task, *filter(belongs, near.select_related("layer", "stored_list"))}
    return sorted(found, key=lambda t: (t.stored_list.player, t.layer != task.layer, t.layer_id))


@transaction.atomic
def next_annotation(*, layer: Layer, user: User, within: Layer | None = None) -> Annotation | None:
    """The user's unfinished or assigned work, else a new claim, else None.

    A game's other tasks, for both players and the page's tags, are claimed with it. With
    `within`, new work is taken only from the games that are queued in that layer too.
    """
    projects.lock(layer.project)
    together = page_layers(layer)
    for each in together:
        drafts.lapse_overdue(each)
    held = _held(user).filter(layer__in=together)
    if first := held.filter(layer=layer).first():
        game = held.filter(task__replay=first.task.replay_id) if layer.kind != SEGMENTS else [first]
        renewed = {copy.id: drafts.claim(copy.task, user) for copy in game}
        return renewed[first.id]
    if layer not in handed_out(layer.project):
        return None
    wanted, sought = _wanting_people(together, user, within)
    check = _gold_check(layer, user, last_work=wanted is None)
    if (task := check or wanted) is None:
        return None
    task.layer = layer
    claims = [(task, bool(check))]
    if layer.kind != SEGMENTS:
        rest = _open_to(user).filter(replay=task.replay_id, layer__in=together).exclude(id=task.id)
        claims += [(other, False) for other in rest.filter(_HAS_ROOM)]
        # A blank tag would give a check away, unless that layer has blind work anyway.
        as_check = Q(has_gold=True) & (Q(layer=layer) | Q(layer__blind_percent__gt=0))
        claims += [(other, True) for other in rest.filter(as_check) if check]
    if not check:
        fresh = Task.objects.filter(id__in=[one.id for one, _ in claims], taken=0)
        fresh.update(chosen_for=sought)
    claimed = [drafts.claim(one, user, is_check) for one, is_check in claims]
    return claimed[0]


@transaction.atomic
def next_page(*, layer: Layer, user: User) -> Annotation | None:
    """As `next_annotation`, for a person at the editor, whose tags come with the episodes.

    What they hold in any of those layers comes before new work in any.
    """
    projects.lock(layer.project)
    together = page_layers(layer)
    for each in together:
        drafts.lapse_overdue(each)
    held = _held(user).filter(layer__in=together)
    if first := held.first():
        # The episodes' page shows the game's tags too.
        whole = held.filter(layer=layer, task__replay=first.task.replay_id).exists()
        return next_annotation(layer=layer if whole else first.layer, user=user)
    found = (next_annotation(layer=each, user=user, within=layer) for each in together)
    return next(filter(None, found), None) if layer.queued else None


@transaction.atomic
def queue_only(*, layer: Layer, replay_ids: Iterable[int] | None) -> int:
    """Have the queue offer just these games, or with None every game, also those to come.

    Returns the number of games. Work that is begun or assigned goes on, and a layer that is
    switched off stays so.
    """
    projects.lock(layer.project)
    layer.queue_new_games = replay_ids is None
    layer.save(update_fields=["queue_new_games"])
    wanted = tally.QUEUEABLE
    if replay_ids is not None:
        wanted &= Q(replay__in=id_sets.among(replay_ids))
    layer.tasks.filter(queued=True).exclude(wanted).update(queued=False)
    layer.tasks.filter(wanted, queued=False).update(queued=True)
    tally.restate(layer.project.replays.exclude(state=Replay.State.NEW))
    if layer.queue_order == Layer.Order.LIKELIEST:
        hooks.layer_changed(layer, None)
    return layer.tasks.filter(queued=True).values("replay").distinct().count()


def _queued_in(layer: Layer) -> Exists:
    return Exists(layer.tasks.filter(stored_list=OuterRef("stored_list"), queued=True))


def _own(user: User) -> QuerySet[Annotation]:
    return Annotation.objects.filter(author=user, kind=WorkKind.SUBMISSION)


def _held(user: User) -> QuerySet[Annotation]:
    """Unfinished work first, then assignments."""
    return _own(user).filter(state__in=tally.HOLDING).order_by("-state", "id")


_GIVEN = (*tally.HOLDING, State.SUBMITTED)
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


def _wanting_people(
    together: list[Layer], user: User, within: Layer | None
) -> tuple[Task | None, str]:
    """The first layer's next task for this person, and the label that it is chosen for, if any."""
    layer = together[0]
    # `queued__in`, because SQLite uses no index for a bare boolean column.
    tasks = _open_to(user).filter(layer=layer, queued__in=[True], has_gold=False)
    if within and within != layer:
        tasks = tasks.filter(_queued_in(within))
    # Tasks that others have begun come first, so that agreement is known early.
    overlapped = tasks.filter(overlap_draw__lt=layer.overlap_percent)
    for taken in range(layer.annotators_per_list - 1, 0, -1):
        if found := overlapped.filter(taken=taken).first():
            return found, ""
    fresh = tasks.filter(taken=0)
    # Tags come with episodes, so a tag's search must choose the episodes' game.
    for seeker in together:
        if seeker.queue_order == Layer.Order.LIKELIEST and seeker.sought_id:
            scored = seeker.tasks.filter(likelihood__isnull=False, queued=True, taken=0)
            free = Exists(fresh.filter(stored_list=OuterRef("stored_list")))
            if best := scored.filter(free).order_by("-likelihood", "id").first():
                name = LabelSet.of(seeker).names[seeker.sought_id]
                return fresh.get(stored_list=best.stored_list_id), name
    unsure_first = layer.queue_order == Layer.Order.UNSURE
    return fresh.order_by(*["-uncertainty"] * unsure_first, "id").first(), ""


def _gold_check(layer: Layer, user: User, last_work: bool) -> Task | None:
    """A task with gold, if a check is due: one at random in each of a newcomer's first pairs."""
    if not layer.gold_checks:
        return None
    own = _own(user).filter(layer=layer)
    units = own.order_by().values("task" if layer.kind == SEGMENTS else "task__replay").distinct()
    given, checks = units.exclude(state=State.OPENED).count(), units.filter(gold_check=True).count()
    pair, second = divmod(given, 2)
    if checks >= layer.gold_checks or checks > pair:
        return None
    draw = random.Random(f"{settings.SECRET_KEY}/{layer.id}/{user.id}/{pair}")
    due = pair < layer.gold_checks and (second or draw.random() < 0.5)
    if not due and (pair >= layer.gold_checks or not last_work):
        return None
    gold = layer.submissions.filter(kind=WorkKind.GOLD, latest=True).values("task")
    unseen = _open_to(user).filter(id__in=gold).exclude(id__in=own.values("task"))
    if layer.kind != SEGMENTS:  # Both players must start blank, as in any blind game.
        others = layer.tasks.filter(replay=OuterRef("replay"), stored_list__length__gt=0)
        unseen = unseen.exclude(Exists(others.filter(has_gold=False)))
    return unseen.first()
