"""The commands, files and Python in the pages on agreement and formats work as written."""

import io
import re
import shlex
from pathlib import Path

from click.testing import CliRunner

from annotations.formats import read
from labelr.cli import main
from tests import factories

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.S)


def test_the_examples_of_each_csv():
    kinds = [
        read(io.BytesIO(one.encode()), "a")[0].layer_kind for one in blocks("formats.md", "csv")
    ]
    assert kinds == ["segments", "episodes", "tag"]


def test_the_commands_and_then_the_python(
    stored, teammate, colleague, tmp_path, monkeypatch, capsys
):
    monkeypatch.setattr("labelr.boot.start", lambda: None)
    monkeypatch.chdir(tmp_path)
    factories.submitted(stored, teammate)
    factories.submitted(stored, colleague, [(0, stored.length, "MINE")])
    Path("plans.csv").write_text(
        blocks("formats.md", "csv")[2].replace("9f2c…", stored.replay.sha256)
    )
    for line in blocks("formats.md", "sh")[0].splitlines():
        result = CliRunner().invoke(main, shlex.split(line)[1:])
        assert result.exit_code == 0, result.output
    exec(blocks("agreement.md", "python")[0], {})
    assert capsys.readouterr().out == "blind -1.0 None\nMINE MOVE 1.0\n"
