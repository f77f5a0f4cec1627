"""The queries and commands in docs/questions.md work as they are written."""

import re
import shlex

from click.testing import CliRunner

from annotations.services.questions.search import Search
from annotations.services.questions.view import ProjectView
from labelr.cli import main
from tests.factories import stored_replay
from tests.real import ROOT

MANUAL = (ROOT / "docs" / "questions.md").read_text(encoding="utf-8")


def test_its_queries_are_understood(project, replay):
    queries = re.findall(r"`([a-z]+:[^`]+)`", MANUAL) + re.findall(r"(?m)^[a-z]+:\S.*", MANUAL)
    assert len(queries) > 25
    for query in queries:
        assert Search(ProjectView(project, None), query).lists().count() <= 2


def test_its_comparisons_run(project, monkeypatch):
    monkeypatch.setattr("labelr.boot.start", lambda: None)
    for seed in range(4):
        stored_replay(project, seed, names=("NAME", "Other"), leagues=(6, 3))
    commands = re.findall(r"(?m)^labelr (compare [^>\n]*)", MANUAL)
    assert len(commands) == 2
    for command in commands:
        told = CliRunner().invoke(main, shlex.split(command))
        assert (told.exit_code, "Labels counted for" in told.output) == (0, True), told.output
