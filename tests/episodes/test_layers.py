"""Training, versions, pre-labels and prediction for layers other than `actions`."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotations.models import Job, Task
from annotations.services import hooks
from annotations.services.library import deletion, ingest
from annotations.services.projects import labels, layers
from annotations.services.projects.labels import LabelSet
from models_ml.episodes import EpisodeModel
from models_ml.services import training, versions
from tests import factories
from tests.episodes.games import in_loops, scouting, scouting_bytes, times
from tests.factories import named_spans, opened
from tests.jobs import run_queued
from tests.segmenter.games import submit, triples, with_workers


def pair(project, seed):
    data = scouting_bytes(seed)
    return ingest.store_replay(project=project, name="g.SC2Replay", data=data).replay.lists.all()


def new_layer(project, name, kind, *names):
    layer = layers.create_layer(project=project, name=name, kind=kind)
    for label in names:
        labels.create_label(layer=layer, name=label)
    return layer


def review(project, user, seeds, label, layer="episodes"):
    for seed in seeds:
        first, second = pair(project, seed)
        factories.submitted(first, user, triples(in_loops((*times(seed), label))), layer=layer)
        factories.submitted(second, user, [], layer=layer)
    run_queued()


def predicted(client, seed=0, **more):
    file = SimpleUploadedFile("g.SC2Replay", scouting_bytes(seed))
    return client.post("/api/v1/predict/", {"replay": file, **more}, "multipart").json()


def test_a_new_project_starts_from_the_starters(project, teammate):
    first = pair(project, 0)[0]
    starts = [opened(first, teammate, layer) for layer in ("episodes", "plan")]
    assert [one.started_from for one in starts] == ["starter", "starter"]
    assert [[label for *_, label in named_spans(one)] for one in starts] == [["SCOUT"], ["MACRO"]]


def test_a_prediction_has_episodes_and_plan_under_the_projects_names(api, project, teammate):
    scout = LabelSet.of(layers.named(project, "episodes")).find("SCOUT")
    labels.update_label(label=scout, changes={"name": "Look"})
    first, second = predicted(api(teammate))["players"]
    (episode,) = first["episodes"]
    assert (episode["start_time"], episode["end_time"]) == pytest.approx(times(0), abs=6)
    assert (episode["label"], first["plan"]["label"], second["episodes"]) == ("Look", "MACRO", [])
    assert "episodes" not in predicted(api(teammate), only="segments")["players"][0]
    assert "segments" not in predicted(api(teammate), only="episodes")["players"][0]


def test_a_blind_layer_alone_is_withheld(api, project, teammate):
    factories.configure(project, "episodes", blind_percent=100)
    pair(project, 0)
    answer = predicted(api(teammate))
    assert [player["episodes"] for player in answer["players"]] == [None, None]
    assert all(player["segments"] and player["plan"] for player in answer["players"])
    assert any(warning.startswith("Player 2, episodes: ") for warning in answer["warnings"])


def test_a_teams_own_episodes_go_live_and_rank_the_queue(api, project, owner, teammate):
    labels.create_label(layer=layers.named(project, "episodes"), name="LOOK")
    untouched = pair(project, 9)[0]
    review(project, teammate, range(3), "LOOK")
    live = versions.live(project, "episodes")
    assert (live.name, live.rival, live.rival_scores["Mean F1"]) == ("episodes:1", "starter", 0)
    assert live.scores["Mean F1"] > 0.8
    assert Task.objects.get(stored_list=untouched, layer__name="episodes").uncertainty > 0
    assert opened(untouched, owner, "episodes").started_from == "episodes:1"
    client, base = api(owner), f"/api/v1/projects/{project.id}/models/"
    assert "LOOK" in {e["label"] for e in predicted(client, 9)["players"][0]["episodes"]}
    assert (
        predicted(client, 9, episode_model="starter")["players"][0]["episodes"][0]["label"]
        == "SCOUT"
    )
    assert client.get(f"{base}?layer=episodes").json()["results"][0]["live"] == "episodes:1"
    model = EpisodeModel.from_bytes(client.get(f"{base}episodes/versions/1/file/").getvalue())
    assert model.predict(scouting(9))[1].segments()
    assert "Episodes trained on" in client.get(f"/projects/{project.id}/models/episodes/1/").text
    assert client.post(f"{base}episodes/evaluate/").status_code == 400
    assert client.post(f"{base}episodes/rollback/").json()["live"] == "starter"


def test_one_game_does_not_replace_a_starter_unscored(project, teammate):
    review(project, teammate, [0], "HARASS")
    factories.submitted(pair(project, 0)[0], teammate, [(0, 1, "CHEESE")], layer="plan")
    run_queued()
    assert project.model_versions.count() == 2
    assert [versions.live(project, name) for name in ("episodes", "plan")] == [None, None]


def test_reviews_that_found_no_episode_fail_no_job(project, teammate):
    new_layer(project, "drops", "episodes", "DROP")
    factories.submitted(pair(project, 0)[0], teammate, [], layer="drops")
    run_queued()
    assert Job.objects.get(task="models_ml.train").state == "done"
    assert not project.model_versions.exists()


def test_a_tag_layer_of_openings(api, project, owner, teammate):
    layer = new_layer(project, "openings", "tag", "Barracks first", "CC first")
    assert hooks.prelabeller(layer)(pair(project, 0)[0]) is None
    assert "starts blank" in api(owner).get(f"/projects/{project.id}/models/openings/").text
    for seed in range(6):
        tag = [(0, 1, "CC first" if seed % 2 else "Barracks first")]
        factories.submitted(pair(project, seed)[0], teammate, tag, layer="openings")
    run_queued()
    starts = [opened(pair(project, seed)[0], owner, "openings") for seed in (10, 11)]
    assert [named_spans(one)[0][2] for one in starts] == ["Barracks first", "CC first"]
    assert starts[0].started_from == hooks.live_name(layer) == "openings:1"


def test_a_second_layer_of_segments_has_a_model_of_its_own(project, replay, owner, teammate):
    def economy(actions):
        found = with_workers(actions)
        return found.renamed({name: "ECO" if name == "WORKER" else "REST" for name in found.labels})

    new_layer(project, "focus", "segments", "ECO", "REST")
    first, second = replay.lists.all()
    submit(first, teammate, economy, layer="focus")
    run_queued()
    start = opened(second, owner, "focus")
    assert (start.started_from, opened(second, owner).started_from) == ("focus:1", "rules")
    assert {label for *_, label in named_spans(start)} == {"ECO", "REST"}


def test_imported_predictions_as_pre_labels(api, project, owner, teammate):
    (covered, early), other = pair(project, 0), pair(project, 1)[0]
    for row in (covered, early):
        factories.submitted(row, None, [(9, 99, "PUSH")], "machine", "lab-net", "episodes")
    client, url = api(owner), f"/api/v1/projects/{project.id}/models/episodes/prelabels/"
    assert opened(early, teammate, "episodes").started_from == "starter"
    assert "It has: lab-net" in client.post(url, {"imported": "x"}).json()["error"]["message"]
    page = f"/projects/{project.id}/models/episodes/"
    assert "lab-net (imported, 2 lists)" in client.get(page).text
    client.post(page, {"action": "prelabels", "source": "lab-net"})
    start = opened(covered, teammate, "episodes")
    assert (start.started_from, named_spans(start)) == ("lab-net", [(9, 99, "PUSH")])
    assert opened(other, teammate, "episodes").started_from == "starter"
    assert client.post(url, {"imported": ""}).json()["imported"] == ""
    assert hooks.prelabeller(layers.named(project, "episodes"))(covered).source == "starter"


def tagged_layer(project, user):
    layer = new_layer(project, "style", "tag", "Calm", "Wild")
    factories.submitted(pair(project, 0)[0], user, [(0, 1, "Calm")], layer="style")
    return layer


def test_a_deleted_layer_leaves_no_model_to_the_next_of_its_name(project, teammate):
    layer = tagged_layer(project, teammate)
    run_queued()
    assert hooks.live_name(layer) == "style:1"
    factories.submitted(pair(project, 1)[0], teammate, [(0, 1, "Wild")], layer="style")
    deletion.delete_layer(layer=layer, confirmed_work=2)
    run_queued()
    assert not project.model_versions.exists() and not project.jobs.filter(state="failed").exists()
    new_layer(project, "style", "episodes", "DROP")
    assert opened(pair(project, 0)[0], teammate, "style").started_from == "blank"


def test_a_layer_that_is_deleted_while_it_trains_gets_no_model(project, teammate, monkeypatch):
    layer, train = tagged_layer(project, teammate), training.train

    def overtaken(*arguments):
        candidate = train(*arguments)
        deletion.delete_layer(layer=layer, confirmed_work=1)
        new_layer(project, "style", "episodes", "DROP")
        return candidate

    monkeypatch.setattr(training, "train", overtaken)
    run_queued()
    assert not project.model_versions.exists()
