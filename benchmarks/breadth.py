"""Time each feature through the page, the command and Python, at the usual size and ten times it.

    python benchmarks/breadth.py stories.csv [--only page command python]

The file needs 5,000 short stories with titles, as ROCStories has. The models are tiny, so the
times are the product's own: latency.py times the default model. Run nothing else meanwhile.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import chdir, closing
from functools import partial
from pathlib import Path

import pandas as pd
from breadth_inputs import RATED, Inputs
from breadth_pages import Clicks, Timings
from live_server import KEY, LiveServer
from playwright.sync_api import sync_playwright
from stopwatch import seconds

import planwrite
from planwrite.files.corpus import read_corpus
from planwrite.store.database import Database

_SCALES = (1, 10)
_CHECKPOINT = str(Path(__file__).parents[1] / "tests/released/checkpoint-1")
_SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def on_the_page(inputs: Inputs) -> Timings:
    server = LiveServer(str(inputs.folder), _SMALL_MODEL)
    server.start()
    try:
        server.wait_for_model()
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            yield from Clicks(page, f"{server.url}/?key={KEY}", inputs.folder).every_page()
    finally:
        server.kill()


def by_command(inputs: Inputs) -> Timings:
    def run(line: str) -> str:
        words = (word.format(checkpoint=_CHECKPOINT) for word in line.split())
        command = [sys.executable, "-m", "planwrite", *words]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"planwrite {line} failed. {done.stderr}")
        return done.stdout

    draft = json.loads(run("draft import manuscript.md --json"))["id"]
    lines = {
        "Write a story": f"write Attic --model {{checkpoint}} --sentences {2 * inputs.scale}",
        "Write for a file of titles": "write --titles few.csv --out few.jsonl --model {checkpoint}",
        "Import a manuscript": "draft import manuscript.md",
        "Export it for Word": f"draft export {draft} --out manuscript.docx",
        "Go to Library": "draft list",
        "Add a guest": "guest add Another",
        "Prepare a corpus": "prepare corpus.csv --out corpus",
        "Train for an epoch": "train static corpus --out trained --preset tiny --epochs 1",
        "Score stories": "score stories.csv",
        "Score their sense": "score few.csv --sense",
        "Create a study": "study create Typed --stories stories.csv",
        "Create one from a workbook": "study create Workbook --stories stories.xlsx",
        "Launch a study": "study launch Typed --alike --anyway",
        "Judge pairs": f"study judge Typed --pairs {inputs.scale}",
        "Report on a study": f"study report {RATED}",
        "Archive it": f"study export {RATED} --format archive --out archive.zip",
        "Import votes": "study import Imported votes.csv",
        "Report on a file of votes": "study report --votes votes.csv",
        "Back up": "backup backup.db",
        "Restore": "restore backup.db --replace",
    }
    for name, line in lines.items():
        yield name, seconds(partial(run, line))


def in_python(inputs: Inputs) -> Timings:
    """The second call of each, as in a notebook whose imports are done."""
    stories, votes = pd.read_csv("stories.csv"), pd.read_csv("votes.csv")
    manuscript = Path("manuscript.md").read_text("utf-8")
    calls: dict[str, Callable[[], object]] = {
        "Write a story": lambda: planwrite.write(
            "Attic", model=_CHECKPOINT, sentences=2 * inputs.scale, seed=1
        ),
        "Find a storyline": lambda: planwrite.storyline_of(manuscript),
        "Score stories": lambda: planwrite.score(stories).table,
        "Report on a study": lambda: planwrite.report(RATED).to_dict(),
        "Report on a file of votes": lambda: planwrite.report(votes).to_dict(),
    }
    for name, call in calls.items():
        call()
        yield name, seconds(call)


_INTERFACES = {"page": on_the_page, "command": by_command, "python": in_python}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stories", type=Path)
    parser.add_argument("--only", nargs="+", choices=_INTERFACES, default=[*_INTERFACES])
    given = parser.parse_args()
    corpus = read_corpus(given.stories, needs_titles=True).stories
    for scale in _SCALES:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            own = {"HOME": folder, "DATABASE_URL": "", "MODEL": _SMALL_MODEL}
            os.environ.update({f"PLANWRITE_{name}": value for name, value in own.items()})
            inputs = Inputs(Path(folder), scale)
            inputs.write_files(corpus)
            with closing(Database(Path(folder, "planwrite.db"))) as database:
                inputs.fill(database)
            for interface in given.only:
                for feature, taken in _INTERFACES[interface](inputs):
                    row = {"scale": scale, "interface": interface, "feature": feature}
                    print(json.dumps(row | {"seconds": round(taken, 3)}), flush=True)


if __name__ == "__main__":
    main()
