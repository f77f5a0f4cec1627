"""Nobody's unfinished work is put out of agreement without their being asked."""

import pytest

from annotations.models import Sighting
from annotations.services.annotation import assignments, drafts, labellings, queue
from annotations.services.questions import comparison
from tests.factories import actions_layer, configure, finish, opened, stored_replay, submitted
from tests.jobs import index

WAYS = {
    "adjudication page": ("get", "/lists/{list}/adjudicate/"),
    "adjudication": ("post", "/api/v1/lists/{list}/adjudication/"),
    "places page": ("get", "/projects/{project}/agreement/places/"),
    "places": ("get", "/api/v1/projects/{project}/agreement/places/"),
    "export": ("get", "/api/v1/projects/{project}/export/"),
}


@pytest.fixture
def draft(project, replay, owner, teammate, colleague):
    """The admin's blind draft of a list on which two others differ."""
    row = replay.lists.first()
    submitted(row, teammate)
    submitted(row, colleague, [(0, row.length, "MINE")])
    layer = configure(project, blind_percent=100, annotators_per_list=3)
    return queue.next_annotation(layer=layer, user=owner)


def look(client, draft, way):
    method, url = WAYS[way]
    ids = {"list": draft.task.stored_list_id, "project": draft.layer.project_id}
    answer = getattr(client, method)(url.format(**ids))
    answer.getvalue()
    return answer


@pytest.mark.parametrize("way", WAYS)
def test_an_admin_is_asked_first_and_then_told(api, owner, draft, way):
    client, url = api(owner), f"/api/v1/annotations/{draft.id}/"
    assert look(client, draft, way).status_code == 409
    assert (Sighting.objects.exists(), client.get(url).json()["blind"]) == (False, True)
    assert client.post("/api/v1/sightings/", {"tasks": [draft.task_id]}).status_code == 204
    assert look(client, draft, way).status_code == 200
    assert (client.get(url).json()["blind"], finish(draft).after_sighting) == (False, True)


def test_the_page_that_asks_leads_on(api, owner, draft):
    client = api(owner)
    asked = look(client, draft, "adjudication page")
    assert f'name="tasks" value="{draft.task_id}"' in asked.text
    form = {"tasks": draft.task_id, "next": asked.request["PATH_INFO"]}
    assert client.post("/sightings/", form, "multipart", follow=True).status_code == 200
    form["next"] = "//elsewhere.example/"
    assert client.post("/sightings/", form, "multipart")["Location"] == "/"


@pytest.mark.parametrize("way", WAYS)
def test_submitted_work_is_not_at_stake(api, owner, draft, way):
    work = finish(draft)
    assert look(api(owner), draft, way).status_code == 200
    work.refresh_from_db()
    assert (work.started_from, work.after_sighting) == ("blank", False)


def test_tables_withhold_what_would_void_work(owner, draft):
    row = draft.task.stored_list
    assert labellings.of_lists(draft.layer, [row], owner) == {row.id: None}
    assert not Sighting.objects.exists()


def test_a_blind_assignment_hides_the_model_from_an_admin(project, replay, owner):
    layer, row = configure(project, blind_percent=100), replay.lists.first()
    assignments.assign(layer=layer, list_ids=[row.id], user_ids=[owner.id])
    assert labellings.of_lists(layer, [row], owner) == {row.id: None}


def test_an_empty_list_is_not_called_blind_after_a_models_labels(api, project, replay, owner):
    row = replay.lists.first()
    labellings.of_lists(actions_layer(project), [row], owner)
    configure(project, blind_percent=100)
    shown = api(owner).get(f"/api/v1/annotations/{opened(row, owner).id}/").json()
    assert (shown["segments"], shown["blind"]) == ([], False)


def test_a_skipped_draft_with_edits_is_at_stake_too(api, owner, draft):
    drafts.save(
        annotation=draft, version=1, patch=drafts.Patch(comments=[{"action": 0, "text": "?"}])
    )
    drafts.skip(annotation=draft, reason="Later")
    assert look(api(owner), draft, "places").status_code == 409


@pytest.mark.parametrize("asked", ["export/?search=plan:cheese", "compare/?a=plan:cheese"])
def test_naming_games_by_their_labels_counts_as_showing_them(
    api, project, owner, teammate, monkeypatch, asked
):
    monkeypatch.setattr(comparison, "_FEW_GAMES", 0)
    for seed in range(8):
        for row, plan in zip(
            stored_replay(project, seed).lists.all(), ("CHEESE", "MACRO"), strict=True
        ):
            submitted(row, teammate, [(0, 1, plan)], layer="plan")
    index(project)
    answer = api(owner).get(f"/api/v1/projects/{project.id}/{asked}")
    if answer.streaming:
        named = set(project.lists.filter(player=1).values_list("id", flat=True))
    else:
        named = {game["list_id"] for game in answer.json()["games"]}
    seen = Sighting.objects.filter(task__layer__name="plan").values_list("task__stored_list")
    assert named and named == {list_id for (list_id,) in seen}
