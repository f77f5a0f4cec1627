"""The caller's own API tokens."""

from typing import Any

from drf_spectacular.utils import OpenApiExample, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.api.base import View
from annotations.models import Token
from annotations.services.accounts import tokens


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


class Tokens(View):
    serializer_class = TokenSerializer
    queryset = Token.objects.none()

    @extend_schema(operation_id="tokens_list", responses=serializer_class(many=True))
    def get(self, request: Request) -> Response:
        """Your tokens."""
        return self.page_of(tokens.tokens_of(self.user))

    @extend_schema(
        responses={201: NewTokenSerializer},
        examples=[
            OpenApiExample("For a bot", {"name": "Bot", "scope": "prediction"}, request_only=True)
        ],
    )
    def post(self, request: Request) -> Response:
        """Make a token. Its secret is shown only in this answer."""
        token, secret = tokens.create(user=self.user, **self.exact(TokenSerializer))
        answer: dict[str, Any] = {**TokenSerializer(token).data, "token": secret}
        return Response(answer, status=201, headers={"Cache-Control": "no-store"})


class OneToken(View):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, token_id: int) -> Response:
        """Revoke one of your tokens."""
        tokens.revoke(user=self.user, token_id=token_id)
        return Response(status=204)
