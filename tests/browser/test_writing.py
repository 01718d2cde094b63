import json

from playwright.sync_api import expect
from support.editor import Editor

from planwrite.text.forms import find_keyword

STORY = "Mara walked her dog. A storm broke over the park. They ran for the bandstand."


def test_from_a_title_to_an_export(server, editor, page):
    editor.start(server.link, "The Picnic")
    editor.settle()
    assert all(editor.values("Word"))
    assert editor.values("Sentence") == ["", "", ""]
    expect(page.get_by_text("SmolLM2-135M-Instruct on the")).to_be_visible()

    editor.box("Word 2").fill("tarantula")
    editor.button("Write the story").click()
    editor.settle()
    expect(editor.row(2).locator("mark")).to_contain_text("tarantula", ignore_case=True)
    first = editor.values("Sentence")

    editor.box("Word 2").fill("ice cream")
    editor.box("Word 2").press("Enter")
    editor.button("Rewrite 1 out-of-date sentence").click()
    editor.settle()
    second = editor.values("Sentence")
    assert find_keyword("ice cream", second[1])
    assert second[0] == first[0]
    # A later sentence is rewritten only if it speaks of the keyword that left.
    assert (second[2] == first[2]) == (not find_keyword("tarantula", first[2]))

    editor.tool(3, "Suggest three").click()
    suggestions = editor.row(3).locator(".offer")
    expect(suggestions).to_have_count(3, timeout=180_000)
    picked = suggestions.nth(1).inner_text()
    suggestions.nth(1).click()
    expect(editor.box("Sentence 3")).to_have_value(picked)

    editor.box("Sentence 1").fill(f"Oddly, {second[0]}")
    with page.expect_download() as download:
        editor.choose(editor.button("Export"), "JSON")
    story = json.loads(download.value.path().read_text())
    assert download.value.suggested_filename == "the-picnic.json"
    assert story["sentences"] == [f"Oddly, {second[0]}", second[1], picked]
    assert story["authors"] == ["edited", "model", "model"]


def test_dynamic_waits_for_the_writer_at_each_turn(server, editor):
    editor.start(server.link, "The Race", "Dynamic")
    editor.settle()
    assert [bool(word) for word in editor.values("Word")] == [True, False, False]
    editor.box("Word 2").fill("Zofia")
    editor.button("Next sentence").click()
    editor.settle()
    assert "Zofia" in editor.values("Sentence")[1]
    assert editor.values("Sentence")[2] == ""


def test_an_edited_part_of_an_outline_dates_only_its_own_sentences(server, editor, page):
    editor.start(server.link, "The Flood", "Outline", sentences=4)
    editor.settle()
    editor.button("Write the story").click()
    editor.settle()
    editor.box("Part 1").fill("A goat sees the river rise.")
    expect(page.locator(".sentence.stale")).to_have_count(2)
    expect(editor.row(3)).not_to_contain_text("Out of date")


def test_text_streams_and_stop_keeps_what_is_written(server, editor, page):
    editor.start(server.link, "The Long Road", "Direct", sentences=50)
    expect(editor.box("Sentence 1")).not_to_have_value("", timeout=180_000)
    expect(page.locator(".ghost", has_not_text="…").first).to_be_visible()
    editor.box("Sentence 40").fill("I typed this meanwhile.")
    editor.button("Stop").click()
    editor.settle()
    page.reload()
    expect(editor.box("Sentence 40")).to_have_value("I typed this meanwhile.")
    assert editor.values("Sentence")[0]
    assert not editor.values("Sentence")[-1]


def test_an_edit_survives_an_instant_click_and_a_reload(server, editor, page):
    editor.paste(server.link, "Storm", STORY)
    editor.box("Sentence 1").fill("Mara walked her wolf.")
    editor.tool(3, "Rewrite").click()
    editor.box("Word 2").fill("thunder")
    page.reload()
    expect(editor.box("Sentence 1")).to_have_value("Mara walked her wolf.")
    expect(editor.box("Word 2")).to_have_value("thunder")


def test_redo_survives_a_click_into_a_field(server, editor):
    editor.paste(server.link, "Storm", STORY)
    editor.box("Sentence 1").press("End")
    editor.box("Sentence 1").press_sequentially(" It was late.", delay=80)
    editor.button("Undo").click()
    expect(editor.box("Sentence 1")).to_have_value("Mara walked her dog.")
    editor.box("Sentence 2").click()
    editor.button("Redo").click()
    expect(editor.box("Sentence 1")).to_have_value("Mara walked her dog. It was late.")


