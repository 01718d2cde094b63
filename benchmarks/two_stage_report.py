"""Our figures beside the two-stage paper's, with intervals, and a verdict on each of its claims.

Intervals come from a jackknife over groups of prompts. A bootstrap would repeat stories, which
lowers Distinct-n.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from scipy.stats import t as student

from planwrite.text.table import Table
from planwrite.text.words import ngrams

Rows = Sequence[dict[str, Any]]
"""What was counted for each prompt."""
_GROUPS = 25


def _ratio(top: str, bottom: str, then: Callable[[float], float]) -> Callable[[Rows], float]:
    return lambda rows: then(sum(r.get(top, 0) for r in rows) / sum(r[bottom] for r in rows))


def _distinct(text: str, n: int) -> Callable[[Rows], float]:
    def share(rows: Rows) -> float:
        grams = [gram for row in rows for said in row[text] for gram in ngrams(said, n)]
        return 100 * len(set(grams)) / max(1, len(grams))

    return share


MEASURES: dict[str, tuple[Callable[[Rows], float], int]] = {
    "Perplexity": (_ratio("nats", "words", math.exp), 1),
    "A token": (_ratio("nats", "tokens", math.exp), 1),
    "Dis-1 %": (_distinct("text", 1), 1),
    "Dis-2 %": (_distinct("text", 2), 1),
    **{
        f"{r.title()} %": (_ratio(r, "pairs", lambda x: 100 * x), 1)
        for r in ("unknown", "and", "when")
    },
    "Chains": (_ratio("chains", "one", float), 2),
    "Outline perplexity": (_ratio("outline nats", "outline words", math.exp), 1),
    "Outline Dis-1 %": (_distinct("outline", 1), 1),
    "Outline Dis-2 %": (_distinct("outline", 2), 1),
    "Order": (_ratio("order", "has order", float), 2),
}
"""Each with its number of decimals."""
_STORY = ("Perplexity", "Dis-1 %", "Dis-2 %", "Unknown %", "Chains")
_NONE = (None,) * 5
TABLES: dict[str, tuple[Sequence[str], Mapping[str, Sequence[float | None]]]] = {
    "Table 3": (
        (*_STORY, "A token"),
        {
            "conv-s2s": (34.61, 0.400, 5.191, 76.01, 5.52, None),
            "fusion": (33.97, 0.482, 6.271, 75.60, 5.43, None),
            "gpt2": (29.50, 0.474, 6.796, 74.95, 5.67, None),
            "gpt2p": (25.64, 0.493, 7.333, 73.61, 5.61, None),
            "two-stage": (30.84, 0.531, 7.379, 75.19, 5.98, None),
            "two-stage 50%": (19.21, 1.311, 13.253, 75.15, 5.97, None),
            "two-stage 100%": (10.32, 1.509, 15.266, 74.97, 5.80, None),
            "no-discourse": (*_NONE, None),
            "no-coreference": (*_NONE, None),
            "human": (*_NONE, None),
        },
    ),
    "Table 5, first stage": (
        ("Outline perplexity", "Outline Dis-1 %", "Outline Dis-2 %"),
        {"keywords": (74.46, 0.964, 7.132), "two-stage": (35.53, 0.776, 10.060)},
    ),
    "Table 5, second stage": (
        _STORY,
        {
            "keywords": (None, 0.461, 6.188, 74.26, 5.67),
            "two-stage": (None, 0.512, 7.358, 74.54, 5.81),
            "keywords 100%": (17.82, *_NONE[1:]),
            "two-stage 100%": (10.65, *_NONE[1:]),
        },
    ),
    "Table 7": (
        ("And %", "When %", "Unknown %"),
        {
            "conv-s2s": (8.52, 2.45, 76.01),
            "fusion": (8.67, 2.41, 75.59),
            "gpt2": (10.14, 2.50, 74.96),
            "gpt2p": (10.96, 2.60, 73.61),
            "tlm-discourse": (11.43, 2.90, 72.94),
            "human": _NONE[:3],
        },
    ),
}
# Each claim says that the first row's figure is the higher.
CLAIMS = [
    ("Fusion improves on its base", "Perplexity", "conv-s2s", "fusion"),
    ("Self-attention beats convolution", "Perplexity", "fusion", "gpt2"),
    ("Self-attention beats convolution", "Unknown %", "fusion", "gpt2"),
    ("Pretraining helps", "Perplexity", "gpt2", "gpt2p"),
    ("Pretraining helps", "Dis-2 %", "gpt2p", "gpt2"),
    ("Pretraining helps", "Unknown %", "gpt2", "gpt2p"),
    ("Two stages are more diverse", "Dis-1 %", "two-stage", "gpt2p"),
    ("Two stages are more diverse", "Dis-2 %", "two-stage", "gpt2p"),
    ("Two stages make more chains", "Chains", "two-stage", "gpt2p"),
    ("Two stages cost fluency", "Perplexity", "two-stage", "gpt2p"),
    ("A true outline helps", "Perplexity", "two-stage", "two-stage 50%"),
    ("A true outline helps", "Perplexity", "two-stage 50%", "two-stage 100%"),
    ("A true outline helps", "Dis-2 %", "two-stage 100%", "two-stage"),
    ("Keywords are harder to plan", "Outline perplexity", "keywords", "two-stage"),
    ("Abstracts give better stories", "Perplexity", "keywords 100%", "two-stage 100%"),
    ("Abstracts give better stories", "Dis-2 %", "two-stage", "keywords"),
    ("Abstracts give better stories", "Chains", "two-stage", "keywords"),
    ("The discourse loss helps", "Unknown %", "gpt2p", "tlm-discourse"),
    ("The discourse loss helps", "And %", "tlm-discourse", "gpt2p"),
    ("The discourse loss helps", "When %", "tlm-discourse", "gpt2p"),
    ("The discourse loss helps", "Unknown %", "no-discourse", "two-stage"),
    ("The coreference loss helps", "Chains", "two-stage", "no-coreference"),
    ("Attention follows the outline's order", "Order", "two-stage", ""),
]


def estimate(measure: str, rows: Rows, less: Rows = ()) -> tuple[float, float]:
    """The figure, less another system's on the same prompts, and half its 95% interval."""
    of = MEASURES[measure][0]

    def without(group: int | None) -> float:
        first, second = (
            [r for n, r in enumerate(own) if n % groups != group] for own in (rows, less)
        )
        return of(first) - (of(second) if second else 0)

    groups = min(_GROUPS, len(rows))
    error = np.std([without(group) for group in range(groups)]) * math.sqrt(groups - 1)
    return without(None), float(student.ppf(0.975, groups - 1) * error)


