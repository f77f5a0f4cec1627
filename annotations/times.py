"""Reads a time on the game's clock, wherever a person types one or a file holds one."""

import re
from unicodedata import normalize

_TIME = re.compile(r"([0-9]{1,9})((?::[0-5][0-9]){0,2})(?:([.,])([0-9]{0,20}))?")


def parse_time(text: str, decimal_comma: bool = False) -> float | None:
    """The seconds in `312.5`, `5:12`, `1:02:03` or `00:05:12.500`; None in anything else.

    A comma is a decimal mark too. Only in `1,218` could it mark thousands, so that form needs
    `decimal_comma`. `parseTime` in frontend/static/game/clock.js is the same for the browser.
    """
    if not (found := _TIME.fullmatch(normalize("NFKC", text).strip())):
        return None
    first, rest, mark, decimals = found.groups("")
    if mark == "," and len(decimals) == 3 and not (rest or decimal_comma):
        return None
    whole = sum(int(part) * 60**i for i, part in enumerate(reversed((first + rest).split(":"))))
    return float(f"{whole}.{decimals}")
