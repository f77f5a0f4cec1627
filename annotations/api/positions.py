"""Where a game's units were at one time."""

from typing import Annotated, Any, TypedDict

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.analysis import tables
from annotations.api.base import View
from annotations.api.draft_shapes import NumberField
from annotations.api.typed import shape
from annotations.replays.game import GAME_VERSION
from annotations.services import access, lists
from annotations.services.errors import Conflict, Refused
from annotations.services.library import derived


class UnitPosition(TypedDict):
    unit: Annotated[int, "The replay's own tag: index << 18 | recycle."]
    player: int
    name: str
    x: Annotated[float, "In map cells, from the bottom left."]
    y: float
    carried: Annotated[bool, "Whether it is inside a transport or a building."]


class UnitPositions(TypedDict):
    """Estimates: a replay records where a unit was only now and then."""

    time: float
    units: list[UnitPosition]


class TimeSerializer(serializers.Serializer[Any]):
    time = NumberField(min_value=0, default=0, help_text="Seconds on the in-game clock.")


class Positions(View):
    query_method = "GET"

    @extend_schema(parameters=[TimeSerializer], responses=shape(UnitPositions))
    def get(self, request: Request, replay_id: int) -> Response:
        """The players' living units at one time. There are none after the replay's end."""
        replay = access.replay_for(request.user, replay_id)
        time = self.exact(TimeSerializer, request.query_params)["time"]
        game = (analysis := lists.analysis_of(replay)).game
        if game.tracker is None:
            raise Refused("no_tracker_events", "This replay records no units, so no positions.")
        if game.game_version < GAME_VERSION and derived.is_waiting(replay):
            derived.waiting(replay.project)
            raise Conflict("rebuilding", "This game is being read again. Try again in a while.")
        units: list[dict[str, Any]] = []
        for piece in tables.snapshot(game, analysis.positions, time):
            columns = {key: values.tolist() for key, values in piece.items()}
            units += [
                dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)
            ]
        return Response({"time": time, "units": units})
