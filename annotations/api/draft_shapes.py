"""What the annotation endpoints take and give."""

import math
from typing import Any

from drf_spectacular.utils import OpenApiExample, extend_schema_field, extend_schema_serializer
from rest_framework import serializers

from annotations.api.labels import LabelSerializer
from annotations.models import Annotation, Submission
from annotations.segments import unpack_spans
from annotations.services.annotation import drafts, working
from annotations.services.annotation.patches import Objects

MAX_ITEMS = 100_000
MAX_COMMENT = 2000

# For the schema's examples.
_LABEL = {"id": 1, "name": "TRAIN", "colour": "#0077bb", "key": "1", "description": "Make a unit."}
_SEGMENT = {"start": 0, "end": 3, "label": 1, "confidence": None, "confirmed": True, "seen": True}
_WORK = {
    "kind": "submission",
    "started_from": "rules",
    "segments": [_SEGMENT],
    "comments": [{"action": 0, "text": "Two workers."}],
    "active_seconds": 41.5,
}
_DRAFT = _WORK | {
    "id": 7,
    "version": 2,
    "state": "draft",
    "labels": [_LABEL | {"archived": False, "merged_into": None}],
    "project": 1,
    "list": 4,
    "list_hash": "9f2c41d07ab35e68",
    "length": 3,
    "skip_reason": "",
    "submitted_before": False,
}
_PAST = _WORK | {
    "id": 12,
    "author": "ada",
    "created_at": "2025-03-01T14:05:00Z",
    "guide_version": 1,
}


@extend_schema_field({"oneOf": [{"type": "integer"}, {"type": "string"}]})
class LabelField(serializers.Field[int | str, Any, int | str, Any]):
    def to_internal_value(self, data: object) -> int | str:
        if isinstance(data, int | str) and not isinstance(data, bool):
            return data
        raise serializers.ValidationError("Give a label's id or its name.")


class NumberField(serializers.FloatField):
    def to_internal_value(self, data: Any) -> float:
        if not math.isfinite(number := super().to_internal_value(data)):
            self.fail("invalid")
        return number


def ranges_field(**options: Any) -> serializers.ListField:
    pair = serializers.ListField(child=serializers.IntegerField(), min_length=2, max_length=2)
    return serializers.ListField(child=pair, max_length=MAX_ITEMS, **options)


class Shape(serializers.Serializer[Any]):
    pass


class EditedSegmentSerializer(Shape):
    start = serializers.IntegerField()
    end = serializers.IntegerField(help_text="Exclusive.")
    label = LabelField(help_text="An id, or a name in any letter case.")  # type: ignore[assignment]
    confidence = NumberField(min_value=0, max_value=1, allow_null=True, required=False)
    confirmed = serializers.BooleanField(default=True, help_text="False for a bare pre-label.")


class DraftSegmentSerializer(Shape):
    start = serializers.IntegerField()
    end = serializers.IntegerField(help_text="Exclusive.")
    label = serializers.IntegerField(help_text="A label's id.")  # type: ignore[assignment]
    confidence = serializers.FloatField(allow_null=True, help_text="The pre-label's.")
    confirmed = serializers.BooleanField(help_text="A person made or accepted it.")
    seen = serializers.BooleanField(help_text="It was on its author's screen.")


class CommentSerializer(Shape):
    action = serializers.IntegerField()
    text = serializers.CharField(max_length=MAX_COMMENT, allow_blank=True, trim_whitespace=False)


class VersionSerializer(Shape):
    version = serializers.IntegerField(help_text="The annotation's, as you last read it.")


class SaveSerializer(VersionSerializer):
    segments = serializers.ListField(
        child=EditedSegmentSerializer(), max_length=MAX_ITEMS, required=False
    )
    within = ranges_field(
        required=False, help_text="The ranges that `segments` replace; by default the whole list."
    )
    comments = serializers.ListField(
        child=CommentSerializer(),
        max_length=MAX_ITEMS,
        required=False,
        help_text="Each replaces the comment on its action. An empty text removes it.",
    )
    seen = ranges_field(required=False, help_text="Ranges of actions that were looked at.")
    active_seconds = NumberField(
        min_value=0, max_value=10**7, required=False, help_text="The total working time so far."
    )


class RestoreSerializer(VersionSerializer):
    submission = serializers.IntegerField(help_text="An id from the annotation's history.")


class SkipReasonSerializer(Shape):
    reason = serializers.CharField(max_length=500)


class SavedSerializer(Shape):
    id = serializers.IntegerField()
    version = serializers.IntegerField()
    state = serializers.ChoiceField(Annotation.State.choices)
    labels = LabelSerializer(source="project.labels", many=True)


class WorkingCopySerializer(SavedSerializer):
    """All but the segments. It must never tell whether the list is a gold check."""

    project = serializers.IntegerField(source="project_id")
    list = serializers.IntegerField(source="stored_list_id")
    list_hash = serializers.CharField(source="stored_list.list_hash")
    length = serializers.IntegerField(source="stored_list.length")
    kind = serializers.CharField(help_text="submission or gold.")
    started_from = serializers.CharField(help_text="blank, rules, or a model such as crf:3.")
    comments = CommentSerializer(many=True)
    active_seconds = serializers.FloatField()
    skip_reason = serializers.CharField(allow_blank=True)
    submitted_before = serializers.SerializerMethodField()

    def get_submitted_before(self, annotation: Annotation) -> bool:
        return drafts.history(annotation).exists()


@extend_schema_serializer(examples=[OpenApiExample("A draft", _DRAFT, response_only=True)])
class AnnotationSerializer(WorkingCopySerializer):
    """A person's working copy of a list."""

    segments = serializers.SerializerMethodField()

    @extend_schema_field(DraftSegmentSerializer(many=True))
    def get_segments(self, annotation: Annotation) -> Objects:
        return working.as_json(annotation.segments)


@extend_schema_serializer(examples=[OpenApiExample("A submission", _PAST, response_only=True)])
class PastSubmissionSerializer(Shape):
    id = serializers.IntegerField()
    author = serializers.CharField(source="author.username")
    kind = serializers.CharField()
    created_at = serializers.DateTimeField()
    started_from = serializers.CharField()
    guide_version = serializers.IntegerField(allow_null=True)
    active_seconds = serializers.FloatField(allow_null=True)
    segments = serializers.SerializerMethodField()
    comments = CommentSerializer(many=True)

    @extend_schema_field(DraftSegmentSerializer(many=True))
    def get_segments(self, submission: Submission) -> Objects:
        return working.as_json(working.confirmed(unpack_spans(submission.spans)))


class AdjudicationSerializer(Shape):
    annotation = AnnotationSerializer()
    sides = PastSubmissionSerializer(many=True)
    disputes = ranges_field(help_text="The ranges of actions where the annotators differ.")
