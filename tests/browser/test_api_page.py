"""The page that browses the API works under the CSP, with nothing from another host."""

import pytest
from playwright.sync_api import expect

from annotations.replays import SAMPLE_REPLAY
from tests.browser.chromium import follow


def test_a_token_can_be_made_from_the_api_page(visit, owner, live_server):
    page, asked = visit(owner, "/tokens/"), []
    page.on("request", lambda request: asked.append(request.url))
    follow(page.get_by_role("link", name="Browse the API"))
    page.locator(".opblock[id$=tokens_create] .opblock-summary-control").click()
    page.get_by_role("button", name="Try it out").click()
    expect(page.locator(".body-param__text")).not_to_have_value("")
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table .response .response-col_status")).to_have_text("201")
    assert all(url.startswith((live_server.url, "data:", "blob:")) for url in asked)


@pytest.mark.parametrize(
    ("operation", "status"),
    [("predict_create", "200"), ("replays_create", "202"), ("predict_batches_create", "202")],
)
def test_trying_out_a_file_needs_nothing_but_the_file(visit, owner, operation, status):
    page = visit(owner, "/api/v1/docs/")
    page.locator(f".opblock[id$='-{operation}'] .opblock-summary-control").click()
    page.get_by_role("button", name="Try it out").click()
    field = page.locator("[data-property-name=replay]")
    field.locator("input[type=file], .json-schema-form-item-add").first.wait_for()
    if not field.locator("input[type=file]").count():
        field.locator(".json-schema-form-item-add").click()
    page.locator("input[type=file]").set_input_files(SAMPLE_REPLAY)
    page.get_by_role("button", name="Execute").click()
    answer = page.locator(".live-responses-table .response")
    assert answer.locator(".response-col_status").inner_text() == status, answer.inner_text()


def test_authorize_offers_only_the_token(visit, owner):
    page = visit(owner, "/api/v1/docs/")
    page.get_by_role("button", name="Authorize", exact=True).click()
    expect(page.locator(".auth-container")).to_contain_text(["with or without"])
    expect(page.locator(".auth-container input")).to_have_count(1)
