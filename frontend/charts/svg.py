"""SVG as text. The look is in attributes, which the CSP allows and drawing programs understand."""

import re
from base64 import b64encode
from html import escape

SVG = "http://www.w3.org/2000/svg"
FONT = "Helvetica, Arial, sans-serif"
_NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """`text` without the characters that XML cannot hold."""
    return _NOT_XML.sub(" ", text)


def data_url(svg: str) -> str:
    return "data:image/svg+xml;base64," + b64encode(svg.encode()).decode()


def quoted(text: str) -> str:
    return escape(printable(text))


def tag(name: str, content: str = "", /, **attributes: str | float) -> str:
    """`content` is markup. In an attribute's name, "_" stands for "-"."""
    written = "".join(
        f' {key.replace("_", "-")}="{quoted(value) if isinstance(value, str) else round(value, 2)}"'
        for key, value in attributes.items()
    )
    return f"<{name}{written}>{content}</{name}>"


def text(words: str, x: float, y: float, anchor: str = "middle", **more: str | float) -> str:
    return tag("text", quoted(words), x=x, y=y, text_anchor=anchor, **more)
