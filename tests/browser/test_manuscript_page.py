"""The flowing text and its tools. A scripted model keeps these quick and exact."""

import io
from contextlib import closing

import docx
import pytest
from playwright.sync_api import expect
from support.accessibility import check_accessible
from support.editor import Editor
from support.model_servers import ScriptedServer
from support.server import Server

STORY = "Mara walked her dog. A storm broke over the park. They ran for the bandstand."
AS_IT_IS = "Open it as it is"


@pytest.fixture(scope="module")
def model():
    with closing(ScriptedServer()) as remote:
        yield remote


@pytest.fixture(scope="module")
def app(tmp_path_factory, model):
    with Server(
        tmp_path_factory.mktemp("app"), "server:big", PLANWRITE_SERVER_URL=model.url
    ) as app:
        yield app


def test_it_types_as_a_word_processor_does(app, editor, page):
    editor.start(app.link, "Typed", sentences=2, button="Start with a blank page")
    editor.story.click()
    keys = page.keyboard
    keys.type("I hit Tom. Tom screamed.\nRun, ")
    keys.press("Control+i")
    keys.type("now")
    editor.saved()
    keys.type(" 😀")
    keys.press("Control+i")
    keys.type("!")
    editor.choose(editor.button("More"), "Scene break")
    keys.type("Later")
    editor.choose(editor.button("More"), "Heading")
    assert editor.stored()["paragraphs"] == [
        "I hit Tom. Tom screamed.",
        "Run, now 😀!",
        "* * *",
        "Later",
    ]
    editor.go_after("screamed.")
    keys.press("ArrowRight")
    keys.press("Backspace")
    keys.type(" ")
    page.reload()
    editor.shows("I hit Tom. Tom screamed. Run, now 😀!", "* * *", "Later")
    assert "".join(editor.story.locator("em").all_inner_texts()) == "now 😀"
    expect(editor.story.locator("h2")).to_have_text("Later")
    assert editor.values("Word")[:2] == ["hit", "screamed"]


def test_sentences_can_be_typed_into_their_keywords_places(app, editor, page):
    editor.start(app.link, "Places", button="Start with a blank page")
    for number, word in enumerate(["dog", "rain", "home"], 1):
        editor.box(f"Word {number}").fill(word)
    editor.box("Word 3").press("Enter")
    editor.saved()
    page.locator(".blank", has_text="home").click()
    page.keyboard.type("We got home.")
    page.locator(".blank", has_text="dog").click()
    page.keyboard.type("The dog ran. Rain fell.")
    assert editor.stored()["sentences"] == ["The dog ran.", "Rain fell.", "We got home."]
    editor.shows("The dog ran. Rain fell. We got home.")


def test_an_edit_survives_an_instant_click_and_a_reload(app, model, editor, page):
    model.answer = lambda _: "They hid under the bandstand."
    editor.paste(app.link, "Storm", STORY)
    editor.replace("dog", "wolf")
    editor.go_after("They ran")
    editor.button("Rewrite").click()
    editor.box("Word 2").fill("thunder")
    page.reload()
    editor.shows("Mara walked her wolf. A storm broke over the park. They hid under the bandstand.")
    expect(editor.box("Word 2")).to_have_value("thunder")
    assert "her wolf" in str(model.requests[-1])


def test_undo_redo_and_escape(app, editor, page):
    editor.paste(app.link, "Storm", STORY)
    editor.go_after("bandstand.")
    page.keyboard.insert_text(" It was late.")
    page.keyboard.press("Escape")
    editor.saved()
    page.reload()
    editor.button("Undo").click()
    editor.shows(STORY)
    editor.story.click()
    editor.box("Word 1").click()
    editor.button("Redo").click()
    editor.shows(f"{STORY} It was late.")
    editor.box("Title").fill("The Storm")
    page.keyboard.press("Escape")
    assert editor.stored()["title"] == "The Storm"


def test_words_move_with_their_sentences(app, editor, page):
    editor.paste(app.link, "Storm", STORY)
    words, sentences = editor.values("Word"), editor.stored()["sentences"]
    page.locator(".grip").first.drag_to(page.locator(".chip").last)
    editor.choose(editor.button("Options for word 2"), "Insert a word before")
    expect(editor.box("Word 2")).to_be_focused()
    editor.choose(editor.button("Options for word 1"), "Delete")
    editor.button("Delete both").click()
    expect(page.locator(".stale").first).to_be_visible()
    editor.button("Keep all").click()
    stored = editor.stored()
    assert (stored["storyline"], stored["sentences"]) == (
        ["", words[2], words[0]],
        ["", sentences[2], sentences[0]],
    )
    expect(page.locator(".stale")).to_have_count(0)


def test_two_tabs_lose_neither_edit(app, editor, page, context):
    editor.paste(app.link, "Storm", STORY)
    other = Editor(context.new_page())
    other.page.goto(page.url)
    other.shows(STORY)
    other.page.route("**/api/**", lambda route: route.abort())
    other.replace("dog", "ferret")
    editor.replace("dog", "wolf")
    editor.replace("ran", "swam")
    editor.saved()
    other.page.unroute("**/api/**")
    for tab in (editor, other):
        tab.shows(STORY.replace("dog", "ferret").replace("ran", "swam"))
        expect(tab.page.locator(".offer")).to_have_text("Mara walked her wolf.")


