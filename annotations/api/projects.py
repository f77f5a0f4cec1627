"""Projects and their guides."""

from django.db import transaction
from drf_spectacular.utils import OpenApiExample, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.api.base import CONFIRM, LAYER, View
from annotations.models import Guide, Layer
from annotations.models.layers import ACTIONS
from annotations.services import access
from annotations.services.library import deletion
from annotations.services.projects import guides, layers, projects


class ProjectSerializer(serializers.ModelSerializer[Layer]):
    """A project, with the queue's settings for its layer `actions`."""

    id = serializers.IntegerField(source="project_id", read_only=True)
    name = serializers.CharField(source="project.name", max_length=80)
    created_at = serializers.DateTimeField(source="project.created_at", read_only=True)

    class Meta:
        model = Layer
        fields = ("id", "name", *layers.SETTINGS, "created_at")
        # Else a form without it says no.
        extra_kwargs = {"annotators_create_labels": {"default": True}}


class GuideSerializer(serializers.ModelSerializer[Guide]):
    based_on = serializers.IntegerField(
        write_only=True, required=False, help_text="The version you edited; a stale one gets 409."
    )

    class Meta:
        model = Guide
        fields = ("version", "text", "created_at", "based_on")
        read_only_fields = ("version",)


@extend_schema(tags=["projects"])
class Projects(View):
    serializer_class = ProjectSerializer

    @extend_schema(operation_id="projects_list", responses=ProjectSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The projects that you are in."""
        return self.page_of(
            Layer.objects.filter(project__in=access.projects_of(self.user), name=ACTIONS)
            .select_related("project")
            .order_by("project__name")
        )

    @extend_schema(
        responses={201: ProjectSerializer},
        examples=[OpenApiExample("A study", {"name": "study"}, request_only=True)],
    )
    def post(self, request: Request) -> Response:
        """Create a project with the default layers. For site admins."""
        access.require_site_admin(self.user)
        settings = self.exact(ProjectSerializer)
        with transaction.atomic():
            project = projects.create_project(name=settings["project"]["name"])
            return self.show(
                layers.update_layer(layer=layers.named(project), changes=settings), 201
            )


@extend_schema(tags=["projects"])
class OneProject(View):
    query_method = "DELETE"
    serializer_class = ProjectSerializer

    def get(self, request: Request, project_id: int) -> Response:
        """A project's settings."""
        return self.show(layers.named(self.project()))

    @extend_schema(
        examples=[OpenApiExample("Blind work", {"blind_percent": 20}, request_only=True)]
    )
    def patch(self, request: Request, project_id: int) -> Response:
        """Change a project's settings. For admins."""
        project = self.project(admin=True)
        changes = self.exact(ProjectSerializer)
        with transaction.atomic():
            if "project" in changes:
                projects.rename_project(project=project, **changes["project"])
            return self.show(layers.update_layer(layer=layers.named(project), changes=changes))

    @extend_schema(parameters=[CONFIRM])
    def delete(self, request: Request, project_id: int) -> Response:
        """Delete the project and all that it holds. For admins."""
        project = self.project(admin=True)
        deletion.delete_project(project=project, confirmed_work=self.confirmed_work())
        return Response(status=204)


@extend_schema(tags=["projects"], parameters=[LAYER])
class Guides(View):
    layered = True
    serializer_class = GuideSerializer

    @extend_schema(responses=GuideSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """Every version of the guide, the current one first."""
        return self.page_of(self.layer(self.project()).guides.all())

    @extend_schema(
        responses={201: GuideSerializer},
        examples=[OpenApiExample("A rule", {"text": "Scouting is MOVE."}, request_only=True)],
    )
    def post(self, request: Request, project_id: int) -> Response:
        """Publish a new version, in Markdown. For admins."""
        layer = self.layer(self.project(admin=True))
        return self.show(guides.publish(layer=layer, **self.exact(GuideSerializer)), 201)
