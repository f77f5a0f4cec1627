"""Comparing groups of games, the opening explorer, and the definitions of openings."""

from dataclasses import dataclass
from typing import Annotated, Any

from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.analysis import openings
from annotations.analysis.openings import Definition
from annotations.analysis.search.vocabulary import MATCHUPS
from annotations.api.base import Choice, View
from annotations.api.downloads import csv_download
from annotations.api.search import QuerySerializer, QuestionView, query_field
from annotations.api.typed import shape
from annotations.models import Project
from annotations.replays import RACES
from annotations.services import access
from annotations.services.library import definitions
from annotations.services.questions import comparison, explorer
from annotations.services.questions.search import Search
from annotations.services.questions.view import ProjectView

CSV = {(200, "text/csv"): OpenApiTypes.STR}


class GroupsSerializer(serializers.Serializer[Any]):
    a = query_field("The first group, such as `league:master`.")
    b = query_field("The second. By default, all other games.")
    hold_apm = serializers.BooleanField(default=False, help_text="Compare at the same APM.")


class StepSerializer(QuerySerializer):
    matchup = Choice(MATCHUPS, required=False, help_text="By default, the commonest.")
    era = serializers.IntegerField(
        required=False, min_value=0, max_value=255, help_text="The starting workers."
    )
    path = serializers.ListField(
        child=serializers.CharField(max_length=80),
        max_length=openings.STEPS,
        required=False,
        help_text="The buildings so far. Repeat it for each.",
    )


class DefinitionSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=definitions.LONGEST_NAME)
    race = Choice(RACES)
    rule = serializers.CharField(max_length=openings.MAX_RULE_LENGTH, help_text=openings.RULE_HELP)


class NewDefinitionsSerializer(serializers.Serializer[Any]):
    definitions = serializers.ListField(child=DefinitionSerializer(), max_length=definitions.MOST)
    mark = serializers.CharField(
        required=False, help_text="As you last read it. A stale one gets 409."
    )


@dataclass(frozen=True)
class OpeningDefinitions:
    definitions: Annotated[list[Definition], "The first that fits names a game."]
    mark: str


@extend_schema(tags=["questions"])
class Compare(QuestionView):
    def compared(
        self, view: ProjectView, listed: comparison.Listed = list
    ) -> comparison.ComparedGroups:
        asked = self.exact(GroupsSerializer, self.request.query_params)
        a, b = (Search(view, asked[group]) for group in "ab")
        return comparison.of_searches(a, b, asked["hold_apm"], listed)

    @extend_schema(parameters=[GroupsSerializer], responses=shape(comparison.ComparedGroups))
    def get(self, request: Request, project_id: int) -> Response | StreamingHttpResponse:
        """What sets two groups of players' games apart, the largest effect first."""
        return Response(self.compared(self.project_view()))


@extend_schema(tags=["questions"])
class CompareCsv(Compare):
    @extend_schema(parameters=[GroupsSerializer], responses=CSV)
    def get(self, request: Request, project_id: int) -> StreamingHttpResponse:
        """The comparison of two groups, as CSV."""
        result = self.compared(view := self.project_view(), lambda _: [])
        view.require_complete()
        return csv_download(comparison.table(result), "comparison")


@extend_schema(tags=["questions"])
class Explore(QuestionView):
    def explored(self, view: ProjectView) -> explorer.Exploration:
        asked = self.exact(StepSerializer, self.request.query_params)
        return explorer.explore(Search(view, asked.pop("q")), **asked)

    @extend_schema(parameters=[StepSerializer], responses=shape(explorer.Exploration))
    def get(self, request: Request, project_id: int) -> Response | StreamingHttpResponse:
        """What was built after these steps, how often, when, and with what win rate."""
        return Response(self.explored(self.project_view()))


@extend_schema(tags=["questions"])
class ExploreCsv(Explore):
    @extend_schema(parameters=[StepSerializer], responses=CSV)
    def get(self, request: Request, project_id: int) -> StreamingHttpResponse:
        """The next steps and the named openings, as CSV."""
        result = self.explored(view := self.project_view())
        view.require_complete()
        return csv_download(explorer.table(result), "openings")


@extend_schema(tags=["questions"])
class Book(View):
    def book(self, project: Project) -> Response:
        now = definitions.of(project.id)
        return Response(OpeningDefinitions(list(now), definitions.mark(now)))

    @extend_schema(responses=shape(OpeningDefinitions))
    def get(self, request: Request, project_id: int) -> Response:
        """The project's named openings."""
        return self.book(self.project())

    @extend_schema(request=NewDefinitionsSerializer, responses=shape(OpeningDefinitions))
    def put(self, request: Request, project_id: int) -> Response:
        """Replace the named openings, and rename every game's. For admins."""
        project, sent = self.project(admin=True), self.exact(NewDefinitionsSerializer)
        new = [Definition(**one) for one in sent["definitions"]]
        definitions.replace(project=project, new=new, based_on=sent.get("mark"))
        return self.book(project)


@extend_schema(tags=["questions"])
class Beside(QuestionView):
    @extend_schema(parameters=[QuerySerializer], responses=shape(explorer.BuildBeside))
    def get(self, request: Request, list_id: int) -> Response:
        """A player's first buildings, beside the median of the games that `q` finds."""
        row = access.list_for(self.user, list_id)
        group = Search(ProjectView(row.project, self.user), self.query())
        return Response(explorer.beside(row, group))
