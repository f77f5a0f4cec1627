"""Markdown that would swell is refused before it does."""

import pytest

from annotations.services import markdown
from annotations.services.errors import Refused
from tests.caps import capped

WIDE = "|a" * 250 + "\n" + "|-" * 250 + "\n" + "|x\n" * 260
BOMBS = {
    "address": f"[a]: https://example.org/{'x' * 50_000}\n\n" + "[a] " * 12_000,
    "title": f"[a]: / '{'&' * 50_000}'\n\n" + "[a] " * 12_000,
    "tables": "\n".join([WIDE] * 4),
    "quotes": (">" * 19 + "a\n\n") * 4000,
}


@pytest.mark.parametrize("name", BOMBS)
def test_it_is_refused_or_if_stored_shown_as_typed(name):
    text = f"{BOMBS[name]}\n\n<script>"
    with capped(megabytes=40, seconds=5):
        with pytest.raises(Refused, match="over"):
            markdown.checked(text)
        page = markdown.as_html(text)
    assert page.endswith("&lt;script&gt;</pre>") and len(page) < 6 * len(text)


def test_a_long_honest_guide_is_rendered():
    table = "| a | b |\n| - | -: |\n" + "| [one][x] | <b> ![i](/i.png) |\n" * 1000
    page = markdown.checked(f"# Guide\n\n{table}\n[x]: https://example.org/")
    assert page.count('<a href="https://example.org/">one</a>') == 1000
    assert not any(part in page for part in ("<b>", "<img", "style="))
