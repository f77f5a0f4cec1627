"""Line, bar and dot charts. charts.css gives them the page's light or dark colours."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import isfinite, log10
from textwrap import wrap
from typing import Literal

from django.utils.safestring import SafeString, mark_safe

from frontend.charts.axes import Scale, plain, ticks
from frontend.charts.svg import FONT, SVG, data_url, quoted, tag, text

# Okabe and Ito's colours, which colour-blind eyes tell apart.
PALETTE = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#b8a900", "#8c8c8c")
DASHES = ("none", "7 4", "2 3", "9 3 2 3")
TITLE_HEIGHT = 26
LETTER, CAPITAL = 6.6, 7.8  # The width of one at the axes' size.
LONGEST_NAME = 44
MOST_DOTS_ON_A_LINE = 40


@dataclass(frozen=True)
class Series:
    """One value for each of a chart's `x`; None leaves it out. So do the optional columns."""

    name: str
    values: Sequence[float | None]
    colour: str | None = None
    """As #rrggbb. By default, the palette's next."""
    intervals: Sequence[tuple[float, float] | None] = ()
    links: Sequence[str | None] = ()
    marks: Literal["both", "line", "points"] = "both"
    """How a line chart shows it."""

    def value(self, index: int) -> float | None:
        value = self.values[index]
        return float(value) if value is not None and isfinite(value) else None

    def interval(self, index: int) -> tuple[float, float] | None:
        ends = self.intervals[index] if len(self.intervals) else None
        return (float(ends[0]), float(ends[1])) if ends and all(map(isfinite, ends)) else None


@dataclass(frozen=True)
class Chart:
    """`x` holds categories; a line may take numbers instead, which are then placed to scale.

    `hbar` lays bars flat. `dots` is a forest plot: a row for each category, with a dot and its
    interval beside a line at zero. In both, `x_title` still names the categories.
    """

    kind: Literal["line", "bar", "hbar", "dots"]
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
    """Flat charts grow beyond it, to give each row its room."""
    x_rule: float | None = None
    """Where a line chart has an upright line, such as at a date."""
    notes: Sequence[str] = ()
    """Small print under the figure in its file, which has no page to explain it."""

    @property
    def legend(self) -> list[tuple[str, str]]:
        """Names with their colours; a lone series needs none."""
        named = {series.name: colour for series, colour in self.coloured() if series.name}
        return list(named.items()) if len(named) > 1 else []

    def coloured(self) -> list[tuple[Series, str]]:
        return [(one, one.colour or PALETTE[i % len(PALETTE)]) for i, one in enumerate(self.series)]

    def inline(self) -> SafeString:
        plot = self._plot
        look = {"role": "group", "aria_label": self.title}
        return mark_safe(self._root(plot.draw(links=True), 0, plot.height, look))

    def svg(self) -> str:
        """A file that stands alone: black on white, with its title and legend."""
        parts = [
            tag("rect", y=-TITLE_HEIGHT, width="100%", height="100%", fill="#fff"),
            text(self.title, self.width / 2, -8, font_size=13),
            self._plot.draw(links=False),
        ]
        x, y = self.width, self._plot.height - 18
        for name, colour in self.legend:
            needed = 30 + 8 * len(name)
            if x + needed > self.width:
                x, y = 50, y + 18
            parts += [tag("rect", x=x, y=y, width=10, height=10, fill=colour)]
            parts += [text(name, x + 15, y + 9, "start")]
            x += needed
        y += 8 * bool(self.notes)
        for note in self.notes:
            for line in wrap(note, int((self.width - 16) / 5.4)):
                y += 13
                parts += [text(line, 8, y + 13, "start", font_size=10, fill_opacity=0.75)]
        look = {"font_family": FONT, "color": "#111"}
        return self._root("".join(parts), TITLE_HEIGHT, TITLE_HEIGHT + y + 18, look)

    def download_url(self) -> str:
        return data_url(self.svg())

    def _root(self, content: str, top: int, height: int, look: dict[str, str]) -> str:
        size = {"width": self.width, "height": height}
        box = f"0 {-top} {self.width} {height}"
        return tag(
            "svg", content, xmlns=SVG, viewBox=box, font_size=12, fill="currentColor", **size | look
        )

    @cached_property
    def _plot(self) -> "_Plot":
        return _Plot(self)


