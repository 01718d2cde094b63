"""From a title to a story, on a real small model."""

import json

from playwright.sync_api import expect

from planwrite.text.forms import find_keyword


def test_from_a_title_to_an_export(server, editor, page):
    editor.start(server.link, "The Picnic")
    editor.settle()
    assert page.locator(".blank").all_inner_texts() == editor.values("Word")
    assert all(editor.values("Word"))
    expect(page.get_by_text("SmolLM2")).to_be_hidden()

    editor.box("Word 3").fill("tarantula")
    editor.button("Write the story").click()
    editor.settle()
    expect(editor.story.locator("mark").last).to_contain_text("tarantula", ignore_case=True)
    first = editor.stored()["sentences"]

    editor.box("Word 3").fill("ice cream")
    editor.box("Word 3").press("Enter")
    editor.button("Rewrite what is out of date").click()
    editor.settle()
    second = editor.stored()["sentences"]
    assert find_keyword("ice cream", second[2])
    assert second[:2] == first[:2]

    editor.go_after(second[2])
    editor.button("Suggest three").click()
    suggestions = page.locator(".offer")
    expect(suggestions).to_have_count(3, timeout=180_000)
    picked = suggestions.nth(1).inner_text()
    suggestions.nth(1).click()
    editor.shows(" ".join([*second[:2], picked]))

    editor.focus()
    page.keyboard.press("Control+Home")
    page.keyboard.type("Oddly, ")
    with page.expect_download() as download:
        editor.choose(editor.button("Export"), "JSON")
    story = json.loads(download.value.path().read_text())
    assert download.value.suggested_filename == "the-picnic.json"
    assert story["sentences"] == [f"Oddly, {second[0]}", second[1], picked]
    assert story["authors"] == ["edited", "model", "model"]


def test_turn_by_turn_waits_for_the_writer(server, editor):
    editor.start(server.link, "The Race", "Turn by turn")
    editor.settle()
    assert [bool(word) for word in editor.values("Word")] == [True, False, False]
    editor.box("Word 2").fill("Zofia")
    editor.button("Next sentence").click()
    editor.settle()
    _, second, third = editor.stored()["sentences"]
    assert ("Zofia" in second, third) == (True, "")


def test_text_streams_and_stop_keeps_what_is_written(server, editor, page):
    editor.paste(
        server.link, "The Long Road", "We set out at dawn. The road was", "Open it as it is"
    )
    editor.go_after("road was")
    editor.choose(editor.button("More"), "Write a paragraph here")
    expect(page.locator(".ghost", has_text="e").first).to_be_visible(timeout=180_000)
    editor.replace("dawn", "noon")
    expect(page.locator(".summary")).not_to_have_text("8 words", timeout=180_000)
    editor.button("Stop").click()
    editor.settle()
    shown = editor.paragraphs()
    page.reload()
    editor.shows(*shown)
    assert shown[0].startswith("We set out at noon. The road was ")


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
    editor.shows("A quokka smiled.")
    expect(page.get_by_text("pangolin")).to_have_count(0)
