"""Gives a person their working copy of a list, and decides what it starts from."""

from django.contrib.auth.models import User
from django.db import transaction

from annotations.models import Annotation, PreLabel, StoredList
from annotations.models.work import Kind
from annotations.replays import ActionList
from annotations.segments import unpack_spans
from annotations.services import hooks
from annotations.services.annotation import blindness, working
from annotations.services.errors import Refused
from annotations.services.library import lists
from annotations.services.projects import projects
from annotations.services.projects.labels import LabelSet


def open_annotation(
    *, stored_list: StoredList, user: User, actions: ActionList | None = None
) -> Annotation:
    """The user's working copy. A new one holds no place in the queue until it is edited.

    A caller that has the list's `actions` saves reading them again for a pre-label.
    """
    if not stored_list.length:
        raise Refused("empty_list", "This player made no actions, so there is nothing to label.")
    key = {"stored_list": stored_list, "author": user, "kind": Kind.SUBMISSION}
    annotation = Annotation.objects.filter(**key).first()
    if annotation is None or not annotation.started_from:
        with transaction.atomic():
            projects.lock(stored_list.project)
            annotation = Annotation.objects.filter(**key).first() or Annotation(
                project=stored_list.project, state=Annotation.State.OPENED, **key
            )
            begin(annotation, actions)
    annotation.stored_list, annotation.project = stored_list, stored_list.project
    return annotation


def begin(annotation: Annotation, actions: ActionList | None = None) -> None:
    """Fill and save a working copy that has not been opened before. Needs the project's lock."""
    if annotation.started_from:
        return
    stored_list = annotation.stored_list
    earlier = stored_list.submissions.filter(
        author=annotation.author, kind=Kind.SUBMISSION, latest=True
    ).first()
    if earlier:
        annotation.segments = working.confirmed(unpack_spans(earlier.spans))
        annotation.comments, annotation.started_from = earlier.comments, earlier.started_from
        if annotation.state == Annotation.State.OPENED:
            annotation.state = Annotation.State.SUBMITTED
    elif annotation.gold_check or _is_blind_for(annotation.author, stored_list):
        annotation.started_from = blindness.empty_start(annotation.author, stored_list)
    else:
        prelabel = _frozen_prelabel(stored_list, actions)
        annotation.segments, annotation.started_from = prelabel.segments, prelabel.source
    annotation.save()


def _is_blind_for(user: User, stored_list: StoredList) -> bool:
    stored_list.refresh_from_db(fields=["blind"])
    if stored_list.blind is None:
        stored_list.blind = blindness.is_blind(stored_list)
        stored_list.save(update_fields=["blind"])
    # The same list may be blind for this person in another project.
    return stored_list.blind or bool(blindness.hidden_hashes(user, [stored_list.list_hash]))


def _frozen_prelabel(stored_list: StoredList, actions: ActionList | None) -> PreLabel:
    if frozen := PreLabel.objects.filter(stored_list=stored_list).first():
        return frozen
    # Imported work came with no pre-label, and a model that has learned it would hand it on.
    labelled = stored_list.submissions.exclude(kind=Kind.MACHINE).exists()
    prelabeller = (hooks.rules if labelled else hooks.prelabeller)(stored_list.project)
    proposal = prelabeller(actions or lists.actions_of(stored_list))
    ids = {label.name: label.id for label in LabelSet.of(stored_list.project).active}
    # What falls under an archived label is left for the annotator to decide.
    known = [segment for segment in proposal.segments if segment.label in ids]
    spans = [(segment.start, segment.end, ids[segment.label]) for segment in known]
    segments = working.proposed(spans, [segment.confidence for segment in known])
    return PreLabel.objects.create(
        stored_list=stored_list, source=proposal.source, segments=segments
    )