def _width(name: str) -> float:
    return sum(CAPITAL if letter.isupper() else LETTER for letter in name)


class _Plot:
    """A chart's layout. Categories lie `along` one axis, and values `across` it."""

    def __init__(self, chart: Chart) -> None:
        self.chart, self.flat = chart, chart.kind in ("hbar", "dots")
        self.names = [x if isinstance(x, str) else chart.x_format(x) for x in chart.x]
        self.to_scale = chart.kind == "line" and not any(isinstance(x, str) for x in chart.x)
        self.places = [
            self._place(float(x)) if self.to_scale else i for i, x in enumerate(chart.x)
        ]  # fmt: skip
        longest = max((_width(name[:LONGEST_NAME]) for name in self.names), default=LETTER)
        titles = (chart.y_title, chart.x_title) if self.flat else (chart.x_title, chart.y_title)
        self.below, self.beside = titles
        most = (chart.width - longest) // 80 if self.flat else chart.height // 45
        low, high = self._value_range(int(most))

        widest = longest if self.flat else LETTER * max(len(label) for _, label in self.levels)
        self.left, self.right = widest + (30 if self.beside else 10), chart.width - 18.0
        crowded = len(self.names) * (longest + 6) > self.right - self.left
        self.slanted = crowded and not self.flat and not self.to_scale and len(self.names) <= 24
        foot = 24 + (18 if self.below else 0) + (0.58 * longest if self.slanted else 0)
        rows = len(self.names) * max(18, 6 + 6 * len(chart.series)) if self.flat else 0
        self.height = round(max(chart.height, rows + foot + 8, foot + 60))
        self.top, self.bottom = 8, self.height - foot
        if self.slanted:
            self.right -= 0.4 * longest

        first, last = min(self.places, default=0), max(self.places, default=0)
        spare = (last - first) / 40 if self.to_scale else 0.5
        ends = (self.top, self.bottom) if self.flat else (self.left, self.right)
        self.along = Scale(first - spare, last + spare, *ends)
        ends = (self.left, self.right) if self.flat else (self.bottom, self.top)
        self.across = Scale(low, high, *ends)

    def _place(self, x: float) -> float:
        return log10(x) if self.chart.log_x else x

    def _value_range(self, most: int) -> tuple[float, float]:
        chart = self.chart
        values = [
            value
            for series in chart.series
            for i in range(len(chart.x))
            for value in (series.value(i), *(series.interval(i) or ()))
            if value is not None
        ]
        values += [0] if chart.kind != "line" or not values else []
        low, high = chart.y_range or (min(values), max(values))
        levels = ticks(low, high, most)
        if chart.y_range:
            levels = [level for level in levels if low - 1e-9 <= level <= high + 1e-9] or [low]
        self.levels = [(level, chart.y_format(level)) for level in levels]
        return chart.y_range or (levels[0], levels[-1])

    def _xy(self, along: float, across: float) -> tuple[float, float]:
        return (across, along) if self.flat else (along, across)

    def _stroke(self, *ends: tuple[float, float], **look: str | float) -> str:
        """Lines between pairs of (along, across)."""
        steps = (
            "{}{:.1f} {:.1f}".format("ML"[i % 2], *self._xy(*end)) for i, end in enumerate(ends)
        )
        return tag("path", d="".join(steps), fill="none", stroke="currentColor", **look)

    def draw(self, links: bool) -> str:
        labels = tag("g", "".join(self._labels()), font_size=11, fill_opacity=0.75)
        series = (
            part
            for number, (one, colour) in enumerate(self.chart.coloured())
            for part in self._series(one, number, colour, links)
        )
        return "".join([*self._frame(), labels, *series])

    def _frame(self) -> Iterator[str]:
        along, across, rule = self.along, self.across, self.chart.x_rule
        for level, _ in self.levels:
            ends = (along.start, across(level)), (along.end, across(level))
            yield self._stroke(*ends, stroke_opacity=0.12 if level else 0.45)
        if rule is not None and along.low <= self._place(rule) <= along.high:
            at = along(self._place(rule))
            yield self._stroke((at, across.start), (at, across.end), stroke_dasharray="3 3")
        if self.below:
            yield text(self.below, (self.left + self.right) / 2, self.height - 5)
        if self.beside:
            yield text(self.beside, -(self.top + self.bottom) / 2, 13, transform="rotate(-90)")

    def _labels(self) -> Iterator[str]:
        def written(label: str, at: float, beside: bool) -> str:
            label = label if len(label) <= LONGEST_NAME else label[: LONGEST_NAME - 1] + "…"
            if beside:
                return text(label, self.left - 6, at + 4, "end")
            y = self.bottom + 16
            if self.slanted:
                return text(label, at, y, "start", transform=f"rotate(35 {at:.1f} {y:.1f})")
            half = LETTER * len(label) / 2
            return text(label, min(max(at, half), self.chart.width - half), y)

        for level, label in self.levels:
            yield written(label, self.across(level), not self.flat)
        free, last = -1e9, None
        for place, label in self._named_places():
            at, half = self.along(place), LETTER * len(label) / 2 + 3
            if self.flat or self.slanted or (at - half >= free and label != last):
                free, last = at + half, label
                yield written(label, at, self.flat)

    def _named_places(self) -> list[tuple[float, str]]:
        """Many plain numbers get round ticks. An `x_format` may know only the chart's own `x`."""
        plainly = self.to_scale and self.chart.x_format is plain and not self.chart.log_x
        if not plainly or len(self.places) <= 12:
            return sorted(zip(self.places, self.names, strict=True))
        first, last = min(self.places), max(self.places)
        marked = ticks(first, last, int(self.right - self.left) // 70)
        return [(x, plain(x)) for x in marked if first <= x <= last]

    def _series(self, series: Series, number: int, colour: str, links: bool) -> Iterator[str]:
        chart = self.chart
        values = [series.value(i) for i in range(len(self.places))]
        room = abs(self.along.end - self.along.start) / max(len(values), 1)
        thickness = min(0.8 * room / len(chart.series), 56)
        shift = 0 if chart.kind == "line" else (number - (len(chart.series) - 1) / 2) * thickness
        if chart.kind == "line" and series.marks != "points":
            yield self._line(values, colour, DASHES[number % 4 if series.marks == "both" else 0])
        crowded = series.marks == "both" and len(values) > MOST_DOTS_ON_A_LINE
        undotted = chart.kind == "line" and (crowded or series.marks == "line")
        for i, value in enumerate(values):
            if value is None or (undotted and not self._alone(values, i)):
                continue
            at, interval = self.along(self.places[i]) + shift, series.interval(i)
            hint = f"{series.name}, {self.names[i]}: {chart.y_format(value)}"
            whisker = ""
            if interval:
                hint += " ({} to {})".format(*map(chart.y_format, interval))
                low, high = map(self.across, interval)
                caps = [(at + side, end) for end in (low, high) for side in (-3, 3)]
                whisker = self._stroke((at, low), (at, high), *caps, stroke_opacity=0.8)
            title = tag("title", quoted(hint))
            if chart.kind in ("line", "dots"):
                x, y = self._xy(at, self.across(value))
                faint = {"r": 2.5, "fill_opacity": 0.45} if series.marks == "points" else {"r": 3.5}
                mark = whisker + tag("circle", title, cx=x, cy=y, fill=colour, **faint)
            else:
                near, far = sorted((self.across(0), self.across(value)))
                x, y = self._xy(at - thickness / 2, near)
                width, height = self._xy(thickness, far - near)
                # Paler bars let the intervals on them show.
                paint = {"fill": colour, "fill_opacity": "0.6" if len(series.intervals) else "1"}
                mark = tag("rect", title, x=x, y=y, width=width, height=height, **paint) + whisker
            link = series.links[i] if links and len(series.links) else None
            yield tag("a", mark, href=link, aria_label=hint) if link else mark

    @staticmethod
    def _alone(values: Sequence[float | None], index: int) -> bool:
        """A line cannot show a value that has no neighbour."""
        return sum(value is not None for value in values[max(index - 1, 0) : index + 2]) == 1

    def _line(self, values: Sequence[float | None], colour: str, dashes: str) -> str:
        steps = [
            f"{'M' if i == 0 or values[i - 1] is None else 'L'}"
            f"{self.along(self.places[i]):.1f} {self.across(value):.1f}"
            for i, value in enumerate(values)
            if value is not None
        ]
        look = {"stroke": colour, "stroke_dasharray": dashes, "stroke_linejoin": "round"}
        return tag("path", d="".join(steps), fill="none", stroke_width=2, **look)
