"""A draft as text, Markdown or JSON."""

import json
import re
from collections import Counter
from collections.abc import Callable

from planwrite.text.words import words
from planwrite.writing.draft import Draft

FORMAT_VERSION = 1

_MARKUP = re.compile(r"[\\`*_\[\]<>$#|~&]|^[-+=]|(?<=\d)[.)](?= |$)|:(?=[\w+/-])")


def paragraphs(draft: Draft) -> list[str]:
    groups = [[sentence.text for sentence in beat.sentences] for beat in draft.beats]
    if draft.schema != "outline":
        groups = [[text for group in groups for text in group]]
    return [" ".join(filter(None, group)) for group in groups if any(group)]


def as_text(draft: Draft) -> str:
    return "\n\n".join([draft.title, *paragraphs(draft)]) + "\n"


def as_markdown(draft: Draft) -> str:
    cues = [_escape(beat.cue) for beat in draft.beats if beat.cue]
    blocks = [f"# {_escape(draft.title)}", *map(_escape, paragraphs(draft))]
    if cues and draft.has_keywords:
        blocks += ["## Storyline", " → ".join(cues)]
    elif cues:
        blocks += ["## Outline", "\n".join(f"{n}. {cue}" for n, cue in enumerate(cues, 1))]
    return "\n\n".join(blocks) + "\n"


def as_json(draft: Draft) -> str:
    versions = [sentence.version for _, sentence in draft.slots]
    models = Counter(v.model for v in versions if v.author != "person")
    document = {
        "format_version": FORMAT_VERSION,
        **draft.to_story(max(models, key=models.__getitem__, default="")).to_dict(),
        "authors": [version.author if version.text else None for version in versions],
        "locked": [sentence.locked for _, sentence in draft.slots],
    }
    return json.dumps(document, ensure_ascii=False, indent=2) + "\n"


FORMATS: dict[str, tuple[str, Callable[[Draft], str]]] = {
    "txt": ("text/plain", as_text),
    "md": ("text/markdown", as_markdown),
    "json": ("application/json", as_json),
}


def file_name(draft: Draft, extension: str) -> str:
    return f"{'-'.join(words(draft.title))[:60] or 'story'}.{extension}"


def _escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)
