"""Checks a page with axe-core, in light and in dark."""

from functools import cache
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "node_modules" / "axe-core" / "axe.min.js"
STANDARDS = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "best-practice"]
# Only colours change with the scheme.
RULES = {
    "light": {"type": "tag", "values": STANDARDS},
    "dark": ["color-contrast", "link-in-text-block"],
}


@cache
def source():
    if not SCRIPT.exists():
        pytest.skip("axe-core is not installed: run `npm install`")
    return SCRIPT.read_text(encoding="utf-8")


def violations(page, name):
    """One line for each rule that the page breaks as it stands."""
    page.evaluate(source())
    lines = []
    for scheme, rules in RULES.items():
        page.emulate_media(color_scheme=scheme)
        options = {"runOnly": rules, "resultTypes": ["violations"], "preload": False}
        for found in page.evaluate("o => axe.run(o).then(r => r.violations)", options):
            first = found["nodes"][0]
            lines.append(
                f"{name} ({scheme}): {found['id']} ×{len(found['nodes'])}, first at "
                f"{first['target']}: {' '.join(first['failureSummary'].split())}"
            )
    return lines
