"""What wraps every request: its log line and metrics, the probes, and errors that explain."""

import logging
import re
import sys
import time
from collections.abc import Callable
from http import HTTPStatus

from django.conf import settings
from django.core.exceptions import DisallowedHost, RequestDataTooBig
from django.core.signals import got_request_exception
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.urls import reverse
from django_htmx.http import HttpResponseClientRefresh

from annotations.api.errors import body
from annotations.services.errors import NotFound, Refused, TooLarge
from annotations.services.ops import health, metrics
from annotations.services.outages import as_outage
from labelr.server import first_start

log = logging.getLogger("labelr.requests")

Handler = Callable[[HttpRequest], HttpResponse]
METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}
PLAIN_ERRORS = {
    400: ("bad_request", "The request is malformed."),
    404: ("not_found", "There is no such address. The API is listed at /api/v1/docs/."),
    500: ("internal_error", "Labelr met a fault of its own. The server's log has more."),
}


def observe(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        started = time.perf_counter()
        response = get_response(request)
        seconds = time.perf_counter() - started
        # The route's pattern, never the path: one-time links hold their secret there.
        route = f"/{request.resolver_match.route}" if request.resolver_match else "other"
        method = request.method if request.method in METHODS else "other"
        metrics.REQUESTS.labels(method, route, response.status_code).observe(seconds)
        if not request.path_info.startswith(("/healthz", "/static/")):
            fields = {"method": method, "route": route, "status": response.status_code}
            fields |= {"ms": round(seconds * 1000), "address": request.META.get("REMOTE_ADDR", "")}
            log.info("Request", extra=fields)
        return response

    return middleware


def answer_probes(get_response: Handler) -> Handler:
    """Before the host and HTTPS rules, because a probe calls a container by its bare address."""

    def middleware(request: HttpRequest) -> HttpResponse:
        match request.path_info.removesuffix("/"):
            case "/healthz":
                compiling = {"compiling": first_start.progress} if first_start.progress else {}
                return JsonResponse({"status": "ok", **compiling})
            case "/healthz/ready":
                status, checks = health.readiness()
                code = 503 if status == "down" else 200
                return JsonResponse({"status": status, "checks": checks}, status=code)
        return get_response(request)

    return middleware


@receiver(got_request_exception)
def note_outage(request: HttpRequest | None = None, **_: object) -> None:
    """A signal, because middleware is not shown what other middleware raises."""
    if request and (error := sys.exception()):
        request.META["labelr.outage"] = as_outage(error)


def explain(request: HttpRequest, error: Refused, status: int | None = None) -> HttpResponse:
    status = status or error.status
    if request.path_info.startswith("/api/"):
        return JsonResponse(body(error.code, error.message), status=status)
    # Without the request, whose user would be read from a database that may be down.
    return HttpResponse(render_to_string("refused.html", {"error": error}), status=status)


def request_too_large() -> Refused:
    limit = settings.MAX_REQUEST_BYTES >> 30
    return TooLarge("too_large", f"A request may hold at most {limit} GB.")


def malformed(request: HttpRequest) -> Refused | None:
    try:
        request.get_host()
    except DisallowedHost:
        return Refused("unknown_host", "Labelr does not answer to this name. Set LABELR_URL to it.")
    length = str(request.META.get("CONTENT_LENGTH", ""))
    if length.isdecimal() and int(length[:20]) > settings.MAX_REQUEST_BYTES:
        return request_too_large()
    typed = [request.path_info, request.META.get("QUERY_STRING", "")]
    if request.content_type == "application/x-www-form-urlencoded":
        try:
            typed.append(request.body.decode("latin-1"))
        except RequestDataTooBig:
            return TooLarge("too_large", "This form holds too much data.")
    if any("\0" in text or "%00" in text for text in typed):  # PostgreSQL cannot store it.
        message = "An address or form may hold no NUL character. Send a file as multipart/form-data"
        return Refused("bad_request", f"{message}, as with `curl -F replay=@FILE`.")
    if re.search(r"/\d{19,}/", request.path_info):  # SQLite raises for an id that it cannot hold.
        return NotFound("not_found", "Nothing has such a large id.")
    return None


def explain_errors(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        if problem := malformed(request):
            return explain(request, problem)
        response = get_response(request)
        status = response.status_code
        if outage := request.META.get("labelr.outage"):
            response = explain(request, outage)
            response["Retry-After"] = 5
        elif status == 301 and request.method not in ("GET", "HEAD"):
            response.status_code = 308  # A client would follow 301 with a GET, and lose its body.
        elif status == 302 and "HX-Request" in request.headers and is_to_login(response):
            response = HttpResponseClientRefresh()  # Else htmx puts the login page in a panel.
        elif status >= 400 and request.path_info.startswith("/api/") and not is_json(response):
            known = HTTPStatus(status)
            code, message = PLAIN_ERRORS.get(status, (known.name.lower(), f"{known.description}."))
            response = explain(request, Refused(code, message), status)
        return response

    return middleware


def is_to_login(response: HttpResponse) -> bool:
    return response["Location"].startswith(reverse("login"))


def is_json(response: HttpResponse) -> bool:
    return "json" in response.get("Content-Type", "")


def locked_out(request: HttpRequest, *_: object) -> HttpResponse:
    error = Refused("throttled", "Too many failed logins. Wait five minutes and try again.")
    response = explain(request, error, 429)
    response["Retry-After"] = 300
    return response
