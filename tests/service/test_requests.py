"""What holds for every request: the error shape, limits, throttles, headers, probes, metrics."""

import pytest
from django.core.cache import cache
from django.db import OperationalError, transaction
from django.test import Client
from rest_framework.throttling import UserRateThrottle

from annotations.models import Membership, Project
from annotations.services import jobs
from annotations.services.accounts import accounts, tokens
from tests.factories import PASSWORD


def problem(response):
    assert set(response.json()) == {"error"} and response.json()["error"]["message"]
    return response.status_code, response.json()["error"]["code"]


def test_errors_from_every_layer_have_one_shape(api, owner):
    client = api(owner)
    assert problem(api().get("/api/v1/jobs/")) == (401, "not_authenticated")
    assert problem(client.get("/api/v1/nothing/")) == (404, "not_found")
    assert problem(client.get("/api/v2/jobs/")) == (404, "not_found")
    assert problem(client.get("/api/v1/jobs/?page=9")) == (404, "not_found")
    assert problem(client.put("/api/v1/jobs/")) == (405, "method_not_allowed")
    assert problem(client.get("/api/v1/jobs/?state=odd")) == (400, "invalid")
    assert problem(client.get("/api/v1/jobs/?task=%00")) == (400, "bad_request")
    assert problem(client.get("/api/v1/jobs/", headers={"Host": "other"})) == (400, "unknown_host")
    wrong_type = client.post("/api/v1/tokens/", "x", content_type="text/plain")
    assert problem(wrong_type) == (415, "unsupported_media_type")


def test_a_validation_error_names_its_field(api, owner):
    error = api(owner).post("/api/v1/tokens/", {}, format="json").json()["error"]
    assert error["message"] == "name: This field is required."


@pytest.mark.parametrize(
    ("raised", "expected"),
    [
        (KeyError("secret"), (500, "internal_error")),
        (OperationalError(), (503, "database_unavailable")),
    ],
)
def test_a_crash_has_that_shape_too(api, owner, monkeypatch, raised, expected):
    def crash(user):
        raise raised

    monkeypatch.setattr(tokens, "tokens_of", crash)
    client = api(owner)
    client.raise_request_exception = False
    assert problem(client.get("/api/v1/tokens/")) == expected
    assert client.get("/tokens/").status_code == expected[0]


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(
    ("write", "expected"),
    [
        (lambda user: Membership(user=user, project_id=10**6), (409, "changed_meanwhile")),
        (lambda user: Project(name=None), (500, "internal_error")),
        (lambda user: Project(name="default"), (500, "internal_error")),
    ],
)
def test_only_a_row_that_is_gone_passes_for_a_race(api, owner, monkeypatch, write, expected):
    monkeypatch.setattr(tokens, "tokens_of", transaction.atomic(lambda user: write(user).save()))
    client = api(owner)
    client.raise_request_exception = False
    assert problem(client.get("/api/v1/tokens/")) == expected


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b"{", 400),
        (b"\xff", 400),
        (b'{"name": "a", "x": ' + b"[" * 33 + b"]" * 33 + b"}", 400),
        (b'{"name": "a", "id": ' + b"[" * 30 + b"]" * 30 + b"}", 201),
        (b"[" * 200_000, 400),
        (b'{"name": "a", "x": NaN}', 400),
        (b'{"name": "a", "x": 1e999}', 400),
        (b'{"name": "a", "x": "\\u0000"}', 400),
        (b'{"name": "a", "\\ud800": 1}', 400),
        (b'{"name": "a", "x": ' + b"9" * 5000 + b"}", 400),
        (b'\xef\xbb\xbf{"name": "saved by Notepad"}', 201),
        (b" " * (16 * 2**20 + 1), 413),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_json_bodies_are_limited(api, owner, body, status):
    response = api(owner).post("/api/v1/tokens/", body, content_type="application/json")
    assert response.status_code == status


def test_forms_are_limited_too(api, db):
    def log_in(name):
        form = "application/x-www-form-urlencoded"
        return api().post("/login/", f"password=x&username={name}", content_type=form).status_code

    assert [log_in(name) for name in ("ada", "a%00", "a" * 2**24)] == [200, 400, 413]


def test_a_post_without_its_slash_keeps_its_body(api, owner):
    response = api(owner).post("/api/v1/tokens", {"name": "a"})
    assert (response.status_code, response["Location"]) == (308, "/api/v1/tokens/")


def test_the_api_is_throttled_for_each_user_apart(api, owner, teammate, monkeypatch):
    monkeypatch.setitem(UserRateThrottle.THROTTLE_RATES, "user", "3/min")
    cache.clear()
    answers = [api(owner).get("/api/v1/jobs/") for _ in range(4)]
    assert [answer.status_code for answer in answers] == [200, 200, 200, 429]
    assert problem(answers[-1]) == (429, "throttled") and int(answers[-1]["Retry-After"]) <= 60
    assert api(teammate).get("/api/v1/jobs/").status_code == 200


def test_logins_are_throttled_without_locking_out_others(api, owner, teammate):
    def log_in(name, password, address="127.0.0.1"):
        form = {"username": name, "password": password}
        return api().post("/login/", form, REMOTE_ADDR=address).status_code

    assert [log_in("owner", "guess") for _ in range(10)] == [200] * 9 + [429]
    assert log_in("owner", PASSWORD) == 429
    assert log_in("teammate", PASSWORD) == 302
    assert log_in("owner", PASSWORD, "127.0.0.2") == 302


def test_pages_allow_no_inline_code_and_no_other_host(api, db):
    policy = api().get("/login/")["Content-Security-Policy"]
    assert "default-src 'self'" in policy and "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy and "http" not in policy and "*" not in policy


def test_probes_need_no_login_and_no_known_host(api, db):
    assert api().get("/healthz", headers={"Host": "container"}).json() == {"status": "ok"}
    checks = api().get("/healthz/ready").json()["checks"]
    assert checks == {"database": True, "files": True, "space": True}


def test_metrics_are_for_site_admins(api, owner, project):
    jobs.enqueue(task="t", queue="training", title="t", project=project, payload={})
    assert api(owner).get("/metrics").status_code == 403
    text = (
        api(accounts.create_user(name="root", password=None, site_admin=True)).get("/metrics").text
    )
    assert 'labelr_jobs{queue="training",state="queued"} 1.0' in text
    assert 'labelr_request_seconds_count{method="GET",route="/metrics",status="403"}' in text


def test_plain_http_is_sent_to_the_public_address_but_not_for_good(api, db, settings):
    settings.SECURE_SSL_REDIRECT, settings.PUBLIC_URL = True, "https://labelr.example.org"
    answer = api().get("/login/?next=/jobs/", headers={"Host": "localhost:8000"})
    assert answer["Location"] == "https://labelr.example.org/login/?next=/jobs/"
    assert answer.status_code == 307 and "no-store" in answer["Cache-Control"]


def test_a_form_from_another_origin_is_not_called_stale(db):
    browser = Client(enforce_csrf_checks=True)
    tunnel = browser.post("/login/", headers={"Origin": "https://tunnel.example.org"})
    assert tunnel.status_code == 403 and "stale" not in tunnel.text
    assert "came from https://tunnel.example.org" in tunnel.text and "LABELR_URL" in tunnel.text
    assert "stale" in browser.post("/login/", headers={"Origin": "http://testserver"}).text
