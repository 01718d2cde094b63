"""Time PlanWrite's own part of the latency benchmark. The stories here are model-written."""

import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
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
from planwrite.drafts.starting import new_draft
from planwrite.drafts.steps import steps_for
from planwrite.generation.generate import generate
from planwrite.generation.loaded_models import ModelSlot
from planwrite.generation.unattended import write_whole
from planwrite.generation.worker import Worker
from planwrite.models.batching import BatchedModel
from planwrite.store.database import Database
from planwrite.story import Beat, Place, Version
from planwrite.text.rake import extract_storyline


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


def long_story(length: int, keyword: str) -> Edit:
    written = (EXAMPLE_SENTENCES * 2)[1 - length :]
    return Edit("A Long Way", [*extract_storyline(written), keyword], written)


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
        for prompt in self.warm:
            peer.warm(prompt)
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
        warm = [edit.place_before()]
        return self._run(warm, lambda progress: generate(draft, steps, [], self._writer, progress))

    def story(self) -> Run:
        """Planned and written, just after a story for another title."""
        other = Place("Taxi", "static", [Beat() for _ in range(5)], 0)
        draft = new_draft("The Last Train", seed=1)
        return self._run(
            [other],
            lambda progress: write_whole(draft, self._writer, progress=progress),
        )

    def waits(self, edits: Sequence[Edit], *, at_once: bool) -> list[float]:
        """From each click on Suggest until the suggestions are stored, through the real worker."""
        self._warm([edit.place_before() for edit in edits])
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

    def likeliest_after(self, prompt: list[int]) -> int:
        return int(self.model.branch([prompt], lambda: None).log_probs[0].argmax())

    def _prompt(self, place: Place) -> list[int]:
        return Prompt(self.model, stretch_at(place, place.texts, 1).task).after([])

    def _warm(self, warm: Sequence[Place]) -> list[list[int]]:
        """Leave these prompts in the cache, and nothing else."""
        encoded = list(map(self._prompt, warm))
        self.model.batcher.keep_only(encoded)
        for tokens in encoded:
            self.likeliest_after(tokens)
        self._recorder.take()
        return encoded

    def _run(self, warm: Sequence[Place], work: Callable[[Callable[[str], None]], object]) -> Run:
        encoded, shown = self._warm(warm), list[float]()
        start = time.perf_counter()
        work(lambda text: shown.append(time.perf_counter()) if text else None)
        return Run(
            time.perf_counter() - start,
            min(shown, default=start) - start,
            encoded,
            self._recorder.take(),
        )
