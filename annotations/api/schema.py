"""Adds to every operation of the OpenAPI schema what they all share: the token and the errors."""

import re
from typing import Any

from drf_spectacular.contrib.knox_auth_token import KnoxTokenScheme
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiExample, OpenApiResponse
from rest_framework import serializers

from annotations.api.errors import body


class TokenScheme(KnoxTokenScheme):
    target_class = "annotations.api.guards.TokenAuthentication"
    name = "token"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        said = "An API token, with or without `Token ` before it."
        return {"type": "apiKey", "in": "header", "name": "Authorization", "description": said}


class ProblemSerializer(serializers.Serializer[Any]):
    code = serializers.CharField(help_text="Stable: test this, not the message.")
    message = serializers.CharField(help_text="What went wrong, and how to fix it.")
    details = serializers.JSONField(required=False)


class ErrorSerializer(serializers.Serializer[Any]):
    error = ProblemSerializer()


ERRORS = {
    "4XX": (
        "400 bad input, 401 no valid token, 403 not allowed, 404 not found or not yours, "
        "409 in conflict with the present state, 413 too large, 429 too many calls.",
        body("not_found", "There is no such project."),
    ),
    "5XX": (
        "503 the database or file store is down, 507 the disk is full. Nothing was stored.",
        body("database_unavailable", "The database does not answer. Try again soon."),
    ),
}


class Schema(AutoSchema):
    def get_tags(self) -> list[str]:
        return [type(self.view).__module__.rpartition(".")[2]]

    def get_summary(self) -> str:
        """The docstring's first sentence, which the page shows beside the path."""
        return re.split(r"\.(?:\s|$)", self.get_description(), maxsplit=1)[0]

    def _get_response_bodies(self, direction: Any = "response") -> Any:
        errors = {
            code: self._get_response_for_code(  # type: ignore[no-untyped-call]
                OpenApiResponse(
                    ErrorSerializer,
                    description,
                    [OpenApiExample("Error", example, status_codes=[code])],
                ),
                code,
                ["application/json"],
            )
            for code, (description, example) in ERRORS.items()
        }
        return super()._get_response_bodies(direction) | errors