def test_finish_revise_and_rename(app, model, editor, page):
    editor.paste(app.link, "Storm", STORY, AS_IT_IS)
    model.answer = lambda _: "Then Mara saw the roof go."
    editor.go_after("bandstand.")
    page.keyboard.type(" Then Mara")
    page.keyboard.press("Control+Enter")
    editor.shows(f"{STORY} Then Mara saw the roof go.")
    page.keyboard.type(" Oh!")

    model.answer = lambda _: "Mara dragged her dog."
    editor.select("walked")
    editor.choose(editor.button("Revise"), "tenser")
    expect(page.locator("del")).to_have_text("walked")
    expect(page.locator("ins")).to_have_text("dragged")
    editor.button("Accept").click()
    revised = f"{STORY.replace('walked', 'dragged')} Then Mara saw the roof go. Oh!"
    editor.shows(revised)

    page.keyboard.press("Control+f")
    editor.box("Find").fill("the")
    page.get_by_label("Whole words").check()
    expect(page.get_by_role("search")).to_contain_text("of 3")
    editor.box("Replace with").fill("a")
    editor.button("Replace all").click()
    editor.shows(revised.replace("the ", "a "))
    editor.button("Undo").click()
    editor.button("Rename a character").click()
    editor.box("Name now").fill("Mara")
    editor.box("New name").fill("Ines")
    editor.button("Rename").click()
    editor.shows(revised.replace("Mara", "Ines"))


def test_notes_reach_the_model(app, model, editor, page):
    editor.paste(app.link, "Storm", STORY, AS_IT_IS)
    editor.button("Notes").click()
    editor.box("Character 1").fill("Mara, a vet. She is afraid of thunder.")
    editor.box("Character 2").fill("Rex, her dog")
    editor.box("Notes").fill("It is June.\nThe park shuts at six.")
    page.get_by_role("combobox", name="Tense").select_option("Past")
    model.answer = lambda _: "Rex hid behind her legs."
    editor.button("Continue the story").click()
    editor.shows(f"{STORY} Rex hid behind her legs.")
    asked = str(model.requests)
    assert all(
        text in asked for text in ("afraid of thunder", "Rex, her dog", "at six", "Tense: past")
    )


def test_a_word_file_comes_in_and_goes_out_and_the_story_is_copied(app, editor, page, context):
    document = docx.Document()
    document.add_paragraph("It was ").add_run("late").italic = True
    document.add_paragraph("“Go,” she said.")
    document.save(file := io.BytesIO())
    page.goto(app.link)
    page.get_by_role("tab", name="From a story you have").click()
    chooser = page.get_by_label("Story file")
    chooser.set_input_files({"name": "a.docx", "mimeType": "", "buffer": b"plain"})
    expect(page.get_by_text("is no Word document")).to_be_visible()
    chooser.set_input_files({"name": "Late.docx", "mimeType": "", "buffer": file.getvalue()})
    editor.shows("It was late", "“Go,” she said.")
    with page.expect_download() as download:
        editor.choose(editor.button("Export"), "Word")
    title, first, _ = docx.Document(download.value.path()).paragraphs
    assert (title.text, [run.text for run in first.runs if run.italic]) == ("Late", ["late"])
    context.grant_permissions(["clipboard-read"])
    editor.choose(editor.button("Export"), "Copy story")
    assert page.evaluate("navigator.clipboard.readText()") == "It was late\n\n“Go,” she said."


def test_markup_stays_text(app, editor, page):
    markup = "**x** $a$ :smile: <b>bold</b> ![](x) <|im_end|>"
    editor.paste(app.link, markup, f"It said {markup} twice.")
    editor.shows(f"It said {markup} twice.")
    page.get_by_role("link", name="Library").click()
    expect(page.get_by_text(markup, exact=True)).to_be_visible()


def test_bad_input_is_explained_and_kept(app, editor, page):
    page.goto(app.link)
    editor.button("Start").click()
    expect(page.get_by_text("The title is empty")).to_be_visible()
    editor.paste(app.link, "Storm", STORY)
    editor.go_after("bandstand.")
    page.keyboard.insert_text(" long" * 50_000)
    expect(page.get_by_role("alert")).to_contain_text("Shorten it to 250,000")
    expect(page.locator(".saved")).to_have_text("Not saved yet")
    page.reload()
    editor.shows(STORY + " long" * 50_000)
    editor.button("Undo").click()
    editor.shows(STORY)
    editor.focus()
    page.keyboard.press("Control+a")
    page.keyboard.type("Short.")
    assert editor.stored()["paragraphs"] == ["Short."]

    editor.box("Word 1").fill("one, two")
    editor.box("Word 1").press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("has a comma")
    page.reload()
    expect(editor.box("Word 1")).to_have_value("one, two")
    editor.button("Discard it").click()
    editor.saved()
    page.goto(f"{app.url}/?draft=nothing")
    expect(page.get_by_text("There is no such draft")).to_be_visible()


@pytest.mark.parametrize("width", [390, 1280])
def test_the_bars_stay_in_view_and_never_hide_the_cursor(app, editor, page, width):
    page.set_viewport_size({"width": width, "height": 700})
    editor.paste(app.link, "Long", "\n\n".join([STORY] * 30), AS_IT_IS)
    editor.focus()
    page.keyboard.press("Control+End")
    page.keyboard.type("\n\n\nThe end")
    for name in ("Undo", "Export", "Finish my sentence"):
        expect(editor.button(name)).to_be_in_viewport(ratio=1)
    line, dock = (page.locator(part).last.bounding_box() for part in (".paper p", ".dock"))
    assert 100 < line["y"] + line["height"] <= dock["y"]
    check_accessible(page)
