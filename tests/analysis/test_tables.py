"""`labelr.read`: the tables of replay files, and the questions asked of them."""

import doctest
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest

import labelr
from annotations.analysis.frames import COLUMNS
from annotations.replays import read_replay
from tests.analysis import oracle
from tests.factories import game_bytes
from tests.real import real_replays

PUBLIC = {
    "games": "replay file version map mode played_at seconds verdict",
    "players": "replay player name handle race opponent_race result league mmr apm plan opening "
    "predicted_league predicted_mmr",
    "actions": "replay player time kind name count text x y",
    "segments": "replay player start end start_time end_time label source",
    "episodes": "replay player start_time end_time label source",
    "units": "replay unit player name born_time died_time value born_x born_y died_x died_y "
    "killer_player killer_unit fight",
    "economy": "replay player time workers army_value minerals gas supply_used bases upgrades "
    "value_lost value_killed win_chance",
    "armies": "replay player time name count",
    "cameras": "replay player time x y",
    "builds": "replay player time supply name count cancelled done_time",
    "fights": "replay fight player start_time end_time army_lost workers_lost value_lost "
    "army_value swing",
    "moments": "replay player start_time end_time kind cost text swing",
    "benchmarks": "replay player measure time value low typical high target",
}


@pytest.fixture(scope="module")
def data():
    return labelr.read(game_bytes(seed, races=("Zerg", "Terran")) for seed in range(6))


@pytest.mark.parametrize("sources", [(), (game_bytes(),), (game_bytes(tracker=False),)], ids=len)
def test_every_table_has_its_columns_whatever_was_read(sources, data):
    found = labelr.read(*sources)
    for name, columns in PUBLIC.items():
        table = getattr(found, name)
        assert set(columns.split()) <= set(table.columns)
        assert table.dtypes.astype(str).equals(getattr(data, name).dtypes.astype(str)), name
    assert list(found.positions(10).columns) == ["replay", *COLUMNS["positions"]]


def test_files_folders_zips_and_bytes_and_what_cannot_be_read(tmp_path):
    (tmp_path / "games").mkdir()
    (tmp_path / "games/a.SC2Replay").write_bytes(game_bytes(1))
    (tmp_path / "games/cut.SC2Replay").write_bytes(game_bytes(1)[:2000])
    with zipfile.ZipFile(tmp_path / "pack.zip", "w") as pack:
        pack.writestr("b.SC2Replay", game_bytes(2))
        pack.writestr("again.SC2Replay", game_bytes(1))
    with pytest.warns(UserWarning, match="1 of 5 files"):
        found = labelr.read(tmp_path / "games", str(tmp_path / "pack.zip"), game_bytes(3))
    names = [file.rpartition("/")[2] for file in found.games["file"]]
    assert names == ["a.SC2Replay", "b.SC2Replay", "<bytes 3>"]
    assert [error.file for error in found.errors] == [str(tmp_path / "games/cut.SC2Replay")]
    assert found.twins[0].file.endswith("again.SC2Replay")
    assert repr(found) == "<labelr.Data: 3 games, 1 unread>"
    with pytest.raises(FileNotFoundError, match="typo"):
        labelr.read(tmp_path / "typo")


def test_a_segments_time_race_league_and_result_are_one_merge_away(data):
    game = read_replay(game_bytes(0, races=("Zerg", "Terran")))
    table = data.segments.merge(data.players, on=["replay", "player"])
    own = table[(table["replay"] == game.sha256) & (table["player"] == 2)]
    actions = game.player(2).actions
    assert [0, *own["end"]] == [*own["start"], len(actions)]
    assert own["start_time"].tolist() == actions.seconds().round(2)[own["start"]].tolist()
    row = own.iloc[0]
    assert (row["race"], row["opponent_race"], row["league"]) == ("Terran", "Zerg", "Platinum")
    assert (row["source"], row["result"]) == ("rules", game.player(2).result)
    texts = data.actions.query("replay == @game.sha256 and player == 2")["text"]
    assert texts.tolist() == actions.texts()


