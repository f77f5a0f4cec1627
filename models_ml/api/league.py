"""Game reports, players' histories and combined leagues, and correcting a league."""

from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.analysis.game import Analysis
from annotations.api.base import Choice, View
from annotations.api.typed import shape
from annotations.models import Project, StoredList
from annotations.replays import LEAGUES, league_name
from annotations.services import access
from annotations.services.library import leagues
from models_ml.league import history
from models_ml.services import game_report, league, prediction, uploaded_games
from models_ml.services.game_report import GameReport


class _UploadSerializer(serializers.Serializer[Any]):
    project = serializers.CharField(
        required=False,
        allow_blank=True,
        help_text="The name of the project whose models to use. By default `default`, or the "
        "built-in models if you are not in it.",
    )


class ReportUploadSerializer(_UploadSerializer):
    replay = serializers.FileField(allow_empty_file=True)


class CombineUploadSerializer(_UploadSerializer):
    replay = serializers.ListField(
        child=serializers.FileField(allow_empty_file=True),
        allow_empty=False,
        help_text=f"Once for each file: up to {uploaded_games.MOST_GAMES} replays, or a zip.",
    )
    player = serializers.CharField(
        default="", allow_blank=True, help_text="A name or handle; by default, the commonest."
    )


class ScopeSerializer(serializers.Serializer[Any]):
    all_games = serializers.BooleanField(
        default=False, help_text="In all of this player's games in the project."
    )


class CorrectionSerializer(ScopeSerializer):
    league = Choice(LEAGUES, allow_null=True, help_text="Null keeps the player out of training.")
    replay_league = Choice(LEAGUES, allow_null=True, read_only=True)


class LeagueRecordSerializer(serializers.Serializer[Any]):
    league = Choice(LEAGUES, allow_null=True, help_text="What training learns from.")
    replay_league = Choice(LEAGUES, allow_null=True, help_text="As the file has it.")


def _project(request: Request, form: dict[str, Any]) -> Project | None:
    return prediction.project_for(request.user, form.get("project", ""))


def _record(row: StoredList) -> Response:
    numbers = {"league": row.league, "replay_league": row.replay_league}
    return Response({key: league_name(n) for key, n in numbers.items()})


class LabelsSerializer(serializers.Serializer[Any]):
    labels = serializers.BooleanField(
        default=True, help_text="Set it to false to keep your later work on this game blind."
    )


class StoredReport(View):
    query_method = "GET"

    @extend_schema(parameters=[LabelsSerializer], responses=shape(GameReport))
    def get(self, request: Request, replay_id: int) -> Response:
        """The game's moments and fights, and each player's league, economy, pace and build."""
        replay = access.replay_for(request.user, replay_id)
        labels = self.exact(LabelsSerializer, request.query_params)["labels"]
        return Response(game_report.of_replay(request.user, replay, labels))


class UploadedReport(View):
    prediction_scope = True
    parser_classes = [MultiPartParser]

    @extend_schema(request=ReportUploadSerializer, responses=shape(GameReport))
    def post(self, request: Request) -> Response:
        """The report on a replay, which is not stored."""
        form = self.valid(ReportUploadSerializer)
        project = _project(request, form)
        name, game = uploaded_games.only_game(form["replay"], "/api/v1/combine/")
        return Response(game_report.of_game(request.user, project, name, Analysis(game)))


class Combine(View):
    prediction_scope = True
    parser_classes = [MultiPartParser]

    @extend_schema(request=CombineUploadSerializer, responses=shape(history.PlayerHistory))
    def post(self, request: Request) -> Response:
        """One player's league from several replays together. They are not stored."""
        form = self.valid(CombineUploadSerializer)
        version = league.live(_project(request, form))
        uploads = uploaded_games.Uploads(form["replay"])
        combined = league.combine_games((game for _, game in uploads), form["player"], version)
        return Response(uploads.noted_in(combined))


class PlayerHistory(View):
    @extend_schema(responses=shape(history.PlayerHistory))
    def get(self, request: Request, list_id: int) -> Response:
        """The games of this list's player in its project, their trend and the combined league."""
        return Response(league.player_history(access.list_for(request.user, list_id)))


class LeagueRecord(View):
    query_method = "DELETE"

    @extend_schema(responses=LeagueRecordSerializer)
    def get(self, request: Request, list_id: int) -> Response:
        """The league on record for this list's player."""
        return _record(access.list_for(request.user, list_id))

    @extend_schema(request=CorrectionSerializer, responses=LeagueRecordSerializer)
    def put(self, request: Request, list_id: int) -> Response:
        """Correct the league on record. For admins."""
        row = access.list_for(request.user, list_id, admin=True)
        leagues.correct(stored_list=row, **self.exact(CorrectionSerializer))
        return _record(row)

    @extend_schema(
        parameters=[
            OpenApiParameter("all_games", bool, description="In all of the player's games.")
        ],
        responses={200: LeagueRecordSerializer},
    )
    def delete(self, request: Request, list_id: int) -> Response:
        """Undo a correction of the league. For admins."""
        row = access.list_for(request.user, list_id, admin=True)
        leagues.restore(stored_list=row, **self.exact(ScopeSerializer, request.query_params))
        return _record(row)
