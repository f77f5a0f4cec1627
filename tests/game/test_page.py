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
from annotations.replays.names.vocabulary import Role, facts_of, names_with
from annotations.services.annotation import drafts
from annotations.services.library import ingest
from annotations.services.projects import labels, layers
from frontend.game import ground
from frontend.game.scene import colours, scene_of, short_name
from tests import factories
from tests.episodes.games import scouting_bytes
from tests.episodes.test_layers import pair
from tests.jobs import run_queued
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


def test_blind_work_is_spoken_of_only_to_those_who_annotate(api, owner, teammate, replay):
    assert "as blind" in page_of(api(teammate), replay).text
    assert "as blind" not in page_of(api(owner), replay).text
    factories.submitted(replay.lists.first(), teammate)
    assert "as blind" in page_of(api(owner), replay).text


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


def test_a_tried_replay_shows_a_projects_own_layers(api, project, owner, teammate):
    labels.create_label(
        layer=layers.create_layer(project=project, name="mood", kind="tag"), name="CALM"
    )
    labels.create_label(layer=layers.named(project, "mood"), name="TENSE")
    for seed in range(6):
        tag = [(0, 1, "CALM" if seed % 2 else "TENSE")]
        factories.submitted(pair(project, seed)[0], teammate, tag, layer="mood")
    run_queued()
    sent = {"replay": SimpleUploadedFile("a.SC2Replay", scouting_bytes(11)), "labels": "on"}
    page = api(owner).post(reverse("try"), sent | {"project": project.id}, "multipart")
    own = {band.layer: band for band in page.context["players"][0]["bands"]}
    assert [lane.label for lane in own["mood"].lanes] == ["CALM"]
    assert "CALM" in page.text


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
    verdict = re.search('class="verdict">(.*?)</p>', page)[1]
    assert re.sub("<[^>]+>", "", verdict) == escape(report["verdict"])
    times = re.findall(r'data-time="([\d.]+)">([^<]+)', verdict)
    assert [clock(float(time)) for time, _ in times] == re.findall(r"\d+:\d\d", report["verdict"])
    for moment in report["moments"]:
        swing = f"\N{MINUS SIGN}{moment['swing']:.0%}"
        said = f"{clock(moment['start'])} {escape(moment['text'])} {swing}"
        assert said in words["moment", moment["start"]]
    for fight in report["fights"]:
        assert escape(fight["text"]) in words["fight", fight["start"]]
    for player in report["players"]:
        assert f"APM</dt><dd>{player['apm']['game']} <small>as on the score screen" in page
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
        ("versions/de9c0718", "only in a 1v1, so this game has no verdict or curve"),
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


def test_no_two_units_or_buildings_of_a_race_have_the_same_letters():
    names = [name for role in Role if role >= Role.WORKER for name in names_with(role)]
    symbols = [(facts_of(n).race, facts_of(n).building, short_name(n)) for n in names]
    assert len(names) > 100
    assert [symbol for symbol in symbols if symbols.count(symbol) > 1] == []


def test_no_letters_on_the_map_are_those_of_another_race():
    names = {name for role in Role if role >= Role.WORKER for name in names_with(role)}
    lettered = [n for n in names if facts_of(n).building or facts_of(n).role == Role.ARMY]
    races = {(facts_of(n).building, short_name(n), facts_of(n).race) for n in lettered}
    symbols = [symbol[:2] for symbol in races]
    assert [symbol for symbol in symbols if symbols.count(symbol) > 1] == []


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
