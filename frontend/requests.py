"""What the page views share in handling a request."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import cast

from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.urls import reverse

from annotations.models import Layer, Project
from annotations.models.layers import ACTIONS
from annotations.services import access
from annotations.services.errors import Forbidden, NotFound, Refused
from annotations.services.projects import layers


def person(request: HttpRequest) -> User:
    """The user of a page that needs a login."""
    return cast(User, request.user)


def layer_in(request: HttpRequest, project: Project) -> Layer:
    """The one that the form or the address names; by default, `actions`."""
    return layers.named(project, request.POST.get("layer") or request.GET.get("layer", ""))


def opens_first_layer(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Send a visit that names no layer to the first that is switched on.

    It redirects, so that the page's forms, which post to its address, act on the layer shown.
    """

    @wraps(view)
    def page(request: HttpRequest, project_id: int, **named: str) -> HttpResponse:
        if request.method == "GET" and not named and not request.GET.get("layer"):
            first = access.project_for(request.user, project_id).layers.filter(queued=True).first()
            if first and first.name != ACTIONS:
                query = request.GET.copy()
                query["layer"] = first.name
                return redirect(f"{request.path}?{query.urlencode()}")
        return view(request, project_id, **named)

    return page


def name_in_url(layer: Layer) -> str:
    """The layer's name, or "" if every address means this layer without it."""
    return "" if layer.name == ACTIONS and layer.queued else layer.name


def layer_url(name: str, target: int, layer: Layer) -> str:
    """The address of a page about a project or a list, for this layer."""
    return reverse(name, args=[target]) + (name_in_url(layer) and f"?layer={layer.name}")


@contextmanager
def explained(request: HttpRequest, worded: Callable[[str], str] = str) -> Iterator[None]:
    """Show a refusal that the person can fix as a message, and go on to show the page."""
    try:
        yield
    except (Forbidden, NotFound):
        raise
    except Refused as refusal:
        messages.error(request, worded(refusal.message))


def numbers(values: QueryDict, name: str) -> list[int]:
    """The ids that a form sent under this name."""
    return [int(text) for text in values.getlist(name) if text.isdecimal() and len(text) < 18]


def number(values: QueryDict, name: str) -> int:
    """The id that a form sent under this name, or 0, which names nothing."""
    return next(iter(numbers(values, name)), 0)
