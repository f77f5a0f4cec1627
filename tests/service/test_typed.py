"""An answer's schema follows from its type."""

from dataclasses import dataclass
from typing import Annotated, Literal, NotRequired, TypedDict

from django.urls import path
from drf_spectacular.generators import SchemaGenerator
from rest_framework.generics import GenericAPIView

from annotations.api.typed import shape


class Side(TypedDict):
    result: Literal["win", "loss"]
    note: NotRequired[str]


@dataclass(frozen=True)
class Duel:
    """Two sides."""

    label: Annotated[str | None, "Null if there is none."]
    sides: tuple[Side, ...]
    winner: Side | None
    losses: dict[str, list[float | None]]


class DuelView(GenericAPIView):
    serializer_class = shape(Duel)

    def get(self, request):
        raise NotImplementedError


def test_nested_types_become_components():
    generator = SchemaGenerator(patterns=[path("duel/", DuelView.as_view())])
    schemas = generator.get_schema(public=True)["components"]["schemas"]
    duel, side = schemas["Duel"], {"$ref": "#/components/schemas/Side"}
    assert (duel["description"], schemas["Side"]["required"]) == ("Two sides.", ["result"])
    assert duel["properties"] == {
        "label": {"type": "string", "nullable": True, "description": "Null if there is none."},
        "sides": {"type": "array", "items": side},
        "winner": {"allOf": [side], "nullable": True},
        "losses": {
            "type": "object",
            "additionalProperties": {
                "type": "array",
                "items": {"type": "number", "format": "double", "nullable": True},
            },
        },
    }


def test_a_value_may_fit_two_types_of_a_union():
    field = shape(TypedDict("Cell", {"value": str | int | float}))().fields["value"]
    assert len(field._spectacular_annotation["field"]["anyOf"]) == 3


def test_a_result_is_shown_as_it_is():
    duel = Duel(None, ({"result": "win"},), None, {})
    assert shape(Duel)([duel], many=True).data == [vars(duel)]
