"""Labelr under a sub-path, behind a real nginx with the manual's configuration."""

import re
from urllib.parse import urljoin

import pytest
from playwright.sync_api import expect

from annotations.replays import SAMPLE_REPLAY
from tests.browser.chromium import follow
from tests.servers import Proxy
from tests.service.lab import PASSWORD, Lab

pytestmark = pytest.mark.processes


@pytest.fixture
def site(request, tmp_path):
    """With a slash after its upstream, nginx takes the sub-path off each request."""
    with Lab(tmp_path) as lab, Proxy(lab.url + request.param) as proxy:
        lab.env["LABELR_URL"] = proxy.url
        yield lab, proxy


def crawl(page, root):
    """Opens one page of each kind that links lead to, and returns those kinds."""
    waiting, seen = [page.url], set()
    while waiting:
        url = waiting.pop()
        assert url.startswith(root)
        if (kind := re.sub(r"\d+|[?#].*", "", url.removeprefix(root))) in seen:
            continue
        seen.add(kind)
        answer = page.request.get(url)
        assert answer.ok, url
        if "html" in answer.headers["content-type"]:
            page.goto(url)
            written = page.locator("a[href]").evaluate_all(
                "all => all.map(a => a.getAttribute('href'))"
            )
            links = [urljoin(page.url, link) for link in written]
            waiting += [link for link in links if link.startswith(urljoin(root, "/"))]
    return seen


@pytest.mark.parametrize("site", [""], indirect=True)
def test_a_browser_never_leaves_the_sub_path(site, new_context):
    lab, proxy = site
    server, asked = lab.serve(), []
    context = new_context(proxy.url, ignore_https_errors=True)
    context.on("response", lambda response: asked.append((response.url, response.status)))
    page = context.new_page()
    page.goto(re.search(r"https://\S+/join/\S+", server.output)[0])
    for name, value in {"username": "bo", "password1": PASSWORD, "password2": PASSWORD}.items():
        page.fill(f"[name={name}]", value)
    follow(page.get_by_role("button", name="Create account"))
    library = page.url
    page.locator("input[type=file]").first.set_input_files(SAMPLE_REPLAY)
    expect(page.locator("a[href*='/replays/1/']").first).to_be_visible(timeout=120_000)

    page.goto("lists/1/")
    with page.expect_response(lambda answer: answer.request.method == "PATCH") as saved:
        page.keyboard.press("Space")
    assert saved.value.ok

    page.goto("api/v1/docs/")
    page.locator(".opblock[id$=tokens_list] .opblock-summary-control").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table .response .response-col_status")).to_have_text("200")

    page.goto(library)
    assert {"tokens/", "jobs/", "projects//settings/members/"} <= crawl(page, proxy.url)
    served = [(url, status) for url, status in asked if url.startswith("http")]
    assert [each for each in served if not each[0].startswith(proxy.url) or each[1] >= 400] == []
    assert {cookie["path"] for cookie in context.cookies()} == {"/labelr/"}


@pytest.mark.parametrize("site", ["/"], indirect=True)
def test_a_proxy_may_take_the_sub_path_off(site):
    lab, proxy = site
    lab.serve("--no-worker")
    api, options = lab.api, {"verify": proxy.certificate}
    page = api.get(proxy.url, **options)
    assert page.url == f"{proxy.url}login/?next=/labelr/"
    assert api.get(urljoin(proxy.url, re.search(r'"(/\S+\.css)"', page.text)[1]), **options).ok
    made = api.post(f"{proxy.url}api/v1/projects/1/invitations/", json={"role": "admin"}, **options)
    assert made.json()["url"].startswith(f"{proxy.url}join/")
    assert api.get(f"{proxy.url}api/v1/nothing/", **options).json()["error"]["code"] == "not_found"
    assert lab.run("user", "reset", "ada").stdout.startswith(f"{proxy.url}password/")
    local = api.get("/jobs/", allow_redirects=False)
    assert (local.status_code, local.headers["Location"]) == (307, f"{proxy.url}jobs/")
