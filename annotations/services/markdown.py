"""Users' Markdown as HTML, at a cost that a short text cannot multiply."""

from functools import cache, lru_cache

from django.utils.html import format_html
from django.utils.safestring import SafeString
from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from annotations.services.errors import Refused

MOST_BLOCKS = 5000
MOST_LINK_CHARACTERS = 1_000_000


class _Blocks(list[Token]):
    """A table fills out each short row, so a few characters can make thousands of cells."""

    opened = 0

    def append(self, token: Token) -> None:
        self.opened += token.nesting == 1
        if self.opened > MOST_BLOCKS:
            message = f"This text has over {MOST_BLOCKS:,} paragraphs, list items and table cells."
            raise Refused("too_large", f"{message} Shorten it, or make its tables narrower.")
        super().append(token)


def _count_blocks(state: StateCore) -> None:
    state.tokens = _Blocks()


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
    parser.core.ruler.before("block", "count_blocks", _count_blocks)
    return parser


def checked(text: str) -> SafeString:
    """The text's own HTML stays text, and it loads no images. Refuses what would swell."""
    parser = _parser()
    tokens = parser.parse(text)
    # Each use of a link's reference repeats its whole address and title.
    inline = (child for token in tokens for child in token.children or ())
    repeated = sum(len(str(value)) for child in inline for value in child.attrs.values())
    if repeated > MOST_LINK_CHARACTERS:
        message = f"This text's links come to over {MOST_LINK_CHARACTERS:,} characters."
        raise Refused("too_large", f"{message} Use a long link less often.")
    for token in tokens:
        token.attrs.pop("style", None)  # The pages' policy allows no inline style.
    return SafeString(parser.renderer.render(tokens, parser.options, {}))


@lru_cache(maxsize=16)
def as_html(text: str) -> SafeString:
    """For stored text, which is shown as it was typed if it is past the limits."""
    try:
        return checked(text)
    except Refused:
        return format_html("<pre>{}</pre>", text)
