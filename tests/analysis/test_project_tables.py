"""A project's tables, in Python and exported, and its positions in the API."""

import asyncio

import numpy as np
import pandas as pd
import pytest
from django.urls import reverse

import labelr
from annotations.analysis.openings import Definition
from annotations.services import lists
from annotations.services.annotation import labellings
from annotations.services.library import definitions, ingest, leagues
from annotations.services.projects import labels, layers
from annotations.services.questions import comparison
from annotations.services.questions.search import Search
from annotations.services.questions.view import ProjectView
from labelr import boot
from labelr.tables import export
from models_ml.services import versions
from tests.analysis.test_tables import PUBLIC
from tests.factories import game_bytes, opened, stored_replay, submitted
from tests.writer.script import Script


@pytest.fixture(autouse=True)
def started(monkeypatch):
    """The test database is made without the migrations that `start` looks for."""
    monkeypatch.setattr(boot, "start", lambda: None)


def test_a_project_without_work_has_the_tables_of_its_files(project, replay):
    stored, read = labelr.open_project(), labelr.read(game_bytes())
    for name in PUBLIC.keys() - {"games"}:
        pd.testing.assert_frame_equal(getattr(stored, name), getattr(read, name))
    assert stored.positions(100).equals(read.positions(100))
    with pytest.raises(LookupError, match="nowhere"):
        labelr.open_project("nowhere")


def test_a_project_is_searched_by_folder(project):
    for seed, name in enumerate(["Cup/Round 1/a.SC2Replay", "Ladder/b.SC2Replay"]):
        ingest.store_replay(project=project, name=name, data=game_bytes(seed, minutes=1))
    data = labelr.open_project()
    assert [len(data.search(f"folder:{name}")) for name in ("cup", '"round 1"', "x")] == [2, 2, 0]


def test_a_rebuild_mends_a_race_and_leaves_the_list(project, monkeypatch):
    with monkeypatch.context() as before:
        before.setattr("annotations.replays.roster._starting_race", lambda *_: "Terran")
        replay = stored_replay(project, minutes=1, races=("Zerg", "Terran"))
    packed = bytes(replay.lists.first().data.content)
    assert replay.lists.first().race == "Terran"
    project.replays.update(derived="game:2")
    assert labelr.open_project().players["race"].tolist() == ["Zerg", "Terran"]
    row = replay.lists.first()
    assert bytes(row.data.content) == packed
    assert lists.actions_of(row).race == lists.game_of(replay).player(1).actions.race == "Zerg"


def test_gold_comes_before_a_submission_and_that_before_the_model(project, owner, teammate):
    first, second = stored_replay(project, 1).lists.all()
    stored_replay(project, 2)
    for row in (first, second):
        submitted(row, teammate)
    submitted(first, owner, [(0, first.length, "BUILD")], kind="gold")
    submitted(first, teammate, [(0, 1, "CHEESE")], layer="plan")
    submitted(first, teammate, [(224, 448, "HARASS")], layer="episodes")
    leagues.correct(stored_list=first, league="Master")

    data = labelr.open_project("default")
    own = data.segments[["player", "label", "source"]].astype(object)
    assert own[:2].values.tolist() == [[1, "BUILD", "gold"], [2, "MOVE", "submission"]]
    assert set(own["source"][2:]) == {"rules"}
    assert data.episodes.iloc[0][["start_time", "end_time", "label"]].tolist() == [10, 20, "HARASS"]
    (found,) = data.search("plan:cheese episode:harass<0:11 league:master").itertuples()
    assert (found.name, found.plan_source) == (first.name, "submission")
    sources = set(data.compare("league:master,gold", "league:platinum")["source"])
    assert "rules (2), gold (1), submission (1)" in sources


def test_a_project_compares_alike_in_python_and_on_the_server(project):
    for seed in range(6):
        stored_replay(project, seed, races=("Terran", "Terran"))
    mine = [Definition("Mine", "Terran", "SCV")]
    definitions.replace(project=project, new=mine, based_on=None)
    data = labelr.open_project()
    assert set(data.players["opening"]) == {"Mine"}
    groups = [project.lists.filter(result=r).values_list("id", flat=True) for r in ("win", "loss")]
    served = comparison.of_lists(ProjectView(project, None), *map(set, groups))["rows"]
    ours = data.compare("result:win", "result:loss").set_index("measure")["effect"]
    assert len(ours) > 20
    assert {row["measure"]: row["effect"] for row in served} == pytest.approx(dict(ours), abs=0.02)


def test_time_in_an_episode_is_a_share_of_the_game_until_it_was_decided(project, teammate):
    for seed in range(4):
        script = Script()
        players = [
            script.player(f"P{seed}{team}", team=team, handle=f"2-S2-1-{seed}{team}")
            for team in (1, 2)
        ]
        for actor in players:
            actor.at(1 + seed).select(actor.base).order("SCV")
        players[1].at(100).leave()
        players[0].at(200).camera(1, 1).leave()
        stored = ingest.store_replay(project=project, name="g", data=script.to_bytes()).replay
        for row in stored.lists.all():
            submitted(row, teammate, [(0, 560 * row.player, "PUSH")], layer="episodes")
    groups = [set(project.lists.filter(player=n).values_list("id", flat=True)) for n in (1, 2)]
    served = pd.DataFrame(comparison.of_lists(ProjectView(project, None), *groups)["rows"])
    data = labelr.open_project()
    for rows in (served, data.compare(data.players.player == 1, data.players.player == 2)):
        shares = rows.set_index("measure").loc["Time in PUSH (episodes)", ["a", "b"]]
        assert list(shares) == pytest.approx([0.25, 0.5], abs=0.005)


