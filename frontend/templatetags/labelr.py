"""Template tags and filters that several pages share."""

from typing import Any

from django import template
from django.template.defaultfilters import stringfilter
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString

from annotations import replays
from annotations.analysis.measures import Measure, Unit
from annotations.services import access
from annotations.services.markdown import as_html
from annotations.services.players import own
from frontend.queries import conditions, counted
from frontend.requests import layer_url
from models_ml.reports import model_title

register = template.Library()
register.filter("clock", replays.clock)
register.filter("labels_counted", counted)
register.filter("markdown", as_html)
register.filter("model_title", stringfilter(model_title))
register.inclusion_tag("questions/_conditions.html")(conditions)

# Title, URL name, whether only admins see it.
GAME_LINKS = [
    ("Replays", "library", False),
    ("Players", "players", False),
    ("Compare", "compare", False),
    ("Openings", "openings", False),
]
ANNOTATION_LINKS = [
    ("Progress", "progress", True),
    ("Guide", "guide", False),
    ("Agreement", "agreement", True),
    ("Models", "models", True),
    ("Export and import", "transfer", False),
]
SETTINGS_LINKS = [("Settings", "settings", True)]
ACCOUNT_LINKS = [
    ("Jobs", "jobs"),
    ("API tokens", "tokens"),
    ("API reference", "api:docs"),
    ("Change password", "password-change"),
]
MODES = {
    "team": "Team game",
    "ffa": "Free-for-all",
    "archon": "Archon mode",
    "computer": "Versus AI",
    "solo": "Solo",
    "arcade": "Arcade",
    "coop": "Co-op",
}
SOURCES = {
    "gold": "adjudicated",
    "submission": "submitted",
    "rules": "the rules",
    "starter": "the starter model",
}


@register.inclusion_tag("_top_bar.html", takes_context=True)
def top_bar(context: template.Context) -> dict[str, Any]:
    user, project = context.get("user"), context.get("project")
    if not (user and user.is_authenticated):
        return {}
    admin = project and access.is_admin(user, project)
    games, annotation, settings = (
        [
            (title, reverse(name, args=[project.id]))
            for title, name, admins_only in group
            if project and (admin or not admins_only)
        ]
        for group in (GAME_LINKS, ANNOTATION_LINKS, SETTINGS_LINKS)
    )
    if project and own.handle_of(user, project):
        games.insert(0, ("My games", reverse("my-games", args=[project.id])))
    last = [*settings, ("Try a replay", reverse("try"))]
    path = context["request"].path
    below = [link for link in (*games, *annotation, *last) if path.startswith(link[1])]
    # A page outside the project's addresses may name its `section`.
    here = context.get("section") or max(below, key=lambda link: len(link[1]), default=[""])[0]
    annotating = here in dict(annotation)
    if annotating and project and (layer := context.get("layer")):
        annotation = [
            (title, layer_url(name, project.id, layer))
            for title, name, admins_only in ANNOTATION_LINKS
            if admin or not admins_only
        ]
    return {
        "user": user,
        "project": project,
        "projects": access.projects_of(user)[:30],
        "links": [*games, *[("Annotation", href) for _, href in annotation[:1]], *last],
        "current": "Annotation" if annotating else here,
        "inner_links": annotation if annotating else [],
        "inner": here,
        "account_links": [(title, reverse(name)) for title, name in ACCOUNT_LINKS],
    }


@register.filter
def mode_title(mode: str) -> str:
    """A game's mode in words. A matchup, such as "PvZ" or "2v2", stays as it is."""
    return MODES.get(mode, mode)


@register.filter
def patch(version: str) -> str:
    """A version without its build number."""
    return ".".join(version.split(".")[:3])


@register.filter
def source_title(source: str) -> str:
    """Whose labels or estimates these are, in words."""
    return SOURCES.get(source) or model_title(source)


@register.filter
def measured(value: float, unit: Unit) -> str:
    return Measure("", "", unit).shown(value)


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
