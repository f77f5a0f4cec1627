"""A project's agreement report, and where annotators differ. For admins."""

from dataclasses import dataclass
from typing import Annotated, Any

from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.agreement import BASES, Filters, Focus, Place, documents, results
from annotations.api.base import EXCEL_HELP, Choice, View
from annotations.api.downloads import csv_download
from annotations.api.typed import shape
from annotations.services.annotation import agreement


def _names(help_text: str, most: int) -> serializers.ListField:
    child = serializers.CharField(max_length=150)
    return serializers.ListField(child=child, default=list, max_length=most, help_text=help_text)


class FiltersSerializer(serializers.Serializer[Any]):
    layer = serializers.CharField(default="", help_text="A layer's name. By default, `actions`.")
    annotator = _names("Only these people's work.", 500)
    since = serializers.DateField(required=False, help_text="Only work from this day on (UTC).")
    until = serializers.DateField(
        required=False, help_text="Only work up to and including this day."
    )
    guide = serializers.IntegerField(
        required=False,
        min_value=1,
        max_value=10**6,
        help_text="Only work under this guide version.",
    )
    hide_names = serializers.BooleanField(
        default=False, help_text="Use the annotators' pseudonyms, as an export does."
    )


class TableSerializer(FiltersSerializer):
    excel = serializers.BooleanField(default=False, help_text=EXCEL_HELP)


class FocusSerializer(FiltersSerializer):
    basis = Choice(BASES, required=False)
    person = _names("Differences that involve this person, or between these two.", 2)
    label: Any = _names("Differences that involve this label, or between these two.", 2)
    boundaries = serializers.BooleanField(
        default=False, help_text="Boundaries or whole episodes, not labels."
    )
    gold = serializers.BooleanField(
        default=False, help_text="Compare with the adjudicated labels, not with each other."
    )
    gold_check = serializers.BooleanField(required=False, allow_null=True)
    list_id = serializers.IntegerField(required=False, min_value=1)


def filters_of(query: dict[str, Any]) -> Filters:
    people = tuple(sorted(set(query["annotator"])))
    return Filters(
        people, query.get("since"), query.get("until"), query.get("guide"), query["hide_names"]
    )


def focus_of(query: dict[str, Any]) -> Focus:
    return Focus(
        basis=query.get("basis"),
        people=tuple(query["person"]),
        labels=tuple(query["label"]),
        boundaries=query["boundaries"],
        gold=query["gold"],
        gold_check=query.get("gold_check"),
    )


class _Filtered(View):
    query_method = "GET"

    def filters(self) -> Filters:
        return filters_of(self.exact(FiltersSerializer, self.request.query_params))


@extend_schema(tags=["agreement"], parameters=[FiltersSerializer])
class Agreement(_Filtered):
    @extend_schema(responses=shape(results.flat_type(results.Agreement)))
    def get(self, request: Request, project_id: int) -> Response:
        """The whole report. The top level repeats the measures of `basis`, blind if there is any.

        An undefined value is null, with its reason beside it.
        """
        report = agreement.report(self.layer(self.project(admin=True)), self.filters())
        return Response(documents.as_json(report))


@extend_schema(tags=["agreement"], parameters=[TableSerializer])
class AgreementTable(_Filtered):
    @extend_schema(responses={(200, "text/csv"): OpenApiTypes.BINARY})
    def get(self, request: Request, project_id: int) -> StreamingHttpResponse:
        """The report as CSV, with a row for each value."""
        layer = self.layer(self.project(admin=True))
        query = self.exact(TableSerializer, request.query_params)
        rows = documents.as_rows(agreement.report(layer, filters_of(query)))
        return csv_download(rows, f"{layer.name}-agreement", query["excel"])


@extend_schema(tags=["agreement"], parameters=[FiltersSerializer])
class Rounds(_Filtered):
    @extend_schema(responses=shape(results.flat_type(results.GuideAgreement))(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """Pooled kappa under each version of the guide, for each basis."""
        rounds: Any = agreement.Work(self.layer(self.project(admin=True))).rounds(self.filters())
        page = self.paginate_queryset(rounds) or []
        return self.get_paginated_response(results.flat(list(page)))


@dataclass(frozen=True)
class ListDifferences:
    replay: str
    player: int
    list_id: int
    differences: Annotated[int, "Units or boundaries, once for each pair who differ on them."]
    places: list[Place]


@extend_schema(tags=["agreement"], parameters=[FocusSerializer])
class Places(View):
    query_method = "GET"

    @extend_schema(responses=shape(ListDifferences)(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """Where people differ, the lists with most differences first.

        You have then seen those labels, so your later work on these lists stays out of agreement.
        """
        layer = self.layer(self.project(admin=True))
        query = self.exact(FocusSerializer, request.query_params)
        found: Any = agreement.Differences(
            agreement.Work(layer),
            self.user,
            filters_of(query),
            focus_of(query),
            query.get("list_id"),
        )
        return self.get_paginated_response(
            [
                ListDifferences(row.replay.sha256, row.player, row.id, one.differences, one.places)
                for one in self.paginate_queryset(found) or []
                for row in [one.task.stored_list]
            ]
        )
