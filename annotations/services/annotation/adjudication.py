"""Sets a task's submissions side by side, so that an admin can settle their disputes as gold.

A dispute is settled where the admin's copy holds confirmed spans, or has dismissed it. That lasts
only while the annotators' versions there are the ones that were shown.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np
from django.contrib.auth.models import User
from django.db import transaction
from numpy.typing import NDArray

from annotations.models import Annotation, Submission, Task
from annotations.models.work import WorkKind
from annotations.segments import EPISODES, Spans, as_spans
from annotations.services.annotation import copies, drafts, gate, labellings, submissions
from annotations.services.annotation.patches import Marked, Mask, is_in
from annotations.services.errors import Refused
from annotations.services.projects import projects
from annotations.services.projects.labels import LabelSet

Span = tuple[int, int, int]
TOLERANCE_SECONDS = 5
"""People who put an episode's edge this close together have no dispute."""


class Dispute(NamedTuple):
    start: int
    end: int
    label: int = 0
    """The label of a dispute about episodes."""

    @property
    def id(self) -> str:
        return f"{self.start}-{self.end}:{self.label}"


@dataclass(frozen=True)
class Adjudication:
    annotation: Annotation
    """The admin's working copy. Submitting it makes it gold."""
    sides: list[Submission]
    """Each annotator's latest submission, then the present gold if it is another admin's."""
    disputes: list[Dispute]


def compare(sides: Sequence[Spans]) -> tuple[list[Span], list[tuple[int, int]]]:
    """The segments (or the tag) that every side has, and the disputes between them.

    A dispute runs from one boundary that all share to the next, so whichever side is picked
    there fits its surroundings.
    """
    triples = [{(start, end, label) for start, end, label in side.tolist()} for side in sides]
    agreed = sorted(set.intersection(*triples))
    edges = sorted({0} | set.intersection(*({end for _, end, _ in side} for side in triples)))
    settled = {start for start, _, _ in agreed}
    return agreed, [(start, end) for start, end in pairwise(edges) if start not in settled]


def compare_episodes(sides: Sequence[Spans], tolerance: int) -> tuple[list[Span], list[Span]]:
    """The episodes that every side marked once, with their median edges, and the disputes.

    Episodes of one label that overlap are one group. It is disputed unless each side has exactly
    one of them, and their edges lie within `tolerance` loops.
    """
    rows = sorted((label, start, end, i) for i, s in enumerate(sides) for start, end, label in s)
    groups: list[list[tuple[int, int, int, int]]] = []
    reached = (-1, 0)
    for row in rows:
        if (row[0], row[1]) >= reached:
            groups.append([])
        groups[-1].append(row)
        reached = max(reached, (row[0], row[2]))
    agreed, disputes = [], []
    for group in map(np.array, groups):
        edges = group[:, 1:3]
        if shared := sorted(group[:, 3]) == list(range(len(sides))):
            start, end = np.median(edges, axis=0).astype(int).tolist()
            agreed.append((start, end, int(group[0, 0])))
        if not shared or np.ptp(edges, axis=0).max() > tolerance:
            disputes.append((int(edges.min()), int(edges.max()), int(group[0, 0])))
    return sorted(agreed), sorted(disputes)


class _Work:
    """The work that counts among some of a task's submissions, oldest first, in today's labels."""

    def __init__(self, task: Task, labels: LabelSet, rows: Sequence[Submission]) -> None:
        self.task, self.labels = task, labels
        latest = {submissions.line_of(row): row for row in rows}.values()
        self.gold = next((row for row in latest if row.kind == WorkKind.GOLD), None)
        self.people = [self._counted(row) for row in latest if row is not self.gold]

    @cached_property
    def compared(self) -> tuple[Spans, list[Dispute]]:
        """What all agree on, the gold too, and the disputes."""
        task, sides = self.task, [*self.people, self.filling.spans] if self.gold else self.people
        if not sides:
            return as_spans([]), []
        tolerance = round(TOLERANCE_SECONDS * task.replay.loops_per_second)
        episodes = task.layer.kind == EPISODES
        agreed, disputes = compare_episodes(sides, tolerance) if episodes else compare(sides)
        return as_spans(agreed), [Dispute(*one) for one in disputes]

    @cached_property
    def filling(self) -> Marked:
        """What an adjudication starts from: the gold, or else what all agree on."""
        if self.gold:
            return Marked.of(self._counted(self.gold))
        return Marked.of(self.compared[0], confirmed=False)

    def _counted(self, row: Submission) -> Spans:
        return labellings.as_counted(self.task.layer, self.labels, row.spans)

    def view(self, places: Spans) -> list[object]:
        """What an admin is shown at each place: the annotators' versions, and the filling.

        Where they differ, gold is a decision even if it left the filling as it was.
        """
        held = [_held(self.task, spans, places) for spans in (self.filling.spans, *self.people)]
        return [
            (filled, set(versions), bool(self.gold) and len(set(versions)) > 1)
            for filled, *versions in zip(*held, strict=True)
        ]


