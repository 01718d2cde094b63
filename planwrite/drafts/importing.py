"""Make a draft of a story that is already written, and find a plan in it."""

from pathlib import Path
from typing import Literal

from planwrite.backends.registry import describe
from planwrite.drafts.arranging import keep
from planwrite.drafts.draft import Draft
from planwrite.drafts.manuscript import layout
from planwrite.drafts.retyping import retype
from planwrite.drafts.scenes import follows_break, scenes_of
from planwrite.drafts.starting import random_seed
from planwrite.errors import PlanWriteError
from planwrite.files.manuscripts import from_plain_text, read_manuscript
from planwrite.files.reading import Source
from planwrite.story import SCHEMAS, Beat
from planwrite.text import limits
from planwrite.text.outlines import OutlineKind, central_sentences, scenes
from planwrite.text.rake import extract_storyline
from planwrite.text.sentences import one_line
from planwrite.text.styled import Styled

PastedPlan = Literal["none", "storyline", "abstract", "keywords"]


def pasted_draft(title: str, text: str, plan: PastedPlan = "storyline", model: str = "") -> Draft:
    manuscript = from_plain_text(limits.check_size(text, limits.MAX_TEXT, "story"))
    return _draft_of(title, manuscript, plan, model)


def imported_draft(
    source: Source, title: str = "", plan: PastedPlan = "none", model: str = ""
) -> Draft:
    """The title is the one given, or else the file's own, or else its name."""
    own_title, manuscript = read_manuscript(source, title)
    return _draft_of(title.strip() or own_title or Path(source.name).stem, manuscript, plan, model)


def _draft_of(title: str, manuscript: Styled, plan: PastedPlan, model: str) -> Draft:
    if not manuscript.text.strip():
        raise PlanWriteError("The story is empty. Give at least one sentence.")
    backend = describe(model)
    plan = backend.outline_kind or plan
    is_outlined = plan != "storyline" and "outline" in backend.schemas
    draft = Draft(limits.check_title(title), "direct", [Beat()], random_seed(), model=model)
    retype(draft, manuscript)
    draft.schema = "outline" if is_outlined else backend.schemas[0]
    if SCHEMAS[draft.schema].has_keywords:
        _find_storyline(draft)
    elif plan == "none":
        _cut_at_breaks(draft)
    elif is_outlined and plan != "storyline":
        _find_outline(draft, plan)
    for beat, sentence in draft.slots:
        keep(beat, sentence)
    return draft


def _find_storyline(draft: Draft) -> None:
    if draft.is_long:
        raise PlanWriteError(
            f"Keywords suit a story of up to {limits.MAX_SENTENCES} sentences, and this one has "
            f"{len(draft.slots):,}. Open it as it is, or find its outline."
        )
    keywords = extract_storyline([sentence.text for _, sentence in draft.slots])
    for beat, keyword in zip(draft.beats, keywords, strict=True):
        beat.cue, beat.cue_source = keyword, "sentence"


def _cut_at_breaks(draft: Draft) -> None:
    parts: list[Beat] = []
    for slot in layout(draft.beats):
        is_only_a_heading = parts and len(parts[-1].sentences) == 1
        if not parts or (follows_break(slot) and not is_only_a_heading):
            parts.append(Beat(sentences=[]))
        parts[-1].sentences.append(slot.sentence)
    draft.beats = parts


def _find_outline(draft: Draft, kind: OutlineKind) -> None:
    """A long story gets one sentence for each scene."""
    sentences = [sentence for _, sentence in draft.slots]
    if draft.is_long:
        draft.beats = [Beat(sentences=sentences)]
        told = [[slot.sentence.text for slot in scene.slots] for scene in scenes_of(draft)]
        sizes = [(max((s[n] for n in central_sentences(s)), key=len), len(s)) for s in told]
    else:
        sizes = [(cue, len(told)) for cue, told in scenes(kind, [s.text for s in sentences])]
    rest = iter(sentences)
    draft.beats = [
        Beat(one_line(cue)[: limits.MAX_SENTENCE], "sentence", [next(rest) for _ in range(size)])
        for cue, size in sizes
    ]
