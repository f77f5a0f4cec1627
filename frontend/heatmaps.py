"""Tables shaded by value, such as a confusion matrix. Show one with `charts/_heatmap.html`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from textwrap import wrap
from typing import Literal
from xml.etree.ElementTree import Element, SubElement, tostring

from frontend.charts import FONT, PALETTE, SVG, data_url, plain, printable

LEVELS = 9


@dataclass(frozen=True)
class Cell:
    text: str
    level: int
    """From 0 to `LEVELS`."""
    link: str | None
    hint: str


@dataclass(frozen=True)
class Heatmap:
    """`values[row][column]`, where None leaves a cell empty.

    `shade` is what the darkest colour means: the row's sum (for a confusion matrix), the largest
    value, or 1. `link(row, column)` and `hint(row, column)` give a cell's address and tooltip.
    """

    title: str
    rows: Sequence[str]
    columns: Sequence[str]
    values: Sequence[Sequence[float | None]]
    row_title: str = ""
    column_title: str = ""
    shade: Literal["row", "largest", "one"] = "row"
    format: Callable[[float], str] = plain
    link: Callable[[int, int], str | None] | None = None
    hint: Callable[[int, int], str] | None = None
    blank: Callable[[int, int], str] | None = None
    """What a cell without a value says."""
    notes: Sequence[str] = ()
    """Small print under the figure in its file, which has no page to explain it."""

    @cached_property
    def body(self) -> list[tuple[str, list[Cell]]]:
        largest = max((value or 0 for row in self.values for value in row), default=0)
        body = []
        for i, (name, row) in enumerate(zip(self.rows, self.values, strict=True)):
            full = {"row": sum(value or 0 for value in row), "largest": largest, "one": 1}
            body.append((name, [self._cell(i, j, full[self.shade]) for j in range(len(row))]))
        return body

    @property
    def crowded(self) -> bool:
        """Whether the columns' names must stand upright to fit."""
        return len(self.columns) * max(map(len, self.columns), default=0) > 60

    def _cell(self, row: int, column: int, full: float) -> Cell:
        value = self.values[row][column]
        hint = self.hint(row, column) if self.hint else f"{self.rows[row]}, {self.columns[column]}"
        if value is None:
            return Cell(self.blank(row, column) if self.blank else "", 0, None, hint)
        level = min(LEVELS, max(1, round(LEVELS * value / full))) if value > 0 else 0
        return Cell(self.format(value), level, self.link(row, column) if self.link else None, hint)

    def svg(self) -> str:
        """A file that stands alone: black on white, with its title."""
        wide, high = 56, 28
        left = 36 + 8 * max(map(len, self.rows), default=0)
        top = 62 + 6 * max(map(len, self.columns), default=0)
        width = max(left + wide * len(self.columns) + top - 50, 8 * len(self.title))
        bottom = top + high * len(self.rows) + 10
        notes = [line for note in self.notes for line in wrap(note, int((width - 16) / 5.4))]
        height = bottom + 13 * len(notes) + 6 * bool(notes)
        root = Element("svg", xmlns=SVG, viewBox=f"0 0 {width} {height}")
        size = {"width": str(width), "height": str(height)}
        root.attrib |= size | {"font-family": FONT, "font-size": "12"}
        SubElement(root, "rect", size, fill="#fff")

        def write(text: str, x: float, y: float, anchor: str = "middle", turn: int = 0) -> None:
            place = {"text-anchor": anchor, "transform": f"translate({x} {y}) rotate({turn})"}
            SubElement(root, "text", place).text = printable(text)

        write(self.title, width / 2, 18)
        write(self.column_title, left + wide * len(self.columns) / 2, 40)
        write(self.row_title, 16, (top + bottom) / 2, turn=-90)
        for j, name in enumerate(self.columns):
            write(name, left + wide * (j + 0.5), top - 6, "start", -45)
        for i, (name, cells) in enumerate(self.body):
            y = top + high * i
            write(name, left - 6, y + 18, "end")
            for j, cell in ((j, cell) for j, cell in enumerate(cells) if cell.text):
                box = {"x": left + wide * j, "y": y, "width": wide - 1, "height": high - 1}
                shade = {"fill": PALETTE[0], "fill-opacity": f"{0.03 + cell.level * 0.065:.2f}"}
                SubElement(root, "rect", {key: str(n) for key, n in box.items()} | shade)
                write(cell.text, left + wide * (j + 0.5), y + 18)
        for i, line in enumerate(notes):
            place = {"x": "8", "y": str(bottom + 10 + 13 * i), "font-size": "10", "fill": "#444"}
            SubElement(root, "text", place).text = printable(line)
        return tostring(root, encoding="unicode")

    def download_url(self) -> str:
        return data_url(self.svg())