@transaction.atomic
def open_adjudication(*, task: Task, user: User) -> Adjudication:
    """Opens the admin's copy, with their corrections kept and all else updated by newer work."""
    projects.lock(task.layer.project)
    work = task.submissions.exclude(kind=WorkKind.MACHINE).select_related("author")
    rows = list(work.order_by(*submissions.OLDEST_FIRST))
    latest = [row for row in rows if row.latest]
    if not latest:
        raise Refused("no_submissions", "Nobody has submitted this yet. Come back after that.")
    gate.record_sightings(user, [task.id])

    labels, annotation = LabelSet.of(task.layer), copies.copy_of(task, user, WorkKind.GOLD)
    now = _Work(task, labels, latest)
    own_ids = {row.id for row in rows if (row.kind, row.author_id) == (WorkKind.GOLD, user.id)}
    sides = [row for row in latest if row.id not in own_ids]
    sides.sort(key=lambda row: (row.kind == WorkKind.GOLD, str(row.author)))
    basis, content = max((row.id for row in sides), default=0), Marked.read(annotation)
    if annotation.edited and basis <= annotation.basis:
        return Adjudication(annotation, sides, _disputes(now, content))

    shown = None
    if annotation.edited:
        known = [row for row in rows if row.id <= annotation.basis or row.id in own_ids]
        shown = _Work(task, labels, known)
        content = _merged(content, shown, now)
    else:
        content = now.filling if basis > annotation.basis else now.filling.marked_as(content)
    disputes = _disputes(now, content)
    at_gold = _Work(task, labels, [r for r in rows if r.id <= now.gold.id]) if now.gold else None
    dismissed = annotation.dismissed if annotation.edited else []
    dismissed = _settle(content, dismissed, disputes, now, shown, at_gold)
    saved = now.gold is not None and now.gold.id > basis
    drafts.rebase(annotation, content, dismissed, basis, saved)
    return Adjudication(annotation, sides, disputes)


def _merged(content: Marked, shown: _Work, now: _Work) -> Marked:
    """The new filling, with what the admin added to or removed from the one that they were shown.

    What they only accepted gives way to another admin's gold.
    """
    held, base, filling = now.labels.resolve_spans(content.spans), shown.filling.spans, now.filling
    corrected, filled = ~is_in(held, base), is_in(held, filling.spans)
    if now.gold == shown.gold:
        kept = corrected | filled | content.marks["confirmed"]
    else:
        kept = corrected & ~filled
    removed = is_in(filling.spans, base) & ~is_in(filling.spans, held)
    return content[kept] + filling[~removed & ~_clashing(now.task, filling.spans, held[kept])]


def _disputes(now: _Work, content: Marked) -> list[Dispute]:
    agreed, disputes = now.compared
    if now.task.layer.kind == EPISODES:
        return disputes
    # Where the copy departs from what all agree on, the admin must see that too.
    held = now.labels.resolve_spans(content.spans)
    departed = _clashing(now.task, agreed, held) & ~is_in(agreed, held)
    return sorted(disputes + [Dispute(*row) for row in agreed[departed, :2].tolist()])


def _settle(
    content: Marked,
    dismissed: Sequence[str],
    disputes: Sequence[Dispute],
    now: _Work,
    shown: _Work | None,
    at_gold: _Work | None,
) -> list[str]:
    """Mark each dispute's spans, and return the disputes that stay dismissed.

    The gold settles a dispute where the copy follows it, and its author saw today's versions. The
    copy's own marks stand where nothing has changed since it was `shown`. All else is open.
    """
    task, places, spans = now.task, as_spans(disputes), now.labels.resolve_spans(content.spans)
    view = now.view(places)
    stands, judged = (_same(view, then.view(places) if then else None) for then in (shown, at_gold))
    follows = _same(_held(task, spans, places), _held(task, now.filling.spans, places))
    empty = ~_clashing(task, places, spans)
    chosen = np.array([one.id in dismissed for one in disputes], np.bool_)
    by_gold = judged & follows & (empty | ~chosen)
    content.marks["confirmed"] |= _clashing(task, spans, places[by_gold])
    content.marks["confirmed"] &= ~_clashing(task, spans, places[~by_gold & ~stands])
    return [one.id for one in compress(disputes, empty & (by_gold | (stands & chosen)))]


def _same(these: Sequence[object], those: Sequence[object] | None) -> Mask:
    return np.array([bool(those and one == those[i]) for i, one in enumerate(these)], np.bool_)


def _overlaps(task: Task, spans: Spans, places: Spans) -> tuple[Spans, NDArray[np.intp]]:
    """The spans in another order, and for each place the range of them that it overlaps."""
    # Each label of an episodes layer gets a stretch of the line to itself.
    apart = task.length if task.layer.kind == EPISODES else 0
    line, sought = (s[:, :2] + s[:, 2:].astype(np.int64) * apart for s in (spans, places))
    starts, ends = np.sort(line, axis=0).T
    ranges = ends.searchsorted(sought[:, 0], "right"), starts.searchsorted(sought[:, 1], "left")
    return spans[line[:, 0].argsort()], np.stack(ranges, axis=1)


def _held(task: Task, spans: Spans, places: Spans) -> list[bytes]:
    """What the spans have at each place, in a form that can be compared."""
    ordered, ranges = _overlaps(task, as_spans(spans), places)
    return [ordered[first:last].tobytes() for first, last in ranges.tolist()]


def _clashing(task: Task, spans: Spans, others: Spans) -> Mask:
    """Whether each span overlaps one of the others; for episodes, one with its label."""
    first, last = _overlaps(task, others, spans)[1].T
    return np.asarray(last > first)
