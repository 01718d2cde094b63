"""The files and the database that the breadth benchmark works on. All votes are simulated."""

import csv
import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
from simulation import simulate_votes

from planwrite.drafts import library
from planwrite.drafts.importing import pasted_draft
from planwrite.files.corpus import CorpusStory
from planwrite.server import guests
from planwrite.store.database import Database
from planwrite.study import setup, sources
from planwrite.study.design import new_design
from planwrite.study.rating import Visit, visit
from planwrite.study.stored_study import load_study
from planwrite.text.prose import cut
from planwrite.text.sentences import as_sentence
from planwrite.text.tokenised import detokenise
from planwrite.votes import BASIC_FIELDS, CHOICES

TITLES, RATED_TITLES, WORDS, DRAFTS, GUESTS = 500, 100, 2_000, 50, 10
"""At the usual size. Each title has two stories, and each rated one five judgments."""
RATED = "Rated"


@dataclass(frozen=True)
class Inputs:
    folder: Path
    scale: int

    def write_files(self, corpus: Sequence[CorpusStory]) -> None:
        told = [[as_sentence(detokenise(s)) for s in story.sentences] for story in corpus]
        texts = list(map(" ".join, told))
        rows = [
            (system, story.title, text)
            for story, both in zip(corpus[: TITLES * self.scale], pairwise(texts), strict=False)
            for system, text in zip(("first", "second"), both, strict=True)
        ]
        table = pd.DataFrame(rows, columns=["system", "title", "story"])
        table.to_csv(self.folder / "stories.csv", index=False)
        table.to_excel(self.folder / "stories.xlsx", index=False)
        table[: 2 * RATED_TITLES * self.scale].to_csv(self.folder / "rated.csv", index=False)
        table[: 2 * self.scale].to_csv(self.folder / "few.csv", index=False)
        table[::2].drop(columns="system").to_csv(self.folder / "corpus.csv", index=False)
        sentences = cut([sentence for story in told for sentence in story], WORDS * self.scale)
        paragraphs = (" ".join(sentences[at : at + 5]) for at in range(0, len(sentences), 5))
        (self.folder / "manuscript.md").write_text("\n\n".join(paragraphs), "utf-8")
        with (self.folder / "votes.csv").open("w", newline="") as file:
            csv.writer(file).writerows([BASIC_FIELDS, *self._votes()])

    def fill(self, database: Database) -> None:
        for story in pd.read_csv(self.folder / "stories.csv")[: DRAFTS * self.scale].itertuples():
            library.add(database, pasted_draft(story.title, story.story, "storyline"))
        guests.admit(database, [f"Guest {n}" for n in range(GUESTS * self.scale)])
        design = new_design(pairs_per_rater=20, check_every=0)
        study_id = setup.create(
            database, RATED, design, [sources.from_file(self.folder / "rated.csv")]
        )
        setup.launch(database, study_id, despite_warnings=True)
        link, random = load_study(database, study_id).link, np.random.default_rng(1)
        while _rate_until_done(database, link, random):
            pass

    def _votes(self) -> Iterable[Sequence[object]]:
        for aspect in new_design().aspect_names:
            random, prompts = np.random.default_rng(1), RATED_TITLES * self.scale
            for vote in simulate_votes(random, prompts, prompts // 4, 5, aspect=aspect):
                yield vote[: len(BASIC_FIELDS)]


def _rate_until_done(database: Database, link: str, random: np.random.Generator) -> bool:
    """As one new rater. False if there was no pair left for them."""
    rater = secrets.token_hex(12)
    first = screen = visit(database, Visit("consent", link, rater))
    while screen["screen"] == "pair":
        answers = tuple(CHOICES[n] for n in random.integers(3, size=4))
        vote = Visit("submit", link, rater, ticket=screen["ticket"], answers=answers)
        screen = visit(database, vote)
    return screen is not first
