"""Works the editor page as a person does, and reads back what the page and the server hold."""

from playwright.sync_api import expect

from annotations.models import Annotation
from tests.browser.chromium import intercept
from tests.editor.lists import outline

SAVES = "**/api/v1/annotations/**"


class EditorPage:
    def __init__(self, page):
        self.page = page
        self.data = page.evaluate("JSON.parse(window['editor-data'].textContent)")
        self.id = self.data.get("copies", [self.data])[0]["annotation"]["id"]
        page.wait_for_selector("#save-state[data-status]", state="attached")

    def press(self, keys):
        for key in keys.split():
            self.page.keyboard.press(key)
        self.painted()

    def painted(self):
        self.page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")

    def button(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def point(self, action, column="text"):
        """The middle of one of a row's cells."""
        self.painted()
        box = self.page.locator(f"#action-{action} .{column}").bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def click(self, action):
        self.page.mouse.click(*self.point(action))

    def search(self, query):
        self.press("f")
        self.page.keyboard.type(query)
        self.press("Enter")

    @property
    def cursor(self):
        self.painted()
        return int(self.page.locator(".cursor .number").text_content())

    def status(self, status):
        self.painted()
        expect(self.page.locator("#save-state")).to_have_attribute("data-status", status)

    def saved(self, start=0, end=10):
        """What the server holds, once the page says that it is saved."""
        self.status("saved")
        return outline(self, start, end)

    def shown(self, start):
        """The name on the band that starts at this action."""
        return self.page.locator(f'.band:not(.side)[data-start="{start}"] .name')

    @property
    def annotation(self):
        return Annotation.objects.get(id=self.id)

    def cut_off(self):
        """This tab's saves fail until `reconnect`, while pages still load."""
        intercept(self.page, SAVES, lambda route: route.abort())

    def reconnect(self):
        self.page.unroute(SAVES)
        self.press("Control+s")

    def hear(self):
        """As when the tab gets the focus again, and asks the server what is new."""
        self.page.evaluate("dispatchEvent(new Event('focus'))")

    def submit_and_stay(self):
        self.press("Control+Enter")
        self.page.locator("#submit-dialog [value=stay]").click()

    def another_tab(self):
        page = self.page.context.new_page()
        page.goto(self.page.url)
        return type(self)(page)
