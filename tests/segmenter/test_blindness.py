"""Work counts as blind only if its author had not been shown a model's labels, by any way."""

from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone

from annotations.models import ModelSighting
from tests import factories
from tests.factories import opened
from tests.jobs import run_queued


def upload():
    return {"replay": SimpleUploadedFile("game.SC2Replay", factories.game_bytes())}


def batch(client, replay):
    job = client.post(reverse("api:predict-batches"), {"replay_ids": [replay.id]}).json()
    run_queued()
    return client.get(reverse("api:predict-batch", args=[job["id"]]))


def export(client, replay, include="predictions"):
    url = reverse("api:export", args=[replay.project_id])
    answer = client.get(url, {"format": "csv", "include": include})
    assert replay.sha256.encode() in answer.getvalue()
    return answer


WAYS = {
    "report page": lambda client, replay: client.get(
        reverse("report", args=[replay.id]), {"labels": ""}
    ),
    "report": lambda client, replay: client.get(reverse("api:report", args=[replay.id])),
    "try page": lambda client, _: client.post(
        reverse("try"), upload() | {"labels": "on"}, "multipart"
    ),
    "uploaded report": lambda client, _: client.post(reverse("api:try"), upload(), "multipart"),
    "stored": lambda client, replay: client.post(reverse("api:predict"), {"replay_id": replay.id}),
    "uploaded": lambda client, _: client.post(reverse("api:predict"), upload(), "multipart"),
    "batch": batch,
    "export": export,
}


@pytest.fixture(autouse=True)
def all_blind(project):
    factories.configure(project, blind_percent=100)


def annotate(replay, user, label="MOVE"):
    """Labels the first list as one segment, and returns what the submission started from."""
    annotation = opened(replay.lists.first(), user)
    return factories.finish(annotation, [(0, annotation.task.length, label)]).started_from


@pytest.mark.parametrize("look", WAYS.values(), ids=WAYS)
def test_an_admin_who_looked_first_is_not_blind(api, owner, teammate, project, replay, look):
    assert look(api(owner), replay).status_code == 200
    assert [annotate(replay, user) for user in (owner, teammate)] == ["rules", "blank"]
    report = api(owner).get(reverse("api:agreement", args=[project.id])).json()
    assert report["basis"] == "mixed"


def test_an_imported_prediction_counts_too(api, owner, replay):
    factories.submitted(replay.lists.first(), None, kind="machine", started_from="other-tool")
    export(api(owner), replay, "machine")
    assert annotate(replay, owner) == "other-tool"


def test_so_does_a_look_before_the_replay_was_imported(api, teammate, project):
    api(teammate).post(reverse("api:predict"), upload(), "multipart")
    assert annotate(factories.stored_replay(project), teammate) == "rules"


def test_a_look_after_submitting_spoils_only_a_second_pass(api, owner, replay):
    assert annotate(replay, owner) == "blank"
    WAYS["stored"](api(owner), replay)
    assert annotate(replay, owner, "MINE") == "rules"
    assert [one.started_from for one in owner.submissions.all()] == ["blank", "rules"]


def test_imported_work_goes_by_when_it_was_made(api, owner, replay):
    WAYS["report"](api(owner), replay)
    first, second = replay.lists.all()
    earlier = factories.submitted(first, owner, created_at=timezone.now() - timedelta(1))
    later = factories.submitted(second, owner)
    assert (earlier.started_from, later.started_from) == ("blank", "rules")


def test_what_was_withheld_or_not_asked_for_was_not_seen(api, owner, teammate, replay):
    WAYS["report"](api(teammate), replay)
    WAYS["stored"](api(teammate), replay)
    api(owner).post(reverse("api:predict"), {"replay_id": replay.id, "only": "league"})
    assert not ModelSighting.objects.filter(layer="actions").exists()
