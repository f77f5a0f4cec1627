"""Projects, their guides and their progress."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import OpenApiExample, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.api.base import CONFIRM, View, answering
from annotations.models import Guide, Project
from annotations.services import access, deletion, progress, projects


@answering(
    {
        "id": 1,
        "name": "default",
        "annotators_per_list": 2,
        "overlap_percent": 100,
        "blind_percent": 0,
        "gold_checks": 0,
        "claim_hours": 48,
        "queue_order": "imported",
        "annotators_create_labels": True,
        "created_at": "2026-05-04T10:00:00Z",
    }
)
class ProjectSerializer(serializers.ModelSerializer[Project]):
    class Meta:
        model = Project
        fields = ("id", *projects.SETTINGS, "created_at")
        extra_kwargs: dict[str, Any] = {"name": {"validators": []}}


class NewProjectSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=80)


@answering({"version": 2, "text": "Scouting is MOVE.", "created_at": "2026-05-04T10:00:00Z"})
class GuideSerializer(serializers.ModelSerializer[Guide]):
    based_on = serializers.IntegerField(
        write_only=True, required=False, help_text="The version you edited; a stale one gets 409."
    )

    class Meta:
        model = Guide
        fields = ("version", "text", "created_at", "based_on")
        read_only_fields = ("version",)


class PersonProgressSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    submitted = serializers.IntegerField()
    drafts = serializers.IntegerField()
    assigned = serializers.IntegerField()
    skipped = serializers.IntegerField()
    minutes_per_list = serializers.FloatField(allow_null=True)
    last_active = serializers.DateTimeField(allow_null=True)


@answering({"lists": 40, "finished": 12, "begun": 3, "gold": 2, "people": []})
class ProgressSerializer(serializers.Serializer[Any]):
    lists = serializers.IntegerField()
    finished = serializers.IntegerField()
    begun = serializers.IntegerField()
    gold = serializers.IntegerField()
    people = PersonProgressSerializer(many=True)


@answering({"list": 7, "annotator": "annotator-1", "reason": "Not a real game"})
class SkipSerializer(serializers.Serializer[Any]):
    list = serializers.IntegerField(source="stored_list_id")
    annotator = serializers.CharField(source="author.username")
    reason = serializers.CharField(source="skip_reason")


@extend_schema(tags=["projects"])
class Projects(View):
    serializer_class = ProjectSerializer

    @extend_schema(operation_id="projects_list", responses=ProjectSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The projects that you are in."""
        return self.page_of(access.projects_of(self.user))

    @extend_schema(
        request=NewProjectSerializer,
        responses={201: ProjectSerializer},
        examples=[OpenApiExample("A study", {"name": "study"}, request_only=True)],
    )
    def post(self, request: Request) -> Response:
        """Create a project with the default labels and guide. For site admins."""
        access.require_site_admin(self.user)
        return self.show(projects.create_project(**self.valid(NewProjectSerializer)), 201)


@extend_schema(tags=["projects"])
class OneProject(View):
    serializer_class = ProjectSerializer

    def get(self, request: Request, project_id: int) -> Response:
        """A project's settings."""
        return self.show(self.project())

    @extend_schema(
        examples=[OpenApiExample("Blind work", {"blind_percent": 20}, request_only=True)]
    )
    def patch(self, request: Request, project_id: int) -> Response:
        """Change its settings. For admins."""
        project = self.project(admin=True)
        changes = self.valid(ProjectSerializer)
        return self.show(projects.update_project(project=project, changes=changes))

    @extend_schema(parameters=[CONFIRM])
    def delete(self, request: Request, project_id: int) -> Response:
        """Delete the project and all that it holds. For admins."""
        project = self.project(admin=True)
        deletion.delete_project(project=project, confirmed_work=self.confirmed_work())
        return Response(status=204)


@extend_schema(tags=["projects"])
class Guides(View):
    serializer_class = GuideSerializer

    @extend_schema(responses=GuideSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """Every version of the guide, the current one first."""
        return self.page_of(self.project().guides.all())

    @extend_schema(
        responses={201: GuideSerializer},
        examples=[OpenApiExample("A rule", {"text": "Scouting is MOVE."}, request_only=True)],
    )
    def post(self, request: Request, project_id: int) -> Response:
        """Publish a new version, in Markdown. For admins."""
        project = self.project(admin=True)
        return self.show(
            projects.publish_guide(project=project, **self.valid(GuideSerializer)), 201
        )


@extend_schema(tags=["projects"])
class Progress(View):
    serializer_class = ProgressSerializer

    def get(self, request: Request, project_id: int) -> Response:
        """How far annotation has come, in all and by person. For admins."""
        return self.show(progress.progress_of(self.project(admin=True)))


@extend_schema(tags=["projects"])
class Skips(View):
    serializer_class = SkipSerializer

    @extend_schema(responses=SkipSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """The lists that people skipped, and why. For admins."""
        return self.page_of(progress.skips(self.project(admin=True)))


urlpatterns = [
    path("projects/", Projects.as_view(), name="projects"),
    path("projects/<int:project_id>/", OneProject.as_view(), name="project"),
    path("projects/<int:project_id>/guides/", Guides.as_view(), name="guides"),
    path("projects/<int:project_id>/progress/", Progress.as_view(), name="progress"),
    path("projects/<int:project_id>/skips/", Skips.as_view(), name="skips"),
]
