import pytest
from playwright.sync_api import expect
from support.accessibility import check_accessible
from support.server import Server


@pytest.fixture(scope="module")
def demo(tmp_path_factory, tiny_model):
    with Server(tmp_path_factory.mktemp("demo"), tiny_model) as server:
        yield server


def test_a_presenter_votes_changes_a_keyword_replays_and_grows_a_study(
    demo, page, editor, tmp_path
):
    page.goto(demo.link)
    expect(page.get_by_text("Each sentence keeps its word")).to_be_visible()
    page.get_by_role("link", name="Compare").click()
    expect(page.get_by_text("One title, several ways")).to_be_visible()
    editor.box("Title or prompt").fill("<b>The Kite</b>")
    page.get_by_role("spinbutton", name="Sentences").fill("2")
    editor.button("Write blind, then vote").click()
    expect(editor.button("Vote for Story B")).to_be_visible(timeout=180_000)
    expect(page.locator(".compare mark, .compare .parts")).to_have_count(0)
    editor.button("Vote for Story B").click()
    expect(page.locator("article").nth(1)).to_contain_text("your vote")
    page.reload()
    expect(page.get_by_role("heading", name="<b>The Kite</b>")).to_be_visible()

    page.locator(".parts.static button").last.click()
    page.keyboard.type("tarantula\n")
    changed = page.locator("article").filter(has_text="became “tarantula”")
    expect(changed.locator(".changed mark")).to_contain_text("arantula")
    with page.expect_download() as download:
        page.get_by_role("link", name="Export as a web page").click()
    check_accessible(page)
    download.value.save_as(tmp_path / "sent.html")
    sent = page.context.new_page()
    sent.goto((tmp_path / "sent.html").as_uri())
    expect(sent.locator("section")).to_have_count(4)
    expect(sent.locator(".changed")).to_contain_text("arantula")
    check_accessible(sent)
    sent.close()

    comparison = page.url
    changed.get_by_role("button", name="Open as a draft").click()
    editor.replace(editor.stored()["sentences"][0], "I wrote this one.")
    editor.button("Replay").click()
    expect(page.get_by_text("Step 2 of 2: typing")).to_be_visible()
    expect(page.locator(".replay .prose .by-person")).to_contain_text("I wrote this one.")
    check_accessible(page)
    editor.button("Close").click()
    check_accessible(page)

    page.goto(comparison)
    page.get_by_text("Grow this into a study").click()
    editor.box("Study name").fill("Kites")
    editor.button("Create the study").click()
    expect(page.get_by_role("heading", name="Kites")).to_be_visible()
