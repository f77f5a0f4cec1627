"""The raw actions that one clean action stands for."""

from dataclasses import replace

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotations.api.draft_shapes import Shape
from annotations.replays import Actions
from annotations.services import access, lists
from annotations.services.errors import NotFound


class RawActionSerializer(Shape):
    loop = serializers.IntegerField()
    time = serializers.FloatField()
    kind = serializers.CharField()
    text = serializers.CharField()


class RawActionsView(APIView):
    @extend_schema(
        tags=["annotating"],
        operation_id="raw_actions_behind",
        responses=RawActionSerializer(many=True),
    )
    def get(self, request: Request, list_id: int, offset: int) -> Response:
        """The raw actions behind the clean action at this offset, in order."""
        actions = lists.actions_of(access.list_for(request.user, list_id))
        if offset >= len(actions):
            raise NotFound("not_found", f"This list has {len(actions)} actions, counted from 0.")
        behind = slice(actions.clean.raw_start[offset], actions.clean.raw_end[offset])
        raw = Actions.of({name: column[behind] for name, column in vars(actions.raw).items()})
        rows = replace(actions, raw=raw).rows(raw=True)
        return Response(RawActionSerializer(rows, many=True).data)
