"""The shapes of prediction requests and answers."""

from typing import Any

from drf_spectacular.utils import OpenApiExample, extend_schema_serializer
from rest_framework import serializers

from annotations.api.schema import ProblemSerializer
from models_ml.api.league_schema import LEAGUE_EXAMPLE, LeagueVerdictSerializer
from models_ml.services.prediction import PARTS

MOST_PLAYERS = 16
MOST_IDS = 100_000
LARGEST_ID = 2**63 - 1
_ROWS = [
    {"time": 0.4, "kind": "select", "name": "Command Center", "selection_class": "town_hall"},
    {"time": 0.9, "kind": "train", "name": "SCV"},
]
_SEGMENT = {"start": 0, "end": 2, "start_time": 0.4, "end_time": 0.9, "label": "TRAIN"}
_PLAYER = {"player": 1, "name": "Blue", "race": "Terran", "list_hash": "5c1e0b7a9d3f2e64"}
_PREDICTION = {
    "file": "final.SC2Replay", "sha256": "9f2c…", "version": "5.0.14.94137", "warnings": [],
    "players": [
        _PLAYER | {
            "segmenter": "crf:3", "segments": [_SEGMENT | {"confidence": 0.997}],
            "league": LEAGUE_EXAMPLE,
        }
    ],
}  # fmt: skip


class ModelChoiceSerializer(serializers.Serializer[Any]):
    project = serializers.CharField(
        required=False,
        allow_blank=True,
        help_text="The name of the project whose models and labels to use. By default a stored "
        "replay's own; else `default` if you are in it; else the built-in models are used.",
    )
    only = serializers.ChoiceField(PARTS, required=False, allow_blank=True)
    segmenter = serializers.CharField(
        required=False, allow_blank=True, help_text="`rules`, or a version such as `crf:3`."
    )
    league_model = serializers.CharField(
        required=False, allow_blank=True, help_text="`starter`, or a version such as `league:2`."
    )


class GivenListSerializer(serializers.Serializer[Any]):
    actions = serializers.JSONField(help_text="Clean rows, as `labelr actions` prints them.")
    player = serializers.IntegerField(required=False, min_value=1, max_value=255)
    name = serializers.CharField(required=False, allow_blank=True, max_length=200)
    race = serializers.CharField(required=False, allow_blank=True, max_length=40)
    loops_per_second = serializers.FloatField(required=False, allow_null=True)
    start = serializers.JSONField(required=False, allow_null=True, help_text="Home, as [x, y].")


@extend_schema_serializer(
    examples=[
        OpenApiExample("A stored replay", {"replay_id": 12, "only": "league"}),
        OpenApiExample("An action list", {"race": "Terran", "actions": _ROWS}),
    ]
)
class PredictSerializer(ModelChoiceSerializer, GivenListSerializer):
    """Send one of `replay`, `replay_id`, `actions` and `players`."""

    replay = serializers.FileField(required=False, allow_empty_file=True)
    replay_id = serializers.IntegerField(required=False, min_value=1, max_value=LARGEST_ID)
    actions = serializers.JSONField(required=False, help_text="One clean list's rows.")
    players = serializers.ListField(
        child=GivenListSerializer(),
        required=False,
        allow_empty=False,
        max_length=MOST_PLAYERS,
        help_text="Several lists. A line of `labelr actions --format json` is a valid body.",
    )


@extend_schema_serializer(
    examples=[OpenApiExample("A whole project", {"project": "study", "all_replays": True})]
)
class BatchSerializer(ModelChoiceSerializer):
    replay = serializers.ListField(
        child=serializers.FileField(allow_empty_file=True),
        required=False,
        help_text="Once for each replay or zip.",
    )
    replay_ids = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=LARGEST_ID),
        required=False,
        max_length=MOST_IDS,
        help_text="Stored replays of one project.",
    )
    all_replays = serializers.BooleanField(default=False, help_text="All of the project's.")


class PredictedSegmentSerializer(serializers.Serializer[Any]):
    start = serializers.IntegerField(help_text="Its first action in the clean list, from 0.")
    end = serializers.IntegerField(help_text="One past its last action.")
    start_time = serializers.FloatField(help_text="Seconds on the game's clock.")
    end_time = serializers.FloatField(help_text="The time of its last action.")
    label = serializers.CharField()  # type: ignore[assignment]
    confidence = serializers.FloatField(
        help_text="A CRF's probability that the bounds and label are right; a rule's fixed value."
    )


class PredictedPlayerSerializer(serializers.Serializer[Any]):
    player = serializers.IntegerField()
    name = serializers.CharField(allow_blank=True)
    race = serializers.CharField(allow_blank=True)
    list_hash = serializers.CharField()
    segmenter = serializers.CharField(required=False, help_text="`rules`, or such as `crf:3`.")
    segments = PredictedSegmentSerializer(
        many=True, required=False, allow_null=True, help_text="Null if the list is blind for you."
    )
    league = LeagueVerdictSerializer(
        required=False, allow_null=True, help_text="Null has a warning."
    )


@extend_schema_serializer(examples=[OpenApiExample("A prediction", _PREDICTION)])
class PredictionSerializer(serializers.Serializer[Any]):
    file = serializers.CharField(allow_null=True, allow_blank=True)
    replay_id = serializers.IntegerField(required=False)
    sha256 = serializers.CharField(allow_null=True)
    version = serializers.CharField(allow_null=True)
    warnings = serializers.ListField(child=serializers.CharField())
    players = PredictedPlayerSerializer(many=True)


@extend_schema_serializer(examples=[OpenApiExample("A prediction", _PREDICTION)])
class BatchResultSerializer(PredictionSerializer):
    """A prediction, or `file` and `error`."""

    error = ProblemSerializer(required=False)

    def get_fields(self) -> dict[str, Any]:
        fields = super().get_fields()
        for name in fields.keys() - {"file"}:
            fields[name].required = False
        return fields
