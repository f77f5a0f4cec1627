"""Background jobs: their progress, and retry and cancel."""

import django_filters
from django_filters.rest_framework import DjangoFilterBackend
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.api.base import View
from annotations.api.schema import ProblemSerializer
from annotations.models import Job
from annotations.services import jobs
from annotations.services.errors import NotFound


class JobSummarySerializer(serializers.ModelSerializer[Job]):
    error = ProblemSerializer(
        source="problem", allow_null=True, help_text="Why it failed, or waits for another attempt."
    )

    class Meta:
        model = Job
        fields = [
            *("id", "project", "task", "queue", "title", "state", "progress", "attempts"),
            *("error", "created_at", "finished_at"),
        ]

    def to_representation(self, instance: Job) -> dict[str, object]:
        problem = {"code": instance.error_code, "message": instance.error}
        vars(instance)["problem"] = problem if instance.error_code else None
        return super().to_representation(instance)


class JobSerializer(JobSummarySerializer):
    class Meta(JobSummarySerializer.Meta):
        fields = [*JobSummarySerializer.Meta.fields, "result"]


class JobFilter(django_filters.FilterSet):  # type: ignore[misc]
    # A number, not a choice of projects, whose error would tell which ones exist.
    project = django_filters.NumberFilter("project__id")
    queue = django_filters.ChoiceFilter(choices=[(name, name) for name in jobs.QUEUES])

    class Meta:
        model = Job
        fields = ["state", "task"]


class Jobs(View):
    query_method = "GET"
    serializer_class = JobSummarySerializer
    filter_backends = (DjangoFilterBackend,)
    filterset_class = JobFilter
    queryset = Job.objects.none()

    @extend_schema(operation_id="jobs_list", responses=serializer_class(many=True))
    def get(self, request: Request) -> Response:
        """The jobs that you started, and all jobs of the projects where you are an admin."""
        return self.page_of(
            self.filter_queryset(jobs.jobs_of(self.user).defer("payload", "result"))
        )


class OneJob(View):
    prediction_scope = True

    @extend_schema(responses=JobSerializer)
    def get(self, request: Request, job_id: int) -> Response:
        """One job, with its result. A prediction-only token sees only its user's batches."""
        job = jobs.job_for(self.user, job_id)
        limited = getattr(request.auth, "scope", None) == "prediction"
        if limited and not (job.created_by == request.user and "predict" in job.task):
            raise NotFound("not_found", "There is no such job.")
        return Response(JobSerializer(job).data)


class Retry(View):
    @extend_schema(request=None, responses=JobSerializer)
    def post(self, request: Request, job_id: int) -> Response:
        """Queue a failed or cancelled job again."""
        job = jobs.retry(job=jobs.job_for(self.user, job_id))
        return Response(JobSerializer(job).data)


class Cancel(View):
    @extend_schema(request=None, responses=JobSerializer)
    def post(self, request: Request, job_id: int) -> Response:
        """Stop a waiting or running job."""
        job = jobs.cancel(job=jobs.job_for(self.user, job_id))
        return Response(JobSerializer(job).data)