def test_a_story_can_be_typed_straight_through(server, editor, page):
    editor.start(server.link, "Typed", sentences=2, button="Start with a blank page")
    editor.box("Sentence 1").click()
    page.keyboard.type("I hit Tom.\nTom screamed.\nQuickly I ran.")
    expect(editor.box("Sentence 3")).to_have_value("Quickly I ran.")
    editor.saved()
    assert editor.values("Sentence")[:2] == ["I hit Tom.", "Tom screamed."]


def test_words_move_with_their_sentences(server, editor, page):
    editor.paste(server.link, "Storm", STORY)
    words, sentences = editor.values("Word"), editor.values("Sentence")
    page.locator(".grip").first.drag_to(page.locator(".chip").last)
    expect(editor.box("Word 3")).to_have_value(words[0])
    editor.button("Insert before word 2").click()
    expect(editor.box("Word 2")).to_be_focused()
    editor.choose(editor.button("Options for word 1"), "Delete")
    editor.button("Delete it, with my text").click()
    editor.saved()
    assert editor.values("Word") == ["", words[2], words[0]]
    assert editor.values("Sentence") == ["", sentences[2], sentences[0]]


def test_two_tabs_lose_neither_edit(server, editor, page, context):
    editor.paste(server.link, "Storm", STORY)
    other = Editor(context.new_page())
    other.page.goto(page.url)
    expect(other.box("Sentence 1")).to_be_visible()
    other.page.route("**/api/**", lambda route: route.abort())
    other.box("Sentence 1").fill("Mara walked her ferret.")
    editor.box("Sentence 1").fill("Mara walked her wolf.")
    editor.saved()
    other.page.unroute("**/api/**")
    for tab in (editor, other):
        expect(tab.box("Sentence 1")).to_have_value("Mara walked her ferret.")
        expect(tab.row(1).locator(".offer")).to_have_text("Mara walked her wolf.")


def test_markup_stays_text(server, editor, page):
    markup = "**x** $a$ :smile: <b>bold</b> ![](x) <|im_end|>"
    editor.paste(server.link, markup, f"It said {markup} twice.")
    expect(editor.row(1).locator(".mirror")).to_contain_text(markup)
    page.get_by_role("link", name="Library").click()
    expect(page.get_by_text(markup, exact=True)).to_be_visible()


def test_bad_input_is_explained_and_kept(server, editor, page):
    page.goto(server.link)
    editor.button("Start").click()
    expect(page.get_by_text("The title is empty")).to_be_visible()
    editor.paste(server.link, "Storm", STORY)
    editor.box("Sentence 1").fill("long " * 500)
    expect(page.get_by_role("alert")).to_contain_text("Shorten it to 2,000")
    expect(page.locator(".saved")).to_have_text("Not saved yet")
    page.reload()
    expect(editor.box("Sentence 1")).to_have_value("long " * 500)
    editor.tool(2, "Rewrite").click()
    expect(page.get_by_role("alert")).to_contain_text("First correct or discard")
    editor.button("Discard it").click()
    expect(editor.box("Sentence 1")).to_have_value("Mara walked her dog.")
    page.goto(f"{server.url}/?draft=nothing")
    expect(page.get_by_text("There is no such draft")).to_be_visible()


def test_the_library(server, editor, page):
    editor.paste(server.link, "Quokka", "A quokka smiled.")
    editor.paste(server.link, "Pangolin", "A pangolin curled up.")
    page.get_by_role("link", name="Library").click()
    editor.box("Search").fill("QUOKKA")
    editor.box("Search").press("Enter")
    expect(editor.button("Open")).to_have_count(1)
    editor.button("Duplicate").click()
    expect(editor.button("Open")).to_have_count(2)
    editor.button("Delete").first.click()
    expect(editor.button("Open")).to_have_count(1)
    page.get_by_text("Trash", exact=True).click()
    editor.button("Restore").click()
    expect(editor.button("Restore")).to_have_count(0)
    page.get_by_text("Drafts", exact=True).click()
    expect(editor.button("Open")).to_have_count(2)
    editor.button("Open").first.click()
    expect(editor.box("Sentence 1")).to_have_value("A quokka smiled.")
    expect(page.get_by_text("pangolin")).to_have_count(0)
