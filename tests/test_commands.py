"""The command line's help, and what it makes of arguments as people type them."""

import json

import pandas as pd
import pytest
from click.testing import CliRunner

from annotations.analysis.search import FIELDS
from labelr.cli import main
from labelr.cli.questions import echo_columns
from tests.factories import stored_replay, submitted


@pytest.fixture
def run(db, monkeypatch, tmp_path):
    monkeypatch.setattr("labelr.boot.start", lambda: None)
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(main, arguments)


def test_the_help_lists_every_command_with_a_whole_sentence(run):
    listed = run("--help").output
    assert all(f"\n  {name} " in listed for name in main.commands)
    assert "..." not in (listed + run("user", "--help").output).replace("[ARGS]...", "")
    for name in main.commands:
        assert run(name, "-h").output.startswith(f"Usage: main {name}")
    assert all(f" {field}: " in run("search", "-h").output for field in FIELDS)


def test_a_query_needs_no_quotes_unless_a_term_has_a_space(run, project):
    assert "no replays yet" in run("search", "race:zerg").output
    stored_replay(project, races=("Zerg", "Terran"))
    assert "Found: 1." in run("search", "mode:1v1", "-race:terran").output
    assert "whole query in single quotes" in run("search", "race:zerg", "map:Acid Plant").output
    assert "no option --formt" in run("search", "race:zerg", "--formt", "csv").output


@pytest.mark.parametrize("command", [["search", ""], ["compare", "race:zerg"], ["agreement"]])
def test_excel_means_csv(run, project, command):
    stored_replay(project, races=("Zerg", "Terran"))
    assert run(*command, "--excel").stdout.startswith("\ufeff")
    assert "--excel needs" in run(*command, "--excel", "--format", "json").output


def test_an_export_never_puts_csv_under_another_formats_name(run, replay, owner, tmp_path):
    submitted(replay.lists.first(), owner)
    run("export", "-o", "work.jsonl")
    assert json.loads((tmp_path / "work.jsonl").read_text())["annotator"] == "owner"
    assert "Choose a --format" in run("export", "-o", "work.xlsx").output
    assert run("export", "-o", "work.xlsx", "--format", "csv").exit_code == 0


def test_the_tables_of_a_search(run, project, tmp_path):
    stored_replay(project, 1, races=("Protoss", "Terran"))
    found = stored_replay(project, 2, races=("Zerg", "Terran"))
    run("export", "--format", "tables", "--search", "race:zerg", "-o", "tables")
    assert pd.read_csv(tmp_path / "tables/players.csv").replay.tolist() == [found.sha256] * 2


def test_columns_line_up_after_wide_characters(capsys):
    echo_columns([["저그", "win"], ["Blue", "loss"]])
    assert capsys.readouterr().out == "저그  win\nBlue  loss\n"
