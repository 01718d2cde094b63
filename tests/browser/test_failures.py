from contextlib import closing

from playwright.sync_api import expect
from support.model_servers import ScriptedServer
from support.server import Server


def test_a_server_killed_mid_generation(tmp_path, small_model, editor, page):
    with Server(tmp_path, small_model) as server:
        editor.start(server.link, "The Voyage", "Direct", sentences=12)
        expect(editor.box("Sentence 3")).not_to_have_value("", timeout=180_000)
        server.kill()
        before = editor.values("Sentence")
        assert before[-1] == ""
        editor.box("Sentence 12").fill("I typed this while it was down.")
        expect(page.locator(".saved")).to_have_text("Not saved yet")

        server.start()
        expect(editor.box("Sentence 11")).not_to_have_value("", timeout=180_000)
        editor.settle()
        page.reload()
        expect(editor.box("Sentence 12")).to_have_value("I typed this while it was down.")
        assert editor.values("Sentence")[:3] == before[:3]
        assert all(editor.values("Sentence"))


def test_a_missing_model_can_be_replaced_from_the_page(tmp_path, tiny_model, editor, page):
    with Server(tmp_path, str(tmp_path / "missing")) as server:
        editor.start(server.link, "The Voyage", "Direct", sentences=1)
        expect(page.get_by_role("alert")).to_contain_text("There is no model folder")
        editor.button("Settings").click()
        model = page.get_by_role("combobox", name="Model")
        model.fill(tiny_model)
        model.press("Enter")
        page.keyboard.press("Escape")
        expect(editor.box("Sentence 1")).not_to_have_value("", timeout=180_000)


def test_a_model_server_that_refuses_and_then_misses(tmp_path, editor, page):
    with (
        closing(ScriptedServer()) as remote,
        Server(tmp_path, "server:big", PLANWRITE_SERVER_URL=remote.url) as server,
    ):
        editor.start(server.link, "The Voyage", sentences=1, button="Start with a blank page")
        editor.button("Settings").click()
        editor.box("Tone or genre").fill("<b>noir</b>")
        editor.box("Tone or genre").press("Enter")
        page.keyboard.press("Escape")
        editor.box("Word 1").fill("tarantula")
        remote.answer = lambda _: (429, "busy")
        editor.button("Write the story").click()
        expect(page.get_by_role("alert")).to_contain_text("is busy")

        remote.answer = lambda _: "A spider sat there."
        editor.button("Try again").click()
        expect(editor.row(1)).to_contain_text("Missed its keyword")
        assert "noir" in str(remote.requests[-1][1])
        editor.button("Keep it").click()
        expect(editor.row(1)).not_to_contain_text("Missed its keyword")
