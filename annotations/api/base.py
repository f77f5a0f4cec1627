"""What the API's views share."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from django.contrib.auth.models import User
from drf_spectacular.utils import OpenApiExample, OpenApiParameter, extend_schema_serializer
from rest_framework import serializers
from rest_framework.generics import GenericAPIView
from rest_framework.response import Response

from annotations.models import Project
from annotations.services import access

CONFIRM = OpenApiParameter(
    "confirm",
    int,
    description="Needed when annotations would go too: `details.work` of the 409 that says so.",
)


S = TypeVar("S")


def answering(example: dict[str, Any]) -> Callable[[S], S]:
    """Gives a serializer the example that the schema shows for it."""
    shown = OpenApiExample("An answer", example, response_only=True)
    return cast(Callable[[S], S], extend_schema_serializer(examples=[shown]))


class ConfirmSerializer(serializers.Serializer[Any]):
    confirm = serializers.IntegerField(default=0)


class View(GenericAPIView[Any]):
    filter_backends: Any = ()

    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    def project(self, admin: bool = False) -> Project:
        """The project in the URL."""
        return access.project_for(self.user, self.kwargs["project_id"], admin)

    def valid(
        self, serializer: type[serializers.Serializer[Any]], data: Any = None
    ) -> dict[str, Any]:
        """The request's body, or `data`, checked."""
        checked = serializer(
            data=self.request.data if data is None else data, partial=self.request.method == "PATCH"
        )
        checked.is_valid(raise_exception=True)
        return dict(checked.validated_data)

    def confirmed_work(self) -> int:
        return int(self.valid(ConfirmSerializer, self.request.query_params)["confirm"])

    def show(self, instance: object, status: int = 200) -> Response:
        return Response(self.get_serializer(instance).data, status=status)

    def page_of(self, rows: Any) -> Response:
        page = self.paginate_queryset(rows)
        return self.get_paginated_response(self.get_serializer(page, many=True).data)
