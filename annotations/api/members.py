"""Who you are; and for admins, a project's members, invitations and password resets."""

from typing import Any

from django.contrib.auth.models import User
from drf_spectacular.utils import OpenApiExample, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.api.base import Choice, View
from annotations.models import Membership
from annotations.services import access
from annotations.services.accounts import accounts, members

ANNOTATOR = OpenApiExample("An annotator", {"role": "annotator"}, request_only=True)


class MemberSerializer(serializers.Serializer[Any]):
    user = serializers.IntegerField(source="user_id", read_only=True)
    name = serializers.CharField(source="user.username", read_only=True)
    role = Choice(Membership.Role.values)


class InvitationSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(read_only=True)
    role = Choice(Membership.Role.values)
    expires_at = serializers.DateTimeField(read_only=True)


class LinkSerializer(serializers.Serializer[Any]):
    url = serializers.CharField(help_text="It works once, and is shown only now.")


class MeSerializer(serializers.Serializer[Any]):
    user = serializers.IntegerField(source="id")
    name = serializers.CharField(source="username")
    site_admin = serializers.BooleanField(source="is_superuser")
    admin_of = serializers.SerializerMethodField(
        help_text="The ids of the projects where you are an admin."
    )

    def get_admin_of(self, user: User) -> list[int]:
        return access.admin_of(user)


@extend_schema(tags=["members"])
class Me(View):
    serializer_class = MeSerializer

    def get(self, request: Request) -> Response:
        """Whose token this is."""
        return self.show(self.user)


@extend_schema(tags=["members"])
class Members(View):
    serializer_class = MemberSerializer

    @extend_schema(responses=MemberSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """Who is in the project."""
        return self.page_of(self.project(admin=True).memberships.select_related("user"))


@extend_schema(tags=["members"])
class OneMember(View):
    serializer_class = MemberSerializer

    @extend_schema(examples=[ANNOTATOR])
    def put(self, request: Request, project_id: int, user_id: int) -> Response:
        """Change a member's role."""
        membership = members.membership_in(self.project(admin=True), user_id)
        return self.show(members.set_role(membership=membership, **self.exact(MemberSerializer)))

    def delete(self, request: Request, project_id: int, user_id: int) -> Response:
        """Remove a member. Their work stays."""
        members.remove(membership=members.membership_in(self.project(admin=True), user_id))
        return Response(status=204)


@extend_schema(tags=["members"])
class PasswordLink(View):
    @extend_schema(request=None, responses={201: LinkSerializer})
    def post(self, request: Request, project_id: int, user_id: int) -> Response:
        """Make a link that sets the member's password. Using it revokes their tokens."""
        user = members.membership_in(self.project(admin=True), user_id).user
        link = accounts.reset_path_by(self.user, user)
        return Response({"url": request.build_absolute_uri(link)}, 201)


@extend_schema(tags=["members"])
class Invitations(View):
    serializer_class = InvitationSerializer

    @extend_schema(responses=InvitationSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """The invitations that are still open."""
        return self.page_of(accounts.open_invitations().filter(project=self.project(admin=True)))

    @extend_schema(responses={201: LinkSerializer}, examples=[ANNOTATOR])
    def post(self, request: Request, project_id: int) -> Response:
        """Make an invitation link."""
        project = self.project(admin=True)
        link = accounts.invite(project=project, **self.exact(InvitationSerializer))
        return Response({"url": request.build_absolute_uri(link)}, 201)


@extend_schema(tags=["members"])
class OneInvitation(View):
    serializer_class = InvitationSerializer

    def delete(self, request: Request, project_id: int, invitation_id: int) -> Response:
        """Withdraw an invitation."""
        accounts.withdraw(project=self.project(admin=True), invitation_id=invitation_id)
        return Response(status=204)
