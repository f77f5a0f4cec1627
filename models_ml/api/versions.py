"""A project's models: versions, training, pinning, rolling back, evaluations. For its admins."""

from typing import Any

from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.api.base import LAYER, Choice, View, check_names
from annotations.api.downloads import download
from annotations.api.jobs import JobSerializer
from annotations.api.typed import shape
from annotations.models import Project
from models_ml.models import Evaluation, LiveModel, ModelKind, ModelVersion, kind_of
from models_ml.reports import Report, Table
from models_ml.services import effort, evaluations, report_files, runs, versions

KIND = OpenApiParameter("kind", str, "path", description="`segmenter`, `league` or a layer's name.")
of_a_kind = extend_schema(tags=["models"], parameters=[KIND])
of_a_project = extend_schema(tags=["models"])


class LiveSerializer(serializers.ModelSerializer[LiveModel]):
    live = serializers.CharField(source="name")
    previous = serializers.CharField(allow_null=True, help_text="What a rollback returns to.")

    class Meta:
        model = LiveModel
        fields = ("kind", "live", "pinned", "previous", "imported")


class ModelVersionSerializer(serializers.ModelSerializer[ModelVersion]):
    name = serializers.CharField()

    class Meta:
        model = ModelVersion
        exclude: tuple[str, ...] = ("id", "project", "job", "data")


class ModelVersionDetailSerializer(ModelVersionSerializer):
    tables = shape(Table)(many=True, source="file.tables")

    class Meta(ModelVersionSerializer.Meta):
        exclude = ("id", "project", "job")


class EvaluationSerializer(serializers.ModelSerializer[Evaluation]):
    kind = serializers.CharField()

    class Meta:
        model = Evaluation
        exclude = ("project", "job", "report")


class EvaluationDetailSerializer(EvaluationSerializer):
    title = serializers.CharField(source="report.title")
    notes = serializers.ListField(child=serializers.CharField(), source="report.notes")
    tables = shape(Table)(many=True, source="report.tables")


def _optional(about: str) -> serializers.CharField:
    return serializers.CharField(default="", allow_blank=True, help_text=about)


class ChangeLiveSerializer(serializers.Serializer[Any]):
    version = _optional("Such as `crf:2`, `rules` or `starter`.")
    live = _optional("The version that you expect to be live. If it is not, you may get 409.")


class PreLabelsSerializer(serializers.Serializer[Any]):
    imported = serializers.CharField(allow_blank=True, help_text="Empty for the live model.")


class TrainSerializer(serializers.Serializer[Any]):
    method = _optional("`forest` trains the league paper's model.")


class EvaluateSerializer(serializers.Serializer[Any]):
    labels = Choice(runs.LABEL_SOURCES, default=runs.LABEL_SOURCES[0])
    quick = serializers.BooleanField(default=False, help_text="Train fewer and smaller models.")


class KindView(View):
    def target(self) -> tuple[Project, str]:
        project = self.project(admin=True)
        return project, versions.kind_named(project, self.kwargs["kind"])

    def change_live(self, action: str) -> Response:
        project, kind = self.target()
        sent = self.exact(ChangeLiveSerializer)
        wish = {"action": action, "version": sent["version"], "shown": sent["live"]}
        return self.show(runs.change_live(project=project, kind=kind, **wish))


@of_a_project
class LiveModels(View):
    serializer_class = LiveSerializer
    queryset = ModelVersion.objects.none()
    layered = True

    @extend_schema(parameters=[LAYER], responses=LiveSerializer(many=True))
    def get(self, request: Request, **_: Any) -> Response:
        """The layer's live model, and the live league model."""
        project = self.project(admin=True)
        kinds = kind_of(self.layer(project).name), ModelKind.LEAGUE.value
        return self.page_of([versions.state(project, kind) for kind in kinds])


@of_a_kind
class Versions(KindView):
    serializer_class = ModelVersionSerializer
    queryset = ModelVersion.objects.none()

    @extend_schema(operation_id="models_versions_list", responses=serializer_class(many=True))
    def get(self, request: Request, **_: Any) -> Response:
        """Every version, newest first."""
        return self.page_of(versions.of_kind(*self.target()))


@of_a_kind
class OneVersion(KindView):
    serializer_class = ModelVersionDetailSerializer

    def get(self, request: Request, number: int, **_: Any) -> Response:
        """A version with its training data, its scores and its confusion matrix."""
        return self.show(versions.trained(*self.target(), number))


