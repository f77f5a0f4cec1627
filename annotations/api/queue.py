"""The queue, assignments, and giving up blind work."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.api.base import LAYER, View
from annotations.api.draft_shapes import AnnotationSerializer
from annotations.services.annotation import assignments, gate, queue


def _ids() -> serializers.ListField:
    one = serializers.IntegerField(min_value=1, max_value=2**53)
    return serializers.ListField(child=one, min_length=1, max_length=assignments.MAX_ASSIGNED)


class AssignmentSerializer(serializers.Serializer[Any]):
    list_ids = _ids()
    user_ids = _ids()
    blank = serializers.BooleanField(default=False, help_text="Start without a pre-label.")


class AssignedSerializer(serializers.Serializer[Any]):
    assigned = serializers.IntegerField()


class WaitingSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    list = serializers.IntegerField(source="task.stored_list_id")
    annotator = serializers.CharField(source="author.username")
    edited = serializers.BooleanField(help_text="Whether they have begun.")


class WithdrawalSerializer(serializers.Serializer[Any]):
    ids = _ids()


class WithdrawnSerializer(serializers.Serializer[Any]):
    withdrawn = serializers.IntegerField()


class SightingsSerializer(serializers.Serializer[Any]):
    tasks = _ids()


@extend_schema(tags=["annotating"], parameters=[LAYER])
class NextList(View):
    layered = True
    serializer_class = AnnotationSerializer

    @extend_schema(request=None, responses={200: AnnotationSerializer, 204: None})
    def post(self, request: Request, project_id: int) -> Response:
        """Your unfinished or assigned work, else a new claim. 204 if none is waiting."""
        annotation = queue.next_annotation(layer=self.layer(self.project()), user=self.user)
        return self.show(annotation) if annotation else Response(status=204)


@extend_schema(tags=["annotating"], parameters=[LAYER])
class Assignments(View):
    layered = True
    serializer_class = WaitingSerializer

    @extend_schema(responses=WaitingSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """The assignments that are still to be submitted. For admins."""
        return self.page_of(assignments.waiting(self.layer(self.project(admin=True))))

    @extend_schema(request=AssignmentSerializer, responses={201: AssignedSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Put lists at the front of people's queues, for a first or another pass. For admins."""
        layer = self.layer(self.project(admin=True))
        count = assignments.assign(layer=layer, **self.exact(AssignmentSerializer))
        return Response({"assigned": count}, 201)


@extend_schema(tags=["annotating"], parameters=[LAYER])
class Withdrawal(View):
    layered = True

    @extend_schema(request=WithdrawalSerializer, responses=WithdrawnSerializer)
    def post(self, request: Request, project_id: int) -> Response:
        """Withdraw assignments. Drafts and submissions stay. For admins."""
        layer = self.layer(self.project(admin=True))
        count = assignments.withdraw(layer=layer, **self.exact(WithdrawalSerializer))
        return Response({"withdrawn": count})


@extend_schema(tags=["annotating"])
class Sightings(View):
    @extend_schema(request=SightingsSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        """Agree that your unfinished work on these tasks stays out of agreement.

        Send the `details` of a 409 `would_void_work`, and then repeat the call that was refused.
        """
        gate.give_up(self.user, self.exact(SightingsSerializer)["tasks"])
        return Response(status=204)