def test_groups_are_queries_masks_or_rows_however_the_table_was_sorted(data):
    zerg = data.players["race"] == "Zerg"
    assert data.search("race:zerg league:gold").equals(data.players[zerg])
    by_query = data.compare("race:zerg", "race:terran")
    assert " ".join(by_query.columns[:7]) == "measure a b effect low high significant"
    apm = by_query.set_index("measure").loc["Raw APM"]
    assert apm["a"] == pytest.approx(data.players["raw_apm"][zerg].mean())
    for a in (zerg, zerg.to_numpy(), zerg[::-1], data.search("race:zerg")):
        assert data.compare(a, ~zerg).equals(by_query)
    for wrong in (zerg[:3], data.players["player"]):
        with pytest.raises(ValueError, match="a Boolean for each"):
            data.compare(wrong, ~zerg)
    with pytest.raises(ValueError, match="no games"):
        data.compare("race:protoss", "race:zerg")


def test_the_explorer_and_the_median_build(data):
    first = data.builds.query("player == 2 and kind == 'build' and name != 'Supply Depot'")
    first = first.groupby("replay", observed=True).first()
    steps = data.next_steps("race:terran").set_index("name")
    assert steps["games"].to_dict() == first["name"].astype(str).value_counts().to_dict()
    beside = data.beside_median(first.index[0], 2, "")
    assert beside["time"].dropna().iloc[0] == first["time"].iloc[0]


def test_importing_labelr_loads_and_changes_nothing():
    code = (
        "import os, sys; before = dict(os.environ); import labelr\n"
        "assert dict(os.environ) == before\n"
        "assert not {'numpy', 'django', 'pandas'} & sys.modules.keys()"
    )
    clean = {"PYTHONPATH": ":".join(sys.path)}
    subprocess.run([sys.executable, "-c", code], check=True, env=clean)


@pytest.mark.slow
def test_a_script_without_a_guard_reads_with_several_processes(tmp_path):
    for seed in range(4):
        (tmp_path / f"{seed}.SC2Replay").write_bytes(game_bytes(seed))
    (tmp_path / "script.py").write_text(
        "import sys, labelr\nprint('began')\n"
        "data = labelr.read('.', workers=2, progress=True)\n"
        "assert data.players.equals(labelr.read('.', workers=1).players)\n"
        "print(len(data.players), 'django' in sys.modules)"
    )
    run = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True
    )
    assert run.stdout.split() == ["began", "8", "False"], run.stderr
    assert "4/4" in run.stderr


@pytest.mark.real_replays
def test_units_and_positions_agree_with_the_tracker():
    (path,) = real_replays("pro", 1)
    found, truth = labelr.read(path), oracle.record(path.read_bytes())
    theirs = [u for u in truth.units if not any(w in u.forms[0][1] for w in ("Beacon", "Dummy"))]
    lives = [(u.owner, u.seen / 22.4, (u.died or np.nan) / 22.4) for u in theirs]
    lives = pd.DataFrame(lives).sort_values([0, 1, 2]).to_numpy()
    columns = ["player", "born_time", "died_time"]
    ours = found.units[columns].sort_values(columns).to_numpy()
    assert ours == pytest.approx(lives, abs=0.006, nan_ok=True)
    alive = found.units.query("born_time <= 200.01 and not died_time <= 200.01")
    assert sorted(found.positions(200.01)["unit"]) == sorted(alive["unit"])
    assert found.positions(10_000).empty


def test_the_examples_in_the_docstrings_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    games = [game_bytes(seed, minutes=6, leagues=(6, 3)) for seed in range(3)]
    (tmp_path / "replays").mkdir()
    (tmp_path / "replays" / "a.SC2Replay").write_bytes(games[0])
    names = {"labelr": labelr, "data": labelr.read(games)}
    names["game"] = names["data"].games["replay"][0]
    methods = [one for name, one in vars(labelr.Data).items() if callable(one) and name[0] != "_"]
    for function in (*methods, labelr.read):
        examples = doctest.DocTestParser().get_examples(function.__doc__)
        assert examples, function
        exec("".join(example.source for example in examples), names)
