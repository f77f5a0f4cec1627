"""Gives every API error one shape: `{"error": {"code", "message"}}`, with `details` if any."""

from typing import Any

from rest_framework.exceptions import ValidationError
from rest_framework.response import Response
from rest_framework.views import exception_handler

from annotations.services.errors import Refused


def body(code: str, message: str, details: object = None) -> dict[str, Any]:
    extra = {} if details is None else {"details": details}
    return {"error": {"code": code, "message": message, **extra}}


def handle(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, Refused):
        return Response(body(error.code, error.message, error.details), status=error.status)
    response = exception_handler(error, context)
    if response is None:
        return None
    if isinstance(error, ValidationError):
        response.data = body("invalid", "Some fields are not valid.", response.data)
    else:
        response.data = body(response.data["detail"].code, response.data["detail"])
    return response
