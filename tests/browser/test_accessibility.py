"""axe on every page. Pages are found in the URL table, so a new one is checked or fails here."""

import pytest
from django.urls import URLPattern, reverse
from playwright.sync_api import expect

from annotations.services.accounts import accounts, tokens
from annotations.services.projects import guides, labels
from labelr.urls import urlpatterns
from models_ml.services import runs
from tests import factories
from tests.browser.axe import violations
from tests.browser.editing import EditorPage
from tests.editor.lists import in_rounds
from tests.factories import actions_layer
from tests.jobs import run_queued
from tests.segmenter.games import submit

# Forms' targets, downloads, and fragments that are checked in the pages that load them.
NOT_PAGES = {
    "add-game-folder",
    "add-sample",
    "agreement-guides",
    "correct-league",
    "export",
    "give-up",
    "guide-text",
    "job-progress",
    "like-games",
    "review",
    "logout",
    "metrics",
    "next-list",
    "notes",
    "rebuilding",
    "saved-searches",
    "scene",
    "uploads",
}
ROUTES = {route.name: route for route in urlpatterns if isinstance(route, URLPattern)}
# A stranger's pages, with the address that each needs.
OPEN = {
    "login": lambda project, user: reverse("login"),
    "join": lambda project, user: accounts.invite(project=project, role="annotator"),
    "password-reset": lambda project, user: accounts.reset_path(user),
}


def check(page, name, path):
    response = page.goto(path)
    expect(page.locator(".htmx-request, .htmx-settling")).to_have_count(0)
    is_page = response.ok and page.locator("main").count()
    if not is_page:
        return [f"{name} gave no page at {path}: give it what it needs, or add it to NOT_PAGES"]
    return violations(page, name)


@pytest.fixture
def study(transactional_db, project, owner, teammate, colleague):
    """The ids in a project with some of everything."""
    replay = factories.stored_replay(project, minutes=6)
    first = replay.lists.first()
    halves = [(0, 9, "TRAIN"), (9, first.length, "MOVE")]
    factories.submitted(first, teammate, halves, active_seconds=60)
    factories.submitted(first, colleague, active_seconds=90)
    factories.submitted(replay.lists.last(), owner, kind="gold")
    guides.publish(layer=actions_layer(project), text="## Rules\n\nSee [the paper](/).")
    tokens.create(user=owner, name="notebook")
    accounts.invite(project=project, role="annotator")
    labels.create_label(layer=actions_layer(project), name="WORKER")
    for seed in range(1, 5):
        submit(factories.stored_replay(project, seed).lists.first(), teammate, active_seconds=45)
    runs.start_evaluation(project=project, kind="segmenter", labels="rules", quick=True, user=owner)
    run_queued()
    return {
        "project_id": project.id,
        "replay_id": replay.id,
        "list_id": first.id,
        "handle": first.handle,
        "kind": "segmenter",
        "number": 1,
        "evaluation_id": project.evaluations.get().id,
    }


def test_every_page(visit, owner, study):
    page, found = visit(owner, "/healthz"), []
    for name in sorted(ROUTES.keys() - NOT_PAGES - OPEN.keys()):
        needs = ROUTES[name].pattern.converters.keys()
        assert needs <= study.keys(), f"{name} needs {list(needs)}: add that to the study"
        path = reverse(name, kwargs={key: study[key] for key in needs})
        found += check(page, name, f"{path}?replay={study['replay_id']}")
    found += check(
        page, "league models", reverse("models-of", args=[study["project_id"], "league"])
    )
    assert not found, "\n".join(found)


def test_the_api_reference_but_for_swaggers_own_markup(visit, owner):
    """Swagger UI nests controls and has pale badges, which only its makers can mend."""
    page = visit(owner, reverse("api:docs"))
    page.wait_for_selector(".opblock")
    page.evaluate("document.querySelector('#swagger-ui').replaceChildren()")
    assert not violations(page, "api:docs")


def test_the_lists_of_exceptions_name_real_routes():
    assert NOT_PAGES | OPEN.keys() <= ROUTES.keys()


def test_strangers_empty_pages_and_errors(visit, project, owner):
    page, found = visit(None, "/healthz"), []
    for name, path in OPEN.items():
        found += check(page, name, path(project, owner))
    page = visit(owner, "/healthz")
    for name in ("library", "progress", "agreement", "models"):
        found += check(page, f"empty {name}", reverse(name, args=[project.id]))
    for path in ("/no-such-page/", "/lists/0/"):
        page.goto(path)
        found += violations(page, path)
    assert not found, "\n".join(found)


def test_the_editors_dialogs_and_states(editor):
    editor.press("Control+Enter")
    found = violations(editor.page, "submit")
    editor.button("Submit and stay")
    editor.page.wait_for_selector("#state.ok")
    for name, keys in {
        "help": "?",
        "skip": "Shift+X",
        "new label": "Shift+L",
        "history": "Shift+H",
        "corrected, with a range": "j 9 Shift+G o Shift+J Shift+J",
        "row keys": "g",
        "unfinished": "Delete Control+Enter",
    }.items():
        editor.press(keys)
        editor.page.wait_for_function("() => !document.body.innerText.includes('Loading')")
        found += violations(editor.page, name)
        editor.press("Escape")
    assert not found, "\n".join(found)


def test_the_editor_in_trouble(visit, owner, teammate, stored_list):
    factories.submitted(stored_list, teammate, in_rounds())
    editor = EditorPage(visit(owner, f"/lists/{stored_list.id}/adjudicate/"))
    other = editor.another_tab()
    editor.cut_off()
    editor.press("3")
    other.press("2")
    other.status("saved")
    editor.reconnect()
    editor.status("conflict")
    found = violations(editor.page, "conflict")
    editor.press("Escape")
    assert not found + violations(editor.page, "unsaved")


def test_the_check_can_fail(visit, owner):
    page = visit(owner, reverse("projects"))
    page.evaluate("document.querySelector('main').append(document.createElement('input'))")
    assert any("label" in line for line in violations(page, "projects"))
