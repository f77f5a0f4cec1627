"""Makes, limits and revokes API tokens."""

from contextlib import suppress
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import OperationalError
from django.db.models import QuerySet
from django.utils import timezone

from annotations.models import Token
from annotations.services.errors import Forbidden, NotFound, Refused

MOST_TOKENS = 200
NOTE_USE_EVERY = timedelta(hours=1)


def tokens_of(user: User) -> QuerySet[Token]:
    return Token.objects.filter(user=user)  # type: ignore[no-any-return]


def create(*, user: User, name: str, scope: str = Token.Scope.FULL) -> tuple[Token, str]:
    """Returns the token's row and its secret, which is not stored and cannot be shown again."""
    if tokens_of(user).count() >= MOST_TOKENS:
        raise Refused("too_many_tokens", f"A user may hold {MOST_TOKENS} tokens. Revoke one first.")
    token, secret = Token.objects.create(user=user, name=name, scope=scope)
    return token, secret


def revoke(*, user: User, token_id: int) -> None:
    deleted, _ = tokens_of(user).filter(pk=token_id).delete()
    if not deleted:
        raise NotFound("not_found", "There is no such token.")


def use(*, token: Token, for_prediction: bool) -> None:
    if token.scope != Token.Scope.FULL and not for_prediction:
        raise Forbidden("token_scope", "This token is limited to prediction.")
    now = timezone.now()
    if not token.last_used_at or now - token.last_used_at > NOTE_USE_EVERY:
        # A full disk must not stop reads.
        with suppress(OperationalError):
            Token.objects.filter(pk=token.pk).update(last_used_at=now)
