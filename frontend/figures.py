"""Draws the tables of evaluations and model versions as charts."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from django.utils.html import format_html_join
from django.utils.safestring import SafeString

from frontend.charts import PALETTE, Chart, Series, percent, plain
from frontend.heatmaps import Heatmap
from models_ml.reports import Cell, Report, Table
from models_ml.services import report_files

LONG_TABLE = 20
WIDE_TABLE = 7
# A chart has a line for each label, and so needs more colours than the usual eight.
COLOURS = (*PALETTE, "#7b3fc4", "#8c510a", "#e6194b", "#7fbf3f", "#17becf", "#f4a3a3")


@dataclass(frozen=True)
class Figure:
    """Show it with `models/_figure.html`."""

    table: Table

    @property
    def folded(self) -> bool:
        return len(self.table.rows) > LONG_TABLE or self.table.slug == "submissions"

    @property
    def wide(self) -> bool:
        return len(self.table.columns) > WIDE_TABLE

    @property
    def body(self) -> SafeString:
        """The table's rows. A template loop takes ten times as long over thousands of them."""
        row = (
            '<tr><th scope="row">{}</th>' + "<td>{}</td>" * (len(self.table.columns) - 1) + "</tr>"
        )
        return format_html_join("", row, self.table.texts())

    @cached_property
    def heatmap(self) -> Heatmap | None:
        table = self.table
        if table.chart != "matrix" or not table.rows:
            return None
        names = [str(row[0]) for row in table.rows]
        values = [[_number(cell) for cell in row[1:]] for row in table.rows]
        return Heatmap(table.title, names, table.columns[1:], values, table.columns[0], "Predicted")

    @cached_property
    def chart(self) -> Chart | None:
        table = self.table
        series = [
            Series(name, [_number(row[i + 1]) for row in table.rows], COLOURS[i % len(COLOURS)])
            for i, name in enumerate(table.columns[1:])
        ]
        series = [one for one in series if any(value is not None for value in one.values)]
        if table.chart not in ("line", "bar") or not series:
            return None
        numbers = [x for row in table.rows if (x := _number(row[0])) is not None]
        to_scale = table.chart == "line" and len(numbers) == len(table.rows)
        names = [str(row[0]) for row in table.rows]
        flat = table.chart == "bar" and max(map(len, names)) > 8
        return Chart(
            "hbar" if flat else "line" if table.chart == "line" else "bar",
            table.title,
            numbers if to_scale else names,
            series,
            x_title=table.columns[0],
            y_title=table.unit,
            y_format=percent if table.formats[0].endswith("%") else plain,
            log_x=to_scale and 0 < 20 * min(numbers) <= max(numbers),
            height=max(280, 70 + len(names) * (8 + 6 * len(series))) if flat else 280,
            width=1100 if self.wide else 560,
        )


def files_of(report: Report) -> Iterator[tuple[str, bytes]]:
    """Each table as CSV, and each chart as SVG."""
    for table in report.tables:
        yield f"{table.slug}.csv", report_files.as_csv(table)
        figure = Figure(table)
        if drawing := figure.chart or figure.heatmap:
            yield f"{table.slug}.svg", drawing.svg().encode()


def _number(cell: Cell) -> float | None:
    return None if isinstance(cell, str) else cell