def figure_tables(systems: Mapping[str, Rows]) -> list[Table]:
    def cell(measure: str, rows: Rows, paper: float | None) -> str:
        try:
            value, margin = estimate(measure, rows)
        except KeyError:  # Human stories have no perplexity.
            return ""
        decimals = MEASURES[measure][1]
        return f"{value:.{decimals}f} ± {margin:.{decimals}f}" + (f" ({paper:g})" if paper else "")

    return [
        Table(
            f"{name}: ours, with the paper's in brackets",
            ["System", *measures],
            [
                [row, *(cell(m, systems[row], own) for m, own in zip(measures, paper, strict=True))]
                for row, paper in papers.items()
            ],
        )
        for name, (measures, papers) in TABLES.items()
    ]


def claims_table(systems: Mapping[str, Rows]) -> Table:
    rows = []
    for claim, measure, higher, lower in CLAIMS:
        gap, margin = estimate(measure, systems[higher], systems.get(lower, ()))
        verdict = "cannot tell" if abs(gap) <= margin else "held" if gap > 0 else "failed"
        decimals = MEASURES[measure][1]
        shown = f"{gap:+.{decimals}f} ± {margin:.{decimals}f}"
        rows.append([claim, f"{measure}: {higher} above {lower or 0}", verdict, shown])
    return Table("The paper's claims", ["Claim", "Test", "Result", "Difference"], rows, 3)
