"""The Python API."""

import os
import threading
import warnings
from collections.abc import Sequence

from planwrite import settings
from planwrite.backends import plug_in
from planwrite.backends.registry import describe
from planwrite.drafts.starting import new_draft, new_style
from planwrite.generation.loaded_models import ModelSlot
from planwrite.generation.unattended import (
    load_with_progress,
    write_whole,
)
from planwrite.story import DEFAULT_CREATIVITY, Schema, Story
from planwrite.text.rake import extract_storyline
from planwrite.text.sentences import split_sentences

_slot = ModelSlot()
_one_at_a_time = threading.Lock()


def write(
    title: str,
    *,
    schema: Schema | None = None,
    storyline: str | Sequence[str] | None = None,
    outline: str | Sequence[str] | None = None,
    sentences: int | None = None,
    words: int | None = None,
    model: object = None,
    seed: int | None = None,
    creativity: float = DEFAULT_CREATIVITY,
    tone: str = "",
    characters: str | Sequence[str] = (),
    avoid: str | Sequence[str] = (),
) -> Story:
    """Plan and write a story. The model stays loaded for the next call."""
    with _one_at_a_time:
        draft = new_draft(
            title,
            schema,
            storyline=storyline,
            outline=outline,
            sentences=sentences,
            words=words,
            seed=seed,
            creativity=creativity,
            model=_name_of(model or settings.default_model()),
            style=new_style(tone, characters, avoid),
        )
        backend = describe(draft.model)
        keywords = [beat.cue for beat in draft.beats if draft.traits.has_keywords]
        unknown = [f"This model does not know {k!r}." for k in keywords if backend.lacks_word(k)]
        for message in filter(None, [backend.ignored_settings(draft.style), *unknown]):
            warnings.warn(message, stacklevel=2)
        return write_whole(draft, load_with_progress(_slot, draft.model))


def _name_of(model: object) -> str:
    return os.fspath(model) if isinstance(model, str | os.PathLike) else plug_in.register(model)


def storyline_of(story: str | Sequence[str]) -> list[str]:
    """One RAKE keyword for each sentence of a text, or of a list of sentences. Needs no model."""
    return extract_storyline(split_sentences(story) if isinstance(story, str) else story)
