"""Where a study's stories come from: files, saved drafts, or the model."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from planwrite import settings
from planwrite.corpus import files
from planwrite.corpus.stories import read_stories
from planwrite.corpus.titles import TitleRow
from planwrite.errors import PlanWriteError
from planwrite.store.studies import StoryRecord
from planwrite.story import KEYWORD_SCHEMAS, Schema
from planwrite.study.design import check_name
from planwrite.text import limits
from planwrite.text.tokenised import title_key
from planwrite.writing.draft import Draft
from planwrite.writing.export import paragraphs
from planwrite.writing.model_traits import checkpoint_of
from planwrite.writing.starting import DEFAULT_SENTENCES, new_draft

_LONGEST_TITLE = 5_000
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


@dataclass(frozen=True)
class Batch:
    """Stories to add to a study. One with a draft is still to be written."""

    stories: list[StoryRecord]
    drafts: list[Draft] = field(default_factory=list)


def from_file(source: files.Source, system: str = "") -> Batch:
    """The system is the one given, or else each row's, or else the file's name."""
    rows = read_stories(source)
    named = {row.system.casefold() for row in rows}
    if system and len(named) > 1:
        raise PlanWriteError(f"{source} names several systems itself. Add it without a name.")
    spellings: dict[str, str] = {}
    stories = []
    for row in rows:
        try:
            if len(named) > 1 and not row.system:
                raise PlanWriteError("It names no system, and other lines do.")
            name = check_name(system or row.system or Path(source.name).stem, "system")
            limits.check_size(row.title, _LONGEST_TITLE, "title")
            text = limits.check_size(row.text, limits.MAX_PASTE, "story").replace("\r\n", "\n")
            if _NOT_TEXT.search(text + row.title + row.model):
                raise PlanWriteError("It holds characters that are not text. Remove them.")
        except PlanWriteError as error:
            raise PlanWriteError(f"Line {row.line} of {source}: {error}") from error
        origin = f"written by {row.model}" if row.model else f"from {source.name}"
        name = spellings.setdefault(name.casefold(), name)
        stories.append(StoryRecord(name, row.title, text, origin))
    return Batch(stories)


def from_drafts(system: str, drafts: Sequence[Draft]) -> Batch:
    system = check_name(system, "system")
    if not drafts:
        raise PlanWriteError("No draft is chosen. Choose at least one.")
    stories = [StoryRecord(system, d.title, text_of(d), "written in PlanWrite") for d in drafts]
    for draft in drafts:
        if not draft.is_written:
            raise PlanWriteError(
                f"The draft {draft.title!r} has unwritten sentences. Finish it, or leave it out."
            )
    return Batch(stories)


def to_generate(
    system: str,
    schema: Schema | None,
    titles: Sequence[TitleRow],
    most: int | None = None,
    *,
    model: str = "",
    sentences: int = DEFAULT_SENTENCES,
    seed: int = 1,
) -> Batch:
    """A checkpoint needs no schema, and is named after its system."""
    model = model or settings.default_model()
    if checkpoint := checkpoint_of(model):
        # The app, which may finish these stories, can have another working folder.
        model, schema = str(checkpoint.folder), schema or checkpoint.schema
    schema = schema or "static"
    system = check_name(system or (checkpoint.system if checkpoint else schema), "system")
    limits.check_length(sentences)
    drafts: dict[str, Draft] = {}
    for row in titles:
        if most and len(drafts) == most:
            break
        try:
            draft = new_draft(
                row.title,
                schema,
                storyline=row.storyline if schema in KEYWORD_SCHEMAS else None,
                outline=row.outline if schema == "outline" else None,
                sentences=sentences,
                seed=seed,
                model=model,
            )
        except PlanWriteError as error:
            raise PlanWriteError(f"Title {row.title[:40]!r}: {error}") from error
        drafts.setdefault(title_key(row.title), draft)
    if not drafts:
        raise PlanWriteError("There are no titles to write for. Give some, or add stories first.")
    origin = f"written by {model} with the {schema} schema and seed {seed}"
    return Batch(
        [StoryRecord(system, d.title, "", origin) for d in drafts.values()], [*drafts.values()]
    )


def text_of(draft: Draft) -> str:
    return "\n\n".join(paragraphs(draft))
