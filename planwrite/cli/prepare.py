"""Extract storylines from a corpus, and split it for training."""

import argparse
import sys
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("corpus", nargs="+", type=Path, metavar="CORPUS", help="files of titles and stories")
    add("--out", required=True, type=Path, metavar="FOLDER")
    add("--seed", type=int, default=1, metavar="N", help="of the split")
    add("--resplit", action="store_true", help="split 8:1:1 even if a split is given")


def run(arguments: argparse.Namespace) -> None:
    from planwrite.corpus.prepared import TEST_TITLES, prepare
    from planwrite.evaluation.layout import Table, as_text
    from planwrite.text.phrasing import number_of

    prepared, skipped = prepare(
        arguments.corpus, arguments.out, arguments.seed, keep_split=not arguments.resplit
    )
    for row in skipped:
        print(row, file=sys.stderr)
    manifest = prepared.manifest
    header = ["", "Stories", "Titles", "Vocabulary", "Sentences a story", "Tokens a story"]
    rows = [
        [side, *(f"{n:,.1f}" if isinstance(n, float) else f"{n:,}" for n in figures.values())]
        for side, figures in manifest["statistics"].items()
    ]
    print(as_text(Table(f"Split {manifest['split']}", header, rows)))
    print(f"\n{number_of(len(skipped), 'row')} skipped.")
    titles = number_of(manifest["unseen_test_titles"], "unseen title")
    print(f"{arguments.out / TEST_TITLES} has {titles} to write for.")
