from contextlib import closing

from playwright.sync_api import expect
from support.model_servers import ScriptedServer
from support.server import Server


def test_writing_goes_on_when_the_server_is_killed_in_mid_sentence(tmp_path, editor, page):
    told = ["Mara walked her dog.", "A storm broke.", "They ran home."]
    with (
        closing(ScriptedServer()) as remote,
        Server(tmp_path, "server:big", PLANWRITE_SERVER_URL=remote.url) as server,
    ):
        editor.paste(server.link, "Storm", " ".join(told))
        editor.go_after("home.")
        page.keyboard.type(" It was")
        editor.saved()
        page.keyboard.type(" ve")
        server.kill()
        remote.answer = lambda body: f"That storm cracked {body['seed']} of our windows."
        # Long enough for Streamlit to give up on its own connection.
        page.keyboard.type("ry late.\nNobody slept that night, or the next.", delay=120)
        page.keyboard.insert_text(" Undo this.")
        page.keyboard.press("Control+z")
        expect(page.locator(".saved")).to_have_text("Not saved yet")
        for _ in range(2):
            page.keyboard.press("Control+y")
        expect(page.get_by_role("alert")).to_contain_text("has to be back")
        page.keyboard.press("Control+z")
        editor.button("Lock").click()
        page.keyboard.press("Backspace")
        expect(page.get_by_role("alert")).to_contain_text("is locked")
        editor.choose(editor.button("Options for word 1"), "Move later")
        editor.button("Add a word at the end").click()
        page.keyboard.type("dawn\n")
        expected = [
            f"{told[1]} {told[0]} {told[2]} It was very late.",
            "Nobody slept that night, or the next.",
        ]
        editor.shows(*expected)

        editor.go_after("A storm")
        editor.button("Suggest three").click()
        editor.go_after("late.")
        server.start()
        editor.saved()
        page.wait_for_function(
            "document.querySelector('.stApp').dataset.testConnectionState == 'CONNECTED'"
        )
        page.keyboard.type(" Too late.", delay=100)
        expected[0] += " Too late."
        expect(page.locator(".offer").first).to_contain_text("windows")
        page.reload()
        editor.shows(*expected)
        stored = editor.stored()
        assert (stored["locked"][-2], sum(stored["locked"]), stored["storyline"][-1]) == (
            True,
            1,
            "dawn",
        )


def test_a_missing_model_can_be_replaced_from_the_page(tmp_path, tiny_model, editor, page):
    with Server(tmp_path, str(tmp_path / "missing")) as server:
        editor.start(server.link, "The Voyage", "No plan", sentences=1)
        expect(page.get_by_role("alert")).to_contain_text("There is no model folder")
        editor.button("Settings").click()
        model = page.get_by_role("combobox", name="Model")
        model.fill(tiny_model)
        model.press("Enter")
        page.keyboard.press("Escape")
        expect(page.locator(".summary")).not_to_have_text("0 words", timeout=180_000)


def test_a_model_server_that_refuses_and_then_misses(tmp_path, editor, page):
    with (
        closing(ScriptedServer()) as remote,
        Server(tmp_path, "server:big", PLANWRITE_SERVER_URL=remote.url) as server,
    ):
        editor.start(server.link, "The Voyage", sentences=1, button="Start with a blank page")
        editor.button("Notes").click()
        editor.box("Tone or genre").fill("<b>noir</b>")
        editor.button("Keywords").click()
        editor.box("Word 1").fill("tarantula")
        remote.answer = lambda _: (429, "busy")
        editor.button("Write the story").click()
        expect(page.get_by_role("alert")).to_contain_text("is busy")

        remote.answer = lambda _: "A spider sat there."
        editor.button("Try again").click()
        page.locator(".stale").click()
        expect(page.locator(".tools")).to_contain_text("Missed its keyword")
        assert "noir" in str(remote.requests[-1][1])
        editor.button("Keep it").click()
        expect(page.locator(".tools")).not_to_contain_text("Missed its keyword")
