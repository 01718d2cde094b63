"""Time PlanWrite's own part of the latency benchmark. The stories here are model-written."""

import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from workload import RecordingModel, Search

from planwrite.backends.imagining.stretch import stretch_at
from planwrite.backends.pretrained.cowriter import PretrainedCoWriter
from planwrite.backends.pretrained.examples import EXAMPLE_SENTENCES
from planwrite.backends.pretrained.prompts import Prompt
from planwrite.drafts import library
from planwrite.drafts.actions import Generate, act
from planwrite.drafts.draft import Draft
from planwrite.drafts.editing import put
from planwrite.drafts.importing import pasted_draft
from planwrite.drafts.starting import new_draft
from planwrite.drafts.step import Step
from planwrite.drafts.steps import Request, steps_for
from planwrite.generation.generate import deliver, generate
from planwrite.generation.loaded_models import ModelSlot
from planwrite.generation.unattended import write_whole
from planwrite.generation.worker import Worker
from planwrite.models.batching import BatchedModel
from planwrite.store.database import Database
from planwrite.story import Beat, Place, Progress, Version
from planwrite.text.rake import extract_storyline
from planwrite.text.sentences import split_sentences


@dataclass(frozen=True)
class Edit:
    """The last of the written sentences has just replaced another, and the next is wanted."""

    title: str
    storyline: Sequence[str]
    written: Sequence[str]

    def draft(self) -> tuple[Draft, str]:
        draft = new_draft(self.title, storyline=self.storyline, seed=1)
        for (beat, sentence), text in zip(draft.slots, self.written, strict=False):
            put(draft, sentence.id, Version(text, written_for=beat.cue))
        return draft, draft.slots[len(self.written)][1].id

    def place_before(self) -> Place:
        texts = [*self.written[:-1], f"Then {self.storyline[len(self.written) - 1]} came up."]
        texts += [""] * (len(self.storyline) - len(texts))
        beats = map(Beat.of, self.storyline, zip(texts, strict=True))
        return Place(self.title, "static", tuple(beats), len(self.written))


EDITS = (
    Edit("Taxi", ["late", "cab", "wallet", "driver", "interview"],
         ["Maria was late for the biggest day of her life.", "She waved down a cab in the rain."]),
    Edit("The Garden", ["tomatoes", "fence", "goat", "neighbor", "salad"],
         ["Omar grew tomatoes behind his shop.", "One night something broke through the fence."]),
    Edit("Recital", ["violin", "practiced", "string", "hummed", "applause"],
         ["My violin was older than my father.", "I practiced on it until my fingers split."]),
    Edit("Snow Day", ["sled", "hill", "pond", "rope", "cocoa"],
         ["Ben built a sled from an old door.", "He hauled it up the steepest hill in town."]),
)  # fmt: skip


PASSAGES = (
    "Ines locked the shop at six and walked down to the quay. The ferry was late again. She sat on "
    "a crate, counted the day's coins twice, and watched a boy throw crusts to the gulls.",
    "The dog found the glove first. It lay under the hedge by the old mill, stiff with frost, and "
    "Tomas turned it over with his boot before he picked it up and put it in his coat.",
    "I had promised my mother that I would not go up to the attic. By Thursday the rain had kept "
    "us in for three days, and I took the key from the jar while she was on the telephone.",
    "They carried the table out into the yard and set it under the pear tree. Nobody had brought "
    "chairs, so the uncles ate standing, and argued about the price of the lower field.",
)


def long_story(length: int, keyword: str) -> Edit:
    written = (EXAMPLE_SENTENCES * 2)[1 - length :]
    return Edit("A Long Way", [*extract_storyline(written), keyword], written)


_Asked = tuple[Draft, list[Step]]


def _asking(text: str, request: Request, instruction: str = "") -> _Asked:
    """A revision is of the whole text, and anything else is at its end."""
    draft = pasted_draft("Untitled", text, "none")
    draft.seed, end = 1, len(draft.manuscript)
    span = 1 if request == "revise" else end, end
    return draft, steps_for(draft, request, span=span, instruction=instruction)


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


@dataclass(frozen=True)
class Run:
    seconds: float
    first_text: float
    warm: list[list[int]]
    """The prompts that were cached beforehand."""
    searches: list[Search]

    def replay(self, peer: Any) -> float:
        peer.warm(self.warm)
        return seconds(lambda: [peer.run(search) for search in self.searches])


