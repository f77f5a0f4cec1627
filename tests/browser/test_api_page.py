"""The page that browses the API works under the CSP, with nothing from another host."""

from playwright.sync_api import expect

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
