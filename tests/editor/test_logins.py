"""Which of a browser's token and cookie answers, and what it is told when neither does."""

import pytest
from django.conf import settings
from django.test import Client

from annotations.services.accounts import tokens


@pytest.mark.parametrize("prefix", ["", "Token ", "Bearer ", "Token: ", "Authorization: Token "])
def test_a_cookie_never_answers_for_a_token(owner, teammate, prefix):
    browser, (token, secret) = Client(), tokens.create(user=teammate, name="Script")
    browser.force_login(owner, "django.contrib.auth.backends.ModelBackend")
    sent = {"Authorization": prefix + secret}
    assert browser.get("/api/v1/me/", headers=sent).json()["user"] == teammate.id
    token.delete()
    assert browser.get("/api/v1/me/", headers=sent).status_code == 401


def test_a_proxys_own_login_is_no_token(owner):
    browser = Client()
    browser.force_login(owner, "django.contrib.auth.backends.ModelBackend")
    answer = browser.get("/api/v1/me/", headers={"Authorization": "Basic YTpi"})
    assert answer.json()["user"] == owner.id


def test_a_browser_is_told_to_log_in_and_a_script_to_send_a_token(db):
    client = Client()
    assert "Authorization" in client.get("/api/v1/me/").json()["error"]["message"]
    client.cookies[settings.CSRF_COOKIE_NAME] = "x"
    assert "Log in again" in client.get("/api/v1/me/").json()["error"]["message"]
