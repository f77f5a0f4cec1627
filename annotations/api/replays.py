"""Replays and their action lists."""

from io import BytesIO
from typing import Any

from django.contrib.auth.models import User
from django.http import FileResponse
from django_filters.rest_framework import DjangoFilterBackend
from django_filters.utils import translate_validation
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.api.base import CONFIRM, View
from annotations.api.jobs import JobSerializer
from annotations.models import Replay, StoredList
from annotations.models.layers import ACTIONS
from annotations.replays import league_name
from annotations.services import access, lists
from annotations.services.annotation import copies
from annotations.services.library import deletion, files, uploads
from annotations.services.projects import projects
from annotations.services.questions import library


class ListSerializer(serializers.ModelSerializer[StoredList]):
    league = serializers.SerializerMethodField()

    class Meta:
        model = StoredList
        fields: tuple[str, ...] = (
            *("id", "replay", "player", "name", "race", "human", "result", "league"),
            *("mmr", "apm", "length", "raw_length", "list_hash"),
        )

    @extend_schema_field(serializers.CharField(allow_null=True))
    def get_league(self, row: StoredList) -> str | None:
        return league_name(row.league)


class ActionsSerializer(ListSerializer):
    actions = serializers.SerializerMethodField()

    class Meta(ListSerializer.Meta):
        fields = (*ListSerializer.Meta.fields, "actions")

    def get_actions(self, row: StoredList) -> list[dict[str, Any]]:
        return lists.actions_of(row).rows(raw=self.context["raw"])


class PlayerSerializer(ListSerializer):
    your_state = serializers.SerializerMethodField(help_text="The state of your own work on it.")
    submitted = serializers.IntegerField(
        allow_null=True, help_text="For admins: by how many people."
    )
    has_gold = serializers.BooleanField(allow_null=True, help_text="For admins.")

    class Meta(ListSerializer.Meta):
        fields = (*ListSerializer.Meta.fields, "your_state", "submitted", "has_gold")

    def get_your_state(self, row: StoredList) -> str | None:
        states: dict[str, str] = dict(self.context["own"].get(row.id, ()))
        return states.get(ACTIONS)


class ReplaySerializer(serializers.ModelSerializer[Replay]):
    project = serializers.CharField(source="project.name")
    seconds = serializers.FloatField()
    warnings = serializers.ListField(child=serializers.CharField())
    state = serializers.CharField(
        allow_null=True, help_text="For admins: new, started, finished or gold."
    )
    players = PlayerSerializer(source="lists", many=True)

    class Meta:
        model = Replay
        fields = (
            *("id", "project", "sha256", "file_name", "version", "map_name", "matchup", "mode"),
            *("standard", "scripted", "played_at", "seconds", "warnings", "state", "players"),
            "twin_of",
        )

    def to_representation(self, instance: Replay) -> dict[str, Any]:
        shown = super().to_representation(instance)
        # The team's state would tell an annotator which lists are quality checks.
        if instance.project_id not in self.context["admin_of"]:
            shown["state"] = None
            for player in shown["players"]:
                player |= {"submitted": None, "has_gold": None}
        return shown


def _shown(user: User, replays: list[Replay]) -> list[dict[str, Any]]:
    context = {"admin_of": access.admin_of(user), "own": copies.own_work(user, replays)}
    return list(ReplaySerializer(replays, many=True, context=context).data)


class UploadSerializer(serializers.Serializer[Any]):
    replay = serializers.FileField(allow_empty_file=True, help_text="A replay, or a zip of them.")
    project = serializers.CharField(default=projects.DEFAULT, help_text="A project's name or id.")
    folder = serializers.CharField(
        default="", allow_blank=True, max_length=100, help_text="For searches with `folder:`."
    )
    project_id = serializers.IntegerField(
        required=False,
        min_value=1,
        max_value=2**62,
        help_text="In place of `project`, if a project's name could be mistaken for an id.",
    )


