"""The game page: what it says, what it keeps back, and what its map is sent."""

import gzip
import json
import re

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils.html import escape
from hypothesis import given
from hypothesis import strategies as st

from annotations.analysis.game import Analysis
from annotations.models import ModelSighting, Sighting
from annotations.replays import SAMPLE_REPLAY, ReplayError, clock, read_replay
from annotations.services.annotation import drafts
from annotations.services.library import ingest
from annotations.services.projects import labels, layers
from frontend.game import ground
from frontend.game.scene import colours, scene_of
from tests import factories
from tests.real import FOLDER, real_replays


def page_of(client, replay, **query):
    return client.get(reverse("report", args=[replay.id]), query)


def real(project, name):
    folder, start = name.split("/")
    real_replays(folder)
    data = next((FOLDER / folder).glob(f"{start}*")).read_bytes()
    return ingest.store_replay(project=project, name="game.SC2Replay", data=data).replay


def test_watching_shows_no_labels_and_records_no_sighting(api, owner, teammate, replay):
    factories.submitted(replay.lists.first(), teammate)
    client, upload = api(owner), SimpleUploadedFile("a.SC2Replay", factories.game_bytes())
    for answer in (
        page_of(client, replay),
        client.get(reverse("scene", args=[replay.id])),
        client.post(reverse("try"), {"replay": upload}, "multipart"),
    ):
        assert answer.status_code == 200
        assert not re.search("MOVE|TRAIN|MACRO|SCOUT", answer.text)
    assert not Sighting.objects.exists()
    assert not ModelSighting.objects.exists()


def test_labels_come_on_request_from_every_layer_with_their_source(
    api, project, owner, teammate, replay
):
    first = replay.lists.first()
    labels.create_label(
        layer=layers.create_layer(project=project, name="mood", kind="tag"), name="CALM"
    )
    factories.submitted(first, owner, kind="gold")
    factories.submitted(first, teammate, [(224, 672, "HARASS")], layer="episodes")
    factories.submitted(first, teammate, [(0, 1, "CALM")], layer="mood")

    page = page_of(api(owner), replay, labels=1)
    one, two = ({band.layer: band for band in p["bands"]} for p in page.context["players"])
    assert (one["actions"].source, two["actions"].source) == ("adjudicated", "by the rules")
    assert [lane.label for lane in one["actions"].lanes] == ["MOVE"]
    [raid] = one["episodes"].lanes
    assert (raid.label, raid.marks[:16]) == ("HARASS", "M10.0 .14h20.00v")
    assert "CALM" in page.text
    assert Sighting.objects.filter(user=owner).count() == 3


def test_an_annotator_gets_no_labels_for_a_blind_game(api, project, teammate, colleague, replay):
    factories.configure(project, blind_percent=100)
    factories.submitted(replay.lists.first(), colleague)
    client, upload = api(teammate), SimpleUploadedFile("a.SC2Replay", factories.game_bytes())
    for answer in (
        page_of(client, replay, labels=1),
        client.post(reverse("try"), {"replay": upload, "labels": "on"}, "multipart"),
    ):
        assert "blind for you" in answer.text
        assert not re.search("MOVE|TRAIN", answer.text)


def test_an_admin_is_asked_before_labels_void_their_work(api, owner, teammate, replay):
    first = replay.lists.first()
    factories.submitted(first, teammate)
    factories.submitted(first, teammate, [(0, 1, "CHEESE")], layer="plan")
    task = drafts.claim(factories.task_of(first, "plan"), owner).task
    client, seen = api(owner), ModelSighting.objects.count()

    asked = page_of(client, replay, labels=1)
    assert (asked.status_code, "CHEESE" in asked.text) == (409, False)
    assert (Sighting.objects.count(), ModelSighting.objects.count()) == (0, seen)
    client.post(reverse("give-up"), {"tasks": task.id}, "multipart")
    assert "CHEESE" in page_of(client, replay, labels=1).text


