"""Check the scores of `planwrite score --sense` against people's labels.

    python benchmarks/check_critic.py [--union FILE] [--cloze FILE] [--count N] [--model NAME]

Both files are JSON Lines. A line of UNION's (Guan and Huang 2020) has `story` and `ratings`. A
line of Story Cloze (Mostafazadeh et al. 2016) has `context`, `right` and `wrong`.
"""

import argparse
import json
import random
import re
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from scipy.stats import spearmanr

from planwrite import settings
from planwrite.backends.registry import load_cowriter
from planwrite.metrics.measures import Sample
from planwrite.metrics.sense import Sense

# UNION's stories have these in place of names.
_NAMES = {"[MALE]": "tom", "[FEMALE]": "mary", "[NEUTRAL]": "sam"}

Rows = Sequence[dict[str, Any]]


def sample_of(path: Path, count: int | None) -> Rows:
    rows = list(map(json.loads, path.read_text("utf-8").splitlines()))
    random.Random(1).shuffle(rows)
    return rows[:count]


def union(sense: Sense, rows: Rows) -> dict[str, float]:
    texts = (re.sub(r"\[[A-Z]+\]", lambda mark: _NAMES[mark[0]], row["story"]) for row in rows)
    scores = sense.of_each([Sample("", re.split(r"(?<= [.!?]) ", text)) for text in texts])
    votes = [fmean(row["ratings"]) for row in rows]
    return {"stories": len(rows), "spearman": float(spearmanr(scores, votes).statistic)}


def cloze(sense: Sense, rows: Rows) -> dict[str, float]:
    ends = ("right", "wrong")
    scores = sense.of_each([Sample("", [*row["context"], row[e]]) for row in rows for e in ends])
    wins = [right > wrong for right, wrong in zip(scores[::2], scores[1::2], strict=True)]
    return {"items": len(rows), "accuracy": fmean(wins)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--union", type=Path)
    parser.add_argument("--cloze", type=Path)
    parser.add_argument("--count", type=int, help="of each file, drawn by lot; default: all")
    parser.add_argument("--model", default=settings.default_model())
    given = parser.parse_args()
    sense = Sense(lambda: load_cowriter(given.model, lambda *_: None))
    for check, path in ((union, given.union), (cloze, given.cloze)):
        if path:
            print(check.__name__, json.dumps(check(sense, sample_of(path, given.count))))


if __name__ == "__main__":
    main()
