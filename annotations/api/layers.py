"""A project's layers."""

from typing import Any

from django.db import transaction
from drf_spectacular.utils import OpenApiExample, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.api.base import CONFIRM, View
from annotations.models import Layer
from annotations.services import access
from annotations.services.annotation import gate, queue
from annotations.services.errors import Refused
from annotations.services.library import deletion
from annotations.services.projects import layers
from annotations.services.projects.labels import LabelSet

MAX_QUEUED = 30_000
CHANGEABLE = (*layers.SWITCHES, *layers.SETTINGS, "sought")


class LayerSerializer(serializers.ModelSerializer[Layer]):
    sought = serializers.CharField(
        required=False,
        allow_null=True,
        max_length=40,
        help_text="The label to find, with the order `likeliest`. Null for annotators.",
    )
    warnings = serializers.ListField(
        child=serializers.CharField(),
        read_only=True,
        default=list,
        help_text="After `blind_percent` was set: what can no longer be blind.",
    )

    def to_representation(self, layer: Layer) -> dict[str, Any]:
        # Knowing it, annotators would expect that label in their blind games.
        admin = access.is_admin(self.context["request"].user, layer.project)
        return super().to_representation(layer) | ({} if admin else {"sought": None})

    class Meta:
        model = Layer
        fields: tuple[str, ...] = ("name", "kind", *CHANGEABLE, "warnings")
        # Else a form without them says no.
        extra_kwargs: dict[str, Any] = {
            **{name: {"default": True} for name in (*layers.SWITCHES, "annotators_create_labels")},
            "name": {"validators": []},
        }


class LayerChangeSerializer(LayerSerializer):
    class Meta(LayerSerializer.Meta):
        fields = CHANGEABLE


def _update(layer: Layer, sent: dict[str, Any]) -> Layer:
    if name := sent.pop("sought", ""):
        if not (label := LabelSet.of(layer).find(name)):
            raise Refused("unknown_label", f"The layer {layer.name} has no label {name!r}.")
        sent["sought"] = label
    elif name is None:
        sent["sought"] = None
    return layers.update_layer(layer=layer, changes=sent)


class QueuedGamesSerializer(serializers.Serializer[Any]):
    replay_ids = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=2**53),
        max_length=MAX_QUEUED,
        allow_null=True,
        help_text="Null for every game, also those to come.",
    )


class QueuedSerializer(serializers.Serializer[Any]):
    games = serializers.IntegerField()


@extend_schema(tags=["projects"])
class Layers(View):
    serializer_class = LayerSerializer

    @extend_schema(operation_id="layers_list", responses=LayerSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """The project's layers. Other calls take a layer's name as `?layer=`."""
        return self.page_of(self.project().layers.all())

    @extend_schema(
        responses={201: LayerSerializer},
        examples=[OpenApiExample("A tag", {"name": "style", "kind": "tag"}, request_only=True)],
    )
    @transaction.atomic
    def post(self, request: Request, project_id: int) -> Response:
        """Add a layer, which has no labels yet. For admins."""
        project, sent = self.project(admin=True), self.exact(LayerSerializer)
        layer = layers.create_layer(project=project, name=sent["name"], kind=sent["kind"])
        return self.show(_update(layer, sent), 201)


@extend_schema(tags=["projects"])
class OneLayer(View):
    query_method = "DELETE"
    serializer_class = LayerSerializer

    def get(self, request: Request, project_id: int, layer_name: str) -> Response:
        """A layer's settings."""
        return self.show(layers.named(self.project(), layer_name))

    @extend_schema(
        request=LayerChangeSerializer,
        examples=[OpenApiExample("Blind work", {"blind_percent": 20}, request_only=True)],
    )
    def patch(self, request: Request, project_id: int, layer_name: str) -> Response:
        """Change a layer's queue settings. For admins."""
        layer = layers.named(self.project(admin=True), layer_name)
        changes = self.exact(LayerChangeSerializer)
        answer = self.show(_update(layer, changes))
        if "blind_percent" in changes and (warning := gate.blindness_warning(layer)):
            answer.data["warnings"] = [warning]
        return answer

    @extend_schema(parameters=[CONFIRM])
    def delete(self, request: Request, project_id: int, layer_name: str) -> Response:
        """Delete a layer that was added, with its work and models. For admins."""
        layer = layers.named(self.project(admin=True), layer_name)
        deletion.delete_layer(layer=layer, confirmed_work=self.confirmed_work())
        return Response(status=204)


@extend_schema(tags=["projects"])
class QueuedGames(View):
    @extend_schema(
        request=QueuedGamesSerializer,
        responses=QueuedSerializer,
        examples=[OpenApiExample("Two games", {"replay_ids": [1, 2]}, request_only=True)],
    )
    def post(self, request: Request, project_id: int, layer_name: str) -> Response:
        """Have the layer's queue offer only these games, while it is switched on. For admins."""
        project = self.project(admin=True)
        layer = layers.named(project, layer_name)
        ids = self.exact(QueuedGamesSerializer)["replay_ids"]
        return Response({"games": queue.queue_only(layer=layer, replay_ids=ids)})
