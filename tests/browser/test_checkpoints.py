import shutil

from playwright.sync_api import expect
from support.select_box import pick
from support.server import Server
from support.toy_corpus import story_for

from planwrite.cli import main


def test_a_checkpoint_is_found_and_co_writes(tmp_path, trained, tiny_model, editor, page):
    title = "Cold attic with Flo"
    with Server(tmp_path, tiny_model) as server:
        shutil.copytree(trained("dynamic"), server.home / "checkpoints/mine")
        page.goto(server.link)
        pick(page, "Model", "mine: dynamic")
        expect(page.get_by_text("Keywords", exact=True)).to_have_count(0)
        editor.box("Title").fill(title)
        editor.button("Start").click()
        expect(editor.story).to_contain_text(story_for(title)[0])
        editor.settle()
        page.route("**/actions/*", lambda route: route.abort())
        editor.box("Word 2").fill("Zofia")
        editor.box("Word 2").blur()
        page.locator(".blank", has_text="Zofia").click()
        page.unroute("**/actions/*")
        expect(page.locator(".tools")).to_contain_text("This model does not know “Zofia”")

        page.get_by_role("link", name="Metrics").click()
        page.get_by_role("tab", name="Training").click()
        expect(page.get_by_test_id("stVegaLiteChart")).to_have_count(2)


def test_the_metrics_page_compares_at_equal_counts(server, trained, toy_corpus, tmp_path, page):
    out, titles = tmp_path / "static.jsonl", toy_corpus / "test_titles.txt"
    assert (
        main(["write", f"--titles={titles}", f"--out={out}", f"--model={trained('static')}"]) == 0
    )
    few = tmp_path / "few.jsonl"
    few.write_text("".join(out.read_text().splitlines(True)[:7]).replace('"static"', '"**few**"'))
    page.goto(server.link)
    page.get_by_role("link", name="Metrics").click()
    expect(page.get_by_text("Add the files that")).to_be_visible()
    page.locator("input[type=file]").nth(1).set_input_files(toy_corpus / "test.jsonl")
    page.locator("input[type=file]").nth(0).set_input_files([out, few])
    expect(page.get_by_text("for the 7 titles that all have")).to_be_visible()
    expect(page.get_by_test_id("stVegaLiteChart")).to_have_count(4)
    expect(page.get_by_test_id("stVegaLiteChart").first).to_contain_text("human reference")
    expect(page.get_by_test_id("stVegaLiteChart").first).to_contain_text("**few**")


def test_a_two_stage_checkpoint_takes_a_pasted_story_and_shows_its_attention(
    tmp_path, two_stage, toy_corpus, editor, page
):
    out, titles = tmp_path / "stories.jsonl", f"--titles={toy_corpus}/test.jsonl"
    options = f"--model={two_stage}", "--true-outline=0", "--seed=1"
    assert main(["write", titles, f"--out={out}", *options]) == 0
    with Server(tmp_path, two_stage) as server:
        story = story_for("Cold attic with Flo")
        editor.paste(server.link, "Attic", " ".join(story), "Find its outline")
        editor.shows(" ".join(story))
        [part] = editor.values("Part")
        assert part in story

        page.get_by_role("link", name="Metrics").click()
        expect(page.get_by_text("Add the files that")).to_be_visible()
        page.locator("input[type=file]").nth(0).set_input_files(out)
        page.get_by_test_id("stButtonGroup").get_by_text("two-stage").click()
        expect(page.get_by_text("attention moves down as it goes right")).to_be_visible()
        # A large map is drawn on a canvas, which has no text to look for.
        expect(page.get_by_test_id("stVegaLiteChart").locator(".marks")).to_have_count(5)
