"""Walks every URL in every role, and looks for ways from one project into another."""

from html.parser import HTMLParser
from io import BytesIO
from itertools import product

import pytest
from django.core.files.base import ContentFile
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from django.urls import URLResolver, get_resolver, resolve, reverse
from rest_framework.test import APIClient

from annotations.services.accounts import tokens
from annotations.services.library import uploads
from tests.jobs import run_queued
from tests.service import world as worlds
from tests.service.routes import ANYONE, ROUTES, allowed
from tests.service.world import MARKUP, PRIVATE, private_game


@pytest.fixture
def world(db):
    return worlds.build()


def routes(patterns=None, prefix=""):
    for pattern in patterns or get_resolver().url_patterns:
        if isinstance(pattern, URLResolver):
            namespace = f"{pattern.namespace}:" if pattern.namespace else ""
            yield from routes(pattern.url_patterns, prefix + namespace)
        else:
            yield f"{prefix}{pattern.name}", pattern


def requests_of(world, **ids):
    """Every route with each of its methods, aimed at the world's things."""
    for name, pattern in routes():
        known = world.ids | ids | world.links.get(name, {})
        url = reverse(name, kwargs={key: known[key] for key in pattern.pattern.converters})
        methods = ["GET", "POST"]
        if api_view := getattr(pattern.callback, "cls", None):
            every = ("GET", "POST", "PUT", "PATCH", "DELETE")
            methods = [method for method in every if hasattr(api_view, method.lower())]
        for method in methods:
            yield name, method, url


def form_for(name, world):
    """Routes that learn from the body what they act on."""
    replay = BytesIO(private_game(0))
    replay.name = "game.SC2Replay"
    named = {"replay": replay, "project": world.project.name}
    return {
        "jobs": {"cancel": world.ids["job_id"]},
        "labels": {"label": world.ids["label_id"], "action": "archive"},
        "members": {"user": world.ids["user_id"]},
        "api:replays": named,
        "api:predict": {"replay_id": world.ids["replay_id"]},
        "api:predict-batches": {"replay_ids": [world.ids["replay_id"]]},
    }.get(name, {})


def client_in(role, world, api):
    if role == "prediction token":
        # An admin's, so that only its scope holds it back.
        tokens.tokens_of(world.admin).delete()
        secret = tokens.create(user=world.admin, name="Bot", scope="prediction")[1]
        return APIClient(headers={"Authorization": f"Token {secret}"})
    return api(getattr(world, role, None))


def attempt(client, method, url, form=None):
    """Returns the response, its text and the writes that it made, and then undoes them."""
    with transaction.atomic(), CaptureQueriesContext(connection) as queries:
        response = getattr(client, method.lower())(url, form)
        text = response.getvalue().decode(errors="replace")
        transaction.set_rollback(True)
    statements = [query["sql"] for query in queries if "annotations_token" not in query["sql"]]
    return response, text, [s for s in statements if s.startswith(("INSERT", "UPDATE", "DELETE"))]


def is_refusal(response):
    to_login = response.status_code == 302 and response["Location"].startswith("/login/?next=")
    return to_login or response.status_code in (401, 403, 404)


def test_every_route_is_known():
    assert sorted(name for name, _ in routes()) == sorted(ROUTES)


@pytest.mark.parametrize("role", sorted(ANYONE))
def test_every_route_admits_exactly_whom_it_should(world, api, role):
    faults = []
    for name, method, url in requests_of(world):
        client, form = client_in(role, world, api), form_for(name, world)
        response, text, writes = attempt(client, method, url, None if method == "GET" else form)
        about = f"{method} {name}: {response.status_code}"
        if response.status_code == 405:
            continue
        if is_refusal(response) == (role in allowed(name, method)):
            faults.append(f"{about}, wrongly {'refused' if is_refusal(response) else 'admitted'}")
        if is_refusal(response) and writes:
            faults.append(f"{about}, but wrote: {writes[0][:60]}")
        if role in ("stranger", "outsider") and name not in world.links and PRIVATE in text.lower():
            faults.append(f"{about}, and leaks")
        if role == "outsider" and response.status_code == 403 and allowed(name, method):
            faults.append(f"{about}, which tells that the thing exists")
        if "html" in response.get("Content-Type", "") and has_live_markup(text):
            faults.append(f"{about}, with a user's markup unescaped")
        if "default-src 'self'" not in response.get("Content-Security-Policy", ""):
            faults.append(f"{about}, without the CSP")
    assert not faults, "\n".join(faults)


