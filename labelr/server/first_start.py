"""How far the web server is with compiling, for the pages and for `/healthz`."""

from typing import TypedDict

from django.http import HttpRequest


class Progress(TypedDict):
    name: str
    step: int
    steps: int


progress: Progress | None = None


def context(request: HttpRequest) -> dict[str, object]:
    return {"compiling": progress}
