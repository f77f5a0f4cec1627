"""Django's WSGI application, told what the proxy in front of it knows."""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.apps import apps
from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler


def static_version() -> str:
    """From the files' content, so that every host of one release agrees on it."""
    folder = Path(apps.get_app_config("frontend").path, "static")
    content = b"".join(file.read_bytes() for file in sorted(folder.rglob("*")) if file.is_file())
    return hashlib.sha256(content).hexdigest()[:10]


def believe_proxy(request: WSGIEnvironment) -> None:
    """Of each list, only the last entry is the proxy's own: a client can send the others."""
    scheme, address = (
        request.get(f"HTTP_X_FORWARDED_{name}", "").rpartition(",")[2].strip()
        for name in ("PROTO", "FOR")
    )
    if scheme in ("http", "https"):
        request["wsgi.url_scheme"] = scheme
    if address:
        request["REMOTE_ADDR"] = address


def drop_prefix(request: WSGIEnvironment, prefix: str) -> None:
    """Some proxies take the sub-path off a request, and some leave it on."""
    path = request.get("PATH_INFO", "")
    if f"{path}/".startswith(f"{prefix}/"):
        request["PATH_INFO"] = path.removeprefix(prefix)


def make_application() -> WSGIApplication:
    # Browsers may then keep the files, and never mix the modules of two releases.
    settings.STATIC_URL += f"{static_version()}/"
    django = WSGIHandler()

    def application(request: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        if settings.HTTPS:
            believe_proxy(request)
        if settings.FORCE_SCRIPT_NAME:
            drop_prefix(request, settings.FORCE_SCRIPT_NAME)
        return django(request, start)

    return application
