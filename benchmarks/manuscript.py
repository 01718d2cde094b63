"""Time a manuscript of 20,000 words beside one of 500, in Chromium, on a real server.

    python benchmarks/manuscript.py fairytales.jsonl [--continuations]

The text is tales from FairytaleQA. `--continuations` times the default model instead of the page.
"""

import argparse
import json
import random
import secrets
import shutil
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from statistics import median, quantiles

from live_server import KEY, LiveServer, live_server
from playwright.sync_api import Page, sync_playwright
from stopwatch import seconds

from planwrite import settings
from planwrite.backends.pretrained.cowriter import PretrainedCoWriter
from planwrite.drafts import library
from planwrite.drafts.draft import Draft
from planwrite.drafts.importing import pasted_draft
from planwrite.drafts.scenes import scenes_of
from planwrite.drafts.steps import steps_for
from planwrite.generation.generate import deliver, generate
from planwrite.models.batching import BatchedModel
from planwrite.models.loading import load_model
from planwrite.text.prose import cut

LENGTHS = (500, 20_000)
_TYPED = " The ferry came in late that night, and nobody on the quay said a word about it." * 3
_EDITS = 1_000
_REPEATS = 3
# From a key's press until the frame that shows it has been drawn.
_TIME_KEYSTROKES = """() => {
    window.delays = [];
    addEventListener("keydown", ({ timeStamp }) => (window.pressed = timeStamp), true);
    addEventListener("input", () => requestAnimationFrame(() => {
        const timeStamp = window.pressed;
        const drawn = new MessageChannel();
        drawn.port1.onmessage = () => window.delays.push(performance.now() - timeStamp);
        drawn.port2.postMessage(0);
    }), true);
}"""
_UNTIL_SHOWN = """() => [...document.querySelectorAll(".stMain *")].some(
    (node) => node.shadowRoot?.querySelector(".ProseMirror p"))"""


def manuscript(tales: Path, words: int, skip: int = 0) -> Draft:
    lines = tales.read_text("utf-8").splitlines()[skip:]
    told = cut([s for line in lines[:40] for s in json.loads(line)["sentences"]], words)
    paragraphs = [" ".join(told[at : at + 3]) for at in range(0, len(told), 3)]
    scenes = ("\n\n".join(paragraphs[at : at + 10]) for at in range(0, len(paragraphs), 10))
    return pasted_draft(f"Tales {words}", "\n\n* * *\n\n".join(scenes), "none")


def opening(page: Page, server: LiveServer, draft_id: str) -> dict[str, float]:
    def until_shown(open_it: Callable[[], object]) -> float:
        began = time.perf_counter()
        open_it()
        page.wait_for_function(_UNTIL_SHOWN)
        page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
        return time.perf_counter() - began

    from_library, from_address = [], []
    for _ in range(_REPEATS):
        from_address.append(until_shown(lambda: page.goto(f"{server.url}/?draft={draft_id}")))
        page.get_by_role("link", name="Library").click()
        page.locator(f".st-key-open-{draft_id} button").hover()
        page.wait_for_timeout(1000)
        page.mouse.down()
        from_library.append(until_shown(page.mouse.up))
    return {
        "open_from_library_s": median(from_library),
        "open_from_address_s": median(from_address),
    }


def keystrokes(page: Page) -> dict[str, float]:
    """In the middle of the text, at about 120 words a minute, while it is being saved."""
    paragraphs = page.locator(".ProseMirror p")
    paragraphs.nth(paragraphs.count() // 2).click()
    page.wait_for_timeout(500)
    page.keyboard.press("End")
    page.evaluate(_TIME_KEYSTROKES)
    page.keyboard.type(_TYPED, delay=100)
    delays = page.evaluate("window.delays")
    return {"key_ms_median": median(delays), "key_ms_p95": quantiles(delays, n=20)[-1]}


def edits(server: LiveServer, draft_id: str) -> dict[str, float]:
    """Each changes one word somewhere, and is a step of its own in the history."""
    shown, chance, waits = (
        server.ask(f"drafts/{draft_id}", None, KEY)["draft"],
        random.Random(1),
        [],
    )
    paragraphs, before = shown["paragraphs"], _size(server.file)
    for _ in range(_EDITS):
        at = chance.choice([n for n, own in enumerate(paragraphs) if own["runs"]])
        said = paragraphs[at]["runs"][0][0].split(" ")
        said.insert(chance.randrange(len(said)), "very")
        paragraphs[at] = {"kind": " ", "runs": [[" ".join(said), " "]]}
        rewrite = {"seen": shown["token"], "first": at, "stop": at + 1}
        action = {"kind": "edit", "rewrite": rewrite | {"paragraphs": [paragraphs[at]]}}
        began = time.perf_counter()
        shown = server.ask(f"drafts/{draft_id}/actions/{secrets.token_hex(12)}", action, KEY)[
            "draft"
        ]
        waits.append(time.perf_counter() - began)
    growth = _size(server.file) - before
    undo = seconds(lambda: server.ask(f"drafts/{draft_id}/actions/undo", {"kind": "undo"}, KEY))
    return {"edits_mb": growth / 1e6, "save_s": median(waits), "undo_s": undo}


def _size(file: Path) -> int:
    with closing(sqlite3.connect(file)) as connection:
        [[size]] = connection.execute(
            "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        )
    return int(size)


def continuations(model: BatchedModel, tales: Path, words: int) -> dict[str, float]:
    """With nothing read yet, and then for the next sentence. Openings stand in for summaries."""
    writer, cold, warm = PretrainedCoWriter(model), list[float](), list[float]()
    for skip in range(_REPEATS):
        draft = manuscript(tales, words, 50 * skip)
        draft.seed = 1
        summaries = {scene.digest: " ".join(scene.text.split()[:50]) for scene in scenes_of(draft)}
        model.batcher.keep_only([])
        for times in (cold, warm):
            began, steps = time.perf_counter(), steps_for(draft, "continue")
            deliver(draft, steps[0], generate(draft, steps, [], writer, lambda _: None, summaries))
            times.append(time.perf_counter() - began)
    return {"first_sentence_s": median(cold), "next_sentence_s": median(warm)}


def time_the_page(tales: Path) -> None:
    # A plug-in that is never called, so that no model is loaded or works ahead.
    with live_server("builtins:str") as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 900})
        server.ask("model", None, KEY)
        page.goto(f"{server.url}/?key={KEY}")
        for words in LENGTHS:
            draft_id = library.add(server.database, manuscript(tales, words))
            _report(words, opening(page, server, draft_id) | keystrokes(page))
        browser.close()
        _report(words, edits(server, draft_id))


def _report(words: int, figures: dict[str, float]) -> None:
    print(json.dumps({"words": words} | {k: round(v, 2) for k, v in figures.items()}), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tales", type=Path)
    parser.add_argument("--continuations", action="store_true")
    given = parser.parse_args()
    if not given.continuations:
        return time_the_page(given.tales)
    model = load_model(settings.default_model(), lambda *_: None)
    assert isinstance(model, BatchedModel)
    for words in LENGTHS:
        _report(words, continuations(model, given.tales, words))
    return None


if __name__ == "__main__":
    main()
