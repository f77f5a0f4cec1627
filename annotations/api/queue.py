"""The "next list" queue, and assignments."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import OpenApiExample, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.api.base import View
from annotations.api.draft_shapes import AnnotationSerializer
from annotations.services.annotation import assignments, queue


def _ids() -> serializers.ListField:
    one = serializers.IntegerField(min_value=1, max_value=2**53)
    return serializers.ListField(child=one, min_length=1, max_length=assignments.MAX_ASSIGNED)


class AssignmentSerializer(serializers.Serializer[Any]):
    list_ids = _ids()
    user_ids = _ids()
    blank = serializers.BooleanField(default=False, help_text="Start from nothing.")


class AssignedSerializer(serializers.Serializer[Any]):
    assigned = serializers.IntegerField()


@extend_schema(tags=["annotating"])
class NextList(View):
    serializer_class = AnnotationSerializer

    @extend_schema(request=None, responses={200: AnnotationSerializer, 204: None})
    def post(self, request: Request, project_id: int) -> Response:
        """Your unfinished or assigned list, else a new claim. 204 if none is waiting."""
        annotation = queue.next_annotation(project=self.project(), user=self.user)
        return self.show(annotation) if annotation else Response(status=204)


@extend_schema(tags=["annotating"])
class Assignments(View):
    @extend_schema(
        request=AssignmentSerializer,
        responses={201: AssignedSerializer},
        examples=[
            OpenApiExample("Two lists", {"list_ids": [1, 2], "user_ids": [2]}, request_only=True)
        ],
    )
    def post(self, request: Request, project_id: int) -> Response:
        """Put lists at the front of people's queues, for a first or another pass. For admins."""
        project = self.project(admin=True)
        count = assignments.assign(project=project, **self.exact(AssignmentSerializer))
        return Response({"assigned": count}, 201)


urlpatterns = [
    path("projects/<int:project_id>/next/", NextList.as_view(), name="next-list"),
    path("projects/<int:project_id>/assignments/", Assignments.as_view(), name="assignments"),
]
