"""Check the keyword promise on planned storylines and on plans full of rare words.

    python benchmarks/keywords.py TITLES.csv --out FOLDER

The stories are kept in the folder, and a second run resumes from them.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

from planwrite import settings
from planwrite.corpus.titles import read_titles
from planwrite.text.forms import find_keyword, roots
from planwrite.text.sentences import is_whole, split_sentences

RARE_PLANS = Path(__file__).with_name("rare_plans.jsonl")


def write(titles: Path, schema: str, model: str, out: Path) -> None:
    options = ["--titles", str(titles), "--out", str(out), "--schema", schema, "--model", model]
    subprocess.run([sys.executable, "-m", "planwrite", "write", "--seed=1", *options], check=True)


def count(path: Path) -> dict[str, int]:
    stories = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    pairs = [pair for s in stories for pair in zip(s["storyline"], s["sentences"], strict=True)]
    return {
        "stories": len(stories),
        "sentences": len(pairs),
        "with_keyword": sum(bool(find_keyword(word, text)) for word, text in pairs),
        "with_keyword_as_spelled": sum(word.lower() in text.lower() for word, text in pairs),
        "whole": sum(is_whole(text) and split_sentences(text) == [text] for _, text in pairs),
        "storylines_with_a_word_twice": sum(_repeats(story["storyline"]) for story in stories),
    }


def _repeats(storyline: list[str]) -> bool:
    found = [root for word in storyline for root in roots(word)]
    return len(found) != len(set(found))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("titles", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--count", type=int, default=40, help="half static, half dynamic")
    parser.add_argument("--model", default=settings.default_model())
    arguments = parser.parse_args()
    folder = arguments.out
    folder.mkdir(parents=True, exist_ok=True)
    titles = [row.title for row in read_titles(arguments.titles)][: arguments.count]
    write(RARE_PLANS, "static", arguments.model, folder / "rare.jsonl")
    for schema, share in {"static": titles[::2], "dynamic": titles[1::2]}.items():
        (folder / f"{schema}.txt").write_text("\n".join(share), "utf-8")
        write(folder / f"{schema}.txt", schema, arguments.model, folder / f"{schema}.jsonl")
    counts = {name: count(folder / f"{name}.jsonl") for name in ("static", "dynamic", "rare")}
    print(json.dumps(counts, indent=2))


if __name__ == "__main__":
    main()
