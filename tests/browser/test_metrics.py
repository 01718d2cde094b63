import json
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support.select_box import pick

from planwrite.cli import main

FIRST_PAPER = Path(__file__).parents[1] / "released/checkpoint-1"


@pytest.fixture
def upload(server, page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page.goto(server.link)
    page.get_by_role("link", name="Metrics").click()
    expect(page.get_by_text("Add the files that")).to_be_visible()

    def add(name, rows, as_references=False):
        Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))
        page.locator("input[type=file]").nth(int(as_references)).set_input_files(tmp_path / name)

    return add


def days(numbers, **fields):
    return [{"title": f"Day {n}", "story": f"It rained on day {n}.", **fields} for n in numbers]


def test_the_page_shows_what_the_command_prints(upload, page, editor, capsys):
    upload("human.jsonl", days([1, 2, *range(50, 70)]), as_references=True)
    upload("own.jsonl", days([*range(10), 9, 9], system="Measure", model=str(FIRST_PAPER)))
    expect(page.get_by_test_id("stVegaLiteChart")).to_have_count(4)
    page.get_by_text("More measures").click()
    # A click could miss while the section slides open.
    perplexity = page.get_by_role("checkbox", name="Perplexity of the human stories")
    perplexity.press("Space")
    expect(perplexity).to_be_checked()
    editor.button("Measure").click()

    assert main(["score", "own.jsonl", "--references=human.jsonl", "--perplexity"]) == 0
    printed = capsys.readouterr()
    assert "is the first paper's" in printed.err
    for warning in printed.err.splitlines():
        expect(page.get_by_text(warning)).to_be_visible()
    with page.expect_download() as download:
        editor.button("Table (Markdown)").click()
    shown = download.value.path().read_text().splitlines()[4:]
    assert "| Stories | 12 | 12 |" in shown
    assert "| BLEU-1 | 100.00 (2 stories) |  |" in shown
    rows = printed.out.split("\n\n")[0].splitlines()[2:]
    assert [row.replace("|", "").split() for row in shown] == [row.split() for row in rows]


def test_columns_are_chosen_and_every_bar_has_its_name(upload, page):
    names = ["a.b[0]", "**bold**", "_index", "constructor", "7", "a long name " * 3 + "ends here"]
    upload("odd.jsonl", [{"idea": n, "tale": "Al ran.", "by": by} for n in "AB" for by in names])
    for role, header, refusal in [
        ("Story", "tale", "needs a story"),
        ("Title", "idea", None),
        ("System", "by", "choose by for the system"),
    ]:
        if refusal:
            expect(page.get_by_text(refusal)).to_be_visible()
        pick(page, role, header, exact=True)
    expect(page.get_by_text("for the 2 titles that all have")).to_be_visible()
    bars = page.get_by_test_id("stVegaLiteChart").nth(1)
    for name in names:
        expect(bars.get_by_text(name, exact=True)).to_be_visible()
