"""The caller's own API tokens."""

from typing import Any, cast

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.urls import path
from drf_spectacular.utils import OpenApiExample, extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotations.models import Token
from annotations.services import tokens


class TokenSerializer(serializers.ModelSerializer[Token]):
    starts_with = serializers.CharField(source="token_key", read_only=True)

    class Meta:
        model = Token
        fields = ["id", "name", "scope", "starts_with", "created", "last_used_at"]
        read_only_fields = ["last_used_at"]


class NewTokenSerializer(TokenSerializer):
    token = serializers.CharField(read_only=True, help_text="Shown this once.")

    class Meta(TokenSerializer.Meta):
        fields = [*TokenSerializer.Meta.fields, "token"]


class Tokens(generics.ListAPIView[Token]):
    """List your tokens, or make one."""

    serializer_class = TokenSerializer
    queryset = Token.objects.none()

    def get_queryset(self) -> QuerySet[Token]:
        return tokens.tokens_of(cast(User, self.request.user))

    @extend_schema(
        responses={201: NewTokenSerializer},
        examples=[
            OpenApiExample("For a bot", {"name": "Bot", "scope": "prediction"}, request_only=True)
        ],
    )
    def post(self, request: Request) -> Response:
        form = TokenSerializer(data=request.data)
        form.is_valid(raise_exception=True)
        token, secret = tokens.create(user=cast(User, request.user), **form.validated_data)
        answer: dict[str, Any] = {**TokenSerializer(token).data, "token": secret}
        return Response(answer, status=201, headers={"Cache-Control": "no-store"})


class OneToken(APIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, token_id: int) -> Response:
        """Revoke one of your tokens."""
        tokens.revoke(user=cast(User, request.user), token_id=token_id)
        return Response(status=204)


urlpatterns = [
    path("tokens/", Tokens.as_view(), name="tokens"),
    path("tokens/<int:token_id>/", OneToken.as_view(), name="token"),
]
