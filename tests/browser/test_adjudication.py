import pytest
from playwright.sync_api import expect

from annotations.models import Submission
from tests import factories
from tests.browser.editing import EditorPage
from tests.editor.lists import in_rounds


@pytest.fixture
def gold(visit, owner, teammate, colleague, stored_list):
    """The colleague differs in a label at 13, a boundary at 105 to 110, and a label at 200."""
    theirs = {start: (start, end, name) for start, end, name in in_rounds()}
    theirs |= {13: (13, 15, "BUILD"), 105: (105, 110, "ATTACK"), 200: (200, 203, "BUILD")}
    del theirs[108]
    remark = [{"action": 13, "text": "It builds a depot."}]
    factories.submitted(stored_list, colleague, list(theirs.values()), comments=remark)
    factories.submitted(stored_list, teammate, in_rounds())
    return EditorPage(visit(owner, f"/lists/{stored_list.id}/adjudicate/"))


def test_one_key_to_the_next_dispute_and_one_to_pick_a_side(gold, project):
    assert gold.cursor == 13
    expect(gold.page.locator("#lane-heads button")).to_have_text(["Qcolleague", "Wteammate"])
    expect(gold.page.locator("#their-comments")).to_have_text("colleague: It builds a depot.")
    gold.press("w n q Control+Enter")
    expect(gold.page.get_by_role("dialog")).to_contain_text("Not finished: 1 dispute to settle")
    gold.press("Enter")
    assert gold.cursor == 200
    gold.press("q w Control+Enter")
    with gold.page.expect_navigation():
        gold.page.keyboard.press("Enter")

    made = set(factories.named_spans(Submission.objects.get(kind="gold")))
    assert made ^ set(in_rounds()) == {
        (105, 110, "ATTACK"),
        (105, 108, "MOVE"),
        (108, 110, "ATTACK"),
    }


def test_a_click_picks_a_side_and_a_label_overrules_both(gold):
    gold.page.locator('.band[data-lane="0"][data-start="13"]').click()
    assert gold.saved(13, 15) == "13-15 BUILD!"
    gold.button("W teammate")
    assert gold.saved(13, 15) == "13-15 MINE!"
    gold.button("RALLY POINT 9")
    assert gold.saved(13, 15) == "13-15 RALLY POINT!"
    expect(gold.page.locator("#tally")).to_have_text("2 of 3 disputes open")


@pytest.mark.slow
def test_a_resubmission_reopens_a_dispute_that_space_does_not_settle(gold, stored_list, teammate):
    tally = gold.page.locator("#tally")
    gold.press("w n w n w Shift+D")
    assert gold.cursor == 13
    gold.submit_and_stay()
    expect(gold.page.locator("#state")).to_have_text("Adjudicated")
    factories.submitted(stored_list, teammate, [(0, 3, "BUILD"), *in_rounds()[1:]])
    gold.page.reload()
    expect(tally).to_have_text("1 of 4 disputes open")
    gold.press("Space Control+Enter")
    expect(gold.page.get_by_role("dialog")).to_contain_text("1 dispute to settle")
    gold.press("Enter")
    assert gold.cursor == 0
    gold.press("Enter")
    gold.submit_and_stay()
    expect(gold.page.locator("#state")).to_have_text("Adjudicated")
    gold.page.reload()
    expect(tally).to_have_text("0 of 4 disputes open")
