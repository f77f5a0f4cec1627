"""Who has done what in a project. For admins."""

from collections.abc import Callable
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.api.base import LAYER, View
from annotations.api.typed import shape
from annotations.models import Annotation, Layer, Submission
from annotations.services import notes
from annotations.services.annotation import progress


class CommentedSerializer(serializers.Serializer[Any]):
    comments = serializers.ListField(child=serializers.DictField())
    withheld = serializers.SerializerMethodField()

    def get_withheld(self, row: Annotation | Submission) -> bool:
        """Whether its text is left out, as you have blind work to do on this game."""
        return row.id in self.context["withheld"]


class SkipSerializer(CommentedSerializer):
    list = serializers.IntegerField(source="task.stored_list_id")
    annotator = serializers.CharField(source="author.username")
    reason = serializers.CharField(source="skip_reason")


class SubmittedSerializer(CommentedSerializer):
    list = serializers.IntegerField(source="task.stored_list_id")
    annotator = serializers.CharField(source="author.username")
    created_at = serializers.DateTimeField()
    started_from = serializers.CharField()
    guide_version = serializers.IntegerField(allow_null=True)
    gold_check = serializers.BooleanField()
    corrections = serializers.IntegerField(
        allow_null=True, help_text="Spans that differ from the pre-label."
    )
    active_seconds = serializers.FloatField(allow_null=True)


@extend_schema(tags=["projects"], parameters=[LAYER])
class Progress(View):
    layered = True
    serializer_class = shape(progress.Progress)

    def get(self, request: Request, project_id: int) -> Response:
        """How far annotation has come, in all and by person. For admins."""
        return self.show(progress.progress_of(self.layer(self.project(admin=True))))


class CommentedView(View):
    layered = True

    def page_for(self, work: Callable[[Layer], Any]) -> Response:
        project = self.project(admin=True)
        page = self.paginate_queryset(work(self.layer(project))) or []
        context = {"withheld": notes.hide_comments(self.user, project, page)}
        shown = self.get_serializer(page, many=True, context=context)
        return self.get_paginated_response(shown.data)


@extend_schema(tags=["projects"], parameters=[LAYER])
class Skips(CommentedView):
    serializer_class = SkipSerializer

    @extend_schema(responses=SkipSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """The lists that people skipped, and why. For admins."""
        return self.page_for(progress.skips)


@extend_schema(tags=["projects"], parameters=[LAYER])
class Submissions(CommentedView):
    serializer_class = SubmittedSerializer

    @extend_schema(responses=SubmittedSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """Who submitted what, the newest first, with comments but no labels. For admins."""
        return self.page_for(progress.recent_submissions)
