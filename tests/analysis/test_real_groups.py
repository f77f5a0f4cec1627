"""Comparisons of real players: in the example notebook, and where the truth is known."""

from dataclasses import replace

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient

import labelr
from annotations.analysis import compare
from tests.real import ROOT, real_replays

pytestmark = [pytest.mark.real_replays, pytest.mark.slow]


def test_the_notebook_goes_from_a_folder_to_a_figure(tmp_path):
    (tmp_path / "replays").mkdir()
    for path in real_replays("ladder-2013", 50):
        (tmp_path / "replays" / path.name).symlink_to(path)
    notebook = nbformat.read(ROOT / "examples/leagues.ipynb", 4)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("image/png" in output.get("data", {}) for output in outputs) == 2
    assert "Time in pauses" in (tmp_path / "leagues.svg").read_text()


def test_random_splits_seldom_give_a_finding_and_a_planted_one_is_found():
    data = labelr.read(real_replays("amateur", 70), workers=1)
    people, rng = compare.people_of(data.players), np.random.default_rng(0)
    splits = [rng.permutation(people.max() + 1)[people] % 2 == 0 for _ in range(200)]
    assert np.mean([data.compare(a, ~a)["significant"].any() for a in splits]) <= 0.07

    games, a = data._blocks[0], splits[0]
    values = games.values.copy()
    row = values[[measure.name for measure in games.measures].index("Workers at 4:00")]
    row[a] += 2 * np.nanstd(row)
    data._blocks[0] = replace(games, values=values)
    assert data.compare(a, ~a).query("significant")["measure"].tolist() == ["Workers at 4:00"]
