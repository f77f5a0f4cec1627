"""Template tags and filters that several pages share."""

from typing import Any

from django import template
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString

from annotations import replays
from annotations.services.accounts import access
from annotations.services.markdown import as_html

register = template.Library()

# Title, URL name, whether only admins see it.
PROJECT_LINKS = [
    ("Replays", "library", False),
    ("Guide", "guide", False),
    ("Progress", "progress", True),
    ("Agreement", "agreement", True),
    ("Models", "models", True),
    ("Data", "transfer", False),
    ("Settings", "settings", True),
]
ACCOUNT_LINKS = [
    ("Jobs", "jobs"),
    ("API tokens", "tokens"),
    ("API reference", "api:docs"),
    ("Change password", "password-change"),
]


@register.inclusion_tag("_top_bar.html", takes_context=True)
def top_bar(context: template.Context) -> dict[str, Any]:
    user, project = context.get("user"), context.get("project")
    if not (user and user.is_authenticated):
        return {}
    links = []
    if project:
        admin = access.is_admin(user, project)
        links = [
            (title, reverse(name, args=[project.id]))
            for title, name, admins_only in PROJECT_LINKS
            if admin or not admins_only
        ]
    links.append(("Try a replay", reverse("try")))
    path = context["request"].path
    here = max((href for _, href in links if path.startswith(href)), key=len, default=None)
    return {
        "user": user,
        "project": project,
        "projects": access.projects_of(user)[:30],
        "links": [(title, href, href == here) for title, href in links],
        "account_links": [(title, reverse(name)) for title, name in ACCOUNT_LINKS],
    }


@register.filter
def clock(seconds: float) -> str:
    return replays.clock(seconds)


@register.filter
def moment_title(kind: str) -> str:
    return kind.replace("-", " ").capitalize()


@register.filter
def league_name(league: int | None) -> str:
    return replays.league_name(league) or ""


@register.filter
def swatch(colour: str) -> SafeString:
    """A square of a label's colour. It is an SVG because the CSP forbids style attributes."""
    return format_html(
        '<svg class="swatch" aria-hidden="true"><rect width="10" height="10" fill="{}"/></svg>',
        colour,
    )


@register.filter
def markdown(text: str) -> SafeString:
    return as_html(text)
