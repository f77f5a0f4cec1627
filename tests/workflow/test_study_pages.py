"""What a study's admin relies on across its pages: the queue's settings, the layer, the figures."""

import re
from base64 import b64decode
from xml.etree.ElementTree import fromstring

import pytest

from annotations.services.projects import layers
from tests.factories import configure, stored_replay, submitted


def save_episodes(client, project, **typed):
    layer = layers.named(project, "episodes")
    values = {name: getattr(layer, name) for name in ("queued", *layers.SETTINGS)}
    shown = {f"initial-{name}": value for name, value in values.items()}
    url = f"/projects/{project.id}/settings/layers/?layer=episodes"
    assert 'name="tags_too" checked' in client.get(url).text
    sent = client.post(url, {"action": "save", **values, **shown, **typed}, "multipart")
    assert sent.status_code == 302
    plan = layers.named(project, "plan")
    return plan.annotators_per_list, plan.blind_percent, plan.claim_hours


def test_the_plan_gets_the_changes_to_the_queue_of_episodes(api, project, owner):
    configure(project, "plan", claim_hours=5)
    changes = {"annotators_per_list": 3, "blind_percent": 50, "tags_too": "on"}
    assert save_episodes(api(owner), project, **changes) == (3, 50, 5)
    assert layers.named(project).blind_percent == 0


def test_the_plan_can_keep_its_own_queue(api, project, owner):
    assert save_episodes(api(owner), project, blind_percent=50) == (2, 0, 48)
    assert layers.named(project, "episodes").blind_percent == 50


@pytest.mark.parametrize("page", ["progress/", "guide/", "agreement/", "models/", "data/"])
def test_the_annotation_tabs_keep_the_layer(api, project, owner, page):
    text = api(owner).get(f"/projects/{project.id}/{page}?layer=plan").text
    tabs = re.search(r'<nav class="tabs inner".*?</nav>', text, re.S)[0]
    assert re.findall(r'href="[^"?]*([^"]*)"', tabs) == ["?layer=plan"] * 5


@pytest.fixture
def plans(project, teammate, colleague):
    """Two people agree on three of four players: kappa is (3/4 - 17/32) / (15/32)."""
    rows = [row for seed in (0, 1) for row in stored_replay(project, seed).lists.all()]
    for user, labels in ((teammate, "MMCC"), (colleague, "MMCM")):
        for row, letter in zip(rows, labels, strict=True):
            submitted(row, user, [(0, 1, {"M": "MACRO", "C": "CHEESE"}[letter])], layer="plan")


def test_a_figure_says_what_it_was_measured_on(api, project, owner, plans):
    page = api(owner).get(f"/projects/{project.id}/agreement/?layer=plan").text
    files = re.findall(r'href="data:image/svg\+xml;base64,([^"]*)" download="([^"]*)"', page)
    texts = [" ".join(fromstring(b64decode(data)).itertext()) for data, _ in files]
    assert [name.partition("-")[0] for _, name in files] == ["plan"] * 3
    assert all("Layer plan, blind work: 2 annotators, 2 games, 4 players." in t for t in texts)
    assert "Pooled kappa: 0.47." in texts[0]


def test_a_link_to_a_renamed_label_claims_no_agreement(api, project, owner, plans):
    url = f"/projects/{project.id}/agreement/places/?layer=plan&label="
    assert "There is no label RUSH" in api(owner).get(f"{url}RUSH").text
    assert "No disagreements here" in api(owner).get(f"{url}ALL-IN").text
