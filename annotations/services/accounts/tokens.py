"""Makes, limits and revokes API tokens."""

from contextlib import suppress
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import OperationalError, transaction
from django.db.models import QuerySet
from django.utils import timezone
from knox import crypto
from knox.settings import CONSTANTS

from annotations.models import Token
from annotations.services.errors import Forbidden, NotFound, Refused

MOST_TOKENS = 200
NOTE_USE_EVERY = timedelta(hours=1)


def tokens_of(user: User) -> QuerySet[Token]:
    return Token.objects.filter(user=user)  # type: ignore[no-any-return]


def create(
    *, user: User, name: str, scope: str = Token.Scope.FULL, secret: str = ""
) -> tuple[Token, str]:
    """Returns the token's row and its secret, which is not stored and cannot be shown again.

    Given a `secret` that it has had before, it makes no second token.
    """
    secret = secret or crypto.create_token_string()
    digest = crypto.hash_token(secret)
    if tokens_of(user).exclude(digest=digest).count() >= MOST_TOKENS:
        raise Refused("too_many_tokens", f"A user may hold {MOST_TOKENS} tokens. Revoke one first.")
    fields = {"name": name, "scope": scope, "token_key": secret[: CONSTANTS.TOKEN_KEY_LENGTH]}
    return tokens_of(user).get_or_create(fields, user=user, digest=digest)[0], secret


def revoke(*, user: User, token_id: int) -> None:
    deleted, _ = tokens_of(user).filter(pk=token_id).delete()
    if not deleted:
        raise NotFound("not_found", "You have no such token. It may be revoked already.")


def use(*, token: Token, for_prediction: bool) -> None:
    if token.scope != Token.Scope.FULL and not for_prediction:
        raise Forbidden("token_scope", "This token is limited to prediction.")
    now = timezone.now()
    if not token.last_used_at or now - token.last_used_at > NOTE_USE_EVERY:
        # A full disk must not stop reads.
        with suppress(OperationalError), transaction.atomic():
            Token.objects.filter(pk=token.pk).update(last_used_at=now)
