"""How the agreement pages show a value."""

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString

from annotations import agreement
from annotations.agreement import Estimate, documents
from annotations.agreement.reports import Section
from annotations.agreement.units import Unit
from annotations.models import StoredList
from frontend.agreement_figures import two_places

register = template.Library()
register.filter("two_places", two_places)


@register.filter
def estimate(value: Estimate) -> SafeString:
    if value.value is None:
        return format_html('<span class="undefined" title="{}">undefined</span>', value.reason)
    if not value.interval:
        return format_html("{}", two_places(value.value))
    numbers = map(two_places, (value.value, *value.interval))
    return format_html('{} <small class="interval" title="95% interval">{} to {}</small>', *numbers)


@register.filter
def band_chip(kappa: float | None) -> str:
    if kappa is None:
        return ""
    tone = "danger" if round(kappa, 2) <= 0.4 else "warn" if round(kappa, 2) <= 0.6 else "ok"
    return format_html('<span class="chip {}">{}</span>', tone, agreement.band(kappa))


@register.filter
def list_title(stored: StoredList, hide_names: bool) -> str:
    player = f"Player {stored.player}" if hide_names else stored.name
    return f"{player} on {stored.replay.map_name}"


@register.filter
def share(value: float | None) -> str:
    return "" if value is None else f"{value:.1%}"


@register.filter
def measure(row: object, name: str) -> Estimate:
    value: Estimate = getattr(row, name)
    return value


@register.filter
def has_one_label(section: Section) -> bool:
    """Whether only the kappa over all seconds is defined, as for episodes of a single label."""
    return section.fleiss_kappa.value is None and section.whole_game_kappa.value is not None


@register.filter
def f1_title(unit: Unit) -> str:
    return unit.measures[unit.f1]


@register.filter
def basis_name(basis: str) -> str:
    return documents.BASIS_NAMES[basis]


@register.filter
def basis_note(basis: str) -> str:
    return documents.BASIS_NOTES[basis]
