"""The one way in for submissions: from the editor, from adjudication and from imports."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Exists, F, QuerySet

from annotations.models import Annotation, PreLabel, Project, Sighting, Submission
from annotations.models.work import Kind
from annotations.segments import SegmentError, Spans, check_bounds, pack_spans, unpack_spans
from annotations.services import hooks
from annotations.services.annotation import blindness, tally, working
from annotations.services.errors import Refused
from annotations.services.projects import projects
from annotations.services.projects.labels import LabelSet

SUBMITTED = Annotation.State.SUBMITTED
OLDEST_FIRST = ("created_at", "id")
"""The order of history. Ids alone do not give it, as earlier rounds can be imported later."""


@transaction.atomic
def submit(*, annotation: Annotation) -> Submission:
    """Submit a saved working copy as it stands."""
    spans = working.spans_of(annotation.segments)
    submission = Submission(
        stored_list=annotation.stored_list,
        author_id=annotation.author_id,
        kind=annotation.kind,
        spans=pack_spans(spans),
        comments=annotation.comments,
        started_from=annotation.started_from,
        guide_version=projects.current_guide(annotation.project).version,
        gold_check=annotation.gold_check,
        active_seconds=annotation.active_seconds,
        corrections=_corrections(annotation, spans),
    )
    annotation.state, annotation.lapses_at = SUBMITTED, None
    annotation.skip_reason = ""
    annotation.save(update_fields=["state", "lapses_at", "skip_reason", "updated_at"])
    _check(submission, LabelSet.of(annotation.project))
    add(annotation.project, [submission])
    return submission


def update_working_copies(project: Project, submissions: Sequence[Submission]) -> None:
    """After `add`, bring the work into the editors of authors who had submitted the list before.

    There may be many thousands, so each is written by itself, and others save in between.
    """
    for batch in tally.batches(submissions):
        _bring_in(batch, project.annotations.filter(state=SUBMITTED))


def behind_in_editor(project: Project, stored: Sequence[Submission]) -> list[Submission]:
    """Those whose author's editor shows older work, as after an import that was cut short."""
    behind = []
    for batch in tally.batches(stored):
        copies = project.annotations.filter(
            state=SUBMITTED, stored_list__in={row.stored_list_id for row in batch}
        ).values_list("stored_list", "author", "kind", "segments")
        shown = {copy[:3]: pack_spans(working.spans_of(copy[3])) for copy in copies.order_by()}
        for row in batch:
            spans = shown.get((row.stored_list_id, row.author_id or 0, row.kind))
            if spans is not None and spans != bytes(row.spans):
                behind.append(row)
    return behind


def _bring_in(batch: Sequence[Submission], copies: QuerySet[Annotation]) -> None:
    newest = {(row.stored_list_id, row.author_id, row.kind): row for row in batch if row.latest}
    found = copies.filter(stored_list__in={row.stored_list_id for row in batch}).order_by()
    keys = list(found.values_list("id", "stored_list", "author", "kind"))
    for copy_id, list_id, author, kind in keys:
        if row := newest.get((list_id, author, kind)):
            still_latest = Exists(Submission.objects.filter(id=row.id, latest=True))
            copies.filter(still_latest, id=copy_id).update(
                segments=working.confirmed(unpack_spans(row.spans)),
                comments=row.comments or F("comments"),
                started_from=row.started_from,
                state=SUBMITTED,
                skip_reason="",
                lapses_at=None,
                version=F("version") + 1,
            )


@transaction.atomic
def add(project: Project, submissions: Sequence[Submission]) -> None:
    """Store submissions that have been checked. One that is not `latest` only joins the history."""
    projects.lock(project)
    for batch in tally.batches(submissions):
        list_ids = {row.stored_list_id for row in batch}
        sightings = Sighting.objects.filter(stored_list__in=list_ids)
        seen = set(sightings.values_list("stored_list", "user"))
        stored = Submission.objects.filter(stored_list__in=list_ids, latest=True)
        latest = {line_of(row): row for row in stored.defer("spans", "comments").order_by()}
        superseded = []
        blindness.mark_influenced(batch)
        for row in batch:
            row.project_id = project.id
            if row.kind == Kind.SUBMISSION and (row.stored_list_id, row.author_id) in seen:
                row.after_sighting = True
            if not row.latest:
                continue
            if earlier := latest.get(line_of(row)):
                earlier.latest = False
                superseded.append(earlier.id)
                # A clock that was wrong must not put the newest anywhere but last.
                row.created_at = max(row.created_at, earlier.created_at)
            latest[line_of(row)] = row
        Submission.objects.filter(id__in=filter(None, superseded)).update(latest=False)
        Submission.objects.bulk_create(batch)
        # A claim ends with the work's arrival, unless it holds edits that were never submitted.
        _bring_in(batch, project.annotations.filter(version=1).exclude(state=SUBMITTED))
        tally.recount(list_ids)
    if any(row.kind != Kind.MACHINE for row in submissions):
        for hook in hooks.on_submit:
            hook(project)


def line_of(row: Submission) -> tuple[object, ...]:
    """Of the submissions that share this key, the newest counts."""
    whose = {Kind.SUBMISSION.value: row.author_id, Kind.MACHINE.value: row.started_from}
    return row.stored_list_id, str(row.kind), whose.get(row.kind)


def _check(row: Submission, labels: LabelSet) -> None:
    spans = unpack_spans(row.spans)
    if not row.stored_list.length:
        raise Refused("empty_list", "This list has no actions, so there is nothing to submit.")
    try:
        check_bounds(spans[:, :2].tolist(), row.stored_list.length, complete=True)
    except SegmentError as error:
        raise Refused(error.code, error.message, {"segment": error.index}) from None
    labels.check_known(spans)


def _corrections(annotation: Annotation, spans: Spans) -> int | None:
    prelabel = PreLabel.objects.filter(
        stored_list=annotation.stored_list, source=annotation.started_from
    ).first()
    if prelabel is None or annotation.kind != Kind.SUBMISSION:
        return None
    labels = LabelSet.of(annotation.project)
    before, after = (
        set(map(tuple, labels.resolve_spans(each).tolist()))
        for each in (working.spans_of(prelabel.segments), spans)
    )
    return len(after - before)
