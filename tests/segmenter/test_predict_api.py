import io
import json
import struct
import zipfile
from datetime import timedelta
from itertools import count

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart
from django.urls import reverse
from django.utils import timezone

from annotations.models import Job
from annotations.services.accounts import tokens
from models_ml.models import BatchResult
from models_ml.services import batches
from tests import factories
from tests.caps import capped
from tests.jobs import run_queued
from tests.segmenter.games import game
from tests.writer import table_one

URL = "/api/v1/predict/"


def upload(seed=0, content=None, name="game.SC2Replay"):
    return SimpleUploadedFile(name, factories.game_bytes(seed) if content is None else content)


def zipped(**members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as pack:
        for name, content in members.items():
            pack.writestr(f"{name}.SC2Replay", content)
    return upload(content=file.getvalue(), name="pack.zip")


@pytest.fixture
def client(api, teammate):
    """With a token that may only predict."""
    client, (_, token) = api(), tokens.create(user=teammate, name="bot", scope="prediction")
    client.credentials(HTTP_AUTHORIZATION=f"Token {token}")
    return client


def test_a_replay_gives_segments_and_is_not_stored(client, project):
    found = client.post(URL, {"replay": upload(content=table_one())}).json()
    assert set(found) == {"file", "sha256", "identity", "version", "warnings", "verdict", "players"}
    first = found["players"][0]
    assert first["segmenter"] == "rules"
    assert [(s["start"], s["end"], s["label"]) for s in first["segments"]] == [
        (0, 4, "TRAIN"), (4, 6, "MINE"), (6, 8, "RALLY POINT"),
    ]  # fmt: skip
    assert first["league"] is None
    assert any("No league for player 1" in warning for warning in found["warnings"])
    assert not project.replays.exists()


def test_a_league(client):
    content = factories.game_bytes(0, minutes=8)
    found = client.post(URL, {"replay": upload(content=content), "only": "league"}).json()
    assert sum(found["players"][0]["league"]["probabilities"].values()) == pytest.approx(
        1, abs=0.01
    )
    assert "segments" not in found["players"][0]


def test_a_file_an_id_and_a_list_give_the_same_segments(client, replay, trained):
    actions = game(0).players[0].actions
    given = {"actions": actions.rows(), "race": actions.race, "start": actions.start}
    answers = [
        client.post(URL, {"replay": upload(), "only": "segments"}),
        client.post(URL, {"replay_id": replay.id, "only": "segments"}, format="json"),
        client.post(
            URL, given | {"name": game(0).players[0].name, "only": "segments"}, format="json"
        ),
    ]
    first, second, third = (answer.json()["players"][0] for answer in answers)
    assert first == second == third
    assert first["segmenter"] == "crf:1"
    assert "league" not in first


def test_a_named_version(client, trained):
    def used(name):
        return client.post(URL, {"replay": upload(), "segmenter": name}).json()

    assert used("rules")["players"][0]["segmenter"] == "rules"
    assert used("CRF:1")["players"][0]["segmenter"] == "crf:1"
    assert used("crf:9")["error"]["code"] == "no_such_model"


def test_an_outsider_gets_neither_a_projects_model_nor_its_replays(api, outsider, replay, trained):
    client = api(outsider)
    assert client.post(URL, {"replay": upload()}).json()["players"][0]["segmenter"] == "rules"
    assert client.post(URL, {"replay": upload(), "project": "default"}).status_code == 404
    assert client.post(URL, {"replay_id": replay.id}).status_code == 404
    mixed = {"project": "elsewhere", "replay_ids": [replay.id]}
    job = client.post(f"{URL}batches/", mixed, format="json").json()
    run_queued()
    [result] = client.get(f"{URL}batches/{job['id']}/").json()["results"]
    assert result["error"]["code"] == "not_found"
    assert api().post(URL, {"replay": upload()}).status_code == 401


def test_a_blind_list_is_withheld_however_it_is_sent(client, api, owner, project, replay):
    job = client.post(f"{URL}batches/", {"replay_ids": [replay.id]}, format="json").json()
    run_queued()
    factories.configure(project, blind_percent=100)
    answers = [
        client.post(URL, {"replay": upload()}).json(),
        client.post(URL, {"replay_id": replay.id}).json(),
        client.post(
            URL, {"players": [{"actions": game(0).players[0].actions.rows()}]}, format="json"
        ).json(),
        client.get(f"{URL}batches/{job['id']}/").json()["results"][0],
    ]
    for answer in answers:
        assert answer["players"][0]["segments"] is None
        assert any("blind" in warning for warning in answer["warnings"])
    assert api(owner).post(URL, {"replay": upload()}).json()["players"][0]["segments"]


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ({}, "invalid"),
        ({"replay_id": 1, "actions": []}, "invalid"),
        ({"actions": [{"kind": "dance", "time": 1}]}, "bad_actions"),
        ({"actions": "Train SCV"}, "bad_actions"),
        ({"actions": [], "only": "fights"}, "invalid"),
        ([], "invalid"),
    ],
)
def test_bad_requests(client, body, code):
    answer = client.post(URL, body, format="json")
    assert (answer.status_code, answer.json()["error"]["code"]) == (400, code)


