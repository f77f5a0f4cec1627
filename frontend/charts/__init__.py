"""Charts, inline in a page and as SVG files fit for a paper. Show one with `charts/_chart.html`."""

from frontend.charts.axes import percent, plain
from frontend.charts.chart import PALETTE, Chart, Series
from frontend.charts.sparkline import sparkline
from frontend.charts.svg import FONT, SVG, data_url, printable

__all__ = [
    "FONT",
    "PALETTE",
    "SVG",
    "Chart",
    "Series",
    "data_url",
    "percent",
    "plain",
    "printable",
    "sparkline",
]
