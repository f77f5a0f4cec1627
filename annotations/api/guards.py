"""What every API request passes through: its token, its body's limits, its page size."""

import json
import math
import re
from collections.abc import Iterable, Mapping
from typing import IO, Any

from django.conf import settings
from knox import auth
from rest_framework import exceptions, negotiation, pagination, parsers
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request

from annotations.services.accounts import tokens
from annotations.services.errors import Refused, TooLarge

UNSTORABLE = re.compile("[\0\ud800-\udfff]")
PROXY_SCHEMES = ("basic", "digest", "negotiate", "ntlm")
"""What a browser sends to a proxy that asks for a login of its own."""


class TokenAuthentication(auth.TokenAuthentication):  # type: ignore[misc]
    """Holds a token to its scope here, where no view's own permissions can switch that off."""

    def authenticate(self, request: Request) -> Any:
        # A token counts after "Bearer" too, or with no prefix. Left unread, it would let a
        # browser's cookie answer in its place.
        words = request.META.get("HTTP_AUTHORIZATION", "").split()
        if words and words[0].lower() not in PROXY_SCHEMES:
            request.META["HTTP_AUTHORIZATION"] = f"Token {words[-1]}"
        try:
            found = super().authenticate(request)
        except ValueError:  # Bytes that are no text, or that PostgreSQL cannot look up.
            raise exceptions.AuthenticationFailed from None
        if found:
            view = (request.parser_context or {}).get("view")
            tokens.use(token=found[1], for_prediction=getattr(view, "prediction_scope", False))
        return found


class JSONParser(parsers.JSONParser):
    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Any:
        limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        body = stream.read(limit + 1)
        if len(body) > limit:
            raise TooLarge("too_large", f"A JSON body may hold at most {limit >> 20} MB.")
        try:
            value = json.loads(body)
        except RecursionError:
            raise too_deep() from None
        except ValueError as error:
            raise exceptions.ParseError(f"The body is not valid JSON: {error}") from None
        check_storable(value)
        return value


def too_deep() -> exceptions.ParseError:
    return exceptions.ParseError(f"JSON may nest at most {settings.MAX_JSON_DEPTH} levels deep.")


def check_storable(value: object) -> None:
    """Refuses what JSON can say but a database, or our own answer, cannot."""
    level = [value]
    for _ in range(settings.MAX_JSON_DEPTH + 1):
        below: list[object] = []
        for item in level:
            if isinstance(item, str):
                if UNSTORABLE.search(item):
                    raise exceptions.ParseError("Text may hold no NUL and no lone surrogate.")
            elif isinstance(item, dict):
                below += [*item, *item.values()]
            elif isinstance(item, list):
                below += item
            elif isinstance(item, float) and not math.isfinite(item):
                raise exceptions.ParseError("Numbers must be finite.")
        if not below:
            return
        level = below
    raise too_deep()


class AnyAccept(negotiation.DefaultContentNegotiation):
    """Each endpoint has one form of answer, so `Accept: text/csv` must not refuse a download."""

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        first = next(iter(renderers))
        return first, first.media_type


class Pagination(pagination.PageNumberPagination):
    page_size_query_param = "page_size"
    max_page_size = 200
    invalid_page_message = "There is no such page. Pages count from 1, and the last has no `next`."

    def get_page_size(self, request: Request) -> int | None:
        size = request.query_params.get("page_size")
        if size and not re.fullmatch("0*[1-9][0-9]{0,17}", size):
            raise Refused("invalid", "page_size: Give a whole number, 1 or more.")
        return super().get_page_size(request)
