"""Keeps blind work blind, and records who has seen a model's or other people's labels."""

from collections.abc import Iterable, Mapping, Sequence

from annotations.models import Annotation, ModelSighting, Sighting, StoredList, Submission
from annotations.models.work import BLANK, UNKNOWN, Kind
from annotations.services.accounts import access
from annotations.services.annotation.tally import batches

HIDDEN = "This list is blind for you, so no model's labels are shown for it."


def hidden_hashes(user: access.Visitor, list_hashes: Iterable[str]) -> set[str]:
    """Those lists for which this user may not see a model's or the rules' labels.

    They go by hash, so that uploading the same replay again is no way round. An annotator is kept
    from lists that are, or may become, blind for them; an admin only from their own blind draft.
    """
    hidden: set[str] = set()
    run = access.admin_of(user)
    for batch in batches(set(list_hashes)):
        lists = StoredList.objects.filter(list_hash__in=batch).order_by()
        begun = Annotation.objects.filter(
            stored_list__in=lists, author_id=user.pk or 0, kind=Kind.SUBMISSION
        ).exclude(started_from="")
        own = {row.stored_list_id: row for row in begun.defer("segments", "comments").order_by()}
        for row in lists.filter(project__in=access.projects_of(user)).select_related("project"):
            if _is_hidden(row, own.get(row.id), admin=row.project_id in run):
                hidden.add(row.list_hash)
    return hidden


def is_blind(stored_list: StoredList) -> bool:
    """Whether the list is blind, or would be if it were claimed now."""
    if stored_list.blind is not None:
        return stored_list.blind
    return stored_list.blind_draw < stored_list.project.blind_percent


def empty_start(user: access.Visitor, stored_list: StoredList) -> str:
    """The `started_from` of an empty list: not blind for who had its pre-label, in any project."""
    own = Annotation.objects.filter(
        author_id=user.pk or 0, kind=Kind.SUBMISSION, stored_list__list_hash=stored_list.list_hash
    )
    prelabelled = own.exclude(started_from__in=["", BLANK, UNKNOWN])
    return prelabelled.values_list("started_from", flat=True).first() or BLANK


def _is_hidden(stored_list: StoredList, own: Annotation | None, admin: bool) -> bool:
    if own is not None:
        done = own.state in (Annotation.State.SUBMITTED, Annotation.State.SKIPPED)
        return own.started_from == BLANK and not (admin and done)
    may_be_a_check = stored_list.has_gold and stored_list.project.gold_checks > 0
    return not admin and (is_blind(stored_list) or may_be_a_check)


def reveal(user: access.Visitor, sources: Mapping[str, str]) -> set[str]:
    """Call before showing models' labels: `sources` names the model for each list's hash.

    Returns the hashes whose labels must be withheld, and records that the others were seen.
    """
    hidden = hidden_hashes(user, sources)
    record_model_sightings(user, {key: sources[key] for key in sources.keys() - hidden})
    return hidden


def record_model_sightings(user: access.Visitor, sources: Mapping[str, str]) -> None:
    """By hash, so that it holds for every copy of a list, also one that is imported later."""
    own = ModelSighting.objects.filter(user_id=user.pk or 0)
    for batch in batches(sorted(sources)):
        # Looking first spares a second visit the wait for SQLite's one writer.
        known = set(own.filter(list_hash__in=batch).values_list("list_hash", flat=True))
        ModelSighting.objects.bulk_create(
            (
                ModelSighting(user_id=user.pk or 0, list_hash=key, source=sources[key])
                for key in batch
                if key not in known
            ),
            ignore_conflicts=True,
        )


def mark_influenced(submissions: Sequence[Submission]) -> None:
    """Unsaved work counts as pre-labelled if its author had seen a model's labels by its time."""
    doubtful = [
        row
        for row in submissions
        if row.kind == Kind.SUBMISSION and row.started_from in (BLANK, UNKNOWN)
    ]
    sightings = ModelSighting.objects.filter(
        user__in={row.author_id for row in doubtful},
        list_hash__in={row.stored_list.list_hash for row in doubtful},
    )
    seen = {(one.user_id, one.list_hash): one for one in sightings}
    for row in doubtful:
        sighting = seen.get((row.author_id or 0, row.stored_list.list_hash))
        if sighting and sighting.created_at <= row.created_at:
            row.started_from = sighting.source


def record_sightings(user: access.Visitor, list_ids: Iterable[int]) -> None:
    """What this user submits for these lists from now on stays out of agreement."""
    for batch in batches(set(list_ids)):
        Sighting.objects.bulk_create(
            (Sighting(user_id=user.pk or 0, stored_list_id=list_id) for list_id in batch),
            ignore_conflicts=True,
        )