def has_live_markup(page):
    tags, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed(page)
    return any(
        PRIVATE in (tag, *attributes) or (attributes.get("href") or "").startswith("javascript:")
        for tag, attributes in tags
    )


def test_the_walk_does_meet_the_markup(world, api):
    pages = (url for name, method, url in requests_of(world) if name in ("library", "editor"))
    assert all(PRIVATE in api(world.admin).get(url).text for url in pages)
    assert has_live_markup(f"<p>{MARKUP}</p>") and has_live_markup(f'<p title="{MARKUP[:15]}">')


def test_ones_own_project_is_no_door_to_anothers_things(world, api):
    """The outsider puts their own project in each URL, and the other's things after it."""
    foreign = {name: world.ids[f"{name}_id"] for name in ("label", "user", "replay", "list")}
    foreign |= {"annotator": world.annotator.id, "project": world.project.id}
    for name, method, url in requests_of(world, project_id=world.elsewhere.id):
        if f"/projects/{world.elsewhere.id}/" in url:
            form = None if method == "GET" else foreign
            response, text, _ = attempt(api(world.outsider), method, url, form)
            assert PRIVATE not in text.lower(), (method, name)
            if sum(key.endswith("_id") for key in resolve(url).kwargs) > 1:
                assert response.status_code in (400, 404, 405), (method, name)


def test_an_id_beyond_any_integer_column_is_just_not_found(world, api):
    client = api(world.admin)
    usual = {url for _, _, url in requests_of(world)}
    numbers = [key for key, value in world.ids.items() if isinstance(value, int)]
    for key, huge in product(numbers, (10**17, 10**30)):
        for name, method, url in requests_of(world, **{key: huge}):
            if url not in usual:
                assert attempt(client, method, url)[0].status_code in (400, 404, 405), (
                    method,
                    name,
                )


def test_a_replay_in_two_projects_is_two_replays(world, api):
    outsider = api(world.outsider)
    for query in (f"q={PRIVATE}", f"project={world.project.name}", ""):
        assert outsider.get(f"/api/v1/replays/?{query}").json().get("count", 0) == 0

    file = ContentFile(private_game(0), "mine.SC2Replay")
    uploads.accept(project=world.elsewhere, user=world.outsider, file=file)
    (job,) = [job for job in run_queued("imports") if job.project == world.elsewhere]
    assert job.result["created"] is True
    jobs = outsider.get("/api/v1/jobs/").json()["results"]
    assert {job["id"] for job in jobs} == set(world.elsewhere.jobs.values_list("id", flat=True))
    assert jobs[-1]["title"] == file.name
    (theirs,) = outsider.get("/api/v1/replays/").json()["results"]
    assert (theirs["file_name"], theirs["project"]) == (file.name, "Elsewhere")
    draft = outsider.post(f"/api/v1/lists/{theirs['players'][0]['id']}/annotation/").json()
    assert draft["started_from"] in ("blank", "rules") and not draft["comments"]
    exported = outsider.get(f"/api/v1/projects/{world.elsewhere.id}/export/?format=csv")
    assert len(exported.getvalue().splitlines()) == 1

    assert outsider.delete(f"/api/v1/replays/{theirs['id']}/").status_code == 204
    ours = api(world.admin).get(f"/api/v1/replays/{world.ids['replay_id']}/file/")
    assert ours.getvalue() == private_game(0)
