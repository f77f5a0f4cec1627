"""Sets a task's submissions side by side, so that an admin can settle their disputes as gold."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q

from annotations.models import Annotation, Submission, Task
from annotations.models.work import WorkKind
from annotations.segments import EPISODES, Spans, as_spans, unpack_spans
from annotations.services.annotation import copies, drafts, gate, labellings
from annotations.services.annotation.patches import Marked, Mask
from annotations.services.errors import Refused
from annotations.services.projects import projects
from annotations.services.projects.labels import LabelSet

Span = tuple[int, int, int]
Comparison = tuple[list[Span], list[tuple[int, int]]]
TOLERANCE_SECONDS = 5
"""People who put an episode's edge this close together have no dispute."""


@dataclass(frozen=True)
class Adjudication:
    annotation: Annotation
    """The admin's working copy. Submitting it makes it gold."""
    sides: list[Submission]
    """Each annotator's latest submission, then the present gold if it is another admin's."""
    disputes: list[tuple[int, int]]


def compare(sides: Sequence[Spans]) -> Comparison:
    """The segments (or the tag) that every side has, and the disputes between them.

    A dispute runs from one boundary that all share to the next, so whichever side is picked
    there fits its surroundings.
    """
    triples = [{(start, end, label) for start, end, label in side.tolist()} for side in sides]
    agreed = sorted(set.intersection(*triples))
    edges = sorted({0} | set.intersection(*({end for _, end, _ in side} for side in triples)))
    settled = {start for start, _, _ in agreed}
    return agreed, [(start, end) for start, end in pairwise(edges) if start not in settled]


def compare_episodes(sides: Sequence[Spans], tolerance: int) -> Comparison:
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
            disputes.append((int(edges.min()), int(edges.max())))
    return sorted(agreed), sorted(set(disputes))


@transaction.atomic
def open_adjudication(*, task: Task, user: User) -> Adjudication:
    """The admin's own decisions are kept. All else follows the work that has come since."""
    projects.lock(task.layer.project)
    work = task.submissions.filter(latest=True).exclude(kind=WorkKind.MACHINE)
    latest = list(work.select_related("author").order_by("-kind", "author__username"))
    if not latest:
        raise Refused("no_submissions", "Nobody has submitted this yet. Come back after that.")
    gate.show_people(user, [task.id])

    labels = LabelSet.of(task.layer)
    gold = latest[-1] if latest[-1].kind == WorkKind.GOLD else None
    own = gold is not None and gold.author_id == user.id
    everyone = [labellings.as_counted(task.layer, labels, row.spans) for row in latest]
    if gold:
        filling = Marked.submitted(gold)
    else:
        filling = Marked.of(_compared(task, everyone)[0], confirmed=False)
    annotation = copies.copy_of(task, user, WorkKind.GOLD)
    sides = latest[:-1] if own else latest
    basis, content = max((row.id for row in sides), default=0), Marked.read(annotation)
    if not annotation.edited:
        content = filling
    elif basis > annotation.basis:
        content = _merged(annotation, filling)
    drafts.rebase(annotation, content, basis, own)

    agreed, disputes = _compared(task, everyone)
    if task.layer.kind != EPISODES:
        # Where the copy departs from what all agree on, the admin must see that too.
        held, shared = labels.resolve_spans(content.spans), as_spans(agreed)
        departed = _clashing(task, shared, held) & ~_among(shared, held)
        disputes += [(start, end) for start, end, _ in shared[departed].tolist()]
    return Adjudication(annotation, sides, sorted(disputes))


def _merged(annotation: Annotation, filling: Marked) -> Marked:
    """The new filling, with what the admin added to or removed from the gold they began with."""
    known = Q(id__lte=annotation.basis) | Q(author=annotation.author_id)
    begun_with = copies.history(annotation).filter(known).first()
    base = unpack_spans(begun_with.spans if begun_with else b"")
    content = Marked.read(annotation)
    decided = content[content.marks["confirmed"] & ~_among(content.spans, base)]
    removed = _among(filling.spans, base) & ~_among(filling.spans, content.spans)
    return decided + filling[~removed & ~_clashing(annotation.task, filling.spans, decided.spans)]


def _among(spans: Spans, others: Spans) -> Mask:
    known = set(map(tuple, others.tolist()))
    return np.array([tuple(span) in known for span in spans.tolist()], np.bool_)


def _compared(task: Task, sides: Sequence[Spans]) -> Comparison:
    if task.layer.kind == EPISODES:
        return compare_episodes(sides, round(TOLERANCE_SECONDS * task.replay.loops_per_second))
    return compare(sides)


def _clashing(task: Task, spans: Spans, others: Spans) -> Mask:
    """Whether each span could not stand beside the others."""
    # Each label of an episodes layer gets a stretch of the line to itself.
    apart = task.length if task.layer.kind == EPISODES else 0
    ours, theirs = (s[:, :2] + s[:, 2:].astype(np.int64) * apart for s in (spans, others))
    theirs = np.sort(theirs, axis=0)
    begun = theirs[:, 0].searchsorted(ours[:, 1], "left")
    return np.asarray(begun > theirs[:, 1].searchsorted(ours[:, 0], "right"))
