"""Train the four systems of Plan-and-Write, score them on unseen titles, and test its claims.

    python benchmarks/plan_and_write.py train.csv dev.csv --out FOLDER

Everything is kept in the folder, and a second run goes on from there.
"""

import argparse
import json
from functools import cache, partial
from pathlib import Path

from commands import run_all
from scipy.stats import ttest_rel

from planwrite.metrics.comparison import compare, score_table, scores_as_json
from planwrite.metrics.measures import Sample, Scores, score
from planwrite.metrics.scoring import StorySource, read_sets
from planwrite.papers.plan_and_write.greedy_match import greedy_match, word_vectors
from planwrite.papers.prepared_corpus import MANIFEST, TEST_TITLES
from planwrite.text.table import Table, as_markdown

SYSTEMS = ("dynamic", "inc-s2s", "static", "cond-lm")
"""The slowest to train first."""
AS_IN_THE_PAPER = ("--unconstrained", "--creativity=0")
ROWS = {
    **{name: (name, *AS_IN_THE_PAPER) for name in ("inc-s2s", "cond-lm", "dynamic", "static")},
    **{f"{n} W.O.": (n, *AS_IN_THE_PAPER, "--allow-repeats") for n in ("dynamic", "static")},
    **{f"{name} default": (name,) for name in ("dynamic", "static")},
}
# Each claim says that the first row's figure is the higher.
CLAIMS = [
    *(
        ("Planning lowers repetition", measure, *rows)
        for rows in (("inc-s2s", "dynamic"), ("cond-lm", "static"))
        for measure in ("inter_repetition", "intra_repetition")
    ),
    *(("Static plans score higher", f"storyline_bleu_{n}", "static", "dynamic") for n in (1, 2)),
    *(
        ("The no-repeat rule helps", measure, *rows)
        for name in ("dynamic", "static")
        for measure, rows in (
            ("bleu_4", (name, f"{name} W.O.")),
            ("intra_repetition", (f"{name} W.O.", name)),
        )
    ),
]
_FOLDS = 10


def claims_table(stories: dict[str, list[Sample]], human: list[Sample]) -> Table:
    @cache
    def by_fold(row: str) -> list[Scores]:
        return [score(stories[row][fold::_FOLDS], human) for fold in range(_FOLDS)]

    rows = []
    for claim, measure, higher, lower in CLAIMS:
        first, second = (
            [fold.figures[measure].value for fold in by_fold(row)] for row in (higher, lower)
        )
        test = ttest_rel(first, second)
        verdict = (
            "cannot tell" if not test.pvalue < 0.05 else "held" if test.statistic > 0 else "failed"
        )
        agreeing = sum(a > b for a, b in zip(first, second, strict=True))
        rows.append(
            [claim, f"{measure}: {higher} > {lower}", verdict, str(agreeing), f"{test.pvalue:.2g}"]
        )
    header = ["Claim", "Test", "Result", "Folds that agree", "p"]
    return Table(f"Paired t-tests over {_FOLDS} disjoint folds of the titles", header, rows, 3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="+", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--preset", default="cpu")
    parser.add_argument("--titles", type=int, default=2_000)
    parser.add_argument("--at-once", type=int, default=2, help="processes side by side")
    parser.add_argument("--embeddings", default="sentence-transformers/all-MiniLM-L6-v2")
    given = parser.parse_args()
    out, corpus, titles = given.out, given.out / "corpus", given.out / "titles.txt"
    if not (corpus / TEST_TITLES).exists() or (corpus / MANIFEST).read_text() == "{}":
        run_all([["prepare", *given.corpus, "--out", corpus]], 1)
    training = (["train", n, corpus, "--out", out / n, "--preset", given.preset] for n in SYSTEMS)
    run_all(training, given.at_once)
    header_and_titles = (corpus / TEST_TITLES).read_bytes().splitlines(keepends=True)
    titles.write_bytes(b"".join(header_and_titles[: given.titles + 1]))
    files = {row: out / f"{row.replace(' ', '-').replace('.', '')}.jsonl" for row in ROWS}
    writing = (
        [
            "write",
            "--titles",
            titles,
            "--out",
            files[row],
            "--model",
            out / system,
            "--seed=1",
            *options,
        ]
        for row, (system, *options) in ROWS.items()
    )
    run_all(writing, given.at_once)

    stories = {row: read_sets([StorySource(path)]).stories for row, path in files.items()}
    human = read_sets([StorySource(corpus / "test.jsonl")]).stories
    match = partial(greedy_match, partial(word_vectors, given.embeddings))
    comparison = compare(stories, human, {"The greedy match": match})
    scores = {row: scores_as_json(own, {}) for row, own in comparison.scores.items()}
    (out / "scores.json").write_text(json.dumps(scores, indent=2))
    tables = score_table(comparison), claims_table(stories, human)
    print(*map(as_markdown, tables), sep="\n\n")


if __name__ == "__main__":
    main()
