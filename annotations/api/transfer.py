"""Annotations out of a project, and into it."""

from typing import Any

from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.api.base import EXCEL_HELP, LAYER, Choice, View
from annotations.api.downloads import download
from annotations.api.jobs import JobSerializer
from annotations.formats import FORMATS
from annotations.services.transfer import exports, imports


class ExportSerializer(serializers.Serializer[Any]):
    layer = serializers.CharField(default="", help_text=str(LAYER.description))
    format = Choice(exports.format_names(), default="csv")
    include = serializers.ListField(
        child=Choice(exports.CONTENTS),
        default=list,
        help_text="By default, all stored work that you may have. `machine` is imported "
        "predictions, `predictions` the live model's, `lists` lists without labels, and "
        "`best` each list's gold, else one submission, else the live prediction.",
    )
    search = serializers.CharField(
        default="", allow_blank=True, max_length=1000, help_text="Only games that match this query."
    )
    history = serializers.BooleanField(
        default=False, help_text="Every round, not only each person's newest submission."
    )
    hide_names = serializers.BooleanField(
        default=False, help_text="Use pseudonyms for players and annotators."
    )
    excel = serializers.BooleanField(default=False, help_text=EXCEL_HELP)


class AnnotationFileSerializer(serializers.Serializer[Any]):
    file = serializers.FileField(help_text="CSV, JSON Lines, or an export of another tool.")
    layer = serializers.CharField(required=False, help_text="The same as `?layer=`.")
    create_labels = serializers.BooleanField(
        default=False, help_text="Add the labels that the layer lacks."
    )
    replace = serializers.BooleanField(
        default=False, help_text="Where stored work differs, add the file's as the newer version."
    )


MEDIA_TYPES = sorted({one.media_type.partition(";")[0] for one in FORMATS.values()})


@extend_schema(tags=["data"])
class Export(View):
    query_method = "GET"

    @extend_schema(
        parameters=[ExportSerializer],
        responses={(200, media_type): OpenApiTypes.ANY for media_type in MEDIA_TYPES},
    )
    def get(self, request: Request, project_id: int) -> StreamingHttpResponse:
        """Stream annotations, gold, predictions or league features.

        Annotators get their own work, and predictions for lists that are not blind for them. An
        admin who takes other people's labels counts as having seen them.
        """
        project = self.project()
        options = self.exact(ExportSerializer, request.query_params)
        export = exports.export(project=project, user=self.user, **options)
        return download(export.chunks, export.file_name, export.media_type)


@extend_schema(tags=["data"])
class Import(View):
    parser_classes = [MultiPartParser]
    layered = True

    @extend_schema(
        parameters=[LAYER], request=AnnotationFileSerializer, responses={202: JobSerializer}
    )
    def post(self, request: Request, project_id: int) -> Response:
        """Import a file of annotations, whole or not at all. For admins.

        The job's `result` counts the `submissions`, `gold` and `predictions` that were added, and
        those `replaced`, `unchanged` or left out as `partial_predictions`; it names
        `new_accounts` and `new_labels`, and has a `summary`. A failed job's result has
        `problems`, each with its `where`, `code` and `message`.
        """
        project = self.project(admin=True)
        options = {"layer": self.layer(project).name} | self.exact(AnnotationFileSerializer)
        job = imports.accept(project=project, user=self.user, **options)
        return Response(JobSerializer(job).data, 202)
