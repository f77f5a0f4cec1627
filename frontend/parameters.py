"""Lets a page take the same parameters as its API endpoint, through that one's serializer."""

from collections.abc import Mapping
from typing import Any

from rest_framework.serializers import Serializer

from annotations.services.errors import Refused


def checked(serializer: type[Serializer[Any]], values: Mapping[str, Any]) -> dict[str, Any]:
    given = serializer(data=values)
    if not given.is_valid():
        name, errors = next(iter(given.errors.items()))
        while not isinstance(errors, str):
            errors = next(iter(errors.values() if isinstance(errors, dict) else errors))
        raise Refused("invalid", f"{name}: {errors}")
    return dict(given.validated_data)
