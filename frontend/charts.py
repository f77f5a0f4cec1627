"""Line and bar charts, inline in a page and as SVG files fit for a paper.

pygal lays a chart out. Its style sheets and scripts are dropped, as the CSP forbids them, and the
look is written as SVG attributes: drawing programs understand those, and charts.css overrides them
with the page's light or dark colours. Show a chart with `charts/_chart.html`.
"""

import re
from base64 import b64encode
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import log10
from typing import Any, Literal
from xml.etree.ElementTree import Element, SubElement, tostring

from django.utils.safestring import SafeString, mark_safe

from frontend.chart_painter import Painter

# Okabe and Ito's colours, which colour-blind eyes tell apart.
PALETTE = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#b8a900", "#8c8c8c")
TITLE_HEIGHT = 26
SVG = "http://www.w3.org/2000/svg"
FONT = "Helvetica, Arial, sans-serif"
_NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
_PYGAL = {"line": "XY", "bar": "Bar", "hbar": "HorizontalBar"}


def printable(text: str) -> str:
    """`text` without the characters that XML cannot hold."""
    return _NOT_XML.sub(" ", text)


def data_url(svg: str) -> str:
    return "data:image/svg+xml;base64," + b64encode(svg.encode()).decode()


def plain(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{round(value, 9):.3g}"


def percent(value: float) -> str:
    """A share from 0 to 1 as a percentage."""
    return f"{plain(value * 100)}%"


@dataclass(frozen=True)
class Series:
    """One value for each of a chart's `x`; None leaves it out. So do the optional columns."""

    name: str
    values: Sequence[float | None]
    colour: str | None = None
    """As #rrggbb. By default, the palette's next."""
    intervals: Sequence[tuple[float, float] | None] = ()
    links: Sequence[str | None] = ()


@dataclass(frozen=True)
class Chart:
    """`x` holds categories; a line may take numbers instead, which are then placed to scale.

    `x_title` names the categories and `y_title` the values, also where bars lie flat (`hbar`).
    """

    kind: Literal["line", "bar", "hbar"]
    title: str
    x: Sequence[str | float]
    series: Sequence[Series]
    x_title: str = ""
    y_title: str = ""
    y_range: tuple[float, float] | None = None
    x_format: Callable[[float], str] = plain
    y_format: Callable[[float], str] = plain
    log_x: bool = False
    width: int = 560
    height: int = 280

    @property
    def legend(self) -> list[tuple[str, str]]:
        """Names with their colours; a lone series needs none."""
        names = [series.name for series in self.series]
        return list(zip(names, self._colours(), strict=True)) if len(names) > 1 else []

    def inline(self) -> SafeString:
        return mark_safe(self._draw(standalone=False))

    def svg(self) -> str:
        """A file that stands alone: black on white, with its title and legend."""
        return self._draw(standalone=True)

    def download_url(self) -> str:
        return data_url(self.svg())

    def _colours(self) -> list[str]:
        return [one.colour or PALETTE[i % len(PALETTE)] for i, one in enumerate(self.series)]

    def _draw(self, standalone: bool) -> str:
        root, top, height = Element("svg", {"font-size": "12"}, xmlns=SVG), 0, self.height
        if standalone:
            top = TITLE_HEIGHT
            root.attrib |= {"font-family": FONT, "color": "#111"}
            SubElement(root, "rect", y=str(-top), width="100%", height="100%", fill="#fff")
            middle = {"x": "50%", "y": "-8", "text-anchor": "middle", "font-size": "13"}
            SubElement(root, "text", middle).text = printable(self.title)
            height = top + self._draw_legend(root, self.height)
        else:
            root.attrib |= {"role": "group", "aria-label": printable(self.title)}
        root.attrib |= {"width": str(self.width), "height": str(height), "fill": "currentColor"}
        root.set("viewBox", f"0 {-top} {self.width} {height}")
        # Paler bars let the intervals on them show.
        pale = any(series.intervals for series in self.series)
        Painter(self._colours(), not standalone, pale).copy(self._shapes, root, frozenset())
        return tostring(root, encoding="unicode")

    def _draw_legend(self, root: Element, top: int) -> int:
        """Returns where the legend ends. pygal's own is cut off when it needs a second row."""
        x, y = self.width, top - 18
        for name, colour in self.legend:
            needed = 30 + 8 * len(name)
            if x + needed > self.width:
                x, y = 50, y + 18
            SubElement(root, "rect", x=str(x), y=str(y), width="10", height="10", fill=colour)
            SubElement(root, "text", x=str(x + 15), y=str(y + 9)).text = printable(name)
            x += needed
        return y + 18

    @cached_property
    def _shapes(self) -> Any:
        import pygal

        flat = self.kind == "hbar"
        titles = [printable(title) or None for title in (self.x_title, self.y_title)]
        sizes = {"label_font_size": 10, "major_label_font_size": 10}
        graph = getattr(pygal, _PYGAL[self.kind])(
            js=[],
            css=[],
            style=pygal.style.Style(title_font_size=13, no_data_font_size=13, **sizes),
            width=self.width,
            height=self.height,
            x_title=titles[flat],
            y_title=titles[not flat],
            show_legend=False,
            truncate_label=24,
            margin=8,
            margin_right=18,
            margin_left=16,
            max_scale=7,
            range=self.y_range or self._range_of_intervals(),
            value_formatter=self.y_format,
            dots_size=3,
            show_dots=len(self.x) <= 40,
            allow_interruptions=True,
        )
        if self.kind == "line":
            # pygal's XY chart hands a whole point to the code that expects only its y.
            draw = graph._confidence_interval
            graph._confidence_interval = lambda node, x, y, xy, data: draw(node, x, y, xy[1], data)
        names = [printable(x) if isinstance(x, str) else self.x_format(x) for x in self.x]
        places = self._places()
        self._label_x(graph, names, places)
        # pygal draws flat bars from the bottom up.
        order = slice(None, None, -1 if flat else 1)
        for series in self.series:
            points = [self._point(series, i, name, places[i]) for i, name in enumerate(names)]
            graph.add(printable(series.name), points[order])
        return graph.render_tree()[-1]

    def _range_of_intervals(self) -> tuple[float, float] | None:
        """pygal scales to the values alone, so intervals would leave the plot."""
        ends = [end for series in self.series for pair in series.intervals if pair for end in pair]
        if not ends:
            return None
        ends += [value for series in self.series for value in series.values if value is not None]
        ends += [] if self.kind == "line" else [0]
        return min(ends), max(ends)

    def _places(self) -> list[float]:
        return [
            i if isinstance(x, str) else log10(x) if self.log_x else float(x)
            for i, x in enumerate(self.x)
        ]

    def _label_x(self, graph: Any, names: list[str], places: list[float]) -> None:
        if self.kind == "hbar":
            graph.x_labels = names[::-1]
            return
        room = (self.width - 70) / (7 * max(map(len, names), default=1) + 6)
        step = 1
        if len(names) > room and isinstance(self.x[0], str) and len(names) <= 24:
            graph.x_label_rotation, graph.margin_bottom = 35, 22
        elif len(names) > room:
            step = int(len(names) / max(room, 1)) + 1
        if self.kind == "line":
            graph.x_labels = [
                {"label": name, "value": place}
                for name, place in zip(names[::step], places[::step], strict=True)
            ]
        else:
            graph.x_labels = ["" if i % step else name for i, name in enumerate(names)]

    def _point(self, series: Series, index: int, name: str, place: float) -> dict[str, Any]:
        value = series.values[index]
        value = None if value is None else float(value)
        point: dict[str, Any] = {"value": (place, value) if self.kind == "line" else value}
        if value is None:
            return point
        point["tooltip"] = f"{printable(series.name)}, {name}: {self.y_format(value)}"
        if series.intervals and (interval := series.intervals[index]):
            point["ci"] = {"low": interval[0], "high": interval[1]}
            point["tooltip"] += f" ({self.y_format(interval[0])} to {self.y_format(interval[1])})"
        if series.links and series.links[index]:
            point["xlink"] = {"href": series.links[index]}
        return point
