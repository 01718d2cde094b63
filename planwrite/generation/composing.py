"""A step of work on running prose: what the model is asked, and where its answer goes."""

from collections.abc import Sequence
from dataclasses import replace

from planwrite.drafts.arranging import add_sentence, clear_scene, remove_sentences
from planwrite.drafts.authorship import as_written
from planwrite.drafts.draft import Draft
from planwrite.drafts.editing import Offer
from planwrite.drafts.length import Room, room_of
from planwrite.drafts.manuscript import Slot, kind_at, layout, slot_of, slots_in
from planwrite.drafts.retyping import splice
from planwrite.drafts.scenes import Scene, Summaries, scenes_of
from planwrite.drafts.step import Step
from planwrite.generation.context import request_at, text_after
from planwrite.story import ProseRequest, Version
from planwrite.text.dialogue import changes_speaker
from planwrite.text.forms import find_keyword
from planwrite.text.prose import word_count
from planwrite.text.quotations import has_open_quote
from planwrite.text.sentences import is_closed, one_line, split_sentences
from planwrite.text.styled import PROSE, Styled

_PARAGRAPH_MARGIN = 0.5


def request_for(
    draft: Draft, step: Step, seen: Sequence[str], summaries: Summaries
) -> ProseRequest:
    if step.rewrites_scene:  # The old scene stays in the draft until there is something new.
        draft = Draft.from_document(draft.to_document())
        clear_scene(draft.locate(step.target)[0])
    own = slot_of(draft.beats, step.target)
    if step.kind == "summarise":
        return ProseRequest("summarise", draft.title, passage=scene_of(draft, step).text)
    if step.kind == "revise":
        return ProseRequest(
            "revise",
            draft.title,
            replace(draft.style, characters=(), notes=""),
            passage="\n".join(filter(None, map(one_line, step.replaces.splitlines()))),
            keyword=_keyword(draft, own) if find_keyword(own.beat.cue, own.sentence.text) else "",
            instruction=step.instruction,
            already_seen=tuple(seen),
        )
    part = own.beat.cue if draft.traits.has_scenes else ""
    if step.kind == "write":
        request = request_at(draft, own.start, own.start, summaries, part)
        after, turned_down = text_after(draft, own.end), filter(None, [*seen, own.sentence.text])
        return replace(request, after=after, stays_in_paragraph=True, already_seen=(*turned_down,))
    return replace(_going_on(draft, step, own, summaries, part), already_seen=tuple(seen))


def scene_of(draft: Draft, step: Step) -> Scene:
    scenes = scenes_of(draft)
    holding = (s for s in scenes if any(slot.sentence.id == step.target for slot in s.slots))
    return next(holding, scenes[0] if scenes else Scene([]))


def _going_on(draft: Draft, step: Step, own: Slot, summaries: Summaries, part: str) -> ProseRequest:
    cursor, text = _cursor(draft, step, own), draft.manuscript.text
    is_scene = step.kind == "scene"
    begun = max(1, cursor - step.written)
    if is_scene:
        begun = slot_of(draft.beats, own.beat.sentences[0].id).start if part else 1
    request = request_at(draft, cursor, begun, summaries, part, is_scene=is_scene)
    if _needs_paragraph(draft, step, cursor) and request.lead_in:
        request = replace(request, lead_in=request.lead_in.rstrip() + "\n")
    is_open = _is_open(request.lead_in)
    wants_keyword = is_open and not find_keyword(own.beat.cue, own.sentence.text)
    request = replace(
        request,
        kind="complete" if is_open else "continue",
        after=text_after(draft, cursor),
        keyword=_keyword(draft, own) if wants_keyword else "",
        stays_in_paragraph=bool(text[cursor:].partition("\n")[0].strip()),
    )
    if not (room := _room(draft, step, own, cursor)):
        return request
    later = draft.beats[draft.beats.index(own.beat) + 1 :]
    has_enough = room.written >= room.least and not is_open
    return replace(
        request,
        words=room.wanted,
        words_left=max(1, room.wanted - room.written),
        next_part="".join(beat.cue for beat in later[:1]) if part else "",
        ends_story=is_scene and not later,
        may_end_with="" if not has_enough else "scene" if is_scene else "paragraph",
    )


