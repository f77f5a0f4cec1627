"""Answers the requests that reach Labelr by another address than its public one."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.middleware.csrf import REASON_BAD_ORIGIN, REASON_BAD_REFERER
from django.utils.cache import add_never_cache_headers
from django.views import csrf

from annotations.services.errors import Forbidden
from labelr.server.middleware import Handler, explain

WRONG_ORIGIN = tuple(text.partition("%s")[0] for text in (REASON_BAD_ORIGIN, REASON_BAD_REFERER))


def require_https(get_response: Handler) -> Handler:
    """Ahead of Django's permanent redirect, which browsers keep after the setting is gone."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if not settings.SECURE_SSL_REDIRECT or request.is_secure():
            return get_response(request)
        to = settings.PUBLIC_URL + request.get_full_path()
        response = HttpResponseRedirect(to, preserve_request=True)
        add_never_cache_headers(response)
        return response

    return middleware


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Tells a page at the wrong address from a form that has gone stale."""
    if not reason.startswith(WRONG_ORIGIN):
        return csrf.csrf_failure(request, reason)
    origin = request.headers.get("Origin", "null")
    origin = "another address" if origin == "null" else origin
    known = settings.PUBLIC_URL or f"{request.scheme}://{request.get_host()}"
    message = (
        f"This form came from {origin}, but Labelr knows itself as {known}. If you reach it "
        "through a tunnel or a proxy of your own, set LABELR_URL to the address that people open."
    )
    return explain(request, Forbidden("wrong_origin", message))
