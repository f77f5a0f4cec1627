"""Lets a page take the same parameters as its API endpoint, through that one's serializer."""

from collections.abc import Mapping
from typing import Any

from rest_framework.serializers import Serializer

from annotations.api.errors import complaints
from annotations.services.errors import Refused


def checked(serializer: type[Serializer[Any]], values: Mapping[str, Any]) -> dict[str, Any]:
    given = serializer(data=values)
    if not given.is_valid():
        raise Refused("invalid", next(complaints(given.errors)))
    return dict(given.validated_data)
