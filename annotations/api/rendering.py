"""Writes the API's answers with orjson, as a long action list would wait on `json`."""

from collections.abc import Mapping
from typing import Any

import orjson
from rest_framework import renderers

# Django REST framework's encoder goes on to word the times, and whatever orjson does not know.
OPTIONS = orjson.OPT_NON_STR_KEYS | orjson.OPT_PASSTHROUGH_DATETIME | orjson.OPT_SERIALIZE_NUMPY


class JSONRenderer(renderers.JSONRenderer):
    def render(
        self,
        data: Any,
        accepted_media_type: str | None = None,
        renderer_context: Mapping[str, Any] | None = None,
    ) -> bytes:
        return b"" if data is None else orjson.dumps(data, self.encoder_class().default, OPTIONS)
