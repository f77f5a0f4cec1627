"""Gives every API error one shape: `{"error": {"code", "message"}}`, with `details` if any."""

from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from rest_framework.exceptions import ValidationError
from rest_framework.response import Response
from rest_framework.settings import api_settings
from rest_framework.views import exception_handler

from annotations.services.errors import TooLarge, as_refusal

MESSAGES = {
    "not_authenticated": "Send the header `Authorization: Token …`. `labelr token NAME` "
    "prints one.",
    "authentication_failed": "This token is not valid. It may be mistyped, or revoked.",
    "unsupported_media_type": "This call cannot read that Content-Type. Send a file as "
    "multipart/form-data, and JSON as application/json.",
}
"""In place of those of Django REST framework, by code."""
LOGGED_OUT = "You are logged out. Log in again in another tab, then try again here."


def body(code: str, message: str, details: object = None) -> dict[str, Any]:
    extra = {} if details is None else {"details": details}
    return {"error": {"code": code, "message": message, **extra}}


def complaints(detail: object, field: str = "") -> Iterator[str]:
    """Flattens DRF's nested errors into sentences that each name their field."""
    if isinstance(detail, dict):
        for name, inner in detail.items():
            whole = name == api_settings.NON_FIELD_ERRORS_KEY
            yield from complaints(inner, field if whole else f"{field}.{name}".lstrip("."))
    elif isinstance(detail, list):
        for inner in detail:
            yield from complaints(inner, field)
    else:
        yield f"{field}: {detail}" if field else str(detail)


def handle(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, RequestDataTooBig | TooManyFieldsSent | TooManyFilesSent):
        error = TooLarge("too_large", "The request holds too much data, or too many parts.")
    if refusal := as_refusal(error):
        message = refusal.message
        if refusal.code == "has_annotations" and isinstance(refusal.details, dict):
            message = message.removesuffix(" Confirm to go on.")
            message += f" To go on, repeat the call with ?confirm={refusal.details['work']}"
        return Response(body(refusal.code, message, refusal.details), refusal.status)
    response = exception_handler(error, context)
    if response is None:
        return None
    if isinstance(error, ValidationError):
        message = next(complaints(response.data), "Some fields are not valid.")
        response.data = body("invalid", message, response.data)
    else:
        detail = response.data["detail"]
        # Whoever has logged in has this cookie, which outlasts the login. A script has none.
        browser = settings.CSRF_COOKIE_NAME in context["request"].COOKIES
        expired = browser and detail.code == "not_authenticated"
        message = LOGGED_OUT if expired else MESSAGES.get(detail.code, detail)
        response.data = body(detail.code, message)
    return response
