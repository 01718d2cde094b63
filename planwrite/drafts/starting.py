"""Make a new draft from what a writer types: a title, a style, a plan and a length."""

import re
import secrets
from collections.abc import Sequence

from planwrite.backends.description import Backend
from planwrite.backends.registry import describe
from planwrite.drafts.draft import Draft
from planwrite.errors import PlanWriteError
from planwrite.files.titles import TitleRow
from planwrite.story import (
    DEFAULT_CREATIVITY,
    SCHEMAS,
    Beat,
    Schema,
    SchemaTraits,
    Sentence,
    Style,
)
from planwrite.text import limits
from planwrite.text.sentences import one_line, split_sentences
from planwrite.text.words import cased_words

DEFAULT_SENTENCES = 5
DEFAULT_OUTLINE_SENTENCES = 20
_WORDS_A_PART = 125
_MOST_PLANNED = 24

Plan = str | Sequence[str] | None


def random_seed() -> int:
    return secrets.randbelow(1_000_000)


def new_draft(
    title: str,
    schema: Schema | None = None,
    *,
    storyline: Plan = None,
    outline: Plan = None,
    sentences: int | None = None,
    words: int | None = None,
    seed: int | None = None,
    creativity: float = DEFAULT_CREATIVITY,
    model: str = "",
    style: Style = Style(),
) -> Draft:
    title = limits.check_title(title)
    seed = random_seed() if seed is None else seed
    limits.check_sampling(seed, creativity)
    keywords, parts = _keywords(storyline), _outline_parts(outline)
    model = limits.check_model_name(model)
    backend = describe(model)
    is_outlined = (parts or (words and not keywords)) and "outline" in backend.schemas
    schema = schema or ("outline" if is_outlined else backend.schemas[0])
    if schema not in SCHEMAS:
        raise PlanWriteError(f"There is no schema {schema!r}. Use one of {', '.join(SCHEMAS)}.")
    backend.check_schema(schema)
    if keywords and parts:
        raise PlanWriteError("A story has one plan. Give a storyline or an outline, not both.")
    given = "storyline" if keywords else "outline" if parts else None
    if given and given != SCHEMAS[schema].plan:
        fitting = [own for own in backend.schemas if SCHEMAS[own].plan == given]
        remedy = f"Use {' or '.join(fitting)}" if fitting else "Leave it out, or use another model"
        raise PlanWriteError(f"The {schema} schema follows no {given}. {remedy}.")
    if sentences is not None:
        limits.check_length(sentences)
    if words is not None:
        if sentences is not None:
            raise PlanWriteError("Give the length in words or in sentences, not both.")
        backend.check_composes("write to a length in words")
        beats = _beats_for_words(parts, limits.check_words(words), SCHEMAS[schema])
    elif SCHEMAS[schema].has_scenes:
        beats = _outline_beats(parts, sentences, backend)
    else:
        length = limits.check_length(len(keywords) or sentences or _usual_length(backend))
        beats = [
            Beat(keyword, sentences=[Sentence(lead=" " if keyword else "")])
            for keyword in keywords or [""] * length
        ]
    return Draft(title, schema, beats, seed, creativity, model, style, words=words or 0)


def unwritten_scene(cue: str, sentences: int) -> Beat:
    return Beat(cue, sentences=[Sentence(lead="" if n else "\n") for n in range(sentences)])


