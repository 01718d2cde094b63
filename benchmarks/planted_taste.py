"""How many simulated votes the critic needs to learn a taste that was planted in them.

    python benchmarks/planted_taste.py --readings FILE

The stories are model-written, four for each title, from `critic_labels/free.jsonl`. `--readings`
keeps what the model has read. Each title's six pairs get one vote each.
"""

import argparse
import json
import re
from collections import defaultdict
from collections.abc import Callable
from itertools import combinations
from pathlib import Path

import numpy as np
from train_critic import LABELS

from planwrite.backends.registry import describe
from planwrite.study.critic.fitting import Lessons
from planwrite.study.critic.preferences import Passage, Preference
from planwrite.study.critic.training import read_passages

_COMPANY = r"friends?|mom|dad|mother|father|sister|brother|family|parents|wife|husband|neighbou?rs?"
TASTES: dict[str, Callable[[str], float]] = {
    "shorter stories": lambda text: -len(text.split()),
    "other people": lambda text: len(
        re.findall(rf"\b(?:{_COMPANY}|they|them|their)\b", text.lower())
    ),
}
_STORIES_A_TITLE = 4
_NOISE = 0.5
"""A rater's whim, in standard deviations of the gap between two stories."""
_DRAWS = 10


def stories_by_title() -> dict[str, list[Passage]]:
    found = defaultdict(list)
    for row in map(json.loads, (LABELS / "free.jsonl").read_text("utf-8").splitlines()):
        if not (row.get("before") or row.get("after")):
            found[row["title"]].append(Passage(row["title"], " ".join(row["told"])))
    return {t: own[:_STORIES_A_TITLE] for t, own in found.items() if len(own) >= _STORIES_A_TITLE}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--readings", type=Path, required=True)
    parser.add_argument("--titles", type=int, default=60)
    arguments, model = parser.parse_args(), describe("")
    titles = list(stories_by_title().values())[: arguments.titles]
    stories = [story for own in titles for story in own]
    read = read_passages(
        stories, model.public_name, lambda: model.load(lambda *_: None), arguments.readings
    )
    for name, taste in TASTES.items():
        for count in (n for n in (10, 20, 40, 60) if n <= len(titles)):
            found = []
            for random in map(np.random.default_rng, range(_DRAWS)):
                chosen = random.choice(len(titles), count, replace=False)
                pairs = [pair for n in chosen for pair in combinations(titles[n], 2)]
                gaps = np.array([taste(a.text) - taste(b.text) for a, b in pairs])
                votes = np.sign(gaps + random.normal(0, _NOISE * gaps.std(), len(gaps))).astype(int)
                rated = [Preference("votes", *p, (v,)) for p, v in zip(pairs, votes, strict=True)]
                [held] = Lessons(rated, np.stack([read[a] - read[b] for a, b in pairs])).held_out()
                is_shown = bool(held.gain_interval and held.gain_interval[0] > 0)
                ceiling = np.mean((1 + np.sign(gaps) * votes) / 2)
                found.append([held.trained, held.shipped, ceiling, is_shown])
            names = ("trained", "shipped", "the_taste_itself", "gain_shown")
            means = dict(zip(names, np.mean(found, axis=0).round(3).tolist(), strict=True))
            print(json.dumps({"taste": name, "votes": len(pairs), **means}), flush=True)


if __name__ == "__main__":
    main()
