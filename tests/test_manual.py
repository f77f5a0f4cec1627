"""The manual's links lead somewhere, and the examples that no subject's tests run do run."""

import re
import shlex
import shutil

import pytest

from annotations.replays import SAMPLE_REPLAY
from tests.processes import ROOT, Site
from tests.writer import scripted_game

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    for link in re.findall(r"\]\((?!https:)([^)]+)\)", page.read_text("utf-8")):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists() and (not anchor or anchor in anchors(target)), link


@pytest.fixture
def folder(tmp_path, monkeypatch):
    shutil.copy(SAMPLE_REPLAY, tmp_path / "game.SC2Replay")
    (tmp_path / "replays").mkdir()
    for seed in range(3):
        game = scripted_game(seed=seed, minutes=4, races=("Zerg", "Terran"), names=("PLAYER", "B"))
        (tmp_path / "replays" / f"{seed}.SC2Replay").write_bytes(game)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize("page", ["README.md", "docs/league.md", "docs/replays.md"])
def test_the_python_examples_run(folder, page):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.S)
    assert blocks
    for block in blocks:
        exec(block, {})


@pytest.mark.processes
@pytest.mark.parametrize("page", ["README.md", "docs/replays.md"])
def test_the_commands_run(folder, page):
    lines = re.findall(r"^\$ labelr (.*)", (ROOT / page).read_text("utf-8"), re.M)
    assert lines
    with Site(folder / "site", PYTHONPATH=str(ROOT)) as site:
        for line in lines:
            site.run(*shlex.split(line, comments=True), cwd=folder)
