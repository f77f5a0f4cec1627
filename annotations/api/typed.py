"""Derives the schema of an answer from the dataclass or TypedDict that a service returns."""

import dataclasses
from collections.abc import Mapping, Sequence
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin, get_type_hints, is_typeddict

from drf_spectacular.plumbing import resolve_type_hint
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers


class _Shape(serializers.Serializer[Any]):
    def to_representation(self, instance: Any) -> Any:
        """The renderer writes dataclasses, dicts and arrays as they are."""
        return instance if isinstance(instance, dict) else _values(instance)


def _values(instance: Any) -> dict[str, Any]:
    return {field.name: getattr(instance, field.name) for field in dataclasses.fields(instance)}


@cache
def shape(result: type) -> type[serializers.Serializer[Any]]:
    """For `extend_schema(responses=...)` and `serializer_class`.

    The class's name and docstring go into the schema, and so does `Annotated[int, "text"]`.
    """
    hints = get_type_hints(result, include_extras=True)
    plain = get_type_hints(result)
    optional: frozenset[str] = getattr(result, "__optional_keys__", frozenset())
    fields = {}
    for name, hint in hints.items():
        notes = [one for one in getattr(hint, "__metadata__", ()) if isinstance(one, str)]
        help_text = notes[0] if notes else None
        fields[name] = _field(plain[name], required=name not in optional, help_text=help_text)
    # A dataclass without a docstring is given its signature as one.
    told = not (result.__doc__ or "").startswith(f"{result.__name__}(")
    about = {"__doc__": result.__doc__ if told else None, "get_fields": lambda _: _copies(fields)}
    return type(f"{result.__name__}Serializer", (_Shape,), about)


def _copies(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: field.__deepcopy__({}) for name, field in fields.items()}


def _field(hint: Any, **options: Any) -> Any:
    origin, parts = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return _field(parts[0], **options)
    if origin in (Union, UnionType) and len(parts) == 2 and NoneType in parts:
        return _field(parts[parts[0] is NoneType], **options, allow_null=True)
    if dataclasses.is_dataclass(hint) or is_typeddict(hint):
        return shape(hint)(**options)
    if origin in (list, Sequence) or (origin is tuple and len({*parts} - {...}) == 1):
        return serializers.ListField(child=_field(parts[0]), **options)
    if origin is tuple:
        return serializers.ListField(**options)
    if origin in (dict, Mapping):
        return serializers.DictField(child=_field(parts[1]), **options)
    schema = {} if hint in (Any, object) else resolve_type_hint(hint)
    if "oneOf" in schema:  # A whole number is both an integer and a number.
        schema["anyOf"] = schema.pop("oneOf")
    return extend_schema_field(schema)(type("Typed", (serializers.Field,), {}))(**options)
