"""Is the model's work on a manuscript right? Write what `quality.py sheets` and `tally` then read.

    python benchmarks/prose.py FOLDER stories.jsonl completions=40 revisions=40 facts=10

`stories.jsonl` is WritingPrompts, whose stories stand in for a writer's own. `planted_facts.json`
is model-written. Its first twenty facts, and the stories before `--skip`, are for tuning.
"""

import argparse
import json
import random
import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from blind_sheets import Record
from quality import extend

from planwrite import settings
from planwrite.backends.pretrained.cowriter import PretrainedCoWriter
from planwrite.drafts.draft import Draft
from planwrite.drafts.importing import pasted_draft
from planwrite.drafts.scenes import scenes_of, unsummarised
from planwrite.drafts.starting import new_style
from planwrite.drafts.step import Step
from planwrite.drafts.steps import steps_for
from planwrite.files.corpus import read_corpus
from planwrite.generation.generate import deliver, generate
from planwrite.models.loading import load_model
from planwrite.text.prose import as_running_prose, cut, word_count

SEED = 1
SETS = ("completions", "revisions", "facts")
INSTRUCTIONS = ("tenser", "half as long", "as dialogue", "simpler", "more vivid")
_ACTION = re.compile(r"(I|He|She|They|We) \w+ed ")
_REPORTED = re.compile(
    r"(\w+ ){1,2}(told|asked) (him |her |me |them |us )?(that|if|whether|to|what|why|how|where) "
)
_FACTS_FOR_TUNING = 20
_WORDS_BEFORE = 130
_WORDS_BETWEEN = 2_000


class Writing:
    """Each method makes the record of one set, through the steps that the editor takes."""

    def __init__(self, writer: PretrainedCoWriter, corpus: Path, skip: int) -> None:
        self._writer, self._corpus, self._skip = writer, corpus, skip
        self._summaries: dict[str, str] = {}

    def completions(self, index: int) -> Record:
        """A sentence of 10 to 30 words is broken off somewhere in its middle."""
        told = self._stories[index]
        first = len(cut(told, _WORDS_BEFORE))
        at = next(n for n in range(first, len(told)) if 10 <= word_count(told[n]) <= 30)
        said = told[at].split()
        begun = " ".join(said[: random.Random(index).randint(4, len(said) - 4)])
        before = " ".join([*told[at - first : at], begun])
        draft = self._draft(before)
        self._run(draft, steps_for(draft, "complete", span=(len(draft.manuscript),) * 2))
        return {
            "title": "",
            "begun": before,
            "completion": draft.manuscript.text[len(before) + 1 :],
        }

    def revisions(self, index: int) -> Record:
        """Of up to 50 words of action. Dialogue is asked of a passage that reports speech."""
        instruction = INSTRUCTIONS[index % len(INSTRUCTIONS)]
        if instruction == "as dialogue":
            told, at = self._passages(_REPORTED)[index // len(INSTRUCTIONS)]
        else:
            told, at = self._passages(_ACTION)[index]
        passage = " ".join(told[at:][: max(1, len(cut(told[at:], 50)))])
        before, after = told[at - 1], " ".join(told[at:]).removeprefix(passage).strip()[:150]
        draft = self._draft(passage)
        steps = steps_for(draft, "revise", span=(1, len(draft.manuscript)), instruction=instruction)
        [version] = generate(draft, steps, [], self._writer, lambda _: None)
        asked = {"before": before, "passage": passage, "after": after, "instruction": instruction}
        return {"title": "", **asked, "revision": version.text}

    def facts(self, index: int) -> Record:
        """Between the fact and its test stands a tale that one of the characters tells."""
        planted = json.loads(Path(__file__).with_name("planted_facts.json").read_text("utf-8"))
        own = planted["facts"][index + _FACTS_FOR_TUNING * bool(self._skip)]
        is_note = index % 2 == 0
        opening = planted["opening"].replace("FACT ", "" if is_note else own["fact"] + " ")
        sentences = [s for told in self._stories[-8:] for s in told]
        tale = cut(sentences, _WORDS_BETWEEN + 30)
        paragraphs = (" ".join(tale[at : at + 5]) for at in range(0, len(tale), 5))
        closing = planted["closing"] + own["test"]
        draft = self._draft("\n\n".join([opening, "* * *", *paragraphs, "* * *", closing]))
        draft.style = new_style(notes="\n".join([*planted["notes"], *[own["fact"]] * is_note]))
        for scene in unsummarised(scenes_of(draft), self._summaries):
            steps = [Step("summarise", scene.id)]
            [summary] = generate(draft, steps, [], self._writer, lambda _: None)
            self._summaries[scene.digest] = summary.text
        end = len(draft.manuscript)
        self._run(draft, steps_for(draft, "complete", span=(end, end)))
        where = "notes" if is_note else "first scene"
        return {"title": "", **own, "where": where, "went_on": draft.manuscript.text[end:]}

    @cached_property
    def _stories(self) -> list[list[str]]:
        told = (as_running_prose(story.sentences) for story in read_corpus(self._corpus).stories)
        prose = [[" ".join(s.replace("*", "").split()) for s in story] for story in told]
        return [story for story in prose if word_count(" ".join(story)) > 400][self._skip :]

    def _passages(self, opening: re.Pattern[str]) -> list[tuple[list[str], int]]:
        """In each story that has one, the first sentence that begins so, with no speech nearby."""

        def is_fit(told: list[str], at: int) -> bool:
            has_quotes = any(mark in " ".join(told[at - 1 : at + 4]) for mark in '"“”')
            return bool(opening.match(told[at])) and not has_quotes

        found = (
            next(((told, at) for at in range(1, len(told) - 4) if is_fit(told, at)), None)
            for told in self._stories
        )
        return list(filter(None, found))

    def _draft(self, text: str) -> Draft:
        draft = pasted_draft("Untitled", text, "none", self._writer.name)
        draft.seed = SEED
        return draft

    def _run(self, draft: Draft, steps: Sequence[Step]) -> None:
        deliver(
            draft,
            steps[0],
            generate(draft, steps, [], self._writer, lambda _: None, self._summaries),
        )


def write_sets(
    writer: PretrainedCoWriter, folder: Path, corpus: Path, skip: int, counts: dict[str, int]
) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    writing = Writing(writer, corpus, skip)
    for name in filter(counts.__contains__, SETS):
        # The facts share the summaries of their tale, so they go one at a time.
        extend(folder, name, counts[name], getattr(writing, name), 1 if name == "facts" else 3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("sets", nargs="+", metavar="SET=COUNT", help=", ".join(SETS))
    parser.add_argument("--skip", type=int, default=100, help="stories left for tuning")
    parser.add_argument("--model", default=settings.default_model())
    given = parser.parse_args()
    counts = {name: int(count) for name, count in (own.split("=") for own in given.sets)}
    if unknown := counts.keys() - SETS:
        parser.error(f"There is no set {min(unknown)}.")
    writer = PretrainedCoWriter(load_model(given.model, lambda *_: None))
    write_sets(writer, given.folder, given.corpus, given.skip, counts)


if __name__ == "__main__":
    main()