def place_answer(draft: Draft, step: Step, answer: Version) -> tuple[list[Offer], list[Step]]:
    """Also returns the step that goes on, if the paragraph or the scene is not yet long enough."""
    if step.kind == "revise":
        return [Offer(step.target, answer, "revised", step.replaces)], []
    if step.rewrites_scene:
        beat, _ = draft.locate(step.target)
        if not answer.text or any(sentence.is_protected for sentence in beat.sentences):
            return [], []
        clear_scene(beat)
        step = replace(step, target=beat.sentences[0].id, replaces="")
    own = slot_of(draft.beats, step.target)
    if own.sentence.text != step.replaces:
        text = (step.replaces[: step.offset].ljust(step.offset) + answer.text).strip()
        begun = Version(step.replaces[: step.offset])
        held = as_written(begun, " ".join(text.split()), answer)
        return [Offer(step.target, held, "held_back")] * bool(answer.text), []
    if not answer.text:
        _close_scene(draft, step, own)
        return [], []
    cursor = _cursor(draft, step, own)
    if own.sentence.locked and cursor <= own.end and not answer.text[0].isspace():
        return [], []
    inserted = _as_inserted(draft, step, cursor, answer.text)
    written = splice(draft, (cursor, cursor), inserted, answer)
    offers = [Offer(sentence.id, sentence.version, "earlier") for sentence in written]
    end = cursor + len(inserted.text.rstrip())
    last = slots_in(layout(draft.beats), cursor, end)[-1]
    following = replace(step, written=step.written + end - cursor)
    room = _room(draft, following, last, end)
    if not room or room.written >= room.most:
        _close_scene(draft, step, last)
        return offers, []
    if step.kind == "continue":
        following = replace(following, target=last.sentence.id, replaces=last.sentence.text)
        return offers, [replace(following, offset=end - last.start)]
    waiting = [slot for slot in _blanks(draft, last) if slot.start >= end]
    blank = waiting[0].sentence if waiting else add_sentence(draft, last.sentence.id)
    return offers, [replace(following, target=blank.id)]


def _cursor(draft: Draft, step: Step, own: Slot) -> int:
    """The white space that it was in may have been deleted since."""
    rest = draft.manuscript.text[own.end :]
    return min(own.start + step.offset, own.end + len(rest) - len(rest.lstrip()))


def _room(draft: Draft, step: Step, own: Slot, cursor: int) -> Room | None:
    if step.kind == "scene":
        return room_of(draft, own.beat, step.words)
    written = word_count(draft.manuscript.text[max(0, cursor - step.written) : cursor])
    return Room.around(written, step.words, _PARAGRAPH_MARGIN * step.words) if step.words else None


def _keyword(draft: Draft, own: Slot) -> str:
    return own.beat.cue if draft.traits.has_keywords and own.beat.cue_source != "sentence" else ""


def _is_open(text: str) -> bool:
    """Whether it stops inside a sentence."""
    line = text.rpartition("\n")[2].strip()
    is_broken_off = line.endswith(('—"', "—”"))
    return bool(line) and (has_open_quote(line[-300:]) or not (is_closed(line) or is_broken_off))


def _needs_paragraph(draft: Draft, step: Step, cursor: int) -> bool:
    text = draft.manuscript
    before, after = text.text[:cursor].rpartition("\n")[2], text.text[cursor:].partition("\n")[0]
    if kind_at(text, cursor) != PROSE:
        return True
    if step.kind == "scene":
        return (
            bool(before.strip())
            and draft.traits.has_scenes
            and not any(draft.locate(step.target)[0].texts)
        )
    is_at_the_end = before.strip() and not after.strip() and not _is_open(before)
    return bool(step.words and not step.written and is_at_the_end)


def _as_inserted(draft: Draft, step: Step, cursor: int, answer: str) -> Styled:
    """With the right space on either side."""
    text = draft.manuscript.text
    before = text[:cursor].rpartition("\n")[2]
    is_apart = not _is_open(before) and changes_speaker(split_sentences(before), answer.strip())
    if _needs_paragraph(draft, step, cursor) or is_apart:
        answer = "\n" + answer.lstrip()
    elif not before.strip():
        answer = answer.lstrip()
    elif before[-1].isspace():
        answer = answer.lstrip(" ")
    return Styled(answer + " " * bool(text[cursor : cursor + 1].strip()))


def _blanks(draft: Draft, own: Slot) -> list[Slot]:
    is_one_scene = not draft.traits.has_scenes
    slots = (slot for slot in layout(draft.beats) if not slot.sentence.text)
    return [slot for slot in slots if is_one_scene or slot.beat is own.beat]


def _close_scene(draft: Draft, step: Step, own: Slot) -> None:
    """It has come to its end, so no place is kept for more."""
    if step.kind == "scene":
        for slot in _blanks(draft, own):
            if any(slot.beat.texts) or not slot.beat.cue:
                remove_sentences(draft, [slot.sentence])
