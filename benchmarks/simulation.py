"""Simulated stories, studies and votes. None of them is a person's."""

import numpy as np

from planwrite.store.database import Database
from planwrite.store.studies import StoryRecord
from planwrite.study import setup
from planwrite.study.design import new_design
from planwrite.study.sources import Batch
from planwrite.study.stored_study import load_study
from planwrite.votes import CHOICES, Vote

_TIE_WIDTH = 0.35


def open_simulated_study(database: Database, titles: int, **design: object) -> tuple[str, str]:
    """A launched study of three systems: its id, and its link's secret."""
    stories = [
        StoryRecord(
            system, f"Title {n}", f"Take {take} of tale {n} begins. It ends. " * 8, "simulated"
        )
        for take, system in enumerate(("one", "two", "three"))
        for n in range(titles)
    ]
    study_id = setup.create(
        database, "Simulated", new_design("plan-and-write", **design), [Batch(stories)]
    )
    setup.launch(database, study_id, despite_warnings=True)
    return study_id, load_study(database, study_id).link


def simulate_votes(
    random: np.random.Generator,
    prompts: int,
    raters: int,
    judgments: int,
    *,
    prompt_effect: float = 1.0,
    rater_effect: float = 0.5,
    skew: float = 0.0,
    advantage: float = 0.0,
    systems: tuple[str, str] = ("x", "y"),
    aspect: str = "overall",
) -> list[Vote]:
    """Each vote adds a prompt's leaning, a rater's leaning and noise of size 1.

    A rater's share of the work falls as their rank to the power `skew`.
    """
    leanings = random.normal(0, rater_effect, raters)
    workload = np.arange(1, raters + 1) ** -float(skew)
    votes = []
    for prompt in range(prompts):
        lean = advantage + random.normal(0, prompt_effect)
        chosen = random.choice(raters, judgments, replace=False, p=workload / workload.sum())
        for turn, rater in enumerate(chosen):
            side = (-1) ** (prompt + turn)
            felt = side * (lean + leanings[rater] + random.normal())
            choice = CHOICES[2 if abs(felt) < _TIE_WIDTH else int(felt < 0)]
            first, second = systems[::side]
            item = f"{prompt}-{'-'.join(systems)}"
            votes.append(Vote(item, f"p{prompt}", f"r{rater}", first, second, aspect, choice))
    return votes