def test_the_page_states_the_reports_moments_fights_builds_and_apm(api, project, owner):
    """The report itself is held against the tracker in tests/analysis."""
    replay = real(project, "ladder-modern/711e45753018329a")
    report = api(owner).get(reverse("api:report", args=[replay.id])).json()
    page = page_of(api(owner), replay).text
    links = re.findall(
        r'<a class="(?:event )?(\w+)[^>]*href="\?t=([\d.]+)"[^>]*>(.*?)</a>', page, re.S
    )
    words = {}
    for kind, time, inner in links:
        text = " ".join(re.sub("<[^>]+>|&nbsp;", " ", inner).split())
        words[kind, float(time)] = words.get((kind, float(time)), "") + text

    assert len(report["moments"]) > 6 and len(report["fights"]) > 6
    for moment in report["moments"]:
        said = f"{clock(moment['start'])} {escape(moment['text'])} {moment['cost']:,}"
        assert said in words["moment", moment["start"]]
    names = {player["player"]: player["name"] for player in report["players"]}
    teams = {player["team"]: player["name"] for player in report["players"]}
    for fight in report["fights"]:
        text = words["fight", fight["start"]]
        assert f"{teams.get(fight['ahead'], 'No side')} came out ahead" in text
        for side in fight["players"]:
            units = ", ".join(f"{count} {name}" for name, count in side["lost"].items())
            lost = f"{side['value_lost']:,} : {units}" if units else "nothing"
            assert f"{names[side['player']]} lost {lost}" in text
    for player in report["players"]:
        assert f"score screen</dt><dd>{player['apm']['game']}" in page
        for step in player["build_order"]:
            assert f"{step['supply']} {step['name']}" in words["step", step["time"]]
    assert page.count("positions are estimates") == 1


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("versions/98a1469343e091fd", "Buildings are shown where they were ordered"),
        ("versions/6d93b110a3e90189", "A computer has no actions"),
        ("versions/2cdffa8a90c11d23", "Moments are found only in games with the standard rules"),
        ("versions/de9c0718", 'class="who p8"'),
    ],
)
def test_odd_games_show_what_they_can_and_say_what_they_cannot(api, project, owner, name, said):
    replay = real(project, name)
    assert said in page_of(api(owner), replay).text
    scene = api(owner).get(reverse("scene", args=[replay.id])).json()
    assert {player["number"] for player in scene["players"]} <= set(scene["forms"]["player"])


def test_a_games_length_is_rounded_down_on_every_page(api, project, owner):
    """The sample lasts a little under 6:29."""
    replay = ingest.store_replay(project=project, name="a", data=SAMPLE_REPLAY.read_bytes()).replay
    assert round(replay.seconds, 1) == 389 > replay.seconds
    for name, target in (
        ("library", project),
        ("report", replay),
        ("player", replay.lists.first()),
    ):
        page = api(owner).get(reverse(name, args=[target.id])).text
        assert re.search(r"(>|· )6:28(<| ·)", page) and "6:29" not in page, name


def test_no_page_shows_the_code_of_a_mode(api, project, owner):
    replay = real(project, "versions/536675a24f674003")
    for name, target in (
        ("library", project),
        ("report", replay),
        ("player", replay.lists.first()),
    ):
        page = api(owner).get(reverse(name, args=[target.id])).text
        assert "Free-for-all" in page and not re.search(r"[> ]ffa[< ]", page), name


@pytest.mark.slow
def test_every_kind_of_replay_has_a_sound_scene():
    drawn = 0
    for path in real_replays("versions"):
        try:
            game = read_replay(path.read_bytes())
        except ReplayError:
            continue
        scene = scene_of(Analysis(game))
        forms, (left, bottom, right, top) = scene["forms"], scene["extent"]
        assert left < right and bottom < top, path
        assert (scene["tracks"]["count"][forms.unit] > 0).all(), path
        assert ((forms.start <= forms.done) & (forms.start < forms.end)).all(), path
        drawn += 1
    assert drawn > 70


def test_the_scene_is_compressed(api, owner, replay):
    answer = api(owner).get(reverse("scene", args=[replay.id]), headers={"Accept-Encoding": "gzip"})
    assert json.loads(gzip.decompress(answer.content))["loops"] == replay.loops


@given(st.lists(st.integers(1, 8), min_size=1, max_size=8))
def test_players_differ_in_colour_and_two_teams_in_shape(teams):
    found = colours(teams)
    if len(set(teams)) == 2:
        assert len({(team, colour % 2) for team, colour in zip(teams, found, strict=True)}) == 2
        assert len({colour % 2 for colour in found}) == 2
    if max(map(teams.count, teams)) <= 4:
        assert len(set(found)) == len(teams)


def test_ground_is_mirrored_only_as_the_minerals_are():
    corner = np.array([(10.0 + 3 * i, 10 + i * i / 3) for i in range(10)])
    walked = np.array([[30.0, 45]])
    turned = ground.mirrored(walked, np.vstack((corner, 100 - corner)))
    assert turned.round(6).tolist() == [[30, 45], [70, 55]]
    assert ground.mirrored(walked, np.vstack((corner, corner + np.array([50, 5])))).tolist() == [
        [30, 45]
    ]
