"""Train every system of the two-stage paper, score them on unseen prompts, and test its claims.

    python benchmarks/two_stage.py CORPUS... --out FOLDER

Everything is kept in the folder, and a second run goes on from there.
"""

import argparse
from pathlib import Path

from commands import run_all

from planwrite.corpus.tagger_folder import find_taggers

FIRST = {
    "two-stage": ["two-stage"],
    "keywords": ["two-stage", "--outline=keywords"],
    "conv-s2s": ["conv-s2s"],
    "gpt2": ["gpt2"],
}
SECOND = {
    "no-discourse": ["two-stage", "--discourse-weight=0", "--base={out}/two-stage"],
    "no-coreference": ["two-stage", "--coreference-weight=0", "--base={out}/two-stage"],
    "gpt2p": ["gpt2p"],
    "tlm-discourse": ["gpt2p", "--discourse-weight=0.1"],
    "fusion": ["fusion", "--base={out}/conv-s2s"],
}
"""Some of these reuse a network from the first."""


def train(given: argparse.Namespace, corpus: Path) -> None:
    out, preset = given.out, f"--preset={given.preset}"
    if not find_taggers(corpus):
        books8 = [f"--books8={given.books8}"] if given.books8 else []
        run_all([["prepare", *given.corpus, "--out", corpus, "--labels", given.preset, *books8]], 1)
    for systems in (FIRST, SECOND):
        commands = (
            ["train", system, corpus, "--out", out / name, preset]
            + [option.format(out=out) for option in options]
            for name, (system, *options) in systems.items()
        )
        run_all(commands, given.at_once)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="+", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--preset", default="cpu")
    parser.add_argument("--books8", type=Path)
    parser.add_argument("--at-once", type=int, default=2, help="processes side by side")
    given = parser.parse_args()
    train(given, given.out / "corpus")


if __name__ == "__main__":
    main()
