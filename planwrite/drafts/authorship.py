"""Who wrote a sentence, and which of its words."""

from dataclasses import replace

from planwrite.story import Version
from planwrite.text.differences import changes, unchanged
from planwrite.text.sentences import one_line
from planwrite.text.words import content_words, similarity

_STILL_THE_MODELS = 0.35


def is_akin(old: str, new: str) -> bool:
    return bool(old) and similarity(old, new) >= _STILL_THE_MODELS


def as_typed(old: Version, text: str) -> Version:
    """The version after a person's edit. It remembers the model's text, which may come back."""
    typed = replace(old, text=text, missed=False)
    if old.model_text and text == old.model_text:
        return replace(typed, author="model")
    return replace(typed, author="edited" if is_akin(old.model_text, text) else "person")


def as_written(old: Version, text: str, answer: Version) -> Version:
    """The version after the model has finished or revised it, as part of that answer."""
    mine, kept = by_person(old), [False] * len(text)
    for start, new_start, size in unchanged(changes(old.text, text), len(old.text)):
        kept[new_start : new_start + size] = mine[start : start + size]
    persons = "".join(
        letter if is_kept else " " for letter, is_kept in zip(text, kept, strict=True)
    )
    # In a revision, a few small words are the same only by chance.
    if not (content_words(persons) or (any(mine) and text.startswith(old.text))):
        return replace(answer, text=text, model_text=text, author="model")
    rest = (" " if is_kept else letter for letter, is_kept in zip(text, kept, strict=True))
    return replace(answer, text=text, model_text=one_line("".join(rest)), author="edited")


def by_person(version: Version) -> list[bool]:
    """For each character, whether a person wrote its word."""
    typed = [version.author != "model"] * len(version.text)
    if version.author == "edited":
        model_text = version.model_text
        for _, start, size in unchanged(changes(model_text, version.text), len(model_text)):
            typed[start : start + size] = [False] * size
    return typed
