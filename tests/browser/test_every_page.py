"""What holds on every page: a double click acts once, and the theme is kept."""

import random
import time
from contextlib import closing
from string import ascii_lowercase

import pytest
from playwright.sync_api import expect
from support.desk import Desk
from support.model_servers import ScriptedServer
from support.server import Server

from planwrite.demo import comparisons
from planwrite.demo.comparisons import System
from planwrite.drafts import library
from planwrite.server import guests
from planwrite.store.database import Database

SYSTEMS = dict.fromkeys(["One", "Two"], System("direct"))


def sentence_for(request):
    letters = random.Random(request["seed"])
    words = ("".join(letters.choices(ascii_lowercase, k=6)) for _ in range(5))
    return f"The geese {' '.join(words)}."


@pytest.fixture(scope="module")
def model():
    with closing(ScriptedServer()) as server:
        yield server


@pytest.fixture(scope="module")
def app(tmp_path_factory, model):
    folder = tmp_path_factory.mktemp("pages")
    with Server(folder, "server:", PLANWRITE_SERVER_URL=model.url) as server:
        yield server


@pytest.fixture
def stored(app, model):
    model.answer = sentence_for
    with closing(Database(app.home / "planwrite.db")) as database:
        yield database


def double_click(page, control):
    """At a person's pace, so that the page has changed under the second click."""
    control.hover()
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        page.wait_for_timeout(400)
    expect(page.locator(".stApp")).to_have_attribute("data-test-script-state", "notRunning")


def test_a_double_click_acts_once(app, stored, page, editor):
    page.goto(app.link)
    page.get_by_role("link", name="Compare").click()
    expect(page.get_by_text("One title, several ways")).to_be_visible()
    editor.box("Title or prompt").fill("Geese")
    page.get_by_test_id("stButtonGroup").get_by_text("Static").dblclick()
    page.get_by_test_id("stNumberInputStepDown").click(click_count=3)
    double_click(page, editor.button("Write side by side"))
    expect(editor.button("Open as a draft")).to_have_count(2)
    [made] = comparisons.recent(stored, None).values()
    assert made.sentences == 2

    editor.button("Open as a draft").last.dblclick()
    editor.button("Continue the story").dblclick()
    expect(page.locator(".summary")).to_have_text("21 words")
    editor.settle()
    assert len(editor.stored()["sentences"]) == 3
    editor.button("Undo").dblclick()
    expect(page.locator(".summary")).to_have_text("14 words")
    editor.button("Export").dblclick()
    expect(editor.button("Markdown")).to_be_visible()

    page.goto(f"{app.url}/library")
    double_click(page, editor.button("Duplicate"))
    assert library.search(stored)[1] == 2
    editor.button("Duplicate").first.evaluate("button => { button.click(); button.click() }")
    expect(editor.button("Duplicate")).to_have_count(3)
    double_click(page, editor.button("Delete").first)
    assert library.search(stored)[1] == 2


def test_the_theme_is_kept_on_a_page_that_is_loaded_afresh(app, page, editor):
    page.goto(app.link)
    expect(editor.box("Title")).to_be_visible()
    page.get_by_role("link", name="Gallery").click()
    page.get_by_test_id("stMainMenuButton").click()
    page.get_by_role("menuitemradio", name="Dark").click()
    for path in ("compare", "library", ""):
        page.goto(f"{app.url}/{path}")
        expect(page.get_by_role("link", name="Gallery")).to_be_visible()
        expect(page.locator(".stApp")).to_have_css("background-color", "rgb(24, 26, 25)")


def work_off_the_queue(database, guest):
    """The running app may have claimed some of the jobs first."""
    while True:
        Desk(database).work()
        with database.transaction(reading=True) as transaction:
            if not transaction.jobs.waiting()[guest.id]:
                return
        time.sleep(0.05)


def test_a_guest_deletes_an_old_comparison_and_is_told_of_being_revoked(
    app, model, stored, page, editor
):
    [ana] = guests.admit(stored, ["Ana"])
    for number in range(21):
        comparisons.start(stored, f"Title {number}", SYSTEMS, ana.id, sentences=1)
        work_off_the_queue(stored, ana)
    page.goto(f"{app.url}/?guest={ana.token}")
    page.get_by_role("link", name="Compare").click()
    page.get_by_test_id("stPagination").get_by_text("2", exact=True).click()
    expect(page.get_by_text("Title 0", exact=True)).to_be_visible()
    expect(editor.button("Open")).to_have_count(1)
    page.get_by_test_id("stPopoverButton").click()
    editor.button("Delete it for good").click()
    expect(editor.button("Open")).to_have_count(20)
    assert comparisons.page_count(stored, ana.id) == 1

    answer, model.answer = model.answer, lambda _: model.closing.wait()
    editor.box("Title or prompt").fill("Cut off")
    editor.button("Write side by side").click()
    expect(page.get_by_text("Writing, live.")).to_be_visible()
    guests.revoke(stored, "Ana")
    expect(page.get_by_role("alert")).to_contain_text("Your guest link has been revoked")
    expect(page.locator(".compare").get_by_text("Writing")).to_have_count(0)
    comparison, model.answer = page.url, answer
    page.goto(app.link)
    page.goto(comparison)
    expect(page.get_by_role("alert")).to_contain_text("revoked")
    editor.button("Try again").click()
    expect(editor.button("Open as a draft")).to_have_count(3)
