"""The tables that make a second parser needless: killers, cameras, armies, state and positions."""

import pickle

import numpy as np
import pandas as pd
import pytest

import labelr
from annotations.replays import SAMPLE_REPLAY, read_replay
from tests.analysis.table_oracle import differences
from tests.factories import game_bytes
from tests.real import real_replays


@pytest.fixture(scope="module")
def data():
    return labelr.read(SAMPLE_REPLAY)


@pytest.mark.real_replays
@pytest.mark.parametrize("folder", ["amateur", "ladder-2013", "pro"])
def test_they_agree_with_sc2reader(folder):
    (path,) = real_replays(folder, 1)
    found = differences(labelr.read(path), path.read_bytes(), read_replay(path).loops_per_second)
    assert all(compared and not wrong for compared, wrong in found.values()), found


@pytest.mark.real_replays
def test_the_models_columns_agree_with_the_other_tables():
    data = labelr.read(real_replays("amateur", 3))
    keys, units = ["replay", "fight", "player"], data.units.dropna(subset="fight")
    lost = units.astype({"fight": int}).groupby(keys, observed=True)["value"].sum()
    fights = data.fights.set_index(keys)
    assert len(lost) > 10 and lost.to_dict() == fights.query("value_lost > 0").value_lost.to_dict()
    for column in (data.economy["win_chance"], fights["swing"], data.moments["swing"]):
        assert column.between(0, 1).all() and column.max() > 0
    both = data.economy.groupby(["replay", "time"], observed=True)["win_chance"]
    assert both.sum()[both.size() == 2].to_numpy() == pytest.approx(1, abs=0.002)
    assert data.games["verdict"].str.len().min() > 20
    marks = data.benchmarks.query("measure == 'workers' and time == 240")
    assert len(marks) == 6 and marks.eval("low <= typical <= high").all()
    for row in marks.itertuples():
        state = data.state(row.replay).query("player == @row.player and time == 240")
        assert state["workers"].item() == row.value


def test_several_times_give_the_rows_of_each(data):
    table = data.positions(["3:20", 0, np.int64(100), 100.0, 10_000])
    assert table["time"].unique().tolist() == [0, 100, 200]
    for time, rows in table.groupby("time"):
        alone = data.positions(time)
        assert rows.drop(columns="time").to_numpy().tolist() == alone.to_numpy().tolist()
    assert list(data.positions([]).columns) == list(table.columns)
    for wrong in ([60, -1], [None], [[60]], np.nan):
        with pytest.raises(ValueError, match="seconds from the game's start"):
            data.positions(wrong)


@pytest.mark.real_replays
def test_each_position_has_the_name_of_its_time():
    (path,) = real_replays("pro", 1)
    tracker, times = read_replay(path).tracker, range(0, 900, 45)
    table, morphs = labelr.read(path).positions(times), tracker.morphs
    for time, rows in table.groupby("time"):
        names = dict(zip(tracker.units.tag, tracker.units.type, strict=True))
        past = morphs.loop <= round(time * 22.4, 3)
        names |= zip(tracker.units.tag[morphs.unit[past]], morphs.type[past], strict=True)
        assert rows["name"].tolist() == [tracker.strings[names[unit]] for unit in rows["unit"]]


def test_the_state_has_each_second_and_agrees_with_the_tables(data):
    state = data.state(data.games["replay"][0][:8])
    seconds = np.arange(len(state) // 2).tolist()
    assert state.groupby("player")["time"].agg(list).to_dict() == {1: seconds, 2: seconds}
    assert state.attrs["words"]["has:Marine"] == "Marine count"
    last, units = state.query("player == 1").iloc[-1], data.units.query("player == 1")
    marines = units.query("name == 'Marine' and done_time <= @last.time")
    assert last["has:Marine"] == (~(marines["died_time"] <= last["time"])).sum() > 0
    assert last["value_lost"] == units.query("lost and died_time <= @last.time")["value"].sum() > 0


def test_the_state_names_its_hindsight_and_has_no_place_for_no_army(data):
    state = pickle.loads(pickle.dumps(data)).state(data.games["replay"][0])
    hindsight = set(state.attrs["looks_ahead"])
    assert {"making_workers", "army_x", "making:Marine"} <= hindsight
    assert not {"workers", "has:Marine", "camera_x"} & hindsight
    places = ["army_x", "army_spread", "army_to_home", "army_units_nearest_to_enemy"]
    assert state.query("time == 0")[places].isna().all(axis=None)
    assert state.query("army_value_at_home > 0")[places].notna().all(axis=None)
    assert state["camera_to_home"].min() == 0


def test_no_value_of_a_team_game_is_negative():
    data = labelr.read(path for path in real_replays("versions") if path.stem == "536675a24f674003")
    assert data.economy["army_value"].min() == 0


def test_what_a_replay_does_not_record_is_missing_and_not_0():
    data = labelr.read(game_bytes(tracker=False))
    state = data.state(data.games["replay"][0])
    assert state["workers"].isna().all() and state["making_workers"].max() > 0
    assert data.builds["done_time"].isna().all() and len(data.cameras) > len(data.armies) == 0


def test_a_project_has_the_same_state_also_in_parquet(project, replay, tmp_path, monkeypatch):
    from labelr.tables import export

    monkeypatch.setattr("labelr.boot.start", lambda: None)
    read = labelr.read(game_bytes())
    state = read.state(replay.sha256)
    pd.testing.assert_frame_equal(labelr.open_project().state(replay.sha256), state)
    export.write(project, tmp_path, parquet=True, every=30)
    written = pd.read_parquet(tmp_path / "state.parquet")
    assert list(written) == [name for name in state if ":" not in name]
    pd.testing.assert_frame_equal(written.iloc[:, 1:], state[list(written)[1:]])
    assert "army_x" in written.attrs["looks_ahead"]
    places = read.positions(range(0, 3600, 30)).to_numpy().tolist()
    assert pd.read_parquet(tmp_path / "positions.parquet").to_numpy().tolist() == places
    nothing = export.write(project, tmp_path / "none", parquet=True, search="mmr:>9000")
    assert {path.name for path in nothing} == {path.name for path in tmp_path.glob("*.parquet")}
