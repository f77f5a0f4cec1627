"""Search in the database: what it finds, why, whose labels count, and who may see them."""

import re
from collections import defaultdict

import numpy as np
import pytest
import sc2reader
from click.testing import CliRunner

from annotations.analysis.measures import label_block
from annotations.models import LabelFacts, ModelSighting, Replay, Sighting
from annotations.replays import read_replay
from annotations.services.library import ingest
from annotations.services.projects import labels, layers
from annotations.services.questions.view import ProjectView
from labelr.cli import main
from tests.factories import configure, game_bytes, opened, submitted
from tests.jobs import index, run_queued
from tests.real import real_replays

SECOND = 22.4


@pytest.fixture
def found(ask, lists):
    """The places in `lists` of what a user's query finds."""

    def places(user, query):
        ids = {row["list_id"] for row in ask(user, "search/", q=query)["results"]}
        return [place for place, row in enumerate(lists) if row.id in ids]

    return places


def episodes(row, author, *spans, layer="episodes", **more):
    loops = [(round(start * SECOND), round(end * SECOND), name) for start, end, name in spans]
    return submitted(row, author, loops, layer=layer, **more)


@pytest.fixture
def own_layer(project):
    """Of episodes, with no model."""
    layer = layers.create_layer(project=project, name="fights", kind="episodes")
    for name in ("Poke", "Trade", "Flee"):
        labels.create_label(layer=layer, name=name)
    return layer


def test_terms_on_players_and_games(found, owner, games):
    expected = {
        "race:zerg vs:protoss": [0, 4],
        "-league:gold,bronze": [1, 3, 4, 5],
        "league:none": [4],
        "bronze": [2],
        "mmr:3000-3500": [0],
        "-mmr:>3000": [0, 2, 3, 4, 5],
        "map:isle -map:nowhere": [4, 5],
        "-üNË game-1": [1],
        "ünë bob": [0, 1],
        "player:2-S2-1-9": [0],
        "patch:5.0 era:12 mode:1v1 length:>2:00 after:2025 before:2025-01-02": [0, 1, 2, 3, 4, 5],
        "patch:5.0.1": [],
        "Spawning Pool": [0, 3, 4],
        games[1].sha256[:8]: [2, 3],
    }
    assert {query: found(owner, query) for query in expected} == expected
    Replay.objects.filter(id=games[2].id).update(twin_of=games[0])
    assert found(owner, "vs:protoss") == [0]


def test_a_result_says_when_as_the_tracker_does(ask, api, project, owner, games):
    game = read_replay(
        game_bytes(1, races=("Zerg", "Protoss"), names=("Ünë", "Bob"), mmrs=(3000, 3600))
    )
    units = game.tracker.units
    (loop, *_) = units.begun[units.type == game.tracker.strings.index("Spawning Pool")]
    second = int(loop / SECOND)

    def results(sign, limit):
        query = f'ünë made:"spawning pool"{sign}{limit // 60}:{limit % 60:02}'
        return ask(owner, "search/", q=query)["results"]

    assert results("<", second) == results(">", second + 1) == []
    (reason,) = results("<", second + 1)[0]["reasons"]
    assert reason["time"] == pytest.approx(loop / SECOND, abs=0.06)
    page = api(owner).get(f"/projects/{project.id}/", {"q": "ünë spawning pool"}).text
    assert f'/?t={reason["time"]}">Spawning Pool at' in page


def test_a_mistake_is_pointed_at_everywhere(ask, api, project, owner, games):
    error = ask(owner, "search/", 400, q="race:zerg made:Spier")["error"]
    assert (error["code"], error["details"]["start"]) == ("invalid_query", 15)
    page = api(owner).get(f"/projects/{project.id}/", {"q": "<b> made:Spier"}).text
    assert "&lt;b&gt; made:<mark>Spier</mark>" in page
    assert api(owner).get("/api/v1/replays/", {"q": "made:Spier"}).status_code == 400
    answer = api(owner).get(f"/projects/{project.id}/replays/delete/", {"all": 1, "q": "rase:zerg"})
    assert answer.status_code == 400


