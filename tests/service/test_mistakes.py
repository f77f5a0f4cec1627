"""A caller's mistake in the API gets an error that says what to do, never a different result."""

import pytest

from annotations.models import Submission
from tests.factories import named_spans, opened, submitted

RAID = {"start_time": 10, "end_time": 20.5, "label": "harass"}
WHOLE = {"segments": [{"start": 0, "end": 1, "label": "TRAIN"}]}


@pytest.fixture
def submit(api, owner, replay):
    def send(layer, body):
        draft = opened(replay.lists.first(), owner, layer)
        url = f"/api/v1/annotations/{draft.id}/submit/"
        return api(owner).post(url, {"version": draft.version, **body}, format="json")

    return send


def message(response, status=400):
    assert response.status_code == status, response.content
    return response.json()["error"]["message"]


@pytest.mark.parametrize(
    ("layer", "body", "stored"),
    [
        ("episodes", {"episodes": [RAID]}, [(224, 459, "HARASS")]),
        ("episodes", {"episodes": [RAID], **WHOLE}, [(224, 459, "HARASS")]),
        ("episodes", {"episodes": []}, []),
        ("plan", {"tag": {"label": "CHEESE"}, "episodes": None}, [(0, 1, "CHEESE")]),
    ],
)
def test_episodes_and_tags_are_taken_as_an_export_writes_them(submit, layer, body, stored):
    assert submit(layer, body).status_code == 200
    assert named_spans(Submission.objects.get()) == stored


def test_an_episode_may_end_in_the_second_after_the_game(submit, replay):
    late = submit("episodes", {"episodes": [RAID | {"end_time": replay.seconds + 1.1}]})
    assert "outside this game" in message(late)
    submit("episodes", {"episodes": [RAID | {"end_time": replay.seconds + 0.9}]})
    made = Submission.objects.get()
    assert named_spans(made) == [(224, made.task.length, "HARASS")]


@pytest.mark.parametrize(
    ("layer", "body", "words"),
    [
        ("actions", {"episodes": [RAID]}, "takes its labels as `segments`"),
        ("actions", {"segment": WHOLE["segments"]}, "Did you mean segments?"),
        ("actions", {"witin": [[0, 1]], **WHOLE}, "Did you mean within?"),
        ("episodes", {"episode": [RAID]}, "Did you mean episodes?"),
        ("plan", {"plan": {"label": "CHEESE"}}, "takes its labels as `tag`"),
        ("plan", {"label": "CHEESE"}, "takes its labels as `tag`"),
    ],
)
def test_the_pre_label_is_not_submitted_in_place_of_misplaced_labels(submit, layer, body, words):
    assert words in message(submit(layer, body))
    assert not Submission.objects.exists()


@pytest.mark.parametrize("layer", ["actions", "episodes", "plan"])
def test_a_working_copy_can_be_sent_back_with_keys_of_the_callers_own(api, owner, replay, layer):
    draft = api(owner).post(f"/api/v1/lists/{replay.lists.first().id}/annotation/?layer={layer}")
    url = f"/api/v1/annotations/{draft.json()['id']}/submit/"
    assert api(owner).post(url, draft.json() | {"note": 1}, format="json").status_code == 200


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ({"project_id": 2}, "Did you mean project?"),
        ({"league-model": "league:2"}, "Did you mean league_model?"),
        ({"only": "plan"}, "not one of: segments, episodes, league"),
    ],
)
def test_a_mistyped_option_does_not_predict_with_another_model(api, owner, replay, body, words):
    sent = {"replay_id": replay.id, **body}
    assert words in message(api(owner).post("/api/v1/predict/", sent, format="json"))


def test_errors_say_what_to_send(api, owner):
    client = api(owner)
    for size in ("0", "-1", "all"):
        assert "page_size: " in message(client.get(f"/api/v1/jobs/?page_size={size}"))
    assert "count from 1" in message(client.get("/api/v1/jobs/?page=0"), 404)
    bare = client.post("/api/v1/replays/", b"MPQ", content_type="application/octet-stream")
    assert "multipart/form-data" in message(bare, 415)
    assert "revoked" in message(api().get("/api/v1/me/", HTTP_AUTHORIZATION="Token 1"), 401)


def test_a_refused_deletion_says_how_to_confirm_it(api, owner, replay):
    submitted(replay.lists.first(), owner)
    url = f"/api/v1/replays/{replay.id}/"
    query = message(api(owner).delete(url), 409).split()[-1]
    assert api(owner).delete(url + query).status_code == 204
