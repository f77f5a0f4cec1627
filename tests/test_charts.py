"""Charts obey the CSP, keep users' text as text, and draw values to scale."""

from base64 import b64decode
from xml.etree.ElementTree import fromstring

import pytest
from django.template.loader import render_to_string
from hypothesis import given
from hypothesis import strategies as st

from frontend.charts import Chart, Series
from frontend.charts.axes import ticks
from frontend.heatmaps import Heatmap

NASTY = '<script>alert("x")</script>\x00'
SVG = "{http://www.w3.org/2000/svg}"


@pytest.mark.parametrize("kind", ["line", "bar", "hbar", "dots"])
def test_a_chart_holds_no_script_style_or_other_host(kind):
    series = [
        Series(NASTY, [1, None], links=["/a?b=1&c=2", None]),
        Series("b", [2, 3], intervals=[(1, 4), None]),
    ]
    chart = Chart(kind, NASTY, [NASTY, "y"], series, x_title=NASTY, y_title=NASTY)
    for svg in (chart.inline(), chart.svg()):
        nodes = list(fromstring(svg).iter())
        assert not {node.tag for node in nodes} & {f"{SVG}script", f"{SVG}style"}
        assert not any("style" in node.attrib for node in nodes)
        assert svg.count("http") == 1  # the name of SVG's namespace
        assert any(node.text and node.text.startswith("<script>") for node in nodes)
    assert 'href="/a?b=1&amp;c=2"' in chart.inline()
    assert "<script" not in render_to_string("charts/_chart.html", {"chart": chart})
    assert b64decode(chart.download_url().partition(",")[2]).decode() == chart.svg()


@pytest.mark.parametrize("kind", ["line", "bar", "hbar", "dots"])
@pytest.mark.parametrize("values", [[], [None], [0], [0.5, None], [-3, -3], [float("nan"), 1]])
def test_sparse_data_draws(kind, values):
    chart = Chart(kind, "t", list(range(len(values))), [Series("a", values)])
    assert fromstring(chart.svg()).tag == f"{SVG}svg"


def test_bars_are_to_scale_and_a_log_axis_spaces_powers_evenly():
    bars = fromstring(Chart("bar", "t", ["a", "b"], [Series("s", [1, 3])]).inline())
    low, high = (float(bar.get("height")) for bar in bars.iter(f"{SVG}rect"))
    assert high == pytest.approx(3 * low, abs=0.05)
    line = Chart("line", "t", [1, 10, 100], [Series("s", [1, 2, 3])], log_x=True)
    a, b, c = (float(dot.get("cx")) for dot in fromstring(line.inline()).iter(f"{SVG}circle"))
    assert b - a == pytest.approx(c - b, abs=0.05)


def test_effects_lie_on_both_sides_of_zero_with_their_intervals():
    effects = Series("Effect", [-1, 2], intervals=[(-2, 0), (1, 4)])
    chart = fromstring(Chart("dots", "t", ["down", "up"], [effects]).svg())
    at = {node.text: float(node.get("x")) for node in chart.iter(f"{SVG}text")}
    down, up = chart.iter(f"{SVG}circle")
    assert [float(dot.get("cx")) for dot in (down, up)] == pytest.approx([at["-1"], at["2"]])
    assert float(down.get("cy")) < float(up.get("cy"))
    y = f"{float(up.get('cy')):.1f}"
    whisker = f"M{at['1']:.1f} {y}L{at['4']:.1f} {y}"
    assert any(path.get("d").startswith(whisker) for path in chart.iter(f"{SVG}path"))
    assert up.find(f"{SVG}title").text == "Effect, up: 2 (1 to 4)"


def test_a_file_carries_its_notes_within_its_frame():
    chart = Chart("bar", "t", ["a"], [Series("s", [1])], notes=["Group A: " + "zerg " * 40])
    root = fromstring(chart.svg())
    lines = [node for node in root.iter(f"{SVG}text") if "zerg" in node.text]
    _, top, _, height = map(float, root.get("viewBox").split())
    assert len(lines) == 3 and float(lines[-1].get("y")) < top + height
    assert "zerg" not in chart.inline()


def test_a_missing_value_breaks_a_line_and_a_lone_one_still_shows():
    values = [*range(50), None, 7, None]
    chart = fromstring(Chart("line", "t", range(53), [Series("s", values)]).inline())
    [line] = [path for path in chart.iter(f"{SVG}path") if path.get("stroke-width")]
    assert line.get("d").count("M") == 2
    assert len(list(chart.iter(f"{SVG}circle"))) == 1


@given(st.floats(-1e9, 1e9), st.floats(0, 1e9), st.integers(0, 12))
def test_ticks_are_few_and_hold_the_values(low, span, most):
    found = ticks(low, low + span, most)
    slack = 1e-6 * (found[1] - found[0])
    assert found[0] - slack <= low and low + span <= found[-1] + slack
    assert len(found) <= max(most, 2) + 2


def test_a_confusion_matrix_is_shaded_by_row():
    matrix = Heatmap("t", [NASTY, "b"], ["a", "b"], [[8, 1], [0, None]], link=lambda i, j: f"/{j}")
    assert [[cell.level for cell in cells] for _, cells in matrix.body] == [[8, 1], [0, 0]]
    page = render_to_string("charts/_heatmap.html", {"heatmap": matrix})
    assert '<a href="/1">1</a>' in page
    assert "<script" not in page
    assert "8" in [node.text for node in fromstring(matrix.svg()).iter()]
