"""One step of generation: what the model is shown, and what becomes of its answer."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import Literal, NamedTuple, cast

from planwrite.backends.registry import describe
from planwrite.drafts.draft import Draft
from planwrite.drafts.editing import Offer, put
from planwrite.drafts.scenes import Summaries
from planwrite.drafts.step import Step
from planwrite.drafts.steps import writes_prose
from planwrite.generation.composing import place_answer, request_for, scene_of
from planwrite.generation.context import style_for
from planwrite.story import Beat, Composer, CoWriter, Place, Progress, Sampling, Version
from planwrite.text.dialogue import quoted_like
from planwrite.text.forms import find_keyword
from planwrite.text.limits import MAX_SENTENCE
from planwrite.text.sentences import one_line

_SEEN_REMEMBERED = 24
_IN_VIEW, _VIEW_STEP = 20, 10
"""Of a long draft, the plan's steps see about this many sentences on either side."""


class Delivery(NamedTuple):
    offers: list[Offer]
    next_steps: list[Step]


def generate(
    draft: Draft,
    steps: Sequence[Step],
    seen: Sequence[str],
    writer: CoWriter,
    progress: Progress,
    summaries: Summaries | None = None,
) -> list[Version]:
    """Run the first of the steps. `seen` are the texts that its target has already had."""
    backend, step = describe(draft.model), steps[0]
    backend.check_schema(draft.schema)
    beat, sentence = draft.locate(step.target)
    # Its own seed for each step: a story does not depend on what else the model has been asked.
    spot = f"{draft.beats.index(beat)} {beat.sentences.index(sentence)}"
    key = f"{draft.seed} {draft.title} {step.kind} {spot} {len(seen)}"
    sampling = Sampling(int.from_bytes(hashlib.sha256(key.encode()).digest()[:4]), draft.creativity)
    asked, seen = (step.suggestions or 1, sampling, progress), seen[-_SEEN_REMEMBERED:]
    is_plan, has_keyword = step.kind == "plan", draft.traits.has_keywords and bool(beat.cue)
    answer = Version("", "model", "" if is_plan else beat.cue, writer.name)
    if step.follows_plan and (is_plan or has_keyword or not writes_prose(draft)):
        place = _place(draft, steps, seen)
        return [
            replace(
                answer,
                text=proposal.text,
                model_text=proposal.text,
                missed=not is_plan and _misses(proposal.text, place.keyword),
                idea=proposal.idea,
                imagined=proposal.imagined,
            )
            for proposal in (writer.plan if is_plan else writer.write)(place, *asked)
        ]
    backend.check_composes("do that")
    request = request_for(draft, step, seen, summaries or {})
    texts = cast(Composer, writer).compose(request, *asked)
    if step.kind == "summarise":
        return [replace(answer, text=texts[0], written_for=scene_of(draft, step).digest)]
    if step.kind == "write":
        texts = list(map(one_line, texts))
    before = request.lead_in[-1:] if step.kind in ("continue", "scene") else ""
    samples = (request.passage, request.lead_in, request.earlier, draft.manuscript.text)
    sample = next((text for text in samples if set(text) & set("\"'“”’")), "")
    texts = [quoted_like(sample, text, before or " ") for text in texts]
    return [
        replace(answer, text=text, model_text=text, missed=_misses(text, request.keyword))
        for text in texts
    ]


def _misses(sentence: str, keyword: str) -> bool:
    return bool(keyword) and not find_keyword(keyword, sentence)


def deliver(draft: Draft, step: Step, versions: Sequence[Version]) -> Delivery:
    """Put the answer in the draft, or only offer it if the writer got there first."""
    if not draft.has(step.target):
        return Delivery([], [])
    if not step.follows_plan:
        return Delivery(*place_answer(draft, step, versions[0]))
    if step.may_replace(draft):
        kept = Offer(step.target, replace(versions[0], imagined=()), "earlier")
        return Delivery([*put(draft, step.target, versions[0]), kept], [])
    # Offers are listed newest first, so the best goes in last.
    reason: Literal["suggested", "held_back"] = "suggested" if step.suggestions else "held_back"
    return Delivery([Offer(step.target, version, reason) for version in reversed(versions)], [])


def _place(draft: Draft, steps: Sequence[Step], seen: Sequence[str]) -> Place:
    step, slots = steps[0], draft.slots
    beat, sentence = draft.locate(step.target)
    position = [s.id for _, s in slots].index(sentence.id)
    # The model must not write toward text that is about to go.
    leaving = {step.target, *(later.target for later in steps if later.may_replace(draft))}
    leaving |= {
        s.id
        for b, s in slots[position:]
        if not s.locked and (b.id in leaving or draft.is_stale(b, s))
    }
    is_outlining = step.kind == "plan" and draft.traits.has_scenes
    if draft.is_long:
        if is_outlining:
            slots = [(each, each.sentences[0]) for each in draft.beats]
            position = draft.beats.index(beat)
        first = max(0, position - _IN_VIEW) // _VIEW_STEP * _VIEW_STEP
        slots, position = slots[first : position + _IN_VIEW], position - first
    beats, spot = list[Beat](), (0, 0)
    for _, same in groupby(slots, key=lambda slot: slot[0].id):
        owners, sentences = zip(*same, strict=True)
        texts = ["" if s.id in leaving else one_line(s.text)[-MAX_SENTENCE:] for s in sentences]
        # A scene that was written with no plan has its opening to stand for it.
        cue = owners[0].cue or (texts[0] if is_outlining else "")
        if owners[0] is beat:
            spot = len(beats), sentences.index(sentence)
        beats.append(Beat.of("" if owners[0].id in leaving else cue, texts))
    near = [text for _, s in slots[max(0, position - 2) : position] if (text := s.text)]
    return Place(
        draft.title,
        draft.schema,
        [*beats, Beat()] if step.open_ended else beats,
        *spot,
        tuple(filter(None, [*seen, draft.version_of(step.target).text])),
        style_for(draft, " ".join([beat.cue, *near])),
        draft.imagined,
    )
