"""`labelr actions`."""

import csv
import json

import pytest
from click.testing import CliRunner

from labelr.cli.commands.actions import command
from tests.writer import table_one


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "=one.SC2Replay").write_bytes(table_one())
    (tmp_path / "empty.SC2Replay").touch()
    return lambda *arguments: CliRunner().invoke(command, arguments, catch_exceptions=False)


def test_text(run):
    result = run("=one.SC2Replay")
    assert result.exit_code == 0
    assert "Player 1: Table I (Terran), 8 clean actions of 8 raw" in result.stdout
    assert "   0:01  Select SCV ×6\n" in result.stdout


def test_json_has_a_line_for_each_file_and_goes_on_after_a_bad_one(run):
    result = run("empty.SC2Replay", "=one.SC2Replay", "--format", "json")
    bad, good = map(json.loads, result.stdout.splitlines())
    assert result.exit_code == 1
    assert bad == {
        "file": "empty.SC2Replay",
        "error": {"code": "empty", "message": "This file is empty."},
    }
    assert (good["version"], good["warnings"]) == ("2.0.8.25604", [])
    train = {"loop": 5, "time": 0.31, "kind": "train", "name": "SCV", "count": 1}
    assert good["players"][0]["actions"][1].items() >= train.items()


def test_csv_is_safe_in_a_spreadsheet_and_holds_no_errors(run):
    result = run(".", "--format", "csv", "--raw")
    rows = list(csv.DictReader(result.stdout.splitlines()))
    assert (len(rows), rows[0]["file"], rows[4]["selection"]) == (8, "'=one.SC2Replay", "SCV ×6")
    assert result.stderr == "empty.SC2Replay: This file is empty.\n"
