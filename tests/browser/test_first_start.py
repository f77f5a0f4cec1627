"""The notice that every page has while the server compiles."""

import pytest
from playwright.sync_api import expect

from labelr.server import first_start


def test_the_notice_follows_the_server_and_moves_nothing(visit, project, owner, monkeypatch):
    monkeypatch.setattr(first_start, "progress", {"name": "reading replays", "step": 1, "steps": 3})
    page = visit(owner, f"/projects/{project.id}/")
    notice = page.locator("#first-start")
    expect(notice).to_contain_text("Step 1 of 3: reading replays")
    first_start.progress = {"name": "placing units", "step": 2, "steps": 3}
    expect(notice).to_contain_text("Step 2 of 3: placing units")
    box = notice.bounding_box()
    first_start.progress = None
    expect(notice).to_have_text("Labelr is ready.")
    assert notice.bounding_box() == pytest.approx(box, abs=1)
    page.reload()
    expect(notice).to_have_count(0)
