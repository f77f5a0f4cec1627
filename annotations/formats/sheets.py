"""CSV that a spreadsheet opens without running anything in it."""

import csv
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

# Where semicolons separate cells, a spreadsheet also starts one in the middle of ours.
_CELL, _FORMULA = r"(^|[;\t\r\n])", r"(?=['\s\"]{0,300}[=+\-@＝＋－＠])"
_UNSAFE, _GUARDED = re.compile(_CELL + _FORMULA), re.compile(f"{_CELL}'{_FORMULA}")


class _Echo:
    def write(self, line: str) -> str:
        return line


@lru_cache(maxsize=256)
def guard(text: str) -> str:
    """Put an apostrophe before what would be read as a formula."""
    return _UNSAFE.sub(r"\1'", text)


def unguard(text: str) -> str:
    return _GUARDED.sub(r"\1", text)


def csv_lines(rows: Iterable[Iterable[object]]) -> Iterator[str]:
    """Each row as a line. None is an empty cell."""
    writer = csv.writer(_Echo())
    for row in rows:
        yield writer.writerow([guard(cell) if isinstance(cell, str) else cell for cell in row])


def cells(*values: object) -> str:
    """Part of a line, for writers that repeat it in many."""
    return next(csv_lines([(*values, None)]))[:-3]