@of_a_kind
class VersionFile(KindView):
    @extend_schema(responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
    def get(self, request: Request, number: int, **_: Any) -> StreamingHttpResponse:
        """The model's file, which the Python API loads."""
        version = versions.trained(*self.target(), number)
        content = versions.content_of(version)
        return download([content], versions.file_name(version), "application/octet-stream")


@of_a_kind
class Train(KindView):
    @extend_schema(request=TrainSerializer, responses={202: JobSerializer})
    def post(self, request: Request, **_: Any) -> Response:
        """Train a version. The job's `result` names it, and says whether it went live and why."""
        project, kind = self.target()
        sent = self.exact(TrainSerializer)
        job = runs.start_training(project=project, kind=kind, user=self.user, **sent)
        return Response(JobSerializer(job).data, 202)


@of_a_kind
class Pin(KindView):
    serializer_class = LiveSerializer

    @extend_schema(request=ChangeLiveSerializer)
    def post(self, request: Request, **_: Any) -> Response:
        """Pin a version, by default the live one. It stays live whatever is trained later."""
        return self.change_live("pin")

    @extend_schema(responses={200: LiveSerializer})
    def delete(self, request: Request, **_: Any) -> Response:
        """Unpin, so that a new version goes live if it is no worse."""
        return self.change_live("unpin")


@of_a_kind
class RollBack(KindView):
    serializer_class = LiveSerializer

    @extend_schema(request=ChangeLiveSerializer)
    def post(self, request: Request, **_: Any) -> Response:
        """Roll back to the previous live version. If you send `version`, it must be that one."""
        return self.change_live("rollback")


@of_a_kind
class PreLabels(KindView):
    serializer_class = LiveSerializer

    @extend_schema(request=PreLabelsSerializer)
    def post(self, request: Request, **_: Any) -> Response:
        """Pre-label with the imported predictions of this name, where a list has them."""
        project, kind = self.target()
        source = self.exact(PreLabelsSerializer)["imported"]
        return self.show(versions.choose_prelabels(project=project, kind=kind, source=source))


@of_a_kind
class Evaluate(KindView):
    @extend_schema(request=EvaluateSerializer, responses={202: JobSerializer})
    def post(self, request: Request, **_: Any) -> Response:
        """Run the paper's experiments. The job's `result` has the evaluation's id."""
        project, kind = self.target()
        sent = self.exact(EvaluateSerializer)
        job = runs.start_evaluation(project=project, kind=kind, user=self.user, **sent)
        return Response(JobSerializer(job).data, 202)


@of_a_project
class Evaluations(View):
    serializer_class = EvaluationSerializer
    queryset = Evaluation.objects.none()

    @extend_schema(operation_id="evaluations_list", responses=serializer_class(many=True))
    def get(self, request: Request, **_: Any) -> Response:
        """The project's evaluations, newest first."""
        return self.page_of(self.project(admin=True).evaluations.defer("report"))


@of_a_project
class OneEvaluation(View):
    serializer_class = EvaluationDetailSerializer

    def get(self, request: Request, evaluation_id: int, **_: Any) -> Response:
        """An evaluation with its tables."""
        return self.show(evaluations.evaluation_in(self.project(admin=True), evaluation_id))


@of_a_project
class EvaluationFile(View):
    query_method = "GET"

    @extend_schema(
        parameters=[OpenApiParameter("table", str, description="Only the table with this slug.")],
        responses={(200, kind): OpenApiTypes.BINARY for kind in ("application/zip", "text/csv")},
    )
    def get(self, request: Request, evaluation_id: int, **_: Any) -> StreamingHttpResponse:
        """An evaluation's tables as a zip of CSV files, or one of them."""
        evaluation = evaluations.evaluation_in(self.project(admin=True), evaluation_id)
        check_names(request.query_params, ["table"])
        report, name = Report.from_json(evaluation.report), f"{evaluation.kind}-{evaluation.id}"
        if slug := request.query_params.get("table"):
            content = report_files.as_csv(report_files.table_in(report, slug))
            return download([content], f"{name}-{slug}.csv", "text/csv; charset=utf-8")
        return download([report_files.as_zip(report)], f"{name}.zip", "application/zip")


@of_a_project
class Effort(View):
    serializer_class = shape(effort.Stretch)
    queryset = ModelVersion.objects.none()
    layered = True

    @extend_schema(parameters=[LAYER], responses=serializer_class(many=True))
    def get(self, request: Request, **_: Any) -> Response:
        """Corrections and minutes per list, as means over runs of submissions, oldest first."""
        return self.page_of(effort.stretches(self.layer(self.project(admin=True))))
