"""Searching players' games, completing a query, and saved searches."""

from dataclasses import dataclass
from typing import Annotated, Any, cast

from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.analysis.search.completion import Completion, completions
from annotations.analysis.search.syntax import MAX_CHARACTERS
from annotations.api.base import Choice, View
from annotations.api.downloads import csv_download
from annotations.api.typed import shape
from annotations.models import Replay, SavedSearch
from annotations.replays import LEAGUES
from annotations.services.questions import results, saved
from annotations.services.questions.library import ReplayFilter
from annotations.services.questions.search import Search
from annotations.services.questions.view import ProjectView, Waiting


def query_field(help_text: str = "Such as `race:zerg made:Spire<6:00`.") -> serializers.CharField:
    return serializers.CharField(
        default="",
        allow_blank=True,
        trim_whitespace=False,
        max_length=MAX_CHARACTERS,
        help_text=help_text,
    )


class QuerySerializer(serializers.Serializer[Any]):
    q = query_field()


class NarrowedSerializer(QuerySerializer):
    """With the filters of the list of replays."""

    state = Choice(Replay.State.values, required=False)
    league = Choice(LEAGUES, required=False, help_text="Of the replay's best player.")
    matchup = serializers.CharField(required=False)
    version = serializers.CharField(required=False)
    map = serializers.CharField(required=False)


@dataclass(frozen=True)
class SearchPage:
    count: int
    next: str | None
    previous: str | None
    results: list[results.FoundGame]
    reading: Annotated[list[str], "How the query was read: each part that must hold."]
    labels: Annotated[list[str], "Whose labels were counted, for each layer that was asked about."]
    waiting: Waiting
    notes: Annotated[list[str], "What the answer lacks."]


@dataclass(frozen=True)
class Completions:
    completions: list[Completion]


class QuestionView(View):
    query_method = "GET"

    def project_view(self) -> ProjectView:
        return ProjectView(self.project(), self.user)

    def query(self) -> str:
        return str(self.exact(QuerySerializer, self.request.query_params)["q"])


@extend_schema(tags=["questions"])
class Found(QuestionView):
    @extend_schema(
        parameters=[QuerySerializer, *(OpenApiParameter(n, int) for n in ("page", "page_size"))],
        responses=shape(SearchPage),
    )
    def get(self, request: Request, project_id: int) -> Response:
        """The players' games that a query finds, last added first, each with why it matched.

        A mistake gets `invalid_query`, whose `details` say where in the query it is.
        """
        search = Search(self.project_view(), self.query())
        games = list(results.found_games(search.found(shown=cast(Any, self.paginate_queryset))))
        page, view = self.get_paginated_response(games).data, search.view
        page |= {"reading": search.reading, "labels": view.label_sources(), "notes": view.notes()}
        return Response(SearchPage(**page, waiting=view.waiting))


@extend_schema(tags=["questions"])
class FoundCsv(QuestionView):
    @extend_schema(parameters=[NarrowedSerializer], responses={(200, "text/csv"): OpenApiTypes.STR})
    def get(self, request: Request, project_id: int) -> StreamingHttpResponse:
        """All that a query finds, as CSV."""
        view, asked = self.project_view(), self.exact(NarrowedSerializer, request.query_params)
        search, within = Search(view, asked.pop("q")), None
        if asked:
            narrowed = ReplayFilter(asked, view.project.replays.all(), request=request, view=view)
            within = view.project.lists.filter(replay__in=narrowed.qs).values_list("id", flat=True)
        return csv_download(results.table(search.found(within, complete=True)), "search")


@extend_schema(tags=["questions"])
class Complete(QuestionView):
    @extend_schema(parameters=[QuerySerializer], responses=shape(Completions))
    def get(self, request: Request, project_id: int) -> Response:
        """Autocomplete a query. `q` is its text up to the cursor."""
        view = self.project_view()
        return Response(Completions(completions(self.query(), view, view.players)))


class SavedSearchSerializer(serializers.ModelSerializer[SavedSearch]):
    class Meta:
        model = SavedSearch
        fields = ("id", "name", "query")


@extend_schema(tags=["questions"])
class SavedSearches(View):
    query_method = "GET"
    serializer_class = SavedSearchSerializer

    @extend_schema(responses=SavedSearchSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """The project's saved searches."""
        return self.page_of(self.project().searches.all())

    @extend_schema(responses={201: SavedSearchSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Save a search for everyone in the project."""
        project = self.project()
        row = saved.save(project=project, user=self.user, **self.exact(SavedSearchSerializer))
        return self.show(row, 201)


@extend_schema(tags=["questions"])
class OneSavedSearch(View):
    serializer_class = SavedSearchSerializer

    def delete(self, request: Request, project_id: int, search_id: int) -> Response:
        """Delete a saved search. For its author, and admins."""
        saved.delete(project=self.project(), user=self.user, search_id=search_id)
        return Response(status=204)
