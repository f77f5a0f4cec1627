"""What a person's first pass of a task starts from."""

import numpy as np
from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, Q

from annotations.models import Annotation, Layer, PreLabel, Task
from annotations.models.work import BLANK, WorkKind
from annotations.segments import EPISODES, SEGMENTS, TAG, Spans, unpack_spans
from annotations.services import hooks
from annotations.services.annotation import gate
from annotations.services.annotation.patches import Marked
from annotations.services.projects import tally
from annotations.services.projects.labels import LabelSet

HINT = "hint"


def start_of(task: Task, user: User, blind: bool) -> tuple[str, Marked]:
    """The source and the spans: the frozen pre-label, or nothing. Needs the project's lock."""
    prelabel = None if blind or _is_blind_for(user, task) else _frozen(task)
    if prelabel is None or prelabel.source == BLANK:
        return gate.empty_start(user, task), Marked.of([])
    gate.record_models(user, {task.layer.name: {task.stored_list.list_hash: prelabel.source}})
    content = Marked.read(prelabel)
    # What falls under a label that was archived since is left for the annotator to decide.
    in_use = LabelSet.of(task.layer).in_use
    return prelabel.source, content[np.isin(content.spans[:, 2], list(in_use))]


def is_outdated(annotation: Annotation) -> bool:
    """Whether this copy is untouched, and holds another pre-label than a new one would."""
    emptied = annotation.state == Annotation.State.ASSIGNED and not annotation.spans
    if annotation.edited or emptied or annotation.started_from == BLANK:
        return False
    if annotation.task.submissions.filter(author=annotation.author_id).exists():
        return False
    holding = _holding(annotation.task)
    return holding is None or holding.source != annotation.started_from


def hint(annotation: Annotation) -> Task | None:
    """In a game that was chosen for a sought label, the player's task where that is likeliest.

    That is a model's opinion, so it is recorded as a sighting, and blind work gets None.
    """
    task, layer, user = annotation.task, annotation.layer, annotation.author
    if annotation.state != Annotation.State.DRAFT or annotation.edited or annotation.gold_check:
        return None
    held = layer.annotations.filter(author=user, state=Annotation.State.DRAFT).values("task")
    near = Q(id=task.id) if layer.kind == SEGMENTS else Q(replay=task.replay_id, id__in=held)
    scored = layer.tasks.filter(near, blind=False, likeliest_at__isnull=False)
    best = scored.exclude(chosen_for="").order_by("-likelihood", "id").first()
    if best is None or layer.queue_order != Layer.Order.LIKELIEST or layer.kind == TAG:
        return None
    # Not the task itself: in a layer with no model it starts empty, though it is not blind.
    elsewhere = gate.same_game([best.id])[best.id] - {best.id}
    if gate.blind_tasks(user, layer.name).filter(id__in=elsewhere):
        return None
    gate.record_models(user, {layer.name: {best.stored_list.list_hash: HINT}})
    return best


def release(layer: Layer) -> None:
    """Drop the pre-labels that nobody has worked on, when an admin takes a model out of service."""
    worked = Annotation.objects.filter(tally.WORKED, task=OuterRef("task"))
    PreLabel.objects.filter(~Exists(worked), task__layer=layer).delete()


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


def _holding(task: Task) -> PreLabel | None:
    """The stored pre-label, if work on it has begun or its model is still the live one."""
    frozen = PreLabel.objects.filter(task=task).first()
    if frozen is None or task.annotations.filter(tally.BEGUN).exists():
        return frozen
    return frozen if frozen.source == hooks.live_name(task.layer) else None


def _frozen(task: Task) -> PreLabel:
    if frozen := _holding(task):
        return frozen
    # Imported work came with no pre-label, and a model that has learned it would hand it on.
    labelled = task.submissions.exclude(kind=WorkKind.MACHINE).exists()
    proposal = (hooks.built_in if labelled else hooks.prelabeller)(task.layer)(task.stored_list)
    prelabel = PreLabel(task=task, source=proposal.source if proposal else BLANK, spans=b"")
    if proposal:
        Marked.of(proposal.stored, False, proposal.confidence).write(prelabel)
    prelabel.save()
    return prelabel
