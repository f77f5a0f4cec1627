"""Charts obey the CSP, keep users' text as text, and draw values to scale."""

from base64 import b64decode
from xml.etree.ElementTree import fromstring

import pytest
from django.template.loader import render_to_string

from frontend.charts import Chart, Series
from frontend.heatmaps import Heatmap

NASTY = '<script>alert("x")</script>\x00'
SVG = "{http://www.w3.org/2000/svg}"


@pytest.mark.parametrize("kind", ["line", "bar", "hbar"])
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


@pytest.mark.parametrize("kind", ["line", "bar", "hbar"])
@pytest.mark.parametrize("values", [[], [None], [0], [0.5, None]])
def test_sparse_data_draws(kind, values):
    chart = Chart(kind, "t", list(range(len(values))), [Series("a", values)])
    assert fromstring(chart.svg()).tag == f"{SVG}svg"


def test_bars_are_to_scale_and_a_log_axis_spaces_powers_evenly():
    bars = fromstring(Chart("bar", "t", ["a", "b"], [Series("s", [1, 3])]).inline())
    low, high = (float(bar.get("height")) for bar in bars.iter(f"{SVG}rect"))
    assert high == pytest.approx(3 * low)
    line = Chart("line", "t", [1, 10, 100], [Series("s", [1, 2, 3])], log_x=True)
    a, b, c = (float(dot.get("cx")) for dot in fromstring(line.inline()).iter(f"{SVG}circle"))
    assert b - a == pytest.approx(c - b)


def test_a_confusion_matrix_is_shaded_by_row():
    matrix = Heatmap("t", [NASTY, "b"], ["a", "b"], [[8, 1], [0, None]], link=lambda i, j: f"/{j}")
    assert [[cell.level for cell in cells] for _, cells in matrix.body] == [[8, 1], [0, 0]]
    page = render_to_string("charts/_heatmap.html", {"heatmap": matrix})
    assert '<a href="/1">1</a>' in page
    assert "<script" not in page
    assert "8" in [node.text for node in fromstring(matrix.svg()).iter()]
