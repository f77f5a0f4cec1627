"""Runs the examples of docs/api.md as a reader would: in order, against a real server."""

import json
import re
import subprocess

import pytest

from tests.factories import game_bytes
from tests.processes import ROOT
from tests.servers import program


@pytest.mark.processes
def test_the_examples_work(lab, tmp_path, monkeypatch, capsys):
    program("curl")
    lab.serve()
    monkeypatch.setenv("LABELR", lab.url)
    monkeypatch.setenv("TOKEN", lab.token)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "game.SC2Replay").write_bytes(game_bytes())

    page = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    printed, names = [], {}
    for language, code in re.findall(r"```(sh|python)\n(.*?)```", page, re.DOTALL):
        if language == "python":
            exec(code, names)
        else:
            printed.append(json.loads(subprocess.check_output([program("sh"), "-ec", code])))

    of_file, of_actions, agreement = printed
    assert all(player["segments"] and player["league"] for player in of_file["players"])
    assert [segment["label"] for segment in of_actions["players"][0]["segments"]] == ["TRAIN"]
    assert agreement["fleiss_kappa"] is None
    assert re.search(r"^crf:\d .*^game.SC2Replay \[", capsys.readouterr().out, re.M | re.S)
    assert len((tmp_path / "annotations.csv").read_text().splitlines()) == 3
