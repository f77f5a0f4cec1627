"""An admin imports two people's work, reads the report, and follows a cell to adjudication."""

from pathlib import Path
from xml.etree.ElementTree import parse

from playwright.sync_api import expect

from tests import factories
from tests.browser.chromium import follow
from tests.browser.editing import EditorPage
from tests.jobs import run_queued


def test_from_an_import_to_the_dispute(visit, owner, project, stored_list):
    sha, end = stored_list.replay.sha256, stored_list.length
    rows = [
        f"{sha};{stored_list.player};{name};{segment}"
        for name, cut in (("ada", 10), ("bo", 14))
        for segment in (f"0;{cut};TRAIN", f"{cut};{end};SCOUT")
    ]
    text = "\r\n".join(["Replay;Player;Annotator;Start;End;Label", *rows])
    page = visit(owner, f"/projects/{project.id}/data/")
    file = {"name": "round.csv", "mimeType": "text/csv", "buffer": text.encode("utf-8-sig")}
    page.get_by_label("File of annotations").set_input_files(file)
    follow(page.get_by_role("button", name="Import", exact=True))
    expect(page.locator("#outcome")).to_contain_text("Queued")
    run_queued("imports")
    expect(page.locator("#outcome")).to_contain_text("row 3")
    page.get_by_label("File of annotations").set_input_files(file)
    page.get_by_role("checkbox", name="Create labels").check()
    follow(page.get_by_role("button", name="Import", exact=True))
    expect(page.locator("#outcome")).to_contain_text("Queued")
    run_queued("imports")
    expect(page.locator("#outcome")).to_contain_text("Imported submissions: 2")
    with page.expect_download() as export:
        page.get_by_role("button", name="Download").click()
    assert len(Path(export.value.path()).read_text().splitlines()) == 5

    follow(page.get_by_role("link", name="See the agreement"))
    expect(page.locator(".headline h2")).to_contain_text("Unknown start")
    with page.expect_download() as figure:
        page.get_by_role("link", name="SVG").first.click()
    assert "SCOUT" in {node.text for node in parse(figure.value.path()).iter()}
    follow(page.locator(".heatmap").first.get_by_role("link", name="4"))
    expect(page.locator("h1")).to_contain_text("Where people differ on")
    follow(page.get_by_role("link", name="Adjudicate"))
    assert page.url.endswith(f"/lists/{stored_list.id}/adjudicate/?at=10&layer=actions")


def test_adjudication_returns_to_the_disagreements(visit, owner, teammate, colleague, stored_list):
    for user, label in ((colleague, "MOVE"), (teammate, "MINE")):
        factories.submitted(stored_list, user, [(0, 4, label), (4, stored_list.length, "TRAIN")])
    page = visit(owner, f"/projects/{stored_list.project_id}/agreement/places/?label=MINE")
    follow(page.get_by_role("link", name="Adjudicate"))
    editor = EditorPage(page)
    editor.press("q Control+Enter")
    follow(page.get_by_role("button", name="Save and go to the disagreements"))
    expect(page.locator("h1")).to_have_text("Where people differ on MINE")
    expect(page.locator(".list-head .chip")).to_have_text("Adjudicated")


def test_hiding_names_hides_the_players_too(visit, owner, teammate, project, stored_list):
    for user, label in ((owner, "MOVE"), (teammate, "MINE")):
        factories.submitted(stored_list, user, [(0, 4, "TRAIN"), (4, stored_list.length, label)])
    page = visit(owner, f"/projects/{project.id}/agreement/")
    expect(page.locator("#lists")).to_contain_text(stored_list.name)
    page.goto(f"{page.url}?hide_names=1")
    title = f"Player {stored_list.player} on {stored_list.replay.map_name}"
    follow(page.get_by_role("link", name=title))
    expect(page.locator(".list-head h2")).to_have_text(title)
    assert stored_list.name not in page.content()


def test_a_missing_replay_is_told_once(visit, owner, project):
    rows = [f"{'a' * 64},1,{name},0,4,TRAIN" for name in ("ada", "bo")]
    text = "\n".join(["replay,player,annotator,start,end,label", *rows])
    page = visit(owner, f"/projects/{project.id}/data/")
    file = {"name": "round.csv", "mimeType": "text/csv", "buffer": text.encode()}
    page.get_by_label("File of annotations").set_input_files(file)
    follow(page.get_by_role("button", name="Import", exact=True))
    expect(page.locator("#outcome")).to_contain_text("Queued")
    run_queued("imports")
    expect(page.locator("#outcome th")).to_have_text(["row 2 and 1 more"])