def test_labels_count_as_gold_else_submissions_and_stay_current(
    found, ask, project, owner, teammate, lists, own_layer
):
    assert found(owner, "fights:poke") == []
    episodes(
        lists[0], teammate, (10, 20, "Poke"), (50, 60, "Trade"), (90, 99, "Flee"), layer="fights"
    )
    episodes(lists[1], teammate, (70, 80, "Poke"), (90, 99, "Flee"), layer="fights")
    assert found(owner, "fights:poke") == [0, 1]
    assert found(owner, "fights:poke<1:00") == found(owner, 'sequence:"poke > trade"') == [0]
    assert found(owner, 'fights:"poke > flee"') == [1]
    assert found(owner, 'fights:"poke >> flee"') == [0, 1]
    assert found(owner, "-fights:trade") == [1, 2, 3, 4, 5]

    episodes(lists[0], owner, (30, 40, "Flee"), layer="fights", kind="gold")
    assert found(owner, "fights:poke") == [1]
    reasons = [row["reasons"] for row in ask(owner, "search/", q="fights:flee")["results"]]
    assert [(r["text"], r["source"]) for (r,) in reasons] == [
        ("Flee at 1:30", "submission"),
        ("Flee at 0:30", "gold"),
    ]
    flee, poke = (own_layer.labels.get(name=name) for name in ("Flee", "Poke"))
    labels.merge_label(label=flee, into=poke)
    labels.update_label(label=poke, changes={"name": "Jab"})
    assert ask(owner, "search/", q="fights:jab")["waiting"]
    index(project)
    assert found(owner, "fights:jab<0:31") == [0]
    firsts = ProjectView(project, owner).labels("fights").firsts([row.id for row in lists])
    assert firsts == {lists[0].id: {"Jab": 30}, lists[1].id: {"Jab": 70}}


def test_peoples_labels_stand_in_place_of_the_models(found, owner, teammate, lists):
    assert found(owner, "actions:train") == [0, 1, 2, 3, 4, 5]
    submitted(lists[2], teammate)
    assert found(owner, "actions:train") == [0, 1, 3, 4, 5]


def test_an_annotator_meets_no_ones_work_but_their_own(
    found, owner, teammate, colleague, lists, own_layer
):
    episodes(lists[0], colleague, (10, 20, "Poke"), layer="fights")
    episodes(lists[1], teammate, (10, 20, "Poke"), layer="fights")
    episodes(lists[1], owner, (10, 20, "Flee"), layer="fights", kind="gold")
    assert found(owner, "fights:poke,flee") == [0, 1]
    assert found(teammate, "fights:poke") == [1]
    assert found(teammate, "fights:flee") == []
    submitted(lists[2], colleague)
    assert 2 in found(teammate, "actions:train")


def test_blind_lists_have_no_labels_to_search_or_compare(found, ask, project, teammate, lists):
    configure(project, blind_percent=100)
    assert found(teammate, "actions:train") == found(teammate, 'sequence:"TRAIN >> TRAIN"') == []
    compared = ask(teammate, "compare/", a="race:zerg")
    assert "actions: none" in compared["labels"]
    assert "actions" not in {row["topic"] for row in compared["rows"]}
    assert not ModelSighting.objects.filter(layer="actions").exists()
    configure(project, blind_percent=0)
    assert found(teammate, "actions:train race:terran") == [2]
    seen = ModelSighting.objects.filter(layer="actions").values_list("list_hash", flat=True)
    assert list(seen) == [lists[2].list_hash]


def test_an_admins_unfinished_work_is_not_spoiled(
    found, project, owner, teammate, lists, own_layer
):
    for row in lists[:3:2]:
        episodes(row, teammate, (10, 20, "Poke"), layer="fights")
    draft = opened(lists[0], owner, "fights")
    type(draft).objects.filter(id=draft.id).update(state="draft")
    assert found(owner, "fights:poke") == [2]
    assert [seen.task.stored_list for seen in Sighting.objects.all()] == [lists[2]]


def test_labelling_is_left_to_a_job_and_nothing_acts_on_half_an_answer(
    ask, api, project, owner, games
):
    LabelFacts.objects.all().delete()
    assert ask(owner, "search/", q="-actions:train")["waiting"] == 6
    page = api(owner).get(f"/projects/{project.id}/", {"q": "actions:train"}).text
    assert "This answer is not complete" in page
    query = {"all": 1, "q": "-actions:train"}
    assert api(owner).get(f"/projects/{project.id}/replays/delete/", query).status_code == 409
    run_queued()
    answer = ask(owner, "search/", q="-actions:train")
    assert (answer["waiting"], answer["count"]) == (0, 0)