def test_work_from_before_a_label_says_nothing_of_it(project, teammate):
    replays = [stored_replay(project, seed) for seed in range(8)]
    layer = project.layers.get(name="episodes")
    old = max(layer.labels.values_list("id", flat=True))
    new = labels.create_label(layer=layer, name="DROP").id
    for number, replay in enumerate(replays):
        for row in replay.lists.all():
            marked = number >= 2 and row.player == 1
            spans = [(1000, 2000, "DROP")] * marked
            newest = new if number >= 2 else old
            submitted(row, teammate, spans, layer="episodes", newest_label=newest)
    view = ProjectView(project, None)
    served = comparison.of_searches(Search(view, "episode:drop"), Search(view, ""))
    assert view.notes() == [
        "4 of the players' games were labelled before DROP existed, and cannot have it."
    ]
    for found in (served, labelr.open_project().compare("episode:drop").attrs):
        assert (found["a"]["games"], found["b"]["games"]) == (6, 6)
        assert "Games that lack the labels asked about are left out: 4." in found["warnings"]
        assert "most in time in DROP" not in found["summary"]
    won = project.lists.filter(player=1, replay__in=replays[2:], result="win").count()
    assert served["a"]["win_rate"] == won / 6
    by_side = (set(project.lists.filter(player=n).values_list("id", flat=True)) for n in (1, 2))
    rows = {row["measure"]: row for row in comparison.of_lists(view, *by_side)["rows"]}
    rates = [600 / (replay.loops / replay.loops_per_second) for replay in replays[2:]]
    assert rows["DROP per 10 min (episodes)"]["a"] == pytest.approx(np.mean(rates), rel=0.02)


@pytest.mark.parametrize("parquet", [False, True])
def test_the_export_holds_every_table(project, tmp_path, monkeypatch, parquet):
    monkeypatch.setattr(export, "_GAMES_AT_ONCE", 2)
    for seed in range(3):
        stored_replay(project, seed, tracker=seed > 1, names=("=1+1", "Zoë"))
    paths = export.write(project, tmp_path / "new", parquet)
    assert sorted(paths) == sorted((tmp_path / "new").iterdir())
    files = {p.stem: pd.read_parquet(p) if parquet else pd.read_csv(p) for p in paths}
    data = labelr.open_project()
    for name in PUBLIC:
        table = getattr(data, name)
        assert (list(files[name]), len(files[name])) == (list(table), len(table))
    assert files["builds"]["time"].tolist() == data.builds["time"].tolist()
    assert set(files["players"]["name"]) == {"=1+1" if parquet else "'=1+1", "Zoë"}


def test_hidden_names_are_in_no_file(project, tmp_path):
    stored_replay(project, minutes=8, names=("Secret", "Hidden"), handles=("1-S2-1-777", ""))
    text = "".join(p.read_text("utf-8") for p in export.write(project, tmp_path, hide_names=True))
    assert "player-" in text
    assert not any(word in text for word in ("Secret", "Hidden", "1-S2-1-777", "game-0"))


def test_the_api_gives_the_same_positions(api, teammate, project, replay):
    client, url = api(teammate), reverse("api:positions", args=[replay.id])
    units = client.get(url, {"time": 100.5}).json()["units"]
    table = labelr.read(game_bytes()).positions(100.5).drop(columns="replay")
    assert units and units == table.to_dict("records")
    for query in ({"time": "nan"}, {"time": "inf"}, {"time": -1}, {"t": 5}):
        assert client.get(url, query).status_code == 400
    blank = stored_replay(project, 1, tracker=False)
    assert "records no units" in client.get(reverse("api:positions", args=[blank.id])).text


@pytest.mark.django_db(transaction=True)
def test_a_project_opens_under_a_notebooks_event_loop(project, replay):
    async def cell():
        return labelr.open_project().players

    assert len(asyncio.run(cell())) == 2


@pytest.mark.parametrize("name", ["actions", "episodes", "plan"])
def test_a_model_whose_labels_are_all_archived_says_nothing(project, replay, teammate, name):
    layer, first = layers.named(project, name), replay.lists.first()
    defaults = list(layer.labels.all())
    labels.create_label(layer=layer, name="OURS")
    for label in defaults:
        labels.update_label(label=label, changes={"archived": True})
    assert labellings.of_lists(layer, [first], None) == {}
    assert opened(first, teammate, name).started_from == "blank"
    assert labelr.open_project().players["plan"].isna().all() == (name == "plan")


def test_an_imported_tag_that_was_archived_gives_way_to_the_model(project, replay):
    layer, first = layers.named(project, "plan"), replay.lists.first()
    submitted(first, None, [(0, 1, "CHEESE")], "machine", "lab-net", "plan")
    versions.choose_prelabels(project=project, kind="plan", source="lab-net")
    labels.update_label(label=layer.labels.get(name="CHEESE"), changes={"archived": True})
    assert list(labelr.open_project().players["plan_source"]) == ["starter"] * 2
