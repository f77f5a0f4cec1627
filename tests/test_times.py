"""One reading of a time, in Python and in the browser."""

import json
import shutil
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotations.replays import clock
from annotations.times import parse_time
from tests.processes import ROOT

TIMES = {
    "312": 312,
    "312.5": 312.5,
    "312.": 312,
    "312,5": 312.5,
    "312.504": 312.504,
    "5:12": 312,
    " 05:12 ": 312,
    "５：１２": 312,
    "75:00": 4500,
    "1:02:03": 3723,
    "00:05:12.500": 312.5,
    "00:05:12,500": 312.5,
    **dict.fromkeys(["", "5:", ":12", "5:7", "5:60", "5:123", "1:2:03", "1:02:03:04"]),
    **dict.fromkeys(["-1", "1e3", "nan", "1,218", "1.2.3", "5.5:12", "5 12", "9" * 400]),
}


@pytest.mark.parametrize("text", TIMES)
def test_a_time_has_one_reading(text):
    assert parse_time(text) == TIMES[text]


def test_the_browser_reads_the_same():
    node = shutil.which("node") or pytest.skip("Node.js is not installed")
    script = f"""
        import {{ parseTime }} from "./frontend/static/game/clock.js";
        console.log(JSON.stringify({json.dumps(list(TIMES))}.map(parseTime)));"""
    command = [node, "--input-type=module"]
    done = subprocess.run(command, input=script, cwd=ROOT, capture_output=True, text=True)
    assert json.loads(done.stdout) == list(TIMES.values()), done.stderr


def test_three_decimals_after_a_comma_need_a_file_that_writes_decimals_so():
    assert parse_time("312,504", decimal_comma=True) == 312.504


@settings(derandomize=True, database=None, deadline=None)
@given(st.integers(0, 36_000))
def test_what_the_clock_shows_is_read_back(seconds):
    assert parse_time(clock(seconds)) == seconds
