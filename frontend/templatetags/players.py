"""Template tags of the players' pages."""

from typing import Any

from django import template

from annotations.services.players import own
from frontend.players.lesson import controls_of

register = template.Library()
register.simple_tag(controls_of)


@register.inclusion_tag("players/_is_it_you.html", takes_context=True)
def is_it_you(context: template.Context) -> dict[str, Any]:
    """Asks, until it is answered, whether the player of most of the games is the member."""
    project = context["project"]
    found = own.candidates(context["user"], project)
    return {"project": project, "candidates": found, "csrf_token": context["csrf_token"]}


@register.filter
def curve_points(curve: bytes | memoryview) -> str:
    """Win chances in percent, as the points of a line in a square of 100."""
    last = max(len(curve) - 1, 1)
    return " ".join(f"{100 * i / last:.1f},{100 - chance}" for i, chance in enumerate(bytes(curve)))
