"""The Write page as a writer sees it."""

from playwright.sync_api import expect


class Editor:
    def __init__(self, page):
        self.page = page

    def box(self, name):
        return self.page.get_by_role("textbox", name=name, exact=True)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def row(self, number):
        return self.page.get_by_role("group", name=f"Sentence {number} and its tools")

    def tool(self, number, name):
        return self.row(number).get_by_role("button", name=name, exact=True)

    def values(self, kind):
        boxes = self.page.locator(f"textarea[aria-label^='{kind} ']")
        return boxes.evaluate_all("boxes => boxes.map(box => box.value)")

    def start(self, link, title, schema="Static", sentences=3, button="Start"):
        self.page.goto(link)
        self.box("Title or prompt").fill(title)
        self.page.get_by_text(schema, exact=True).click()
        self.page.get_by_role("spinbutton", name="Sentences").fill(str(sentences))
        self.button(button).click()
        expect(self.box("Title")).to_have_value(title)

    def paste(self, link, title, story, button="Find its storyline"):
        self.page.goto(link)
        self.page.get_by_role("tab", name="From a story you have").click()
        self.box("Story title").fill(title)
        self.box("Story").fill(story)
        self.button(button).click()
        expect(self.box("Title")).to_have_value(title)

    def saved(self):
        expect(self.page.locator(".saved")).to_have_text("Saved")

    def settle(self):
        self.saved()
        expect(self.button("Stop")).to_have_count(0, timeout=180_000)

    def choose(self, menu, entry):
        menu.click()
        self.page.locator(".panel").get_by_role("button", name=entry, exact=True).click()