class Stopwatch:
    def __init__(self, model: BatchedModel) -> None:
        self.model = model
        self._recorder = RecordingModel(model)
        self._writer = PretrainedCoWriter(self._recorder)

    def first_sentence(self) -> None:
        write_whole(new_draft("Launch", storyline=["rocket"], seed=1), self._writer)

    def suggest(self, edit: Edit) -> Run:
        draft, target = edit.draft()
        steps = steps_for(draft, "suggest", target)
        warm = [self._prompt(edit.place_before())]
        return self._run(warm, lambda progress: generate(draft, steps, [], self._writer, progress))

    def story(self) -> Run:
        """Planned and written, just after a story for another title."""
        other = Place("Taxi", "static", [Beat() for _ in range(5)], 0)
        draft = new_draft("The Last Train", seed=1)
        return self._run(
            [self._prompt(other)],
            lambda progress: write_whole(draft, self._writer, progress=progress),
        )

    def continued(self, passage: str) -> Run:
        """A new paragraph, when all but the passage's last sentence has been read."""
        earlier = " ".join(split_sentences(passage)[:-1])
        return self._after(_asking(earlier, "sentence"), _asking(passage, "paragraph"))

    def revised(self, passage: str, instruction: str) -> Run:
        """Just after another passage was revised in the same way."""
        other = _asking("He shut the gate.", "revise", instruction)
        return self._after(other, _asking(passage, "revise", instruction))

    def _after(self, earlier: _Asked, asked: _Asked) -> Run:
        def carry_out(draft: Draft, steps: list[Step], progress: Progress) -> None:
            while steps:
                versions = generate(draft, steps, [], self._writer, progress)
                steps[:1] = deliver(draft, steps[0], versions).next_steps

        self._recorder.take()
        carry_out(*earlier, lambda _: None)
        return self._run([self._recorder.take()[0].prompt], partial(carry_out, *asked))

    def waits(self, edits: Sequence[Edit], *, at_once: bool) -> list[float]:
        """From each click on Suggest until the suggestions are stored, through the real worker."""
        self._warm([self._prompt(edit.place_before()) for edit in edits])
        with (
            tempfile.TemporaryDirectory() as folder,
            closing(Database(Path(folder, "drafts.db"))) as database,
            closing(Worker(database, ModelSlot(lambda *_: self._writer))) as worker,
        ):
            worker.start()
            waits: dict[str, float] = {}
            asked = {library.add(database, draft): at for draft, at in map(Edit.draft, edits)}
            for group in [[*asked]] if at_once else [[draft_id] for draft_id in asked]:
                start = time.perf_counter()
                for draft_id in group:
                    act(database, draft_id, Generate("suggest", asked[draft_id]))
                    worker.follow(draft_id)
                while waiting := [draft_id for draft_id in group if draft_id not in waits]:
                    time.sleep(0.1)
                    with database.transaction(reading=True) as transaction:
                        jobs = {d: transaction.jobs.of_draft(d) for d in waiting}
                    if errors := [job.error for left in jobs.values() for job in left if job.error]:
                        raise RuntimeError(errors[0])
                    done = [draft_id for draft_id, left in jobs.items() if not left]
                    waits |= dict.fromkeys(done, time.perf_counter() - start)
            return [waits[draft_id] for draft_id in asked]

    def steps_a_second(self, steps: int = 20) -> float:
        """With four branches, as suggestions have."""
        prompt = self._prompt(EDITS[0].place_before())
        branches, rows = self.model.branch([prompt] * 4, lambda: None), range(4)
        start = time.perf_counter()
        for step in range(steps):
            branches.advance(rows, [100 + 4 * step + row for row in rows])
        return steps / (time.perf_counter() - start)

    def _prompt(self, place: Place) -> list[int]:
        return Prompt(self.model, stretch_at(place, place.texts, 1).task).after([])

    def _warm(self, prompts: list[list[int]]) -> None:
        """Leave these prompts in the cache, and nothing else."""
        self.model.batcher.keep_only(prompts)
        for tokens in prompts:
            self.model.branch([tokens], lambda: None)
        self._recorder.take()

    def _run(self, warm: list[list[int]], work: Callable[[Progress], object]) -> Run:
        self._warm(warm)
        start, shown = time.perf_counter(), list[float]()
        work(lambda text: shown.append(time.perf_counter()) if text else None)
        end = time.perf_counter()
        return Run(end - start, min(shown, default=end) - start, warm, self._recorder.take())
