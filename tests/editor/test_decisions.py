"""A decision holds for the versions that its admin was shown, in every kind of layer."""

import random

import pytest

from annotations.services.projects import layers
from annotations.services.projects.labels import LabelSet
from tests import factories
from tests.editor.lists import SEGMENTS, known_list


def relabelled(start, name):
    return [(a, b, name if a == start else old) for a, b, old in SEGMENTS]


# Three versions that differ in one place.
VERSIONS = {
    "actions": [relabelled(3, name) for name in ("MINE", "BUILD", "RALLY POINT")],
    "episodes": [[(200, 600, "PUSH")], [], [(200, 1500, "PUSH")]],
    "plan": [[(0, 1, name)] for name in ("MACRO", "CHEESE", "ALL-IN")],
}


class Admin:
    def __init__(self, client, stored_list, layer="actions"):
        self.client, self.labels = client, LabelSet.of(layers.named(stored_list.project, layer))
        self.path = f"/api/v1/lists/{stored_list.id}/adjudication/?layer={layer}"
        self.look()

    def look(self):
        """Opens it, and counts the open disputes as the API describes them."""
        opened = self.client.post(self.path).json()
        self.copy, self.disputes = opened["annotation"], opened["dispute_details"]
        self.url = f"/api/v1/annotations/{self.copy['id']}/"

        def is_open(one):
            rows = self.copy["segments"]
            held = [row for row in rows if row["start"] < one["end"] and one["start"] < row["end"]]
            if held:
                return not all(row["confirmed"] for row in held)
            return one["id"] not in self.copy["dismissed"]

        return sum(map(is_open, self.disputes))

    def decide(self, spans):
        rows = [{"start": start, "end": end, "label": name} for start, end, name in spans]
        dismissed = [] if spans else [one["id"] for one in self.disputes]
        sent = {"version": self.copy["version"], "basis": self.copy["basis"], "segments": rows}
        answer = self.client.patch(self.url, sent | {"dismissed": dismissed}, "json")
        assert answer.status_code == 200, answer.json()
        self.copy |= answer.json()

    def save(self):
        sent = {key: self.copy[key] for key in ("version", "basis")}
        return self.client.post(f"{self.url}submit/", sent, "json").status_code

    @property
    def spans(self):
        names = self.labels.names
        return [(row["start"], row["end"], names[row["label"]]) for row in self.copy["segments"]]


@pytest.fixture
def row(project):
    return known_list(project, rounds=1)


@pytest.fixture
def second(api, project):
    return api(factories.member(project, "second", "admin"))


@pytest.mark.parametrize("layer", VERSIONS)
@pytest.mark.parametrize(("saved", "pick"), [(False, 1), (True, 0), (True, 1)])
def test_a_resubmission_reopens_only_what_it_changes(
    api, owner, second, teammate, colleague, row, layer, saved, pick
):
    versions = VERSIONS[layer]
    factories.submitted(row, teammate, versions[0], layer=layer)
    factories.submitted(row, colleague, versions[1], layer=layer)
    admin = Admin(api(owner), row, layer)
    assert admin.look() == 1
    admin.decide(versions[pick])
    assert not saved or admin.save() == 200
    factories.submitted(row, colleague, versions[1], layer=layer)
    assert (admin.look(), Admin(second, row, layer).look()) == (0, not saved)

    factories.submitted(row, teammate, versions[2], layer=layer)
    for _ in range(2):
        assert (admin.look(), admin.spans, Admin(second, row, layer).look()) == (
            1,
            versions[pick],
            1,
        )
    admin.decide(versions[pick])
    assert admin.save() == 200
    assert (admin.look(), admin.copy["state"], Admin(second, row, layer).look()) == (
        0,
        "submitted",
        0,
    )


@pytest.mark.parametrize("layer", VERSIONS)
def test_a_dispute_that_a_resubmission_creates_is_open(api, owner, teammate, colleague, row, layer):
    for author in (teammate, colleague):
        factories.submitted(row, author, VERSIONS[layer][0], layer=layer)
    admin = Admin(api(owner), row, layer)
    assert (admin.look(), admin.save()) == (0, 200)
    factories.submitted(row, colleague, VERSIONS[layer][1], layer=layer)
    assert (admin.look(), admin.spans) == (1, VERSIONS[layer][0])


@pytest.mark.parametrize("layer", VERSIONS)
@pytest.mark.parametrize("theirs", [1, 2])
def test_a_bare_accept_gives_way_to_a_saved_correction(
    api, owner, second, teammate, row, layer, theirs
):
    factories.submitted(row, teammate, VERSIONS[layer][0], layer=layer)
    admin, rival = Admin(api(owner), row, layer), Admin(second, row, layer)
    admin.decide(VERSIONS[layer][0])
    rival.decide(VERSIONS[layer][theirs])
    assert (rival.save(), admin.save()) == (200, 409)
    assert (admin.look(), admin.spans) == (0, VERSIONS[layer][theirs])


@pytest.mark.parametrize("layer", VERSIONS)
@pytest.mark.parametrize(("mine", "theirs"), [(1, 1), (0, 1), (1, 0)])
def test_two_admins_who_decide_differently_have_a_dispute(
    api, owner, second, teammate, colleague, row, layer, mine, theirs
):
    factories.submitted(row, teammate, VERSIONS[layer][0], layer=layer)
    factories.submitted(row, colleague, VERSIONS[layer][1], layer=layer)
    admin, rival = Admin(api(owner), row, layer), Admin(second, row, layer)
    admin.decide(VERSIONS[layer][mine])
    rival.decide(VERSIONS[layer][theirs])
    rival.save()
    assert admin.look() == admin.look() == (mine != theirs)


def test_a_decision_from_an_older_page_is_not_about_newer_work(
    api, owner, teammate, colleague, row
):
    first, second, third = VERSIONS["actions"]
    factories.submitted(row, teammate, first)
    factories.submitted(row, colleague, second)
    old = Admin(api(owner), row)
    factories.submitted(row, colleague, third)
    old.copy["version"] = Admin(api(owner), row).copy["version"]
    old.decide(first)
    assert old.look() == 1


def test_an_undone_edit_of_gold_leaves_nothing_to_save(api, owner, second, row):
    factories.submitted(row, owner, SEGMENTS, kind="gold")
    for client, state in ((api(owner), "submitted"), (second, "opened")):
        admin = Admin(client, row)
        admin.decide(relabelled(0, "MOVE"))
        admin.decide(SEGMENTS)
        assert admin.copy["state"] == state


@pytest.mark.parametrize("layer", VERSIONS)
def test_whatever_counts_as_settled_was_decided_with_todays_versions_in_view(
    api, owner, second, teammate, colleague, row, layer
):
    draw, versions = random.Random(layer), VERSIONS[layer]
    said, decisions = {teammate: 0, colleague: 1}, set()
    for author, version in said.items():
        factories.submitted(row, author, versions[version], layer=layer)
    admins = [Admin(client, row, layer) for client in (api(owner), second)]
    for _ in range(30):
        admin, author = draw.choice(admins), draw.choice(list(said))
        if draw.random() < 0.4:
            said[author] = draw.randrange(3)
            factories.submitted(row, author, versions[said[author]], layer=layer)
        shown, left = frozenset(said.values()), admin.look()
        if admin.disputes and not left:
            assert (shown, versions.index(admin.spans)) in decisions
        if draw.random() < 0.7:
            admin.decide(versions[choice := draw.randrange(3)])
            decisions.add((shown, choice))
            assert draw.random() < 0.5 or admin.save() == 200
