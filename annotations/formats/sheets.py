"""CSV that a spreadsheet opens without running anything in it, and what it does to cells."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from math import isclose

from annotations.formats.problems import Fault, quoted, unreadable

# Where semicolons separate cells, a spreadsheet also starts one in the middle of ours.
_CELL, _FORMULA = r"(^|[;\t\r\n])", r"(?=['\s\"]{0,300}[=+\-@＝＋－＠])"
_UNSAFE, _GUARDED = re.compile(_CELL + _FORMULA), re.compile(f"{_CELL}'{_FORMULA}")
# Text that Excel would take for a number, a date or a truth value, and the form that prevents it.
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_CONVERTED = re.compile(
    rf"\.?[0-9][0-9 .:/%-]*(e[+-]?[0-9]+| ?[ap]m?|{_MONTH}[0-9 -]*)?"
    rf"|{_MONTH}[ .-]?[0-9]+|true|false",
    re.IGNORECASE,
)
_KEPT = re.compile(r'^="([^"]*)"$')
_CODE_PAGES = ("cp1252", "cp1250", "cp1251", "mac_roman")
_DAYS = {
    "day": ("%d/%m/%Y", "%d/%m/%y", "%d-%m-%Y", "%d-%m-%y"),
    "month": ("%m/%d/%Y", "%m/%d/%y", "%m-%d-%Y", "%m-%d-%y"),
    "": ("%d.%m.%Y", "%d.%m.%y", "%Y/%m/%d", "%Y-%m-%d", "%Y.%m.%d", "%d-%b-%Y", "%d-%b-%y",
         "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y"),
}  # fmt: skip
_CLOCKS = ("%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%I:%M %p", "%I:%M:%S %p")
_ISO = re.compile(r"$|[0-9]{4}-[0-9]{2}-[0-9]{2}T")
_CLOCK = re.compile(r"(.*?)(?: ([0-9]+:.*))?")


class _Echo:
    def write(self, line: str) -> str:
        return line


@lru_cache(maxsize=256)
def guard(text: str) -> str:
    """Put an apostrophe before what would be read as a formula."""
    return _UNSAFE.sub(r"\1'", text)


def unguard(text: str) -> str:
    return _GUARDED.sub(r"\1", _KEPT.sub(r"\1", text))


def csv_lines(rows: Iterable[Iterable[object]], excel: bool = False) -> Iterator[str]:
    """Each row as a line. None is an empty cell.

    For `excel`, a byte-order mark comes first, and text such as 007 is written as ="007".
    """
    writer, text = csv.writer(_Echo()), _for_excel if excel else guard
    for number, row in enumerate(rows):
        line = writer.writerow([text(cell) if isinstance(cell, str) else cell for cell in row])
        yield "\ufeff" + line if excel and not number else line


def _for_excel(text: str) -> str:
    return f'="{text}"' if len(text) < 200 and _CONVERTED.fullmatch(text) else guard(text)


def cells(*values: object, excel: bool = False) -> str:
    """Part of a line, for writers that repeat it in many."""
    return next(csv_lines([(*values, None)], excel))[excel:-3]


def same_number(text: str, other: str, tolerance: float = 0) -> bool:
    """Whether a spreadsheet that took either for a number may have saved it as the other."""
    try:
        first, second = (float(one.replace(",", ".")) for one in (text, other))
    except ValueError:
        return False
    return isclose(first, second, rel_tol=tolerance)


def garbled(name: str) -> set[str]:
    """What Excel makes of a name in a UTF-8 file that has no byte-order mark."""
    return {name.encode().decode(page, "replace") for page in _CODE_PAGES} - {name}


class Clocks:
    """Refuses a file's game times if a spreadsheet has saved each, such as 3:08, as 3:08:00."""

    def __init__(self) -> None:
        self._doubtful, self._has_seconds = "", False

    def note(self, text: str) -> None:
        if text.count(":") != 2:
            return
        if not text.strip().endswith(":00"):
            self._has_seconds = True
        elif text.partition(":")[0].strip(" 0"):
            self._doubtful = text

    def check(self) -> None:
        if self._doubtful and not self._has_seconds:
            message = f"Times such as {quoted(self._doubtful)} look like minutes that a spreadsheet"
            message += " took for hours. Write them as 188.5 or 3:08, or real hours as 1:02:00.0."
            raise unreadable("invalid", message)


class Times:
    """A column of times. One such as 31/05/2026 settles what 01/06/2026 means in it."""

    def __init__(self, column: Iterable[str]) -> None:
        self._readings = {text: _dates(text) for text in set(column) if not _ISO.match(text)}
        dated = filter(None, self._readings.values())
        self._orders = {"day", "month"}.intersection(*dated) or {"day", "month"}

    def iso(self, text: str) -> str:
        """What is not a respelled date comes back as it is."""
        readings = self._readings.get(text, {})
        meant = {time for order, time in readings.items() if order in self._orders}
        if len(meant) > 1:
            message = f"The date {quoted(text)} may have the day or the month first;"
            raise Fault("invalid", f"{message} write it as 2026-05-31T14:30:00Z.")
        return meant.pop().isoformat() if meant else text


def _dates(text: str) -> dict[str, datetime]:
    """The readings of a date, by whether the "day" or the "month" comes first."""
    found = _CLOCK.fullmatch(" ".join(text[:60].replace(",", " ").split()))
    day, clock = found.groups() if found else ("", None)
    time = _parsed(clock, _CLOCKS) if clock else datetime.min
    readings = {}
    for order in ("day", "month"):
        if (date := _parsed(day, _DAYS[order] + _DAYS[""])) and time:
            readings[order] = datetime.combine(date, time.time())
    return readings


def _parsed(text: str, spellings: Iterable[str]) -> datetime | None:
    for spelling in spellings:
        with suppress(ValueError):
            return datetime.strptime(text, spelling)
    return None
