"""Writes the API's answers with orjson, because `json` is slow on long action lists."""

from collections.abc import Mapping
from typing import Any

import orjson
from rest_framework import renderers

# Django REST framework's encoder still formats times, and whatever orjson does not know.
OPTIONS = orjson.OPT_NON_STR_KEYS | orjson.OPT_PASSTHROUGH_DATETIME | orjson.OPT_SERIALIZE_NUMPY


class JSONRenderer(renderers.JSONRenderer):
    def render(
        self,
        data: Any,
        accepted_media_type: str | None = None,
        renderer_context: Mapping[str, Any] | None = None,
    ) -> bytes:
        return b"" if data is None else orjson.dumps(data, self.encoder_class().default, OPTIONS)
