"""A draft as a file. Unless more is asked for, that is the title and the story alone."""

import json
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from itertools import groupby

from planwrite.backends.description import public_name
from planwrite.drafts.authorship import by_person
from planwrite.drafts.card import card_of
from planwrite.drafts.draft import Draft
from planwrite.drafts.manuscript import body_of, fair_copy, without_blanks
from planwrite.drafts.stored_draft import StoredDraft
from planwrite.errors import PlanWriteError
from planwrite.store.database import Database
from planwrite.store.suggestions import Suggestion
from planwrite.story import Sentence
from planwrite.text.escaping import escape_markdown, html_page
from planwrite.text.phrasing import listed
from planwrite.text.rich_text import to_markdown
from planwrite.text.styled import PROSE, Styled, as_plain_text

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Export:
    draft: Draft
    with_plan: bool = False
    with_authors: bool = False
    suggestions: Sequence[Suggestion] = ()

    def as_text(self) -> str:
        told = (as_plain_text(kind, content) for kind, content in self._paragraphs())
        return "\n\n".join([self.draft.title, *told]) + "\n"

    def as_markdown(self) -> str:
        told = (to_markdown(kind, content) for kind, content in self._paragraphs())
        return "\n\n".join([f"# {escape_markdown(self.draft.title)}", *told]) + "\n"

    def as_word(self) -> bytes:
        from planwrite.files.word import as_word

        return as_word(self.draft.title, self._paragraphs())

    def as_html(self) -> str:
        models = self._models() if self.with_authors else ""
        is_shared = bool(models) and any(sentence.is_typed for _, sentence in self.draft.slots)
        card = card_of(self.draft, with_plan=self.with_plan)
        return html_page("story", self.draft.title, card=card, models=models, is_shared=is_shared)

    def as_json(self) -> str:
        draft, style = self.draft, self.draft.style
        versions = [sentence.version for _, sentence in draft.slots]
        models = Counter(v.model for v in versions if v.author != "person")
        model = max(models, key=models.__getitem__, default="")
        document = {
            "format_version": FORMAT_VERSION,
            **draft.to_story(model).to_dict(),
            "model": public_name(model),
            "authors": [version.author if version.text else None for version in versions],
            "locked": [sentence.locked for _, sentence in draft.slots],
            **{key: getattr(style, key) for key in ("premise", "notes", "point_of_view", "tense")},
            "suggestions": list(map(_logged, self.suggestions)),
        }
        return json.dumps(document, ensure_ascii=False, indent=2) + "\n"

    def _paragraphs(self) -> list[tuple[str, Styled]]:
        draft = self.draft
        is_marked = self.with_authors and self._models()
        told = fair_copy(without_blanks(draft.beats, _bracketed) if is_marked else draft.clean_text)
        if is_marked:
            told.append((PROSE, Styled(f"Words in ⟦ ⟧ were written by {self._models()}.")))
        cues = [beat.cue for beat in draft.beats if beat.cue and self.with_plan]
        if cues and draft.traits.has_keywords:
            told += [("2", Styled("Storyline")), (PROSE, Styled(" → ".join(cues)))]
        elif cues:
            told.append(("2", Styled("Outline")))
            told += [(PROSE, Styled(f"({n}) {cue}")) for n, cue in enumerate(cues, 1)]
        return told

    def _models(self) -> str:
        versions = (sentence.version for _, sentence in self.draft.slots if sentence.text)
        names = [public_name(version.model) for version in versions if version.author != "person"]
        return listed(names) if names else ""


FORMATS: dict[str, Callable[[Export], str | bytes]] = {
    "txt": Export.as_text,
    "md": Export.as_markdown,
    "docx": Export.as_word,
    "html": Export.as_html,
    "json": Export.as_json,
}


def exported(
    database: Database, draft_id: str, extension: str, *, plan: bool = False, authors: bool = False
) -> tuple[str, bytes]:
    """A name for the file, and its content."""
    if extension not in FORMATS:
        raise PlanWriteError(f"A draft can be exported as {listed(f'.{e}' for e in FORMATS)}.")
    with database.transaction(reading=True) as transaction:
        draft = StoredDraft(transaction, transaction.drafts.get(draft_id)).draft
        log = transaction.suggestions.of_draft(draft_id)
    content = FORMATS[extension](Export(draft, plan, authors, log))
    return file_name(draft, extension), content.encode() if isinstance(content, str) else content


def _bracketed(sentence: Sentence) -> Styled:
    body, pieces, done = body_of(sentence), [], 0
    for is_typed, same in groupby(by_person(sentence.version)):
        run = body[done : (done := done + len(list(same)))]
        if not is_typed and any(map(str.isalnum, run.text)):
            start, end = len(run) - len(run.text.lstrip()), len(run.text.rstrip())
            run = run[:start] + Styled("⟦") + run[start:end] + Styled("⟧") + run[end:]
        pieces.append(run)
    return Styled.join(pieces)


def _logged(suggestion: Suggestion) -> dict[str, object]:
    times = {"shown_at": suggestion.shown_at, "answered_at": suggestion.answered_at}
    return asdict(suggestion) | {
        "model": public_name(suggestion.model),
        **{key: at and datetime.fromtimestamp(at, UTC).isoformat() for key, at in times.items()},
    }


def file_name(draft: Draft, extension: str) -> str:
    return f"{file_stem(draft.title) or 'story'}.{extension}"


def file_stem(title: str) -> str:
    """Its words, joined by hyphens. Many scripts write their vowels as marks on a letter."""
    kept = " "
    for character in unicodedata.normalize("NFC", title.lower()):
        kind = unicodedata.category(character)
        if kind[0] in "LN" or (kind[0] == "M" and kept[-1] != " "):
            kept += character
        elif character not in "'’" and kind != "Cf":
            kept += " "
    return "-".join(kept.split())[:60].rstrip("-")
