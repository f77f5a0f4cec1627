"""Saves, submits and restores a person's working copy of a list, and never over a newer one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from annotations.models import Annotation, Submission
from annotations.models.work import Kind
from annotations.segments import SegmentError, check_bounds, unpack_spans
from annotations.services import access, projects, queue, submissions, working
from annotations.services.errors import Conflict, NotFound, Refused
from annotations.services.labels import LabelSet
from annotations.services.working import Rows

Ranges = Sequence[Sequence[int]]


@dataclass(frozen=True)
class Patch:
    """Changes to a working copy. What it does not name stays."""

    segments: Rows | None = None
    """They replace all that lies `within` those ranges. A label is an id or a name."""
    within: Ranges | None = None
    """By default the whole list."""
    comments: Sequence[dict[str, Any]] = ()
    """Each replaces the comment on its action. One without text removes it."""
    seen: Ranges = ()
    active_seconds: float = 0
    """The total so far, so that a save which is sent twice counts once."""


def annotation_for(user: access.Visitor, annotation_id: int) -> Annotation:
    """The user's own working copy. Nobody reaches another's, not even an admin."""
    own = Annotation.objects.filter(author_id=user.pk or 0, project__in=access.projects_of(user))
    begun = own.exclude(started_from="").select_related("project", "stored_list")
    annotation = begun.filter(id=annotation_id).first()
    if annotation is None:
        raise NotFound("not_found", "There is no such annotation, or it is not yours.")
    if annotation.kind == Kind.GOLD:
        access.require_admin(user, annotation.project)
    return annotation


@transaction.atomic
def save(*, annotation: Annotation, version: int, patch: Patch) -> None:
    """Only an edit makes a new version: looking does not, so an idle tab blocks nobody."""
    _lock(annotation, version)
    length = annotation.stored_list.length
    segments = _patched(annotation, patch)
    comments = _commented(annotation.comments, patch.comments, length)
    recommented = comments != annotation.comments
    relabelled = _outline(segments) != _outline(annotation.segments)
    reconfirmed = _outline(segments, "confirmed") != _outline(annotation.segments, "confirmed")

    seen = _mask(patch.seen, length)
    for row in segments:
        row["seen"] = row["seen"] or row["confirmed"] or 1 in seen[row["start"] : row["end"]]
    annotation.segments, annotation.comments = segments, comments
    annotation.active_seconds = max(annotation.active_seconds, patch.active_seconds)
    annotation.version += recommented or reconfirmed
    annotation.save()

    submitted = annotation.state == Annotation.State.SUBMITTED
    if recommented or relabelled or (reconfirmed and not submitted):
        _reopen(annotation)


@transaction.atomic
def submit(*, annotation: Annotation, version: int, patch: Patch) -> Submission:
    """Save, then submit. Sent again with nothing changed, it gives the same submission."""
    save(annotation=annotation, version=version, patch=patch)
    latest = history(annotation).first()
    if (
        latest
        and latest.author_id == annotation.author_id
        and annotation.state == Annotation.State.SUBMITTED
        and latest.guide_version == projects.current_guide(annotation.project).version
    ):
        return latest
    return submissions.submit(annotation=annotation)


def history(annotation: Annotation) -> QuerySet[Submission]:
    """Newest first: the author's own submissions, or for an adjudication, anyone's gold."""
    rows = annotation.stored_list.submissions.filter(kind=annotation.kind).order_by("-id")
    return rows if annotation.kind == Kind.GOLD else rows.filter(author_id=annotation.author_id)


def restore(*, annotation: Annotation, version: int, submission_id: int) -> None:
    """Put an earlier submission's segments in the working copy. It counts once it is submitted."""
    earlier = history(annotation).filter(id=submission_id).first()
    if earlier is None:
        raise NotFound("not_found", "This annotation's history has no such submission.")
    segments = working.confirmed(unpack_spans(earlier.spans))
    save(annotation=annotation, version=version, patch=Patch(segments))


def _lock(annotation: Annotation, version: int) -> None:
    projects.lock(annotation.project)
    changing = ["version", "state", "segments", "comments", "active_seconds", "lapses_at"]
    annotation.refresh_from_db(fields=[*changing, "skip_reason", "started_from"])
    if version != annotation.version:
        raise Conflict(
            "stale_version",
            f"This annotation is at version {annotation.version}, not {version}: it was changed "
            "elsewhere. Read it again, then save.",
            {"version": annotation.version},
        )


def _reopen(annotation: Annotation) -> None:
    if annotation.kind == Kind.GOLD:
        annotation.state = Annotation.State.DRAFT
        annotation.save(update_fields=["state"])
    else:
        queue.touch(annotation)


def _outline(segments: Rows, *more: str) -> list[list[object]]:
    return [[row[key] for key in ("start", "end", "label", *more)] for row in segments]


def _patched(annotation: Annotation, patch: Patch) -> Rows:
    if patch.segments is None:
        return list(annotation.segments)
    length, labels = annotation.stored_list.length, LabelSet.of(annotation.project)
    added = sorted((_stored(row, labels) for row in patch.segments), key=lambda row: row["start"])
    _check([(row["start"], row["end"]) for row in added], length)
    replaced = _mask([(0, length)] if patch.within is None else patch.within, length)
    for row in added:
        if 0 in replaced[row["start"] : row["end"]]:
            message = f"Segment {row['start']}–{row['end']} is not within the given ranges."
            raise Refused("out_of_range", message)
    kept = [piece for row in annotation.segments for piece in _outside(row, replaced)]
    return sorted(kept + added, key=lambda row: row["start"])


def _stored(row: dict[str, Any], labels: LabelSet) -> dict[str, Any]:
    """Archived and merged labels are taken too: the edit may be older than that change."""
    given = row["label"]
    label = labels.find(given) if isinstance(given, str) else labels.by_id.get(given)
    if label is None:
        names = ", ".join(label.name for label in labels.active)
        raise Refused("unknown_label", f"This project has no label {given!r}. It has: {names}.")
    stored = working.proposed(row["start"], row["end"], label.id, row.get("confidence"))
    return stored | {"confirmed": row.get("confirmed", True)}


def _outside(row: dict[str, Any], replaced: bytearray) -> Iterator[dict[str, Any]]:
    """The parts of a segment that are not replaced."""
    end = row["start"]
    while (start := replaced.find(0, end, row["end"])) >= 0:
        cut = replaced.find(1, start, row["end"])
        end = row["end"] if cut < 0 else cut
        yield row | {"start": start, "end": end}


def _mask(ranges: Ranges, length: int) -> bytearray:
    """A byte for each action: 1 in the ranges, 0 outside."""
    pairs = sorted((start, end) for start, end in ranges)
    _check(pairs, length)
    mask = bytearray(length)
    for start, end in pairs:
        mask[start:end] = b"\1" * (end - start)
    return mask


def _check(bounds: list[tuple[int, int]], length: int) -> None:
    try:
        check_bounds(bounds, length, complete=False)
    except SegmentError as error:
        raise Refused(error.code, error.message) from None


def _commented(comments: Rows, changes: Sequence[dict[str, Any]], length: int) -> Rows:
    for change in changes:
        if not 0 <= change["action"] < length:
            message = f"A comment is on action {change['action']}; this list has {length} actions."
            raise Refused("out_of_range", message)
    texts = {comment["action"]: comment["text"] for comment in (*comments, *changes)}
    return [{"action": action, "text": text} for action, text in sorted(texts.items()) if text]
