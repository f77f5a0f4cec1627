"""A study's pages fit a small laptop and a phone."""

import pytest
from playwright.sync_api import expect

from tests import factories

FAULTS = """() => {
    const faults = document.documentElement.scrollWidth > innerWidth ? ["it is too wide"] : [];
    const texts = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
        if (texts.currentNode.parentElement.closest("svg, code, script")) continue;
        for (const word of texts.currentNode.data.matchAll(/[A-Za-z]{2,}/g)) {
            const range = new Range();
            range.setStart(texts.currentNode, word.index);
            range.setEnd(texts.currentNode, word.index + word[0].length);
            const lines = new Set([...range.getClientRects()].map(({ top }) => Math.round(top)));
            if (lines.size > 1) faults.push(`${word[0]} is broken`);
        }
    }
    for (const head of document.querySelectorAll("th")) {
        const outside = head.getBoundingClientRect().right > innerWidth;
        if (outside && /kappa/i.test(head.textContent)) faults.push("kappa is off the screen");
    }
    return faults;
}"""


@pytest.mark.parametrize("width", [390, 1024])
def test_no_word_breaks_and_no_page_overflows(
    visit, owner, teammate, colleague, project, stored_list, width
):
    for user, label in ((teammate, "HOTKEY ASSIGN"), (colleague, "RALLY POINT")):
        factories.submitted(stored_list, user, [(0, 4, label), (4, stored_list.length, "TRAIN")])
        factories.submitted(stored_list, user, [(0, 400, "SKIRMISH")], layer="episodes")
    pages = [
        "progress/",
        "guide/",
        "agreement/",
        "agreement/places/",
        "models/",
        "data/",
        "settings/labels/",
    ]
    paths = [
        *(f"/projects/{project.id}/{p}?layer={n}" for p in pages for n in ("actions", "episodes")),
        *(f"/projects/{project.id}/settings/{p}/" for p in ("layers", "members")),
        *(f"/lists/{stored_list.id}/{p}" for p in ("adjudicate/", "adjudicate/?layer=episodes")),
        "/jobs/",
    ]
    page, faults = visit(owner, "/healthz", viewport={"width": width, "height": 800}), []
    for path in paths:
        assert page.goto(path).ok, path
        if "adjudicate" in path:
            expect(page.locator("#tally")).not_to_be_empty()
        faults += [f"{path}: {fault}" for fault in page.evaluate(FAULTS)]
    assert not faults
