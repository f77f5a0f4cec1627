"""What the API's views share."""

from collections.abc import Collection, Mapping
from difflib import get_close_matches
from itertools import islice
from typing import Any, cast

from django.contrib.auth.models import User
from django.http import QueryDict
from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.models import Layer, Project
from annotations.services import access
from annotations.services.errors import Refused
from annotations.services.projects import layers

NO_QUERY = "This call takes no such parameter in its URL. A POST's fields go in its body."
EXCEL_HELP = "Write the CSV for Excel: with a byte-order mark, and `007` kept as text."
# difflib's ratio for `project_id` and `project` is above this, and for `state` and `start` below.
_SIMILAR = 0.81
_MOST_KEYS = 100
CONFIRM = OpenApiParameter(
    "confirm",
    int,
    description="To delete annotations too: `details.work` from the 409 `has_annotations`.",
)
LAYER = OpenApiParameter("layer", str, description="A layer's name. By default, `actions`.")


class Choice(serializers.ChoiceField):
    """Its error lists the choices."""

    def __init__(self, choices: Collection[str], **options: Any) -> None:
        message = f'"{{input}}" is not one of: {", ".join(choices)}.'
        super().__init__(list(choices), error_messages={"invalid_choice": message}, **options)


def check_names(given: object, known: Collection[str]) -> None:
    """Refuses an unknown name, which might be a mistyped `hide_names`."""
    extras = {"page", "page_size", "format", "csrfmiddlewaretoken"}
    if isinstance(given, dict) and (unknown := sorted(given.keys() - known - extras)):
        fault = f"Unknown parameter. Use one of: {', '.join(known)}." if known else NO_QUERY
        raise Refused("invalid", f"{unknown[0][:80]}: {fault}")


def check_typos(given: object, known: Collection[str]) -> None:
    """Where extra keys are allowed, refuses one that is nearly the name of a field not sent."""
    if not isinstance(given, dict):
        return
    unsent = [name for name in known if name not in given]
    for name in islice(given, _MOST_KEYS):
        if name not in known and (meant := get_close_matches(name[:80], unsent, 1, _SIMILAR)):
            raise Refused("invalid", f"{name[:80]}: Unknown field. Did you mean {meant[0]}?")


def _check_form(form: QueryDict, fields: Mapping[str, object]) -> None:
    for name, values in form.lists():
        if name.startswith("{"):
            raise Refused("parse_error", "Send JSON with `Content-Type: application/json`.")
        # Only the last value would count, and the other files be lost.
        if values[1:] and name in fields and not isinstance(fields[name], serializers.ListField):
            raise Refused("invalid", f"{name}: Send only one in a request.")
        # A bare `?hide_names` would count as false.
        if values == [""] and isinstance(fields.get(name), serializers.BooleanField):
            raise Refused("invalid", f"{name}: Write {name}=true or {name}=false.")


class ConfirmSerializer(serializers.Serializer[Any]):
    confirm = serializers.IntegerField(default=0)


class View(GenericAPIView[Any]):
    filter_backends: Any = ()
    filterset_class: Any = None
    query_method = ""
    """The method, if any, that takes parameters in the URL. It checks them itself."""

    layered = False
    """Whether every method takes `?layer=`."""

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        # Otherwise an upload to `?project=study` would land in the default project.
        if self.query_method != ("GET" if request.method == "HEAD" else request.method):
            check_names(request.query_params, ["layer"] if self.layered else ())

    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    def project(self, admin: bool = False) -> Project:
        """The project in the URL."""
        return access.project_for(self.user, self.kwargs["project_id"], admin)

    def layer(self, project: Project) -> Layer:
        """The one that `?layer=` names."""
        _check_form(self.request.query_params, {"layer": None} if self.layered else {})
        return layers.named(project, self.request.query_params.get("layer", ""))

    def valid(
        self, serializer: type[serializers.Serializer[Any]], data: Any = None
    ) -> dict[str, Any]:
        """The request's body, or `data`, checked."""
        checked = serializer(
            data=self.request.data if data is None else data, partial=self.request.method == "PATCH"
        )
        if isinstance(checked.initial_data, QueryDict):
            _check_form(checked.initial_data, checked.fields)
        if data is None:
            check_typos(checked.initial_data, checked.fields)
        checked.is_valid(raise_exception=True)
        return dict(checked.validated_data)

    def exact(
        self, serializer: type[serializers.Serializer[Any]], data: Any = None
    ) -> dict[str, Any]:
        """Like `valid`, but a name that the serializer lacks is refused."""
        values = self.valid(serializer, data)
        check_names(self.request.data if data is None else data, serializer().fields)
        return values

    def filter_queryset(self, queryset: Any) -> Any:
        check_names(self.request.query_params, self.filterset_class.base_filters)
        _check_form(self.request.query_params, self.filterset_class.base_filters)
        return super().filter_queryset(queryset)

    def confirmed_work(self) -> int:
        return int(self.exact(ConfirmSerializer, self.request.query_params)["confirm"])

    def show(self, instance: object, status: int = 200) -> Response:
        return Response(self.get_serializer(instance).data, status=status)

    def page_of(self, rows: Any) -> Response:
        page = self.paginate_queryset(rows)
        return self.get_paginated_response(self.get_serializer(page, many=True).data)
