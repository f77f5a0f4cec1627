"""Adding replays on the library page: by choosing, by dropping, and a folder at a time."""

from playwright.sync_api import expect

from annotations.models import Job
from tests.browser.chromium import intercept, set_offline
from tests.factories import game_bytes
from tests.jobs import run_queued
from tests.processes import wait_for

DROP = """files => {
  const dataTransfer = new DataTransfer();
  for (const [name, bytes] of files) {
    dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
  }
  const options = { dataTransfer, bubbles: true, cancelable: true };
  document.body.dispatchEvent(new DragEvent("drop", options));
}"""


def test_dropped_files_show_progress_then_rows_and_their_own_errors(visit, owner, project):
    page = visit(owner, f"/projects/{project.id}/")
    page.evaluate(DROP, [["good.SC2Replay", list(game_bytes())], ["empty.SC2Replay", []]])
    expect(page.locator("#uploads")).to_contain_text("Reading replays: 0 of 2")
    run_queued()
    expect(page.locator("#uploads")).to_contain_text("1 added, 1 could not be read")
    expect(page.locator("#uploads li")).to_contain_text("empty.SC2Replay")
    expect(page.locator(".replays tbody tr")).to_have_count(1)
    page.get_by_role("button", name="Dismiss").click()
    expect(page.locator("#uploads section")).to_have_count(0)


def test_a_file_that_arrives_while_the_panel_is_loading_is_shown(visit, owner, project):
    page, held = visit(owner, f"/projects/{project.id}/"), []
    intercept(page, "**/uploads/?*", lambda route: held.append(route), times=1)
    with page.expect_request("**/uploads/?*") as asked:
        page.evaluate(DROP, [["first.SC2Replay", []]])
    run_queued()
    finished = page.request.get(asked.value.url)
    page.evaluate(DROP, [["second.SC2Replay", []]])
    wait_for(lambda: page.evaluate("sending.hidden") and held and Job.objects.count() == 2)
    held[0].fulfill(response=finished)
    expect(page.locator("#uploads")).to_contain_text("Reading replays")


def test_a_folder_sends_only_its_replays(visit, owner, project, tmp_path):
    (tmp_path / "deep").mkdir()
    (tmp_path / "deep" / "é.SC2REPLAY").write_bytes(game_bytes())
    (tmp_path / "deep" / "._é.SC2REPLAY").write_bytes(b"litter")
    (tmp_path / "notes.txt").write_text("notes")
    page = visit(owner, f"/projects/{project.id}/")
    page.get_by_label("Add a folder").set_input_files(tmp_path)
    wait_for(Job.objects.exists)
    expect(page.locator("#sending")).to_be_hidden()
    assert [job.title for job in Job.objects.all()] == ["deep/é.SC2REPLAY"]


def test_a_file_that_does_not_arrive_is_named(visit, owner, project):
    page = visit(owner, f"/projects/{project.id}/")
    set_offline(page, True)
    page.evaluate(DROP, [["lost.SC2Replay", [1]]])
    expect(page.locator("#sending li")).to_contain_text("lost.SC2Replay The file did not arrive")


def test_an_import_keeps_what_is_typed_and_ticked(visit, owner, project, replay):
    page = visit(owner, f"/projects/{project.id}/")
    rows, box = page.locator(".replays tbody tr"), page.get_by_label("Search", exact=True)

    def arrives(seed):
        page.evaluate(DROP, [[f"{seed}.SC2Replay", list(game_bytes(seed))]])
        expect(page.locator("#uploads")).to_contain_text("Reading replays")
        run_queued()

    box.press_sequentially("half a wor")
    arrives(1)
    expect(rows).to_have_count(2)
    expect(box).to_have_value("half a wor")
    expect(box).to_be_focused()
    box.blur()
    page.get_by_label("Tick game-0").check()
    arrives(2)
    expect(page.locator("#arrivals")).to_be_visible()
    expect(page.get_by_label("Tick game-0")).to_be_checked()
    expect(box).to_have_value("half a wor")
