"""The Write page as a writer sees it."""

import time

from playwright.sync_api import expect

_OWN_TEXT = """story => [...story.children].map((block) => {
    const copy = block.cloneNode(true);
    copy.querySelectorAll(".blank, .ghost").forEach((widget) => widget.remove());
    return block.matches("hr") ? "* * *" : copy.textContent.trim();
})"""
_SELECT = """(story, [text, collapse]) => {
    const walker = document.createTreeWalker(story, NodeFilter.SHOW_TEXT);
    const letters = [];
    while (walker.nextNode()) {
        const node = walker.currentNode;
        if (!node.parentElement.closest(".blank, .ghost"))
            for (let at = 0; at < node.length; at++) letters.push([node, at]);
    }
    const start = letters.map(([node, at]) => node.data[at]).join("").indexOf(text);
    const [first, [last, at]] = [letters[start], letters[start + text.length - 1]];
    getSelection().setBaseAndExtent(...(collapse ? [last, at + 1] : first), last, at + 1);
    document.dispatchEvent(new Event("selectionchange"));
}"""


class Editor:
    def __init__(self, page):
        self.page = page
        self.story = self.box("Story").and_(page.locator(".ProseMirror"))

    def box(self, name):
        return self.page.get_by_role("textbox", name=name, exact=True)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def values(self, kind):
        boxes = self.page.locator(f"textarea[aria-label^='{kind} ']")
        return boxes.evaluate_all("boxes => boxes.map(box => box.value)")

    def paragraphs(self):
        return self.story.evaluate(_OWN_TEXT)

    def shows(self, *paragraphs):
        deadline = time.monotonic() + 45
        while self.paragraphs() != list(paragraphs) and time.monotonic() < deadline:
            self.page.wait_for_timeout(50)
        assert self.paragraphs() == list(paragraphs)

    def stored(self):
        """The JSON export, once all is saved."""
        self.saved()
        url = self.page.url.replace("?draft=", "api/drafts/")
        return self.page.request.get(f"{url}/export/json").json()

    def focus(self):
        self.story.focus()
        self.page.wait_for_timeout(250)  # For that long, ProseMirror holds on to its selection.

    def select(self, text, collapse=False):
        self.focus()
        self.story.evaluate(_SELECT, [text, collapse])

    def go_after(self, text):
        self.select(text, collapse=True)

    def replace(self, old, new):
        self.select(old)
        self.page.keyboard.type(new)

    def start(self, link, title, plan="Keywords", sentences=3, button="Start"):
        self.page.goto(link)
        self.box("Title").fill(title)
        self.page.get_by_text(plan, exact=True).click()
        self.page.get_by_role("spinbutton", name="Sentences").fill(str(sentences))
        self.button(button).click()
        expect(self.story).to_be_visible()

    def paste(self, link, title, story, button="Find its keywords"):
        self.page.goto(link)
        self.page.get_by_role("tab", name="From a story you have").click()
        self.box("Story title").fill(title)
        self.box("Story").fill(story)
        self.button(button).click()
        expect(self.story).to_be_visible()

    def saved(self):
        expect(self.page.locator(".saved")).to_have_text("Saved")

    def settle(self):
        self.saved()
        expect(self.button("Stop")).to_have_count(0, timeout=180_000)

    def choose(self, menu, entry):
        menu.click()
        self.page.locator(".panel").get_by_role("button", name=entry, exact=True).click()
