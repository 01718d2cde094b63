"""Time the pages in Chromium, from a click until the page has run and been drawn."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

from playwright.sync_api import Locator, Page
from stopwatch import seconds

_REPEATS = 3
_QUIET_MS = 500
# A click can cause several runs, so the time is that of the last one's end.
_WATCH = """() => {
    const app = document.querySelector(".stApp");
    for (const kind of ["click", "change", "keydown"])
        addEventListener(kind, ({ timeStamp }) => (window.began ??= timeStamp), true);
    new MutationObserver(() => {
        window.ended = null;
        if (app.dataset.testScriptState === "notRunning")
            requestAnimationFrame(() => (window.ended = performance.now()));
    }).observe(app, { attributeFilter: ["data-test-script-state"] });
}"""
_SETTLED = f"""() => window.ended && performance.now() - window.ended > {_QUIET_MS}
    && document.querySelector(".stApp").dataset.testScriptState === "notRunning"
"""

Timings = Iterator[tuple[str, float]]


class Clicks:
    def __init__(self, page: Page, link: str, folder: Path) -> None:
        self._page, self._folder = page, folder
        page.set_default_timeout(30_000)
        page.goto(link)
        page.get_by_text("What shall we write?").wait_for()
        page.evaluate(_WATCH)

    def every_page(self) -> Timings:
        for name in ("Gallery", "Compare", "Guests", "Metrics", "Studies", "Library", "Write"):
            yield f"First visit to {name}", self._go(name)
        for name in ("Gallery", "Compare", "Guests", "Studies", "Library"):
            visits = [[self._go(to) for to in ("Metrics", name)][1] for _ in range(_REPEATS)]
            yield f"Go to {name}", median(visits)
        for part in (self._library, self._guests, self._setup, self._results, self._metrics):
            yield from part()

    def _library(self) -> Timings:
        self._go("Library")
        yield "Duplicate a draft", self._repeated(self._button("Duplicate").first.click)
        searches = (partial(self._enter, "Search", word) for word in ("dog", "went home", "a"))
        yield "Search the library", median(map(self._seconds, searches))
        self._go("Write")
        self._page.get_by_role("tab", name="From a story you have").click()
        yield "Import a manuscript", seconds(self._import_manuscript)
        self._page.evaluate(_WATCH)

    def _import_manuscript(self) -> None:
        """This loads the page anew."""
        self._page.get_by_label("Story file").set_input_files(self._folder / "manuscript.md")
        self._page.locator(".ProseMirror p").first.wait_for()

    def _guests(self) -> Timings:
        self._go("Guests")
        self._box("Names, one a line").fill("One more")
        yield "Add a guest", self._seconds(self._button("Make links").click)

    def _setup(self) -> Timings:
        self._go("Studies")
        self._box("Study name").fill("On the page")
        self._seconds(self._button("Create").click)
        yield "Upload a study's stories", self._upload("stories.csv")
        yield "Create a study", self._seconds(self._button("Add these stories").click)
        edits = (partial(self._enter, "Completion code", f"C{n}") for n in range(_REPEATS))
        yield "Edit a study's design", median(map(self._seconds, edits))
        yield "Show both sides alike", self._seconds(self._page.get_by_text("sides alike").click)
        yield "Launch a study", self._seconds(self._button("Launch", exact=False).click)

    def _results(self) -> Timings:
        self._seconds(self._button("All studies", exact=False).click)
        yield "Report on a study", self._seconds(self._button("View").last.click)
        yield "Refresh its results", self._repeated(self._button("Refresh").click)
        self._seconds(self._button("All studies", exact=False).click)
        self._page.get_by_role("tab", name="Import votes").click()
        yield "Upload votes", self._upload("votes.csv")
        naming = partial(self._enter, "Name for these votes", "Uploaded")
        yield "Name uploaded votes", self._seconds(naming)
        yield "Import votes", self._seconds(self._button("Import").click)

    def _metrics(self) -> Timings:
        self._go("Metrics")
        yield "Score stories", self._upload("stories.csv")

    def _seconds(self, act: Callable[[], object]) -> float:
        self._page.evaluate("window.began = window.ended = null")
        act()
        self._page.wait_for_function(_SETTLED, polling=100)
        if self._page.get_by_test_id("stException").count():
            raise RuntimeError(f"{self._page.url} failed.")
        return float(self._page.evaluate("window.ended - window.began")) / 1000

    def _repeated(self, act: Callable[[], object]) -> float:
        return median(self._seconds(act) for _ in range(_REPEATS))

    def _go(self, name: str) -> float:
        return self._seconds(self._page.get_by_role("link", name=name, exact=True).click)

    def _upload(self, name: str) -> float:
        chooser = self._page.locator("input[type=file]").first
        return self._seconds(lambda: chooser.set_input_files(self._folder / name))

    def _enter(self, label: str, text: str) -> None:
        self._box(label).fill(text)
        self._page.evaluate("window.began = null")
        self._page.keyboard.press("Enter")

    def _box(self, name: str) -> Locator:
        return self._page.get_by_role("textbox", name=name, exact=True)

    def _button(self, name: str, *, exact: bool = True) -> Locator:
        return self._page.get_by_role("button", name=name, exact=exact)
