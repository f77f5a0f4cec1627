"""The web server: Django on waitress, which also runs on Windows."""

import ctypes
import errno
import ipaddress
import json
import socket
import sys
from contextlib import suppress
from typing import Any, cast

from django.conf import settings
from django.urls import get_resolver
from waitress.channel import HTTPChannel
from waitress.server import create_server
from waitress.task import ErrorTask

from annotations.api.errors import body
from annotations.services.errors import Refused
from labelr.server.application import make_application
from labelr.server.middleware import request_too_large

M_ARENA_MAX = -8


class JsonErrorTask(ErrorTask):
    """Gives the API's error shape to the requests that waitress refuses before Django sees them."""

    def execute(self) -> None:
        error = cast(Any, self.request).error
        code, message = "bad_request", f"{error.reason}: {error.body}"
        if error.code == 413:
            code, message = "too_large", request_too_large().message
        elif error.code == 500:
            code = "internal_error"
        content = json.dumps(body(code, message)).encode()
        self.status, self.content_length = f"{error.code} {error.reason}", len(content)
        self.response_headers = [("Content-Type", "application/json"), ("Connection", "close")]
        self.close_on_finish = True
        self.write(content)


class Channel(HTTPChannel):
    error_task_class = JsonErrorTask


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise Refused(
                "port_in_use",
                f"Port {port} is in use. Labelr may be running already; "
                "if not, choose another port with --port.",
            ) from None
        raise Refused(
            "cannot_listen", f"Cannot listen on {host}, port {port}: {error.strerror}."
        ) from None


def address(listener: socket.socket) -> str:
    """What to type into a browser, before any path."""
    if settings.PUBLIC_URL:
        return settings.PUBLIC_URL
    host, port = listener.getsockname()[:2]
    if ipaddress.ip_address(host).is_unspecified:
        host = "[::1]" if ":" in host else "127.0.0.1"
    elif ":" in host:
        host = f"[{host}]"
    return f"http://{host}:{port}"


def is_local(listener: socket.socket) -> bool:
    return ipaddress.ip_address(listener.getsockname()[0]).is_loopback


def share_one_heap() -> None:
    """glibc gives each thread a heap, and each would keep the memory of its largest replay."""
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "mallopt"):
        libc.mallopt(M_ARENA_MAX, 1)


def connection_limit() -> int:
    """A browser keeps six connections open, and each is an open file."""
    if sys.platform == "win32":
        return 480  # select() watches 512.
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 < soft < 1024:  # macOS starts with 256.
        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (1024, hard))
    return 900


def server(listener: socket.socket, threads: int) -> Any:
    if not is_local(listener) and not settings.PUBLIC_URL:
        # Colleagues may know this machine by any name. No link is ever mailed, so a forged
        # Host header misleads only its sender.
        settings.ALLOWED_HOSTS = ["*"]
    else:
        settings.ALLOWED_HOSTS.append(listener.getsockname()[0])
    application = make_application()
    share_one_heap()
    _ = get_resolver().reverse_dict  # Imports every view, which a first request would wait for.
    made: Any = create_server(
        application,
        sockets=[listener],
        threads=threads,
        ident="Labelr",
        connection_limit=connection_limit(),
        asyncore_use_poll=sys.platform == "linux",
        recv_bytes=2**18,
        outbuf_high_watermark=2**20,  # What a slow download may hold in memory.
        max_request_body_size=settings.MAX_REQUEST_BYTES,
        clear_untrusted_proxy_headers=False,  # The application decides whether to believe them.
    )
    made.channel_class = Channel
    return made
