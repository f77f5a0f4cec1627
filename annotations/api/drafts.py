"""Annotate a list: open it, save, submit, skip, and go back to an earlier submission."""

from typing import Any, cast

from django.contrib.auth.models import User
from django.urls import path
from drf_spectacular.utils import OpenApiExample, extend_schema
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotations.api.draft_shapes import (
    AdjudicationSerializer,
    AnnotationSerializer,
    PastSubmissionSerializer,
    RestoreSerializer,
    SavedSerializer,
    SaveSerializer,
    Shape,
    SkipSerializer,
)
from annotations.models import Submission
from annotations.services import access, adjudication, drafts, opening

TAGS = ["annotating"]
WHOLE = OpenApiExample(
    "The whole list, with labels by name",
    {
        "version": 1,
        "segments": [
            {"start": 0, "end": 3, "label": "TRAIN"},
            {"start": 3, "end": 5, "label": "MINE"},
        ],
    },
    request_only=True,
)
PART = OpenApiExample(
    "One segment and a comment",
    {
        "version": 2,
        "within": [[3, 5]],
        "segments": [{"start": 3, "end": 5, "label": "RALLY POINT"}],
        "comments": [{"action": 3, "text": "The Command Center is selected."}],
    },
    request_only=True,
)


def _given(shape: type[Shape], request: Request) -> dict[str, Any]:
    serializer = shape(data=request.data)
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)


@extend_schema(tags=TAGS)
class OpenView(APIView):
    @extend_schema(operation_id="open_annotation", request=None, responses=AnnotationSerializer)
    def post(self, request: Request, list_id: int) -> Response:
        """Your working copy of a list. A new one holds the pre-label, or nothing if it is blind."""
        stored_list = access.list_for(request.user, list_id)
        annotation = opening.open_annotation(stored_list=stored_list, user=cast(User, request.user))
        return Response(AnnotationSerializer(annotation).data)


@extend_schema(tags=TAGS)
class AdjudicateView(APIView):
    @extend_schema(operation_id="open_adjudication", request=None, responses=AdjudicationSerializer)
    def post(self, request: Request, list_id: int) -> Response:
        """For admins: a list's submissions, their disputes, and a working copy to submit as gold.

        What you submit for this list as an annotator afterwards stays out of agreement.
        """
        stored_list = access.list_for(request.user, list_id, admin=True)
        user = cast(User, request.user)
        opened = adjudication.open_adjudication(stored_list=stored_list, user=user)
        return Response(AdjudicationSerializer(opened).data)


@extend_schema(tags=TAGS)
class AnnotationView(APIView):
    @extend_schema(operation_id="read_annotation", responses=AnnotationSerializer)
    def get(self, request: Request, annotation_id: int) -> Response:
        """One of your own working copies."""
        annotation = drafts.annotation_for(request.user, annotation_id)
        return Response(AnnotationSerializer(annotation).data)

    @extend_schema(
        operation_id="save_annotation",
        request=SaveSerializer,
        responses=SavedSerializer,
        examples=[WHOLE, PART],
    )
    def patch(self, request: Request, annotation_id: int) -> Response:
        """Save a draft, which may have gaps. A stale `version` gets 409 and changes nothing."""
        annotation = drafts.annotation_for(request.user, annotation_id)
        given = _given(SaveSerializer, request)
        version = given.pop("version")
        drafts.save(annotation=annotation, version=version, patch=drafts.Patch(**given))
        return Response(SavedSerializer(annotation).data)


@extend_schema(tags=TAGS)
class SubmitView(APIView):
    @extend_schema(
        operation_id="submit_annotation",
        request=SaveSerializer,
        responses=PastSubmissionSerializer,
        examples=[WHOLE, OpenApiExample("As it was saved", {"version": 3}, request_only=True)],
    )
    def post(self, request: Request, annotation_id: int) -> Response:
        """Save any changes and submit. Every action needs a label, or nothing is changed."""
        annotation = drafts.annotation_for(request.user, annotation_id)
        given = _given(SaveSerializer, request)
        version = given.pop("version")
        made = drafts.submit(annotation=annotation, version=version, patch=drafts.Patch(**given))
        return Response(PastSubmissionSerializer(made).data)


@extend_schema(tags=TAGS)
class SkipView(APIView):
    @extend_schema(
        operation_id="skip_annotation",
        request=SkipSerializer,
        responses=SavedSerializer,
        examples=[OpenApiExample("Skip", {"reason": "The player left."}, request_only=True)],
    )
    def post(self, request: Request, annotation_id: int) -> Response:
        """Give the list back to the queue, for others. Your draft is kept."""
        annotation = drafts.annotation_for(request.user, annotation_id)
        drafts.skip(annotation=annotation, **_given(SkipSerializer, request))
        return Response(SavedSerializer(annotation).data)


@extend_schema(tags=TAGS, operation_id="annotation_history")
class HistoryView(ListAPIView[Submission]):
    """Your submissions of this list, newest first. For an adjudication, every gold version."""

    serializer_class = PastSubmissionSerializer
    filter_backends = ()

    def get_queryset(self) -> Any:
        annotation = drafts.annotation_for(self.request.user, self.kwargs["annotation_id"])
        return drafts.history(annotation).select_related("author")


@extend_schema(tags=TAGS)
class RestoreView(APIView):
    @extend_schema(
        operation_id="restore_annotation",
        request=RestoreSerializer,
        responses=AnnotationSerializer,
        examples=[OpenApiExample("Restore", {"version": 7, "submission": 12}, request_only=True)],
    )
    def post(self, request: Request, annotation_id: int) -> Response:
        """Put an earlier submission's segments in the draft. They count once you submit."""
        annotation = drafts.annotation_for(request.user, annotation_id)
        given = _given(RestoreSerializer, request)
        drafts.restore(
            annotation=annotation, version=given["version"], submission_id=given["submission"]
        )
        return Response(AnnotationSerializer(annotation).data)


ONE = "annotations/<int:annotation_id>/"
urlpatterns = [
    path("lists/<int:list_id>/annotation/", OpenView.as_view(), name="annotation-open"),
    path("lists/<int:list_id>/adjudication/", AdjudicateView.as_view(), name="adjudication"),
    path(ONE, AnnotationView.as_view(), name="annotation"),
    path(f"{ONE}submit/", SubmitView.as_view(), name="annotation-submit"),
    path(f"{ONE}skip/", SkipView.as_view(), name="annotation-skip"),
    path(f"{ONE}history/", HistoryView.as_view(), name="annotation-history"),
    path(f"{ONE}restore/", RestoreView.as_view(), name="annotation-restore"),
]
