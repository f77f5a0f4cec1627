"""The main job from an empty folder to a prediction, with a real server, worker and browser."""

import json
import re
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tests import servers
from tests.browser.chromium import follow
from tests.browser.editing import EditorPage
from tests.factories import PASSWORD, game_bytes
from tests.processes import PATIENCE, Site

pytestmark = pytest.mark.processes
A_JOB = {"timeout": PATIENCE * 1000}


@pytest.fixture(params=["embedded", "deployed"])
def site(request, tmp_path):
    with ExitStack() as stack:
        env = {}
        if request.param == "deployed":
            env["DATABASE_URL"] = stack.enter_context(servers.PostgreSQL()).new_database()
            env["REDIS_URL"] = stack.enter_context(servers.Redis()).url
        yield stack.enter_context(Site(tmp_path / "site", **env))


def sign_up(context, link, name):
    page = context.new_page()
    page.goto(link)
    page.fill("[name=username]", name)
    page.fill("[name=password1]", PASSWORD)
    page.fill("[name=password2]", PASSWORD)
    follow(page.get_by_role("button", name="Create account"))
    expect(page.get_by_role("heading", name="Replays", exact=True)).to_be_visible()
    return page


def next_list(page):
    follow(page.get_by_role("button", name="Annotate actions"))
    return EditorPage(page)


def test_from_an_empty_folder_to_a_prediction(site, new_context):
    games = [site.folder / f"{seed}.SC2Replay" for seed in range(31)]
    for seed, path in enumerate(games):
        path.write_bytes(game_bytes(seed, minutes=5, leagues=(seed % 7 + 1,) * 2))
    unseen = games.pop()
    (copy := site.folder / "copy.SC2Replay").write_bytes(games[0].read_bytes())
    (bad := site.folder / "page.SC2Replay").write_text("<!doctype html><html></html>")

    server = site.serve()
    link = server.wait_until(lambda: re.search(r"http\S+/join/\S+", server.output), "the link")[0]
    admin = sign_up(new_context(site.url), link, "admin")
    admin.get_by_label("Add files").set_input_files([*games, copy, bad])
    report = "30 added, 1 already here, 1 could not be read"
    expect(admin.locator("#uploads")).to_contain_text(report, **A_JOB)
    expect(admin.locator("#uploads li")).to_contain_text("web page")

    annotators, lists = [], set()
    for name, correction in (("first", "3"), ("second", "4")):
        admin.goto("/projects/1/settings/members/")
        admin.get_by_role("button", name="Make an invitation link").click()
        page = sign_up(new_context(site.url), admin.input_value("#link"), name)
        editor = next_list(page)
        expect(page.get_by_text("from the rules")).to_be_visible()
        lists.add(page.url)
        editor.press(correction)
        editor.button("Submit")
        editor.button("Submit and stay")
        expect(page.locator("#state")).to_have_text("Submitted")
        annotators.append(page)
    assert len(lists) == 1

    kappa = json.loads(site.run("agreement", "--format", "json").stdout)["fleiss_kappa"]
    assert 0.9 < kappa < 1
    follow(admin.get_by_role("link", name="Annotation", exact=True))
    follow(admin.get_by_role("link", name="Agreement"))
    expect(admin.locator("main")).to_contain_text(f"{kappa:.2f}")

    follow(admin.get_by_role("link", name="Models"))
    expect(admin.get_by_role("heading", name="Live model: Segmenter v")).to_be_visible(**A_JOB)
    follow(admin.get_by_role("link", name="League"))
    admin.get_by_text("Repeat the paper's experiments").click()
    follow(admin.get_by_role("button", name="random forest"))
    expect(admin.get_by_role("link", name="League v1").first).to_be_visible(**A_JOB)

    annotators[0].goto("/")
    next_list(annotators[0])
    expect(annotators[0].get_by_text("from Segmenter v")).to_be_visible()

    upload = {"replay": (unseen.name, unseen.read_bytes())}
    assert site.client().post("/api/v1/predict/", files=upload).status_code == 401
    answer = site.client("first").post("/api/v1/predict/", files=upload).json()
    printed = json.loads(site.run("predict", unseen, "--format", "json").stdout)
    for told, said in zip(answer["players"], printed["players"], strict=True):
        assert told["segmenter"].startswith("crf:")
        assert told["segments"][0]["start"] == 0
        assert told["league"] == said["league"]
        assert sum(told["league"]["probabilities"].values()) == pytest.approx(1, abs=0.01)
