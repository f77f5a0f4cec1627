"""The shapes of model versions and evaluations in the API."""

from dataclasses import asdict
from typing import Any

from drf_spectacular.utils import OpenApiExample, extend_schema_field, extend_schema_serializer
from rest_framework import serializers

from models_ml.models import Evaluation, LiveModel, ModelVersion
from models_ml.services import runs, versions

Serializer = serializers.Serializer[Any]
_WHEN = "2026-03-01T12:00:00Z"
_VERSION = {
    "name": "crf:3", "kind": "segmenter", "number": 3, "created_at": _WHEN,
    "summary": "41 lists of 23 games", "scores": {"Accuracy": 0.991, "Segment F1": 0.984},
    "rival": "crf:2", "rival_scores": {"Accuracy": 0.986, "Segment F1": 0.979}, "promoted": True,
    "verdict": "Better than crf:2 on 9 held-out lists.",
}  # fmt: skip
_TABLE = {
    "slug": "accuracy", "title": "Accuracy by training size", "note": "", "chart": "line",
    "columns": ["Training lists", "Paper's CRF"], "rows": [[1, 0.81], [5, 0.92]],
}  # fmt: skip
_EVALUATION = {"id": 4, "kind": "segmenter", "created_at": _WHEN, "options": {"quick": True}}


def _example(value: dict[str, Any]) -> Any:
    return extend_schema_serializer(examples=[OpenApiExample("Example", value)])


class TableSerializer(Serializer):
    slug = serializers.CharField()
    title = serializers.CharField()
    columns = serializers.ListField(child=serializers.CharField())
    rows = serializers.JSONField(help_text="A list of rows; null is an undefined value.")
    note = serializers.CharField(allow_blank=True)
    chart = serializers.CharField(allow_blank=True, help_text="line, bar, matrix or none.")


@_example(_VERSION)
class VersionSerializer(serializers.ModelSerializer[ModelVersion]):
    name = serializers.CharField()
    kind = serializers.CharField()

    class Meta:
        model = ModelVersion
        fields: tuple[str, ...] = tuple(_VERSION)


@_example(_VERSION | {"data": {"lists": 41, "games": 23}, "tables": [_TABLE]})
class VersionDetailSerializer(VersionSerializer):
    tables = serializers.SerializerMethodField()

    class Meta(VersionSerializer.Meta):
        fields = (*_VERSION, "data", "tables")

    @extend_schema_field(TableSerializer(many=True))
    def get_tables(self, version: ModelVersion) -> list[dict[str, Any]]:
        return [asdict(table) for table in versions.tables_of(version)]


@_example({"kind": "segmenter", "live": "crf:3", "pinned": False, "previous": "crf:2"})
class LiveSerializer(serializers.ModelSerializer[LiveModel]):
    kind = serializers.CharField()
    live = serializers.CharField(source="name")
    previous = serializers.CharField(allow_null=True, help_text="What a rollback returns to.")

    class Meta:
        model = LiveModel
        fields = ("kind", "live", "pinned", "previous")


@_example({"version": "crf:2"})
class PinSerializer(Serializer):
    version = serializers.CharField(
        default="", allow_blank=True, help_text="By default the live one; also `rules`, `starter`."
    )


@_example({"method": ""})
class TrainSerializer(Serializer):
    method = serializers.CharField(
        default="", allow_blank=True, help_text="`forest` trains the league paper's model."
    )


@_example({"labels": "rules", "quick": True})
class EvaluateSerializer(Serializer):
    labels = serializers.ChoiceField(runs.LABEL_SOURCES, default=runs.LABEL_SOURCES[0])
    quick = serializers.BooleanField(default=False, help_text="Fewer and smaller trainings.")


@_example(_EVALUATION)
class EvaluationSerializer(serializers.ModelSerializer[Evaluation]):
    kind = serializers.CharField()

    class Meta:
        model = Evaluation
        fields: tuple[str, ...] = tuple(_EVALUATION)


@_example(_EVALUATION | {"title": "Experiments", "notes": [], "tables": [_TABLE]})
class EvaluationDetailSerializer(EvaluationSerializer):
    title = serializers.CharField(source="report.title")
    notes = serializers.ListField(child=serializers.CharField(), source="report.notes")
    tables = TableSerializer(many=True, source="report.tables")

    class Meta(EvaluationSerializer.Meta):
        fields = (*_EVALUATION, "title", "notes", "tables")


@_example(
    {
        "submissions": 8, "until": _WHEN, "corrections": 31.5, "corrections_per_100": 7.4,
        "minutes": 6.2, "blind_minutes": None,
    }
)  # fmt: skip
class EffortSerializer(Serializer):
    submissions = serializers.IntegerField(help_text="How many had been made by then.")
    until = serializers.DateTimeField()
    corrections = serializers.FloatField(allow_null=True, help_text="Segments mended, per list.")
    corrections_per_100 = serializers.FloatField(allow_null=True, help_text="Per 100 segments.")
    minutes = serializers.FloatField(allow_null=True, help_text="Per pre-labelled list.")
    blind_minutes = serializers.FloatField(allow_null=True, help_text="Per blind list.")