class RawSerializer(serializers.Serializer[Any]):
    raw = serializers.BooleanField(default=False, help_text="The raw list, not the clean one.")


class _Described(DjangoFilterBackend):  # type: ignore[misc]
    """Puts the filters in the schema. The view applies them, as it needs their searches after."""

    def filter_queryset(self, request: Request, queryset: Any, view: View) -> Any:
        return queryset


@extend_schema(tags=["replays"])
class Replays(View):
    query_method = "GET"
    serializer_class = ReplaySerializer
    queryset = Replay.objects.none()
    parser_classes = (MultiPartParser,)
    filter_backends = (_Described,)
    filterset_class = library.ReplayFilter

    @extend_schema(operation_id="replays_list", responses=ReplaySerializer(many=True))
    def get(self, request: Request) -> Response:
        """The replays of all your projects. A player's `id` is that of their action list."""
        mine = Replay.objects.filter(project__in=list(access.projects_of(self.user)))
        self.filter_queryset(mine)
        found = library.ReplayFilter(request.query_params, mine, request=request)
        if not found.is_valid():
            raise translate_validation(found.errors)
        ids = self.paginate_queryset(found.qs.values_list("id", flat=True))
        replays = library.fetch(list(ids or ()))
        found.reasons(replays)
        return self.get_paginated_response(_shown(self.user, replays))

    @extend_schema(request=UploadSerializer, responses={202: JobSerializer})
    def post(self, request: Request) -> Response:
        """Upload a replay or a zip. For admins.

        The job's `result` has the replay's id and whether it was `created`. For a zip, it lists the
        jobs of its replays. Another player's file of a stored game is not stored again: the result
        has the stored replay's id, and its file name in `twin_of`.
        """
        sent = self.exact(UploadSerializer)
        if "project_id" in sent:
            project = access.project_for(self.user, sent["project_id"], admin=True)
        else:
            project = access.project_named(self.user, sent["project"], admin=True)
        job = uploads.accept(
            project=project, user=self.user, file=sent["replay"], folder=sent["folder"]
        )
        return Response(JobSerializer(job).data, 202)


@extend_schema(tags=["replays"])
class Sample(View):
    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Add the scripted sample game. For admins."""
        job = uploads.accept_sample(project=self.project(admin=True), user=self.user)
        return Response(JobSerializer(job).data, 202)


@extend_schema(tags=["replays"])
class OneReplay(View):
    query_method = "DELETE"
    serializer_class = ReplaySerializer

    def get(self, request: Request, replay_id: int) -> Response:
        """A replay and its players."""
        replay = access.replay_for(self.user, replay_id)
        for shown in _shown(self.user, library.fetch([replay.id])):
            return Response(shown)
        raise Replay.DoesNotExist

    @extend_schema(parameters=[CONFIRM])
    def delete(self, request: Request, replay_id: int) -> Response:
        """Delete a replay from its project. For admins."""
        project = access.replay_for(self.user, replay_id, admin=True).project
        deletion.delete_replays(
            project=project,
            replays=project.replays.filter(id=replay_id),
            confirmed_work=self.confirmed_work(),
        )
        return Response(status=204)


@extend_schema(tags=["replays"])
class ReplayFile(View):
    @extend_schema(responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
    def get(self, request: Request, replay_id: int) -> FileResponse:
        """The replay's file, as it was uploaded."""
        replay = access.replay_for(self.user, replay_id)
        content = BytesIO(files.read(replay.sha256))
        return FileResponse(content, as_attachment=True, filename=files.download_name(replay))


@extend_schema(tags=["replays"])
class OneList(View):
    query_method = "GET"

    @extend_schema(parameters=[RawSerializer], responses=ActionsSerializer)
    def get(self, request: Request, list_id: int) -> Response:
        """One player's actions. Segments point into the clean list."""
        row = access.list_for(self.user, list_id)
        options = self.exact(RawSerializer, request.query_params)
        return Response(ActionsSerializer(row, context=options).data)
