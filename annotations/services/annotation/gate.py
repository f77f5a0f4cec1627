"""The one gate for labels: who may see a model's or other people's, and the record that they did.

It keeps blind work blind. A model's labels go by the list's hash and the layer's name, so that
uploading the same replay again is no way round.
"""

from collections.abc import Iterable, Mapping, Sequence

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from annotations.models import (
    Annotation,
    Layer,
    ModelSighting,
    Sighting,
    StoredList,
    Submission,
    Task,
)
from annotations.models.work import BLANK, UNKNOWN, WorkKind
from annotations.services.accounts import access
from annotations.services.annotation.tally import batches
from annotations.services.errors import Conflict

HIDDEN = "This list is blind for you, so no model's labels are shown for it."
WOULD_VOID = "would_void_work"
State = Annotation.State


def blind_tasks(user: access.Visitor, layer_name: str) -> QuerySet[Task]:
    """The tasks, in any of the user's projects, for which they may see no model's labels.

    An annotator is kept from those that are, or may become, blind for them; an admin only from
    their own blind work that is still to do.
    """
    own = _own(user).filter(task=OuterRef("id"))
    begun, admin = own.exclude(started_from=""), Q(layer__project__in=access.admin_of(user))
    blank = own.filter(started_from=BLANK)
    to_do = blank.filter(Q(edited=True) | ~Q(state__in=(State.SUBMITTED, State.SKIPPED)))
    drawn = Q(blind=True) | Q(blind__isnull=True, blind_draw__lt=F("layer__blind_percent"))
    may_be_a_check = Q(has_gold=True, layer__gold_checks__gt=0)
    return Task.objects.filter(
        (admin & (Exists(to_do) | (drawn & Exists(own.filter(started_from="", state="assigned")))))
        | (~admin & (Exists(blank) | ((drawn | may_be_a_check) & ~Exists(begun)))),
        layer__name=layer_name,
        layer__project__in=access.projects_of(user),
    ).order_by()


def withheld(user: access.Visitor, layer_name: str, list_hashes: Iterable[str]) -> set[str]:
    """Those of the lists for which this user may see no model's labels. Records nothing."""
    tasks, hidden = blind_tasks(user, layer_name), set[str]()
    for batch in batches(set(list_hashes)):
        # Not a join, for which SQLite would go through every task of the layer.
        lists = StoredList.objects.filter(list_hash__in=batch).order_by()
        found = tasks.filter(stored_list__in=lists)
        hidden.update(found.values_list("stored_list__list_hash", flat=True))
    return hidden


def show_model(user: access.Visitor, layer_name: str, sources: Mapping[str, str]) -> set[str]:
    """Call before showing models' labels: `sources` names the model for each list's hash.

    Returns the hashes whose labels must be withheld, and records that the others were seen.
    """
    hidden = withheld(user, layer_name, sources)
    key = {"user_id": user.pk or 0, "layer": layer_name}
    for batch in batches(sorted(sources.keys() - hidden)):
        # Looking first spares a second visit the wait for SQLite's one writer.
        seen = ModelSighting.objects.filter(list_hash__in=batch, **key)
        known = set(seen.values_list("list_hash", flat=True))
        ModelSighting.objects.bulk_create(
            (ModelSighting(list_hash=h, source=sources[h], **key) for h in batch if h not in known),
            ignore_conflicts=True,
        )
    return hidden


def at_stake(user: access.Visitor) -> QuerySet[Annotation]:
    """The user's unfinished work, which seeing others' labels would keep out of agreement."""
    seen = Sighting.objects.filter(task=OuterRef("task"), user_id=user.pk or 0)
    unfinished = Q(state__in=(State.DRAFT, State.ASSIGNED)) | Q(edited=True)
    return _own(user).filter(unfinished, ~Exists(seen))


def ask_first(user: access.Visitor, task_ids: Iterable[int]) -> None:
    """Refuse to show others' labels for tasks where the user has work at stake.

    The person may then agree, by `give_up`, and try again.
    """
    stakes = set(at_stake(user).values_list("task", flat=True))
    if stakes and (voided := sorted(stakes.intersection(task_ids))):
        raise Conflict(
            WOULD_VOID,
            f"This shows other people's labels for {len(voided)} of the lists that you have still "
            "to submit. Your work on those would no longer count as blind, nor in agreement. "
            "Submit it first, or give that up.",
            {"tasks": voided},
        )


def show_people(user: access.Visitor, task_ids: Iterable[int]) -> None:
    """Call before showing an admin other people's labels. It may raise; see `ask_first`."""
    task_ids = set(task_ids)
    ask_first(user, task_ids)
    _record(user, task_ids)


def give_up(user: access.Visitor, task_ids: Iterable[int]) -> int:
    """The user agrees that their unfinished work on these tasks stays out of agreement."""
    run = at_stake(user).filter(layer__project__in=access.admin_of(user))
    agreed = set(run.values_list("task", flat=True)).intersection(task_ids)
    _record(user, agreed)
    return len(agreed)


def is_blind(annotation: Annotation) -> bool:
    """Whether it would count as blind if it were submitted now."""
    if annotation.started_from != BLANK or annotation.kind != WorkKind.SUBMISSION:
        return False
    trial = Submission(task=annotation.task, author_id=annotation.author_id, started_from=BLANK)
    mark_influenced(annotation.layer, [trial])
    return trial.started_from == BLANK and not trial.after_sighting


def empty_start(user: access.Visitor, task: Task) -> str:
    """The `started_from` of an empty copy: not blind for who had its pre-label, in any project."""
    same = _own(user).filter(
        layer__name=task.layer.name, task__stored_list__list_hash=task.stored_list.list_hash
    )
    prelabelled = same.exclude(started_from__in=["", BLANK, UNKNOWN])
    return prelabelled.values_list("started_from", flat=True).first() or BLANK


def mark_influenced(layer: Layer, submissions: Sequence[Submission]) -> None:
    """Note on unsaved work whose labels its author had seen: other people's, or a model's."""
    work = [row for row in submissions if row.kind == WorkKind.SUBMISSION]
    sightings = Sighting.objects.filter(task__in={row.task_id for row in work})
    seen = set(sightings.values_list("task", "user"))
    maybe_blind = [row for row in work if row.started_from in (BLANK, UNKNOWN)]
    of_models = ModelSighting.objects.filter(
        layer=layer.name,
        user__in={row.author_id for row in maybe_blind},
        list_hash__in={row.task.stored_list.list_hash for row in maybe_blind},
    )
    shown = {(one.user_id, one.list_hash): one for one in of_models}
    for row in work:
        row.after_sighting |= (row.task_id, row.author_id) in seen
    for row in maybe_blind:
        sighting = shown.get((row.author_id or 0, row.task.stored_list.list_hash))
        if sighting and sighting.created_at <= row.created_at:
            row.started_from = sighting.source


def _own(user: access.Visitor) -> QuerySet[Annotation]:
    return Annotation.objects.filter(author_id=user.pk or 0, kind=WorkKind.SUBMISSION)


def _record(user: access.Visitor, task_ids: set[int]) -> None:
    own = Sighting.objects.filter(user_id=user.pk or 0)
    for batch in batches(task_ids):
        new = set(batch) - set(own.filter(task__in=batch).values_list("task", flat=True))
        Sighting.objects.bulk_create(
            (Sighting(user_id=user.pk or 0, task_id=task_id) for task_id in new),
            ignore_conflicts=True,
        )
