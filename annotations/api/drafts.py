"""Annotate a list: open it, save, submit, skip, and go back to an earlier submission."""

from typing import Any

from django.db import transaction
from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.api.base import LAYER, View, check_typos
from annotations.api.draft_shapes import (
    OWN_KEYS,
    AdjudicationSerializer,
    AnnotationSerializer,
    EarlierSubmissionSerializer,
    PastSubmissionSerializer,
    RestoreSerializer,
    SavedSerializer,
    SaveSerializer,
    SkipReasonSerializer,
    SubmitSerializer,
)
from annotations.models import Annotation, Task
from annotations.segments import SEGMENTS
from annotations.services import access
from annotations.services.annotation import adjudication, copies, drafts
from annotations.services.annotation.patches import Patch
from annotations.services.errors import Refused

TAGS = ["annotating"]
MAX_EPISODES = 2000
# Where a caller may have put labels.
LABEL_KEYS = ("episodes", "tag", "plan", "label", "spans")


def _in_loops(episode: dict[str, Any], task: Task) -> dict[str, Any]:
    """As in an import, an end may have been rounded up to the second after the game's."""
    replay, times = task.replay, (episode["start_time"], episode["end_time"])
    start, end = (round(time * replay.loops_per_second) for time in times)
    end = min(end, task.length)
    if start >= end or times[1] > replay.seconds + 1:
        message = f"The episode from {times[0]:g} to {times[1]:g} s is empty, or outside this game"
        raise Refused("out_of_range", f"{message} of {replay.seconds:.1f} s.")
    return {"start": start, "end": end, "label": episode["label"]}


class OwnAnnotationView(View):
    def annotation(self) -> Annotation:
        return copies.annotation_for(self.user, self.kwargs["annotation_id"])

    def beside(self, annotation: Annotation, other_id: int) -> Annotation:
        other = copies.annotation_for(self.user, other_id)
        if other.task.replay_id != annotation.task.replay_id:
            raise Refused("invalid", f"others: Annotation {other_id} is of another game.")
        return other

    def changes(self, annotation: Annotation, shape: type[SaveSerializer]) -> dict[str, Any]:
        """Never partial, as other PATCH bodies are: a version, and whole spans, are required."""
        task, kind, sent = annotation.task, annotation.layer.kind, self.request.data
        most = max(task.length if kind == SEGMENTS else 0, MAX_EPISODES)
        checked = shape(data=sent, context={"most": most, "kind": kind})
        checked.is_valid(raise_exception=True)
        check_typos(sent, checked.fields)
        given = dict(checked.validated_data)
        if "episodes" in given:
            given["segments"] = [_in_loops(episode, task) for episode in given.pop("episodes")]
        if "tag" in given:
            given["segments"] = [{"start": 0, "end": 1, **given.pop("tag")}]
        # Otherwise the pre-label would be submitted in place of the caller's labels.
        if "segments" not in given and (stray := [key for key in LABEL_KEYS if key in sent]):
            expected = OWN_KEYS.get(kind, "segments")
            message = f"The layer {annotation.layer.name} takes its labels as `{expected}`."
            raise ValidationError({stray[0]: [message]})
        if "within" in given and "segments" not in given:
            raise ValidationError({"segments": ["Required with `within`; give [] to clear."]})
        apart = {name: given.pop(name) for name in ("version", "others") if name in given}
        return {"annotation": annotation, "patch": Patch(**given), **apart}


class TaskView(View):
    layered = True

    def task(self, admin: bool = False) -> Task:
        stored_list = access.list_for(self.user, self.kwargs["list_id"], admin)
        return copies.task_of(self.layer(stored_list.project), stored_list)


@extend_schema(tags=TAGS, parameters=[LAYER])
class OpenView(TaskView):
    @extend_schema(operation_id="open_annotation", request=None, responses=AnnotationSerializer)
    def post(self, request: Request, list_id: int) -> Response:
        """Open your working copy of a list. A new one holds the pre-label, unless it is blind."""
        annotation = drafts.open_annotation(task=self.task(), user=self.user)
        return Response(AnnotationSerializer(annotation).data)


