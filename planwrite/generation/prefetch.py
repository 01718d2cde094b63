"""Prepare what a writer is likely to ask for next, while they read.

An answer depends only on its request, so a prepared one is what asking would have given.
"""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar, cast

from planwrite.drafts.draft import Draft
from planwrite.drafts.scenes import Summaries, scenes_of, unsummarised
from planwrite.drafts.starting import new_draft
from planwrite.drafts.step import Step
from planwrite.drafts.steps import Request, steps_for, writes_prose
from planwrite.drafts.stored_draft import StoredDraft
from planwrite.errors import PlanWriteError
from planwrite.generation.generate import deliver, generate
from planwrite.store.database import Database
from planwrite.story import Composer, CoWriter, Place, Progress, Proposal, ProseRequest, Sampling

_ANSWERS_KEPT = 64
_Answer = TypeVar("_Answer")


class Prepared:
    """The answers that were prepared most recently."""

    def __init__(self) -> None:
        self._answers: OrderedDict[Hashable, Any] = OrderedDict()
        self._lock = threading.Lock()

    def answer(self, request: Hashable, work: Callable[[], _Answer]) -> _Answer:
        answer: _Answer = self._answers.get(request) or work()
        with self._lock:
            self._answers[request] = answer
            if len(self._answers) > _ANSWERS_KEPT:
                self._answers.popitem(last=False)
        return answer


class RememberingWriter:
    def __init__(self, writer: CoWriter, prepared: Prepared) -> None:
        self.name, self.device, self.concurrency = writer.name, writer.device, writer.concurrency
        self._writer, self._prepared = writer, prepared

    def plan(
        self, place: Place, count: int, sampling: Sampling, progress: Progress
    ) -> list[Proposal]:
        request = self.name, "plan", place.contents, count, sampling
        return self._prepared.answer(
            request, partial(self._writer.plan, place, count, sampling, progress)
        )

    def write(
        self, place: Place, count: int, sampling: Sampling, progress: Progress
    ) -> list[Proposal]:
        request = self.name, "write", place.contents, count, sampling
        return self._prepared.answer(
            request, partial(self._writer.write, place, count, sampling, progress)
        )

    def compose(
        self, request: ProseRequest, count: int, sampling: Sampling, progress: Progress
    ) -> list[str]:
        work = partial(cast(Composer, self._writer).compose, request, count, sampling, progress)
        return self._prepared.answer((self.name, request, count, sampling), work)


def warm_up(model: str, writer: CoWriter, progress: Progress) -> None:
    """Put the examples for a plan, and for a changed one, in the model's cache."""
    for storyline in ([], ["day"]):
        draft = new_draft("A Story", storyline=storyline, sentences=1, model=model)
        with suppress(PlanWriteError):
            generate(draft, steps_for(draft, "turn"), [], writer, progress)


def work_ahead(
    database: Database,
    draft_id: str,
    focus: str,
    prepared: Prepared,
    writer: CoWriter,
    progress: Progress,
) -> None:
    with database.transaction(reading=True) as transaction:
        stored = StoredDraft(transaction, transaction.drafts.get(draft_id))
        draft, seen, summaries = stored.draft, stored.texts_seen(), dict(stored.summaries())
    _prepare(draft, focus, seen, RememberingWriter(writer, prepared), progress, summaries)
    for scene in unsummarised(scenes_of(draft), summaries) if writes_prose(draft) else ():
        if all(slot.sentence.id != focus for slot in scene.slots):
            [summary] = generate(draft, [Step("summarise", scene.id)], [], writer, progress)
            summaries[scene.digest] = summary.text
            with database.transaction() as transaction:
                transaction.drafts.get_to_change(draft_id)
                transaction.drafts.add_summary(draft_id, scene.id, scene.digest, summary.text)
            # Or the summaries would push the text at the writer's place out of the model's cache.
            _prepare(draft, focus, seen, writer, progress, summaries)


def _prepare(
    draft: Draft,
    focus: str,
    seen: Mapping[str, list[str]],
    writer: CoWriter,
    progress: Progress,
    summaries: Summaries,
) -> None:
    """Run the likely requests on copies of the draft, as far as their first sentence."""
    for request, target in _likely_requests(draft, focus):
        with suppress(PlanWriteError):  # The writer hears of it if they do ask.
            trial = Draft.from_document(draft.to_document())
            steps = steps_for(trial, request, target)
            for index, step in enumerate(steps):
                texts = step.turned_down(seen)
                deliver(
                    trial, step, generate(trial, steps[index:], texts, writer, progress, summaries)
                )
                if step.kind != "plan":
                    break


def _likely_requests(draft: Draft, focus: str) -> list[tuple[Request, str]]:
    """`focus` is the field that the writer touched last."""
    at_hand = [sentence for _, sentence in draft.slots if sentence.id == focus]
    unwritten = [sentence.id for _, sentence in draft.slots if not sentence.text]
    if writes_prose(draft):
        return [("sentence", focus) if at_hand else ("finish" if unwritten else "continue", "")]
    likely: list[tuple[Request, str]] = [("refresh", "")]
    if unwritten:
        likely += [("turn", ""), ("suggest", unwritten[0])]
    elif at_hand and not at_hand[0].locked:
        likely.append(("suggest", focus))
    return likely if unwritten else [*likely, ("continue", "")]
