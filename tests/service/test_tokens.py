"""API tokens: made on a page or through the API, stored hashed, limited, revoked."""

import pytest
from rest_framework.test import APIClient

from annotations.models import Token
from annotations.services import jobs
from annotations.services.accounts import tokens


def bearer(secret):
    return APIClient(headers={"Authorization": f"Token {secret}"})


def test_the_page_shows_a_token_once_and_revokes_it(api, teammate):
    browser = api(teammate)
    made = browser.post("/tokens/", {"name": "Notebook", "scope": "full"}, follow=True)
    secret = made.context["secret"]
    assert secret in made.text and "no-store" in made["Cache-Control"]
    assert secret not in browser.get("/tokens/").text
    assert secret not in str(list(Token.objects.values()))

    (listed,) = bearer(secret).get("/api/v1/tokens/").json()["results"]
    assert listed["name"] == "Notebook" and listed["last_used_at"]
    browser.post("/tokens/", {"revoke": listed["id"]})
    assert bearer(secret).get("/api/v1/tokens/").status_code == 401


def test_a_form_that_is_sent_twice_makes_one_token(api, teammate):
    browser = api(teammate)
    form = {"name": "Notebook", "scope": "full", "nonce": browser.get("/tokens/").context["nonce"]}
    assert browser.post("/tokens/", form).status_code == 302  # So a reload posts nothing.
    secret = browser.post("/tokens/", form, follow=True).context["secret"]
    assert Token.objects.count() == 1 and bearer(secret).get("/api/v1/tokens/").status_code == 200

    narrow = browser.post("/tokens/", form | {"scope": "prediction"}, follow=True).context["secret"]
    assert bearer(narrow).get("/api/v1/tokens/").status_code == 403


def test_tokens_are_their_owners_alone(api, teammate, owner):
    made = api(teammate).post("/api/v1/tokens/", {"name": "Mine"}, format="json").json()
    assert api(owner).get("/api/v1/tokens/").json()["count"] == 0
    assert api(owner).delete(f"/api/v1/tokens/{made['id']}/").status_code == 404
    assert api(owner).post("/tokens/", {"revoke": made["id"]}).status_code == 404
    assert bearer(made["token"]).delete(f"/api/v1/tokens/{made['id']}/").status_code == 204


def test_a_prediction_token_makes_no_wider_one_and_sees_only_its_own_jobs(owner, teammate, project):
    bot = bearer(tokens.create(user=owner, name="Bot", scope="prediction")[1])
    refused = bot.post("/api/v1/tokens/", {"name": "Wider"}, format="json")
    assert (refused.status_code, refused.json()["error"]["code"]) == (403, "token_scope")

    def status(task, user):
        job = jobs.enqueue(
            task=task, queue="imports", title="t", project=project, payload={}, created_by=user
        )
        return bot.get(f"/api/v1/jobs/{job.id}/").status_code

    assert status("models_ml.predict_batch", owner) == 200
    assert status("models_ml.predict_batch", teammate) == 404
    assert status("annotations.import_replay", owner) == 404


def test_a_token_may_be_sent_as_a_bearer_token(teammate):
    secret = tokens.create(user=teammate, name="Client")[1]
    assert (
        APIClient(headers={"Authorization": f"Bearer {secret}"}).get("/api/v1/jobs/").data["count"]
        == 0
    )


def test_a_deactivated_user_has_no_working_token(teammate):
    secret = tokens.create(user=teammate, name="Old")[1]
    teammate.is_active = False
    teammate.save()
    assert bearer(secret).get("/api/v1/jobs/").status_code == 401


@pytest.mark.parametrize("secret", ["", "wrong", "two words", "caf\xe9", "a\0b"])
def test_a_malformed_token_gets_401(db, secret):
    assert bearer(secret).get("/api/v1/jobs/").status_code == 401
