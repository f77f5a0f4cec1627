"""The result of an evaluation, as tables that a page, a terminal and a CSV file can all show."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

Cell = str | int | float | None
Progress = Callable[[float], None]
"""Told the share of the work that is done. It raises to cancel the work."""


def quiet(_: float) -> None:
    """The `Progress` of a caller who does not watch."""


def part(progress: Progress, start: float, end: float) -> Progress:
    """The `Progress` of a step that takes the whole from `start` to `end`."""
    return lambda done: progress(start + done * (end - start))


@dataclass(frozen=True)
class Table:
    """The first column names the rows. None is an undefined value."""

    slug: str
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""
    formats: Sequence[str] = (".3f",)
    """Format specs for the floats of the second column onwards; the last one repeats."""
    chart: Literal["", "line", "bar", "matrix"] = ""
    """A line or bars for each column after the first, or a shaded confusion matrix."""
    unit: str = ""
    """What the chart's values measure."""

    def texts(self) -> list[list[str]]:
        specs = ["g", *self.formats, *[self.formats[-1]] * len(self.columns)]
        return [list(map(_text, row, specs)) for row in self.rows]

    def as_text(self) -> str:
        lines = [list(self.columns), *self.texts()]
        first, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
        body = [
            "  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in lines
        ]
        return "\n".join(filter(None, [self.title, *body, self.note]))


@dataclass(frozen=True)
class Report:
    """`dataclasses.asdict` gives its stored form."""

    title: str
    notes: Sequence[str]
    tables: Sequence[Table]

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        return cls(stored["title"], stored["notes"], [Table(**t) for t in stored["tables"]])

    def as_text(self) -> str:
        head = "\n".join([self.title, *self.notes])
        return "\n\n".join([head, *(table.as_text() for table in self.tables)])


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def model_title(text: str) -> str:
    """A version's name as people read it, alone or in a sentence: "crf:3" is "Segmenter v3"."""

    def title(name: re.Match[str]) -> str:
        return f"{'Segmenter' if name[1] == 'crf' else name[1].capitalize()} v{name[2]}"

    return re.sub(r"(?<![\w:-])([a-z][a-z0-9_-]*):([1-9][0-9]*)(?![\w:-]|\.\w)", title, text)


def _text(cell: Cell, spec: str) -> str:
    if cell is None:
        return "–"
    if isinstance(cell, str):
        return cell
    return format(cell, "," if isinstance(cell, int) else spec)
