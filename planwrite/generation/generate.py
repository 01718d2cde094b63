"""One step of generation: what the model is shown, and what becomes of its answer."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from planwrite.backends.registry import describe
from planwrite.drafts.draft import Draft
from planwrite.drafts.editing import Offer, put
from planwrite.drafts.steps import Step
from planwrite.story import Beat, CoWriter, Place, Progress, Sampling, Version
from planwrite.text.forms import find_keyword

_SEEN_REMEMBERED = 24


def generate(
    draft: Draft, steps: Sequence[Step], seen: Sequence[str], writer: CoWriter, progress: Progress
) -> list[Version]:
    """Run the first of the steps. `seen` are the texts that its target has already had."""
    describe(draft.model).check_schema(draft.schema)
    step = steps[0]
    place = _place(draft, steps, seen)
    # Its own seed for each step: a story does not depend on what else the model has been asked.
    key = f"{draft.seed} {draft.title} {step.kind} {place.beat} {place.sentence} {len(seen)}"
    seed = int.from_bytes(hashlib.sha256(key.encode()).digest()[:4])
    request = place, step.suggestions or 1, Sampling(seed, draft.creativity), progress
    is_plan = step.kind == "plan"
    return [
        Version(
            text=proposal.text,
            author="model",
            written_for="" if is_plan else place.cue,
            model=writer.name,
            model_text=proposal.text,
            missed=not is_plan and _misses(proposal.text, place.keyword),
            idea=proposal.idea,
            imagined=proposal.imagined,
        )
        for proposal in (writer.plan if is_plan else writer.write)(*request)
    ]


def _misses(sentence: str, keyword: str) -> bool:
    return bool(keyword) and not find_keyword(keyword, sentence)


def deliver(draft: Draft, step: Step, versions: Sequence[Version]) -> list[Offer]:
    """Put the answer in the draft, or only offer it if the writer got there first."""
    if not draft.has(step.target):
        return []
    if step.may_replace(draft):
        kept = replace(versions[0], imagined=())
        return [*put(draft, step.target, versions[0]), Offer(step.target, kept, "earlier")]
    # Offers are listed newest first, so the best goes in last.
    reason: Literal["suggested", "held_back"] = "suggested" if step.suggestions else "held_back"
    return [Offer(step.target, version, reason) for version in reversed(versions)]


def _place(draft: Draft, steps: Sequence[Step], seen: Sequence[str]) -> Place:
    step = steps[0]
    beat, sentence = draft.locate(step.target)
    position = [s.id for _, s in draft.slots].index(sentence.id)
    # The model must not write toward text that is about to go.
    leaving = {step.target, *(later.target for later in steps if later.may_replace(draft))}
    leaving |= {
        s.id
        for b, s in draft.slots[position:]
        if not s.locked and (b.id in leaving or draft.is_stale(b, s))
    }
    current = draft.version_of(step.target).text
    beats = [
        Beat.of(
            "" if b.id in leaving else b.cue,
            tuple("" if s.id in leaving else s.text for s in b.sentences),
        )
        for b in draft.beats
    ]
    return Place(
        draft.title,
        draft.schema,
        [*beats, Beat()] if step.open_ended else beats,
        draft.beats.index(beat),
        beat.sentences.index(sentence),
        tuple(filter(None, [*seen[-_SEEN_REMEMBERED:], current])),
        draft.style,
        draft.imagined,
    )