def _beats_for_words(parts: list[str], words: int, traits: SchemaTraits) -> list[Beat]:
    if traits.has_keywords:
        raise PlanWriteError(
            "A story of keywords has one sentence for each, so it takes no length in words. "
            "Use an outline, or no plan."
        )
    if not traits.has_scenes:
        return [Beat()]
    if len(parts) > min(words // limits.FEWEST_WORDS, limits.MAX_SENTENCES):
        raise PlanWriteError(
            f"The outline has {len(parts)} sentences, which is too many for {words:,} words. "
            "Ask for a longer story, or shorten the outline."
        )
    count = min(max(3, round(words / _WORDS_A_PART)), words // limits.FEWEST_WORDS, _MOST_PLANNED)
    return [unwritten_scene(part, 1) for part in parts or [""] * count]


def plans_of(row: TitleRow, schema: Schema | None, model: str) -> tuple[Plan, Plan]:
    """The row's storyline and outline, if they can be followed: one file serves every schema."""
    followed = {SCHEMAS[own].plan for own in describe(model).schemas if schema in (None, own)}
    return (
        row.storyline if "storyline" in followed else "",
        row.outline if "outline" in followed else "",
    )


def _usual_length(backend: Backend) -> int:
    return min(backend.usual_sentences or DEFAULT_SENTENCES, limits.MAX_SENTENCES)


def _keywords(storyline: Plan) -> list[str]:
    if isinstance(storyline, str):
        storyline = re.split(r"[;\n→]|->|,(?!(?<=\d,)\d{3}\b)", storyline)
    return list(filter(None, map(limits.check_keyword, storyline or [])))


def _outline_parts(outline: Plan) -> list[str]:
    if isinstance(outline, str):
        limits.check_size(outline, limits.MAX_PASTE, "outline")
        lines = [re.sub(r"^\s*(\d{1,2}[.)]|[-*•])\s+", "", line) for line in outline.splitlines()]
        outline = split_sentences("\n\n".join(lines))
    return list(filter(None, map(limits.check_sentence, outline or [])))


def _outline_beats(parts: list[str], sentences: int | None, backend: Backend) -> list[Beat]:
    if len(parts) > limits.MAX_SENTENCES:
        raise PlanWriteError(
            f"The outline has {len(parts)} sentences. Give at most {limits.MAX_SENTENCES}."
        )
    scene = backend.sentences_per_scene
    unplanned = (
        max(_usual_length(backend), 3) if backend.usual_sentences else DEFAULT_OUTLINE_SENTENCES
    )
    usual = min(len(parts) * round(scene), limits.MAX_SENTENCES)
    total = limits.check_length(sentences or max(usual, len(parts)) or unplanned)
    if total < len(parts):
        raise PlanWriteError(
            f"The outline has {len(parts)} sentences and the story only {total}. "
            "Ask for a longer story, or shorten the outline."
        )
    parts = parts or [""] * min(total, max(3, round(total / scene)))
    each, extra = divmod(total, len(parts))
    return [unwritten_scene(part, each + (index < extra)) for index, part in enumerate(parts)]


_LINKS = ("and", "de", "del", "da", "di", "du", "la", "le", "van", "von", "der", "bin")


def new_style(
    tone: str = "",
    characters: str | Sequence[str] = (),
    avoid: str | Sequence[str] = (),
    premise: str = "",
    notes: str = "",
    point_of_view: str = "",
    tense: str = "",
) -> Style:
    # A comma may begin a description, so it parts characters only in a list of bare names.
    names_only = isinstance(characters, str) and _is_names_only(characters[:2000])
    separator = r",|\band\b" if names_only else r"[;\n]"
    cast = _items(characters, separator, limits.MAX_CHARACTERS, "characters")
    avoided = _items(avoid, r"[,;\n]", limits.MAX_AVOIDED, "words to avoid")
    return Style(
        one_line(limits.check_size(tone, limits.MAX_TONE, "tone")),
        tuple(limits.check_size(entry, limits.MAX_CHARACTER, "character") for entry in cast),
        tuple(limits.check_size(entry, limits.MAX_KEYWORD, "word to avoid") for entry in avoided),
        one_line(limits.check_size(premise, limits.MAX_TITLE, "premise")),
        "\n".join(map(one_line, limits.check_size(notes, limits.MAX_NOTES, "notes").splitlines())),
        one_line(limits.check_size(point_of_view, limits.MAX_TONE, "point of view")),
        one_line(limits.check_size(tense, limits.MAX_TONE, "tense")),
    )


def _is_names_only(text: str) -> bool:
    is_bare = not re.search(r"[;:(\n]|['’]s\b", text.strip())
    return is_bare and all(word != word.lower() or word in _LINKS for word in cased_words(text))


def _items(given: str | Sequence[str], separator: str, most: int, what: str) -> list[str]:
    if isinstance(given, str):
        typed = re.split(separator, limits.check_size(given, limits.MAX_PASTE, f"list of {what}"))
        given = [one_line(item).strip(' "“”.') for item in typed]
    trimmed = map(one_line, given)
    items = list(dict.fromkeys(item for item in trimmed if any(map(str.isalnum, item))))
    if len(items) > most:
        raise PlanWriteError(f"There are {len(items)} {what}. Give {most} or fewer.")
    return items
