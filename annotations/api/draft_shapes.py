"""What the annotation endpoints take and give."""

import math
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from annotations.api.labels import LabelSerializer
from annotations.models import Annotation, Submission
from annotations.segments import EPISODES, TAG, unpack_spans
from annotations.services.annotation import copies, drafts, gate
from annotations.services.annotation.adjudication import Adjudication
from annotations.services.annotation.patches import DraftSpan, Marked
from annotations.services.projects import guides

MAX_ITEMS = 100_000
MAX_COMMENT = 2000
MAX_OTHERS = 500
MAX_SECONDS = 10**6
OWN_KEYS = {EPISODES: "episodes", TAG: "tag"}
"""For these kinds of layer, the key that takes labels as an export writes them."""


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


class Items(serializers.ListField):
    """Stops at too many items, or at the first bad one, where DRF would describe them all."""

    def run_child_validation(self, data: Any) -> list[Any]:
        if len(data) > self.context.get("most", MAX_ITEMS):
            raise serializers.ValidationError(f"There are too many items: {len(data):,}.")
        values = []
        try:
            for item in data:
                values.append(self.child.run_validation(item))
        except serializers.ValidationError as error:
            raise serializers.ValidationError({len(values): error.detail}) from None  # type: ignore[dict-item]
        return values


def ranges_field(**options: Any) -> serializers.ListField:
    pair = Items(child=serializers.IntegerField(), min_length=2, max_length=2)
    return Items(child=pair, **options)


def id_field() -> serializers.IntegerField:
    return serializers.IntegerField(min_value=1, max_value=2**53)


class Shape(serializers.Serializer[Any]):
    pass


class EditedSegmentSerializer(Shape):
    start = serializers.IntegerField()
    end = serializers.IntegerField(help_text="Exclusive.")
    label = LabelField(help_text="An id, or a name in any letter case.")  # type: ignore[assignment]
    confidence = NumberField(min_value=0, max_value=1, allow_null=True, required=False)
    confirmed = serializers.BooleanField(
        default=True, help_text="False for an unchecked pre-label."
    )


class TagSerializer(Shape):
    label = LabelField(help_text="An id, or a name in any letter case.")  # type: ignore[assignment]


class EditedEpisodeSerializer(TagSerializer):
    start_time = NumberField(min_value=0, max_value=MAX_SECONDS)
    end_time = NumberField(min_value=0, max_value=MAX_SECONDS)


class CommentSerializer(Shape):
    action = serializers.IntegerField()
    text = serializers.CharField(max_length=MAX_COMMENT, allow_blank=True, trim_whitespace=False)


class BasedOnSerializer(Shape):
    version = serializers.IntegerField(help_text="The annotation's, as you last read it.")


class SaveSerializer(BasedOnSerializer):
    segments = Items(
        child=EditedSegmentSerializer(),
        required=False,
        help_text="Any layer's spans, as answers give them: segments count actions, episodes "
        "count game loops, and a tag is one span from 0 to 1.",
    )
    episodes = Items(
        child=EditedEpisodeSerializer(),
        required=False,
        help_text="For a layer of episodes, in place of `segments`: in seconds on the game clock.",
    )
    tag = TagSerializer(required=False, help_text="For a layer of tags, in place of `segments`.")
    within = ranges_field(
        required=False, help_text="The ranges that `segments` replace; by default the whole list."
    )
    comments = Items(
        child=CommentSerializer(),
        required=False,
        help_text="Each replaces the comment on its action. An empty text removes it.",
    )
    seen = ranges_field(required=False, help_text="Ranges of actions that were looked at.")
    active_seconds = NumberField(
        min_value=0, max_value=10**7, required=False, help_text="The total working time so far."
    )
    save_id = serializers.CharField(
        max_length=64, required=False, help_text="TAB:NUMBER. Each tab's last one is in `saves`."
    )
    guide_version = serializers.IntegerField(
        min_value=1, required=False, help_text="The guide that you follow; see `guide_seen`."
    )
    newest_label = serializers.IntegerField(
        min_value=1, required=False, help_text="The highest label id that you know of."
    )
    basis = serializers.IntegerField(
        min_value=0,
        max_value=2**53,
        required=False,
        help_text="When adjudicating: as you last read it.",
    )
    dismissed = Items(
        child=serializers.CharField(max_length=40),
        required=False,
        help_text="When adjudicating: the ids of all disputes that you settle as no episode.",
    )

    def get_fields(self) -> dict[str, Any]:
        """A prediction may be sent back whole, so the keys of other kinds of layer are ignored."""
        fields, kind = super().get_fields(), self.context.get("kind")
        for other, key in OWN_KEYS.items():
            if kind not in (None, other):
                del fields[key]
        return fields


