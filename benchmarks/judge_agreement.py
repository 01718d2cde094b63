"""How far the model judge agrees with the people who rated RankGen (Krishna et al. 2022).

    python benchmarks/judge_agreement.py mturk_rankgen_*.csv --answers FILE [--pairs N]

The pairs are taken in a seeded random order. `--answers` keeps the model's answers as they come,
so a run can be stopped and taken up again.
"""

import argparse
import json
from dataclasses import asdict
from functools import cache
from pathlib import Path

import pandas as pd
from tqdm import tqdm

from planwrite import settings
from planwrite.backends.registry import load_cowriter
from planwrite.story import PairJudge
from planwrite.study.importing.answers import AnswerMap
from planwrite.study.importing.vote_files import read_votes
from planwrite.study.statistics.agreement import ENOUGH_VOTES
from planwrite.study.statistics.model_panel import assess, combined

QUESTION = "Which story is the better continuation of the prompt?"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("batches", type=Path, nargs="+")
    parser.add_argument("--answers", type=Path, required=True)
    parser.add_argument("--pairs", type=int)
    arguments = parser.parse_args()
    rows = pd.concat(pd.read_csv(path, keep_default_na=False) for path in arguments.batches)
    pairs = rows.drop_duplicates("HITId").sort_values("HITId").sample(frac=1, random_state=1)
    pairs = pairs[: arguments.pairs].to_dict("records")
    answers = json.loads(arguments.answers.read_bytes()) if arguments.answers.exists() else {}
    load = cache(lambda: load_cowriter(settings.default_model(), lambda *_: None))
    for pair in tqdm([pair for pair in pairs if pair["HITId"] not in answers]):
        judge, stories = load(), (pair["Input.First"], pair["Input.Second"])
        assert isinstance(judge, PairJudge)
        answers[pair["HITId"]] = [
            judge.leanings(pair["Input.Prefix"], shown, [QUESTION], lambda _: None)[0]
            for shown in (stories, stories[::-1])
        ]
        arguments.answers.write_text(json.dumps(answers))
    starts = AnswerMap(starts={"Text 1": "a", "Text 2": "b"})
    people = read_votes(arguments.batches, answer_map=starts).votes
    as_shown, judged = {vote.item: vote for vote in people}, []
    for item in (pair["HITId"] for pair in pairs):
        vote = as_shown[item]._replace(rater="", choice=combined(answers[item]))
        judged.append((vote, answers[item]))
    print(
        json.dumps(asdict(assess(settings.default_model(), judged, people, ENOUGH_VOTES)), indent=2)
    )


if __name__ == "__main__":
    main()
