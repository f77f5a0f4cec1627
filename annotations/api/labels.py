"""A layer's label set."""

from typing import Any

from django.db import transaction
from drf_spectacular.utils import OpenApiExample, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.api.base import LAYER, View
from annotations.services.projects import labels


class NewLabelSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField(max_length=40)
    colour = serializers.RegexField("^#[0-9a-fA-F]{6}$", required=False)
    key = serializers.CharField(max_length=1, required=False, allow_blank=True)
    description = serializers.CharField(max_length=300, required=False, allow_blank=True)


class LabelSerializer(NewLabelSerializer):
    archived = serializers.BooleanField()
    merged_into = serializers.IntegerField(
        source="merged_into_id", allow_null=True, help_text="The label that this one counts as."
    )


@extend_schema(tags=["projects"], parameters=[LAYER])
class Labels(View):
    layered = True
    serializer_class = LabelSerializer

    @extend_schema(responses=LabelSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """All labels, archived and merged ones too."""
        return self.page_of(self.layer(self.project()).labels.all())

    @extend_schema(
        request=NewLabelSerializer,
        responses={201: LabelSerializer},
        examples=[OpenApiExample("Scouting", {"name": "SCOUT", "key": "x"}, request_only=True)],
    )
    def post(self, request: Request, project_id: int) -> Response:
        """Create a label. Annotators may, unless the layer has turned that off."""
        layer = self.layer(self.project())
        labels.require_may_create(self.user, layer)
        return self.show(labels.create_label(layer=layer, **self.exact(NewLabelSerializer)), 201)


@extend_schema(tags=["projects"])
class OneLabel(View):
    serializer_class = LabelSerializer

    @extend_schema(examples=[OpenApiExample("A merge", {"merged_into": 3}, request_only=True)])
    @transaction.atomic
    def patch(self, request: Request, project_id: int, label_id: int) -> Response:
        """Rename, recolour, archive or merge a label, or undo that. For admins."""
        project = self.project(admin=True)
        label = labels.label_in(project, label_id)
        changes = self.exact(LabelSerializer)
        if "merged_into_id" in changes:
            target = changes["merged_into_id"]
            into = None if target is None else labels.label_in(project, target)
            label = labels.merge_label(label=label, into=into)
        return self.show(labels.update_label(label=label, changes=changes))
