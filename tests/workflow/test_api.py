"""What a newcomer to the API gets wrong, and what the pages show that they would look for."""

import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import resolve

from annotations.models import Job
from annotations.services.accounts import accounts
from annotations.services.annotation import queue
from tests.factories import actions_layer, submitted
from tests.jobs import run_queued


def message(answer):
    assert answer.status_code == 400
    return answer.json()["error"]["message"]


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("projects/{}/export/?hide-names=1", "hide-names: Unknown parameter. Use one of: layer"),
        ("projects/{}/export/?include=gold,submissions", "not one of: submissions, gold"),
        ("projects/{}/agreement/?guide_version=1", "guide_version: "),
        ("projects/{}/agreement/?guide=1&guide=2", "guide: Send only one"),
        ("replays/?leage=Gold", "leage: "),
        ("jobs/?status=done", "status: "),
        ("replays/?state=new&state=gold", "state: Send only one"),
        ("projects/?name=study", "name: This call takes no such parameter"),
        ("projects/{}/submissions/?annotator=ada", "Unknown parameter. Use one of: layer"),
        ("projects/{}/export/?hide_names", "hide_names=true"),
    ],
)
def test_a_mistyped_parameter_is_not_passed_over(path, words, api, project, owner):
    assert words in message(api(owner).get(f"/api/v1/{path.format(project.id)}"))


def test_a_mistyped_body_is_not_passed_over(api, project, owner):
    client, url = api(owner), f"/api/v1/projects/{project.id}/"
    assert "blind_percnt: " in message(client.patch(url, {"blind_percnt": 5}, format="json"))
    as_curl_sends_it = {"content_type": "application/x-www-form-urlencoded"}
    assert "Content-Type" in message(client.patch(url, '{"blind_percent": 5}', **as_curl_sends_it))
    changed = client.get(url).json() | {"blind_percent": 5}
    assert client.patch(url, changed, format="json").json() == changed


@pytest.mark.parametrize("path", ["replays", "predict"])
def test_a_second_file_is_not_dropped(path, api, owner):
    files = [SimpleUploadedFile(f"{name}.SC2Replay", b"x") for name in "ab"]
    assert "one" in message(api(owner).post(f"/api/v1/{path}/", {"replay": files}))
    assert not Job.objects.exists()


@pytest.mark.parametrize("path", ["replays", "predict", "predict/batches", "report", "combine"])
def test_a_project_in_the_address_does_not_become_the_default_one(path, api, project, owner):
    sent = {"replay": SimpleUploadedFile("a.SC2Replay", b"x")}
    answer = api(owner).post(f"/api/v1/{path}/?project={project.name}", sent)
    assert "fields go in its body" in message(answer)
    assert not Job.objects.exists()


def test_every_parameter_in_the_schema_is_taken(api, owner):
    schema = api(owner).get("/api/v1/schema/").json()
    checked = 0
    for path, operations in schema["paths"].items():
        view = resolve(re.sub(r"{\w+}", "1", path.replace("{kind}", "league"))).func.cls
        for method, operation in operations.items():
            names = {one["name"] for one in operation.get("parameters", ()) if one["in"] == "query"}
            if names - {"page", "page_size", *["layer"] * getattr(view, "layered", 0)}:
                assert view.query_method == method.upper(), path
                checked += 1
    assert checked >= 10


def test_a_league_can_be_sent_back_as_it_was_given(api, owner, replay):
    client, url = api(owner), f"/api/v1/lists/{replay.lists.first().id}/league/"
    changed = client.get(url).json() | {"league": "Master"}
    assert client.put(url, changed, format="json").json() == changed


def test_a_project_is_made_with_its_settings_and_named_either_way(api, db):
    client = api(admin := accounts.create_user(name="root", password=None, site_admin=True))
    made = client.post("/api/v1/projects/", {"name": "study", "blind_percent": 20}).json()
    assert (made["blind_percent"], made["annotators_create_labels"]) == (20, True)
    me = {"user": admin.id, "name": "root", "site_admin": True, "admin_of": [made["id"]]}
    assert client.get("/api/v1/me/").json() == me
    assert client.post(f"/api/v1/projects/{made['id']}/sample/").status_code == 202
    run_queued("imports")
    answers = [client.get("/api/v1/replays/", {"project": p}) for p in ("study", made["id"], "no")]
    assert [one.json().get("count") for one in answers] == [1, 1, None]


def test_admins_see_the_teams_work_and_annotators_their_own(api, project, replay, owner, teammate):
    def states(user):
        shown = api(user).get(f"/api/v1/replays/{replay.id}/").json()
        assert api(user).get("/api/v1/replays/").json()["results"] == [shown]
        first = shown["players"][0]
        return shown["state"], first["your_state"], first["submitted"], first["has_gold"]

    queue.next_annotation(layer=actions_layer(project), user=teammate)
    submitted(replay.lists.first(), teammate, comments=[{"action": 1, "text": "Why?"}])
    assert states(owner) == ("started", None, 1, False)
    assert states(teammate) == (None, "submitted", None, None)
    [row] = api(owner).get(f"/api/v1/projects/{project.id}/submissions/").json()["results"]
    assert (row["annotator"], row["comments"][0]["text"]) == ("teammate", "Why?")