def test_bad_files(client):
    for file in (upload(content=b""), upload(content=b"<html>"), zipped(a=b"1", b=b"2")):
        answer = client.post(URL, {"replay": file})
        assert answer.status_code == 400
        assert answer.json()["error"]["code"] != "invalid"


def test_a_second_replay_is_refused_rather_than_dropped(client):
    assert client.post(URL, {"replay": [upload(0), upload(1)]}).status_code == 400
    answer = client.post(
        URL, {"replay": zipped(a=factories.game_bytes(), b=factories.game_bytes(1))}
    )
    assert answer.json()["error"]["code"] == "many_replays"


def test_a_batch_keeps_its_order_and_goes_on_after_a_bad_file(client, api, owner, replay):
    files = [upload(1), zipped(bad=b"junk", good=factories.game_bytes(2))]
    started = client.post(f"{URL}batches/", {"replay": files, "replay_ids": [replay.id]})
    assert started.status_code == 202
    waiting = client.get(f"{URL}batches/{started.json()['id']}/").json()
    assert (waiting["state"], waiting["count"]) == ("queued", 0)
    run_queued()
    job = client.get(f"/api/v1/jobs/{started.json()['id']}/").json()
    assert (job["state"], job["progress"], job["result"]) == ("done", 1, {"count": 4, "failed": 1})
    results = client.get(f"{URL}batches/{job['id']}/").json()["results"]
    assert [r.get("sha256") for r in results] == [
        game(1).sha256,
        None,
        game(2).sha256,
        replay.sha256,
    ]
    assert results[0] == client.post(URL, {"replay": upload(1)}).json()
    assert api(owner).get(f"{URL}batches/{job['id']}/").status_code == 404


def test_a_batch_resumes_with_the_models_that_it_began_with(client, project, replay):
    factories.stored_replay(project, 1)
    client.post(
        f"{URL}batches/", json.dumps({"all_replays": True}), content_type="application/json"
    )
    run_queued()
    job, kept = Job.objects.get(task=batches.TASK), BatchResult.objects.get(position=0)
    BatchResult.objects.filter(position=1).delete()
    assert job.payload["options"]["segmenter"] == "rules"
    assert batches.run(job) == {"count": 2, "failed": 0}
    assert BatchResult.objects.count() == 2
    assert BatchResult.objects.get(position=0) == kept


def test_a_batch_clears_away_those_that_ended_over_a_week_ago(client, replay):
    def batch(ended_days_ago):
        job = client.post(f"{URL}batches/", {"replay_ids": [replay.id]}).json()["id"]
        run_queued()
        Job.objects.filter(id=job).update(finished_at=timezone.now() - timedelta(ended_days_ago))
        return job

    jobs = [batch(8), batch(6), batch(0)]
    assert sorted(BatchResult.objects.values_list("job", flat=True)) == jobs[1:]


@pytest.mark.parametrize("doomed", ["replay", "project"])
def test_a_deletion_between_any_two_queries_is_no_server_error(client, replay, trained, doomed):
    statuses = set()
    for after in count(1):
        queries = count(1)

        def delete_meanwhile(execute, *arguments, after=after, queries=queries):
            if next(queries) == after:
                row = replay if doomed == "replay" else replay.project
                type(row).objects.get(id=row.id).delete()
            return execute(*arguments)

        with transaction.atomic(), connection.execute_wrapper(delete_meanwhile):
            status = client.post(URL, {"replay_id": replay.id}).status_code
            transaction.set_rollback(True)
        if status == 200:
            break
        statuses.add(status)
    assert (statuses, after > 10) == ({404}, True)


def test_a_zip_of_a_million_members_is_refused_at_once(client):
    entry = b"PK\x01\x02" + struct.pack("<24xH16x", 1) + b"a"
    size = len(entry) * 10**6
    end = b"PK\x05\x06" + struct.pack("<4x2H2I2x", 0xFFFF, 0xFFFF, size, 30)
    file = upload(content=b"PK\x03\x04" + bytes(26) + entry * 10**6 + end, name="pack.zip")
    body = encode_multipart(BOUNDARY, {"replay": file})
    client.post(URL, {"replay": upload()}, "multipart")
    with capped(megabytes=150, seconds=2):
        answer = client.generic("POST", URL, body, MULTIPART_CONTENT)
    assert (answer.status_code, answer.json()["error"]["code"]) == (413, "too_large")


def test_try_a_replay_offers_the_models_that_predict_uses(api, teammate, project, trained):
    client = api(teammate)
    answer = client.post(URL, {"replay": upload()}, "multipart").json()
    assert answer["players"][0]["segmenter"] == "crf:1"
    assert f'<option value="{project.id}" selected' in client.get(reverse("try")).text
