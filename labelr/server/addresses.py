"""Answers the requests that reach Labelr by another address than its public one."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.middleware.csrf import REASON_BAD_ORIGIN, REASON_BAD_REFERER
from django.utils.cache import add_never_cache_headers
from django.views import csrf

from annotations.services.errors import Forbidden, Refused
from labelr.server.middleware import Handler, explain

WRONG_ORIGIN = tuple(text.partition("%s")[0] for text in (REASON_BAD_ORIGIN, REASON_BAD_REFERER))


def require_https(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        if not settings.HTTPS or request.is_secure():
            return get_response(request)
        public = f"https://{request.get_host().lower()}" == settings.PUBLIC_ORIGIN
        if public and "X-Forwarded-Proto" not in request.headers:  # It would redirect for ever.
            message = "LABELR_URL is an https address, so the proxy in front of Labelr must send "
            return explain(request, Refused("bad_proxy", f"{message}X-Forwarded-Proto: https."))
        # Not for good: a browser would go on redirecting after the setting is gone.
        to = settings.PUBLIC_ORIGIN + request.get_full_path()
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
    known = settings.PUBLIC_ORIGIN or f"{request.scheme}://{request.get_host()}"
    message = (
        f"This form came from {origin}, but Labelr knows itself as {known}. If you reach it "
        "through a tunnel or a proxy of your own, set LABELR_URL to the address that people open."
    )
    return explain(request, Forbidden("wrong_origin", message))