@extend_schema(tags=TAGS, parameters=[LAYER])
class AdjudicateView(TaskView):
    @extend_schema(operation_id="open_adjudication", request=None, responses=AdjudicationSerializer)
    def post(self, request: Request, list_id: int) -> Response:
        """Adjudicate a list. For admins.

        The answer has its submissions, where they differ, and a working copy to submit as gold.
        What you submit for this list as an annotator afterwards stays out of agreement.
        """
        opened = adjudication.open_adjudication(task=self.task(admin=True), user=self.user)
        return Response(AdjudicationSerializer(opened).data)


@extend_schema(tags=TAGS)
class AnnotationView(OwnAnnotationView):
    @extend_schema(operation_id="read_annotation", responses=AnnotationSerializer)
    def get(self, request: Request, annotation_id: int) -> Response:
        """One of your own working copies."""
        annotation = self.annotation()
        return Response(AnnotationSerializer(annotation).data)

    @extend_schema(
        operation_id="save_annotation", request=SaveSerializer, responses=SavedSerializer
    )
    def patch(self, request: Request, annotation_id: int) -> Response:
        """Save a draft, which may have gaps. A stale `version` gets 409 and changes nothing."""
        annotation = self.annotation()
        drafts.save(**self.changes(annotation, SaveSerializer))
        return Response(SavedSerializer(annotation).data)


@extend_schema(tags=TAGS)
class SubmitView(OwnAnnotationView):
    @extend_schema(
        operation_id="submit_annotation",
        request=SubmitSerializer,
        responses=PastSubmissionSerializer,
    )
    def post(self, request: Request, annotation_id: int) -> Response:
        """Save any changes and submit. Segments must cover their list, or nothing is changed."""
        annotation = self.annotation()
        changes = self.changes(annotation, SubmitSerializer)
        others = [(self.beside(annotation, one.pop("id")), one) for one in changes.pop("others")]
        with transaction.atomic():
            made = drafts.submit(**changes)
            for other, given in others:
                drafts.submit(annotation=other, version=given.pop("version"), patch=Patch(**given))
        return Response(PastSubmissionSerializer(made).data)


@extend_schema(tags=TAGS)
class SkipView(OwnAnnotationView):
    @extend_schema(
        operation_id="skip_annotation", request=SkipReasonSerializer, responses=SavedSerializer
    )
    def post(self, request: Request, annotation_id: int) -> Response:
        """Give the list back to the queue, for others. Your draft is kept."""
        annotation = self.annotation()
        given = self.valid(SkipReasonSerializer)
        others = [self.beside(annotation, other_id) for other_id in given["others"]]
        with transaction.atomic():
            for each in (annotation, *others):
                drafts.skip(annotation=each, reason=given["reason"])
        return Response(SavedSerializer(annotation).data)


@extend_schema(tags=TAGS)
class HistoryView(OwnAnnotationView):
    serializer_class = EarlierSubmissionSerializer

    @extend_schema(
        operation_id="annotation_history", responses=EarlierSubmissionSerializer(many=True)
    )
    def get(self, request: Request, annotation_id: int) -> Response:
        """Your submissions of this list, newest first. For an adjudication, every gold version."""
        return self.page_of(copies.history(self.annotation()).select_related("author"))


@extend_schema(tags=TAGS)
class RestoreView(OwnAnnotationView):
    @extend_schema(
        operation_id="restore_annotation", request=RestoreSerializer, responses=AnnotationSerializer
    )
    def post(self, request: Request, annotation_id: int) -> Response:
        """Put an earlier submission in the draft, with its comments. It counts once you submit."""
        annotation = self.annotation()
        given = self.valid(RestoreSerializer)
        drafts.restore(
            annotation=annotation, version=given["version"], submission_id=given["submission"]
        )
        return Response(AnnotationSerializer(annotation).data)