def test_a_search_feeds_assigning_queueing_and_a_download(api, project, owner, games, lists):
    client, chosen = api(owner), {"all": 1, "q": "vs:protoss"}
    page = client.get(f"/projects/{project.id}/assign/", chosen).text
    assert re.findall(r'name="list" value="(\d+)"', page) == [str(lists[0].id), str(lists[4].id)]
    url = f"/projects/{project.id}/replays/queue/"
    page = client.get(url, chosen | {"layer": "episodes"}).text
    client.post(url, dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', page)))
    queued = layers.named(project, "episodes").tasks.filter(queued=True)
    assert {task.replay for task in queued} == {games[0], games[2]}
    text = client.get(f"/api/v1/projects/{project.id}/search.csv", {"q": "ünë"}).getvalue().decode()
    assert text.startswith("\ufeffreplay,player,name")
    assert ",Ünë,Zerg,Protoss," in text


def test_saved_searches(api, project, owner, teammate, colleague, games, monkeypatch):
    url = f"/api/v1/projects/{project.id}/searches/"

    def save(name, query):
        return api(teammate).post(url, {"name": name, "query": query})

    first = save("Zerg", "race:zerg").json()
    assert save("Zerg", "race:zerg").json() == first
    assert (save("Zerg", "vs:zerg").status_code, save("Bad", "vs:x").status_code) == (409, 400)
    assert api(colleague).get(url).json()["results"] == [first]
    monkeypatch.setattr("labelr.boot.start", lambda: None)
    assert "Found: 3." in CliRunner().invoke(main, ["search", "@Zerg"]).output
    assert api(colleague).delete(f"{url}{first['id']}/").status_code == 403
    assert api(owner).delete(f"{url}{first['id']}/").status_code == 204


def test_the_command_rebuilds_what_waits_and_points_at_mistakes(games, monkeypatch):
    monkeypatch.setattr("labelr.boot.start", lambda: None)
    Replay.objects.update(derived="")
    told = CliRunner().invoke(main, ["search", "-vs:protoss made:SpawningPool", "--format", "csv"])
    assert (told.exit_code, told.output.count("Spawning Pool at")) == (0, 1)
    told = CliRunner().invoke(main, ["search", "race:zreg"])
    assert (told.exit_code, told.output.splitlines()[-1]) == (1, "       ^^^^")


def test_the_opponents_side_and_the_state(found, ask, project, owner, teammate, lists, own_layer):
    assert found(owner, "vs.made:SpawningPool") == [1, 2, 5]
    assert found(owner, "player:bob vs.player:ünë") == [1]
    assert found(owner, "-vs.(zerg gold)") == [0, 2, 3, 4, 5]
    episodes(lists[0], teammate, (10, 20, "Poke"), layer="fights")
    (row,) = ask(owner, "search/", q="vs.fights:poke")["results"]
    assert (row["list_id"], row["reasons"][0]["text"]) == (lists[1].id, "Opponent: Poke at 0:10")
    assert [seen.task.stored_list for seen in Sighting.objects.all()] == [lists[0]]


@pytest.mark.slow
def test_workers_at_a_minute_are_those_that_sc2reader_counts(ask, project, owner):
    for path in real_replays("ladder-modern", 3):
        replay = ingest.store_replay(project=project, name="", data=path.read_bytes()).replay
        for player in sc2reader.load_replay(str(path), load_level=3).players:
            loop = 3 * 60 * SECOND
            workers = sum(
                unit.is_worker and unit.finished_at <= loop < (unit.died_at or loop + 1)
                for unit in player.units
                if unit.finished_at is not None and unit.name != "MULE"
            )
            # A Drone that is turning into a building is alive for sc2reader.
            query = f"replay:{replay.sha256} workers@3:00>={workers - 3} workers@3:00<={workers}"
            assert player.pid in [
                row["player"] for row in ask(owner, "search/", q=query)["results"]
            ]


@pytest.mark.slow
def test_the_stored_win_chance_is_the_reports(api, ask, project, owner):
    for path in real_replays("ladder-modern", 3):
        ingest.store_replay(project=project, name="", data=path.read_bytes())
    index(project)
    ahead, swings = set(), defaultdict(list)
    for row in project.lists.all():
        report = api(owner).get(f"/api/v1/replays/{row.replay_id}/report/").json()
        own = next(one for one in report["players"] if one["player"] == row.player)
        time, chance = (np.array(own["win_chance"][key]) for key in ("time", "chance"))
        stored = row.player_measures
        assert stored.verdict == report["verdict"]
        assert list(stored.curve)[-1] == pytest.approx(100 * chance[-1], abs=0.6)
        if time[-1] > 300 and chance[time <= 300.05][-1] > 0.5:
            ahead.add(row.id)
        for one in own["episodes"]:
            after = chance[min(time.searchsorted(one["end_time"] - 0.05), len(time) - 1)]
            gained = after - chance[time <= one["start_time"] + 0.05][-1]
            swings[row.id, one["label"]].append(100 * gained)
    found = ask(owner, "search/", q="chance@5:00>50")["results"]
    assert {row["list_id"] for row in found} == ahead != set()

    assert swings
    for (list_id, label), gains in swings.items():
        labels = ProjectView(project, None).labels("episodes")
        blob = labels.values([list_id], "bulk__measures")[list_id][1]
        block = label_block("episodes", "episodes", labels.set.names, [blob], [""])
        names = [measure.name for measure in block.measures]
        place = names.index(f"Points of win chance gained per {label} (episodes)")
        assert block.values[place, 0] == pytest.approx(np.mean(gains), abs=0.2)
