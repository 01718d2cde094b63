"""Rename a character everywhere in a draft, so that nothing is left out of date."""

import re
from dataclasses import replace

from planwrite.drafts.draft import Draft
from planwrite.drafts.manuscript import body_of, lead_of, set_text
from planwrite.errors import PlanWriteError
from planwrite.text import limits
from planwrite.text.forms import uses_of
from planwrite.text.names import is_common
from planwrite.text.styled import Styled


def rename(draft: Draft, old: str, new: str) -> None:
    """Locked sentences change too. The name stays wherever it is only a common word."""
    old, new = limits.check_keyword(old), limits.check_keyword(new)
    if not (old and new):
        raise PlanWriteError("Give the name as it is now, and the new one.")
    old = old.title() if old.islower() and not _is_written(draft, old) else old
    before = draft.to_document()

    def renamed(text: str) -> str:
        return _renamed(Styled(text), old, new).text

    def renamed_entry(text: str) -> str:
        """An entry in a list is no sentence, so the capital of its first word counts."""
        if text == old.lower() and not is_common(old):
            return new
        return renamed(f"with {text}").removeprefix("with ")

    cue = renamed_entry if draft.traits.has_keywords else renamed
    for beat in draft.beats:
        beat.cue, beat.idea = cue(beat.cue), renamed(beat.idea)
        for sentence in beat.sentences:
            version, body = sentence.version, _renamed(body_of(sentence), old, new)
            sentence.version = replace(
                version,
                written_for=cue(version.written_for),
                model_text=renamed(version.model_text),
            )
            sentence.summary = renamed(sentence.summary)
            set_text(sentence, lead_of(sentence), body)
    style = draft.style
    draft.title, draft.imagined = renamed(draft.title), tuple(map(renamed, draft.imagined))
    draft.style = replace(
        style,
        characters=tuple(map(renamed_entry, style.characters)),
        premise=renamed(style.premise),
        notes=renamed(style.notes),
        point_of_view=renamed_entry(style.point_of_view),
    )
    if draft.to_document() == before:
        raise PlanWriteError(f"Nobody in this story is called {old}. Check the spelling.")
    limits.check_size(draft.manuscript.text, limits.MAX_TEXT, "story")


def _is_written(draft: Draft, name: str) -> bool:
    """Whether the story has it in small letters only, as it might "the captain"."""
    text = draft.manuscript.text
    return name in text and not re.search(rf"\b{re.escape(name.title())}\b", text)


def _renamed(text: Styled, old: str, new: str) -> Styled:
    for use in reversed(list(uses_of(old, text.text))):
        if use[0].casefold().replace("’", "'") == old.casefold().replace("’", "'"):
            name = new.upper() if use[0].isupper() and not old.isupper() else new
            name = name[0].upper() + name[1:] if use[0][0].isupper() else name
            look = text.looks[use.start()]
            text = text[: use.start()] + Styled(name, look * len(name)) + text[use.end() :]
    return text
