"""A line the size of a word, for a table's cell."""

from collections.abc import Sequence

from django.utils.safestring import SafeString, mark_safe

from frontend.charts.axes import Scale
from frontend.charts.svg import tag

WIDTH, HEIGHT = 72, 18


def sparkline(values: Sequence[float], rule: float) -> SafeString:
    """`rule` is where an upright line stands, from 0 to 1. The table must give the figures."""
    x, y = Scale(0, len(values) - 1, 1, WIDTH - 1), Scale(min(values), max(values), HEIGHT - 2, 2)
    points = " ".join(f"{x(i):.1f},{y(value):.1f}" for i, value in enumerate(values))
    parts = tag("path", d=f"M{1 + rule * (WIDTH - 2):.0f} 0v{HEIGHT}", stroke_opacity=0.3)
    parts += tag("polyline", points=points, stroke_width=1.5, stroke_linejoin="round")
    look = {"fill": "none", "stroke": "currentColor", "aria_hidden": "true", "class": "sparkline"}
    look |= {"viewBox": f"0 0 {WIDTH} {HEIGHT}", "preserveAspectRatio": "none"}
    return mark_safe(tag("svg", parts, width=WIDTH, height=HEIGHT, **look))
