"""Forms that make a secret, such as a token: each makes one, however often it is sent.

The form holds a random value, from which the secret is derived. The answer is a redirect, and the
page after it shows the secret once.
"""

import secrets

from django.http import HttpRequest
from django.utils.crypto import salted_hmac


def new_nonce() -> str:
    return secrets.token_urlsafe(16)


def nonce_of(request: HttpRequest) -> str:
    return request.POST.get("nonce", "")[:64] or new_nonce()


def secret(request: HttpRequest, nonce: str, purpose: str) -> str:
    """64 hexadecimal digits, which nobody can choose or foresee."""
    value = f"{request.user.pk}/{request.path}/{nonce}"
    return salted_hmac(f"labelr.one-time.{purpose}", value, algorithm="sha256").hexdigest()


def show_next(request: HttpRequest, **made: str) -> None:
    request.session["made"] = {"path": request.path, **made}


def to_show(request: HttpRequest) -> dict[str, str]:
    made: dict[str, str] = request.session.get("made", {})
    if made.get("path") != request.path:
        return {}
    del request.session["made"]
    return made