class OtherCopySerializer(BasedOnSerializer):
    id = id_field()
    guide_version = serializers.IntegerField(min_value=1, required=False)


class SubmitSerializer(SaveSerializer):
    others = Items(
        child=OtherCopySerializer(),
        max_length=MAX_OTHERS,
        default=list,
        help_text="More of your working copies of this game, as saved. All are submitted, or none.",
    )


class RestoreSerializer(BasedOnSerializer):
    submission = serializers.IntegerField(help_text="An id from the annotation's history.")


class SkipReasonSerializer(Shape):
    reason = serializers.CharField(max_length=500)
    others = Items(
        child=id_field(),
        max_length=MAX_OTHERS,
        default=list,
        help_text="More of your working copies of this game. All are skipped, or none.",
    )


class SavedSerializer(Shape):
    id = serializers.IntegerField()
    version = serializers.IntegerField()
    state = serializers.ChoiceField(Annotation.State.choices)
    labels = LabelSerializer(source="layer.labels", many=True)
    guide_version = serializers.SerializerMethodField(help_text="The guide's current version.")
    guide_seen = serializers.IntegerField(
        source="guide_version",
        allow_null=True,
        help_text="The version that a submission would record: the one in force when the work "
        "began, until you send another.",
    )
    blind = serializers.SerializerMethodField(help_text="Whether it would count as blind work.")
    outdated = serializers.SerializerMethodField(
        help_text="When adjudicating: there are newer submissions, so open it again."
    )

    def get_guide_version(self, annotation: Annotation) -> int:
        return guides.current_version(annotation.layer)

    def get_blind(self, annotation: Annotation) -> bool:
        return gate.is_blind(annotation)

    def get_outdated(self, annotation: Annotation) -> bool:
        return copies.unseen_work(annotation) is not None


class WorkingCopySerializer(SavedSerializer):
    """All but the spans. It must never tell whether the task is a quality check."""

    project = serializers.IntegerField(source="layer.project_id")
    layer = serializers.CharField(source="layer.name")
    layer_kind = serializers.CharField(source="layer.kind")
    task = serializers.IntegerField(source="task_id")
    list = serializers.IntegerField(source="task.stored_list_id")
    list_hash = serializers.CharField(source="task.stored_list.list_hash")
    length = serializers.IntegerField(
        source="task.length", help_text="The largest `end` of a span."
    )
    basis = serializers.IntegerField(help_text="When adjudicating: the newest submission shown.")
    dismissed = serializers.ListField(child=serializers.CharField())
    saves = serializers.ListField(child=serializers.CharField())
    kind = serializers.CharField(help_text="submission or gold.")
    started_from = serializers.CharField(help_text="blank, rules, or a model such as crf:3.")
    comments = CommentSerializer(many=True)
    active_seconds = serializers.FloatField()
    skip_reason = serializers.CharField(allow_blank=True)
    submitted_before = serializers.SerializerMethodField()

    def get_submitted_before(self, annotation: Annotation) -> bool:
        return copies.history(annotation).exists()


class AnnotationSerializer(WorkingCopySerializer):
    """A person's working copy of a task."""

    segments = serializers.SerializerMethodField()

    def get_segments(self, annotation: Annotation) -> list[DraftSpan]:
        return Marked.read(annotation).as_json()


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

    def get_segments(self, submission: Submission) -> list[DraftSpan]:
        return Marked.of(unpack_spans(submission.spans)).as_json()


class EarlierSubmissionSerializer(PastSubmissionSerializer):
    restores = serializers.SerializerMethodField()

    def get_restores(self, submission: Submission) -> list[DraftSpan]:
        """What restoring it gives: the spans that the pre-label had too are not confirmed."""
        return drafts.restorable(submission).as_json()


class DisputeSerializer(Shape):
    id = serializers.CharField()
    start = serializers.IntegerField()
    end = serializers.IntegerField()
    label = serializers.IntegerField(help_text="For episodes; otherwise 0.")  # type: ignore[assignment]


class AdjudicationSerializer(Shape):
    annotation = AnnotationSerializer()
    sides = PastSubmissionSerializer(many=True)
    disputes = serializers.SerializerMethodField(help_text="The ranges where the sides differ.")
    dispute_details = DisputeSerializer(
        source="disputes",
        many=True,
        help_text="One is open until all that your copy holds there is confirmed, or it is in "
        "`dismissed`.",
    )

    def get_disputes(self, opened: Adjudication) -> list[list[int]]:
        return [list(pair) for pair in dict.fromkeys(one[:2] for one in opened.disputes)]
