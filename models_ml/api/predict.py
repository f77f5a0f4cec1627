"""Prediction: one replay or action list at once, or a batch as a job."""

from typing import Any

from django.urls import reverse
from drf_spectacular.utils import (
    OpenApiExample,
    PolymorphicProxySerializer,
    extend_schema,
    extend_schema_serializer,
)
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.analysis.game import Analysis
from annotations.api.base import Choice, View
from annotations.api.guards import Pagination
from annotations.api.jobs import JobSerializer
from annotations.api.typed import shape
from annotations.models import Project, Replay
from annotations.replays import ActionList, ReplayError
from annotations.services import access
from annotations.services.errors import Refused
from models_ml.models import BatchResult
from models_ml.services import batches, prediction, uploaded_games
from models_ml.services.prediction import MODEL_OPTIONS, PARTS, Prediction, Predictor, Unread

SOURCES = ("replay", "replay_id", "actions", "players")
MOST_PLAYERS = 16
MOST_IDS = 100_000
LARGEST_ID = 2**63 - 1
_ROWS = [
    {"time": 0.4, "kind": "select", "name": "Command Center", "selection_class": "town_hall"},
    {"time": 0.9, "kind": "train", "name": "SCV"},
]


class ModelChoiceSerializer(serializers.Serializer[Any]):
    project = serializers.CharField(
        required=False,
        allow_blank=True,
        help_text="The name or id of the project whose models to use. By default a stored "
        "replay's own; else `default` if you are in it; else the built-in models are used.",
    )
    only = Choice(PARTS, required=False, allow_blank=True, help_text="Predict only this part.")
    segmenter = serializers.CharField(
        required=False, allow_blank=True, help_text="`rules`, or a version such as `crf:3`."
    )
    episode_model = serializers.CharField(
        required=False, allow_blank=True, help_text="`starter`, or a version such as `episodes:2`."
    )
    plan_model = serializers.CharField(
        required=False, allow_blank=True, help_text="`starter`, or a version such as `plan:2`."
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
    start = serializers.JSONField(required=False, allow_null=True, help_text="Main base: [x, y].")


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
    all_replays = serializers.BooleanField(default=False, help_text="All the project's replays.")


class PredictionView(View):
    prediction_scope = True

    def chosen_project(self, sent: dict[str, Any], own: Project | None) -> Project | None:
        name = sent.get("project", "")
        return own if own and not name else prediction.project_for(self.user, name)

    def predictor(self, sent: dict[str, Any], project: Project | None) -> Predictor:
        return Predictor.of(project, **{key: sent.get(key, "") for key in ("only", *MODEL_OPTIONS)})


@extend_schema(tags=["predict"])
class Predict(PredictionView):
    @extend_schema(request=PredictSerializer, responses=shape(Prediction))
    def post(self, request: Request) -> Response:
        """Segments, episodes, plan and league for each player. The replay is not stored."""
        sent = self.valid(PredictSerializer)
        if sum(source in sent for source in SOURCES) != 1:
            raise Refused("invalid", f"Send exactly one of: {', '.join(SOURCES)}.")
        stored = access.replay_for(self.user, sent["replay_id"]) if "replay_id" in sent else None
        with prediction.unless_deleted(stored):
            project = self.chosen_project(sent, stored.project if stored else None)
            with prediction.unless_deleted(project):
                found = _predict(self.predictor(sent, project), sent, stored)
                prediction.withhold_blind(self.user, [found])
        return Response(found)


def _predict(predictor: Predictor, sent: dict[str, Any], stored: Replay | None) -> Prediction:
    if stored:
        return predictor.of_stored(stored)
    if "replay" not in sent:
        lists = enumerate(sent.get("players", [sent]), 1)
        return predictor.of_lists([_given_list(number, one) for number, one in lists])
    name, game = uploaded_games.only_game(sent["replay"], reverse("api:predict-batches"))
    return predictor.of_game(Analysis(game), name)


def _given_list(number: int, sent: dict[str, Any]) -> tuple[int, str, ActionList]:
    race, clock = sent.get("race", "").title(), sent.get("loops_per_second")
    try:
        actions = ActionList.from_rows(sent["actions"], race, clock, sent.get("start"))
    except ReplayError as error:
        raise uploaded_games.refusal(error) from None
    return sent.get("player", number), sent.get("name", ""), actions


@extend_schema(tags=["predict"])
class Batches(PredictionView):
    @extend_schema(request=BatchSerializer, responses={202: JobSerializer})
    def post(self, request: Request) -> Response:
        """Predict many replays as a job: uploads first, then stored ones.

        Follow it at `jobs/{id}/`, and read its results at `predict/batches/{id}/` within a week.
        """
        sent = self.valid(BatchSerializer)
        files, ids = sent.get("replay", []), sent.get("replay_ids", [])
        own = (
            access.replay_for(self.user, ids[0]).project
            if ids and not sent.get("project")
            else None
        )
        project = self.chosen_project(sent, own)
        if sent["all_replays"] and project:
            ids = list(project.replays.values_list("id", flat=True))
        if not files and not ids:
            message = "There is nothing to predict. Send replay, replay_ids or all_replays."
            raise Refused("invalid", message)
        with prediction.unless_deleted(project):
            predictor = self.predictor(sent, project)
            job = batches.start(
                user=self.user, project=project, predictor=predictor, files=files, replay_ids=ids
            )
        return Response(JobSerializer(job).data, 202)


class BatchPagination(Pagination):
    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        page = super().get_paginated_response_schema(schema)
        page["properties"] |= {
            "state": {"type": "string", "description": "Only `done` is whole.", "example": "done"},
            "progress": {"type": "number", "example": 1},
        }
        return page


@extend_schema(tags=["predict"])
class BatchResults(PredictionView):
    queryset = BatchResult.objects.none()
    pagination_class = BatchPagination

    @extend_schema(
        operation_id="predict_batches_results",
        responses=PolymorphicProxySerializer(
            component_name="BatchResult",
            serializers=[shape(Prediction), shape(Unread)],
            resource_type_field_name=None,
            many=True,
        ),
    )
    def get(self, request: Request, job_id: int) -> Response:
        """A batch's results so far, in the order that it was sent. For the one who started it."""
        job = batches.job_for(self.user, job_id)
        results = self.paginate_queryset(batches.results_of(job))
        response = self.get_paginated_response(batches.shown_to(self.user, results or ()))
        response.data = {"state": job.state, "progress": job.progress, **response.data}
        return response
