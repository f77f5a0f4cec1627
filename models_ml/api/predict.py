"""Prediction: one replay or action list at once, or a batch as a job."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.api.base import View
from annotations.api.guards import Pagination
from annotations.api.jobs import JobSerializer
from annotations.models import Project
from annotations.replays import ActionList, ReplayError
from annotations.services.accounts import access
from annotations.services.errors import Refused
from annotations.services.projects import projects
from models_ml.api.prediction_schema import (
    BatchResultSerializer,
    BatchSerializer,
    PredictionSerializer,
    PredictSerializer,
)
from models_ml.models import BatchResult
from models_ml.services import batches, uploaded_games
from models_ml.services.prediction import Prediction, Predictor, withhold_blind

SOURCES = ("replay", "replay_id", "actions", "players")


class PredictionView(View):
    prediction_scope = True

    def chosen_project(self, sent: dict[str, Any], own: Project | None) -> Project | None:
        if sent.get("project"):
            return access.project_named(self.user, sent["project"])
        return own or access.projects_of(self.user).filter(name=projects.DEFAULT).first()

    def predictor(self, sent: dict[str, Any], project: Project | None) -> Predictor:
        options = {name: sent.get(name, "") for name in ("only", "segmenter", "league_model")}
        return Predictor.of(project, **options)


@extend_schema(tags=["predict"])
class Predict(PredictionView):
    @extend_schema(request=PredictSerializer, responses=PredictionSerializer)
    def post(self, request: Request) -> Response:
        """Segments and league for each player. The replay is not stored."""
        sent = self.valid(PredictSerializer)
        if sum(source in sent for source in SOURCES) != 1:
            raise Refused("invalid", f"Send exactly one of: {', '.join(SOURCES)}.")
        prediction = self._predict(sent)
        withhold_blind(self.user, [prediction])
        return Response(prediction)

    def _predict(self, sent: dict[str, Any]) -> Prediction:
        stored = access.replay_for(self.user, sent["replay_id"]) if "replay_id" in sent else None
        project = self.chosen_project(sent, stored.project if stored else None)
        predictor = self.predictor(sent, project)
        if stored:
            return predictor.of_stored(stored)
        if "replay" not in sent:
            lists = enumerate(sent.get("players", [sent]), 1)
            return predictor.of_lists([_given_list(number, one) for number, one in lists])
        name, game = uploaded_games.only_game(sent["replay"], "/api/v1/predict/batches/")
        return predictor.of_game(game, name)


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
        operation_id="predict_batches_results", responses=BatchResultSerializer(many=True)
    )
    def get(self, request: Request, job_id: int) -> Response:
        """A batch's results so far, in the order that it was sent. For the one who started it."""
        job = batches.job_for(self.user, job_id)
        results = self.paginate_queryset(batches.results_of(job))
        response = self.get_paginated_response(batches.shown_to(self.user, results or ()))
        response.data = {"state": job.state, "progress": job.progress, **response.data}
        return response


urlpatterns = [
    path("predict/", Predict.as_view(), name="predict"),
    path("predict/batches/", Batches.as_view(), name="predict-batches"),
    path("predict/batches/<int:job_id>/", BatchResults.as_view(), name="predict-batch"),
]
