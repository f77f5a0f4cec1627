"""What a person's first pass of a task starts from."""

import numpy as np
from django.contrib.auth.models import User

from annotations.models import PreLabel, Task
from annotations.models.work import BLANK, WorkKind
from annotations.segments import EPISODES, Spans, unpack_spans
from annotations.services import hooks
from annotations.services.annotation import gate
from annotations.services.annotation.patches import Marked
from annotations.services.projects.labels import LabelSet


def start_of(task: Task, user: User, blind: bool) -> tuple[str, Marked]:
    """The source and the spans: the frozen pre-label, or nothing. Needs the project's lock."""
    prelabel = None if blind or _is_blind_for(user, task) else _frozen(task)
    if prelabel is None or prelabel.source == BLANK:
        return gate.empty_start(user, task), Marked.of([])
    content = Marked.read(prelabel)
    # What falls under a label that was archived since is left for the annotator to decide.
    in_use = LabelSet.of(task.layer).in_use
    return prelabel.source, content[np.isin(content.spans[:, 2], list(in_use))]


def corrections(task: Task, source: str, spans: Spans) -> int | None:
    """How many of the spans differ from the pre-label; None if the work did not start from it."""
    prelabel = PreLabel.objects.filter(task=task, source=source).exclude(source=BLANK).first()
    if prelabel is None:
        return None
    labels = LabelSet.of(task.layer)
    before, after = (
        set(map(tuple, labels.resolve_spans(each).tolist()))
        for each in (unpack_spans(prelabel.spans), spans)
    )
    # A rejected episode leaves no span behind.
    rejected = len(before) - len(after) if task.layer.kind == EPISODES else 0
    return len(after - before) + max(rejected, 0)


def _is_blind_for(user: User, task: Task) -> bool:
    task.refresh_from_db(fields=["blind"])
    if task.blind is None:
        task.blind = task.blind_draw < task.layer.blind_percent
        task.save(update_fields=["blind"])
    # The same list may be blind for this person in another project.
    return task.blind or bool(gate.withheld(user, task.layer.name, [task.stored_list.list_hash]))


def _frozen(task: Task) -> PreLabel:
    if frozen := PreLabel.objects.filter(task=task).first():
        return frozen
    # Imported work came with no pre-label, and a model that has learned it would hand it on.
    labelled = task.submissions.exclude(kind=WorkKind.MACHINE).exists()
    proposal = (hooks.built_in if labelled else hooks.prelabeller)(task.layer)(task.stored_list)
    prelabel = PreLabel(task=task, source=proposal.source if proposal else BLANK, spans=b"")
    if proposal:
        Marked.of(proposal.stored, False, proposal.confidence).write(prelabel)
    prelabel.save(force_insert=True)
    return prelabel
