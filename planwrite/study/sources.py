"""Where a study's stories come from: files, saved drafts, or the model."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from planwrite.backends.description import public_name
from planwrite.backends.registry import describe
from planwrite.drafts import library
from planwrite.drafts.draft import Draft
from planwrite.drafts.starting import DEFAULT_SENTENCES, new_draft, plans_of
from planwrite.errors import PlanWriteError
from planwrite.files import reading
from planwrite.files.stories import USUAL_COLUMNS, read_stories
from planwrite.files.story_tables import Columns
from planwrite.files.titles import TitleRow
from planwrite.store.database import Database
from planwrite.store.drafts import Document
from planwrite.store.studies import GUEST, StoryRecord
from planwrite.story import SCHEMAS, Schema
from planwrite.study.design import check_name
from planwrite.text import limits
from planwrite.text.phrasing import number_of
from planwrite.text.sentences import one_line
from planwrite.text.tokenised import title_key

MAX_STORIES = 50_000
MAX_SAMPLES = 20
_LONGEST_TITLE = 5_000
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


@dataclass(frozen=True)
class Batch:
    """Stories to add to a study."""

    stories: list[StoryRecord]
    draft_for: Callable[[StoryRecord], Draft] | None = None
    """For stories that are still to be written: makes the draft for one."""


def from_file(source: reading.Source, system: str = "", columns: Columns = USUAL_COLUMNS) -> Batch:
    """The system is the one given, or else each row's, or else the file's name."""
    refuse_if_too_long(source)
    rows = read_stories(source, columns)
    named = {row.system.casefold() for row in rows}
    if system and len(named) > 1:
        raise PlanWriteError(f"{source} names several systems itself. Add it without a name.")
    stories = []
    for row in rows:
        try:
            if len(named) > 1 and not row.system:
                raise PlanWriteError("It names no system, and other lines do.")
            name = check_name(system or row.system or Path(source.name).stem, "system")
            limits.check_size(row.title, _LONGEST_TITLE, "title")
            text = checked_text(row.text, "story")
            details = [cell for cells in row.details.items() for cell in cells]
            rest = [row.title, row.model, row.writer, *row.storyline, *row.outline, *details]
            _check_characters("".join(rest))
        except PlanWriteError as error:
            raise PlanWriteError(f"Line {row.line} of {source}: {error}") from error
        origin = f"written by {public_name(row.model)}" if row.model else f"from {source.name}"
        plans = {"storyline": row.storyline, "outline": row.outline}
        plan = {kind: given for kind, given in plans.items() if given}
        kept = row.details | ({"split": row.split} if row.split else {})
        stories.append(
            StoryRecord(name, row.title, text, origin, None, plan or None, row.writer, kept or None)
        )
    return Batch(stories)


def refuse_if_too_long(source: reading.Source) -> None:
    if reading.is_surely_longer(source, MAX_STORIES):
        raise PlanWriteError(
            f"{source} has more than the {MAX_STORIES:,} stories that a study can hold. Use fewer."
        )


def checked_text(text: str, what: str) -> str:
    _check_characters(limits.check_size(text, limits.MAX_PASTE, what))
    return text.replace("\r\n", "\n")


def _check_characters(text: str) -> None:
    if _NOT_TEXT.search(text):
        raise PlanWriteError("It holds characters that are not text. Remove them.")


def from_files(named_files: Sequence[tuple[Path, str, Columns]]) -> list[Batch]:
    """If several files' systems would be named after one model, each is named after its file."""
    batches = [from_file(*each) for each in named_files]
    models = [
        "" if system else _named_after_model(batch)
        for batch, (_, system, _) in zip(batches, named_files, strict=True)
    ]
    return [
        from_file(path, path.stem, columns) if model and models.count(model) > 1 else batch
        for (path, _, columns), batch, model in zip(named_files, batches, models, strict=True)
    ]


def _named_after_model(batch: Batch) -> str:
    """The model's name if that is what all the stories' system is called, or else ""."""
    name = batch.stories[0].system
    is_model = all((s.system, s.origin) == (name, f"written by {name}") for s in batch.stories)
    return name if is_model else ""


def from_drafts(system: str, drafts: Sequence[Draft]) -> Batch:
    system = check_name(system, "system")
    if not drafts:
        raise PlanWriteError("No draft is chosen. Choose at least one.")
    origin = "written in PlanWrite"
    stories = [StoryRecord(system, d.title, text_of(d), origin, plan=plan_of(d)) for d in drafts]
    for draft in drafts:
        if not _is_finished(draft):
            raise PlanWriteError(
                f"The draft {draft.title!r} has unwritten sentences. Finish it, or leave it out."
            )
    return Batch(stories)


def from_guests(database: Database, system: str, query: str = "") -> Batch:
    """Every guest's finished drafts that match the search. Each guest is a writer."""
    with database.transaction(reading=True) as transaction:
        guests = transaction.guests.oldest_first()
    found = [
        (GUEST + guest.id, entry.draft)
        for guest in guests
        for entry in library.search(database, query, guest.id, size=limits.MAX_GUEST_DRAFTS)[0]
    ]
    if not (finished := [(writer, draft) for writer, draft in found if _is_finished(draft)]):
        matching = f" that matches {query!r}" * bool(query.strip())
        raise PlanWriteError(f"No guest has a finished draft{matching}. Let them write first.")
    writers, drafts = zip(*finished, strict=True)
    origin = "co-written in PlanWrite"
    if unfinished := len(found) - len(finished):
        origin += f", less {number_of(unfinished, 'unfinished draft')}"
    stories = zip(from_drafts(system, drafts).stories, writers, strict=True)
    return Batch([replace(story, origin=origin, writer=writer) for story, writer in stories])


def _is_finished(draft: Draft) -> bool:
    has_gaps = any(beat.cue and not all(beat.texts) for beat in draft.beats)
    return bool(draft.paragraphs) and not has_gaps


def to_generate(
    system: str,
    schema: Schema | None,
    titles: Sequence[TitleRow],
    *,
    model: str = "",
    sentences: int = DEFAULT_SENTENCES,
    seed: int = 1,
    samples: int = 1,
) -> Batch:
    """A checkpoint needs no schema, and is named after its system. Samples take seeds in turn."""
    if not 1 <= samples <= MAX_SAMPLES:
        raise PlanWriteError(f"Set the samples a title to a number from 1 to {MAX_SAMPLES}.")
    backend = describe(model)
    if backend.fault:
        raise PlanWriteError(backend.fault)
    # The app, which may finish these stories, can have another working folder.
    model, schema = backend.name, schema or backend.schemas[0]
    system = check_name(system or backend.system or schema, "system")
    rows: dict[str, TitleRow] = {}
    for row in titles:
        rows.setdefault(title_key(row.title), row)
    if not rows:
        raise PlanWriteError("There are no titles to write for. Give some, or add stories first.")
    start = partial(new_draft, schema=schema, sentences=sentences, seed=seed, model=model)
    start("Any")  # So that a fault in the options is not blamed on a title.

    def draft_for(story: StoryRecord) -> Draft:
        title, own_seed = story.title, int((story.details or {}).get("seed", seed))
        storyline, outline = plans_of(rows[title_key(title)], schema, model)
        try:
            return start(title, storyline=storyline, outline=outline, seed=own_seed)
        except PlanWriteError as error:
            raise PlanWriteError(f"Title {title[:40]!r}: {error}") from error

    seeds = f"seeds {seed} to {seed + samples - 1}" if samples > 1 else f"seed {seed}"
    origin = f"written by {public_name(model)} with the {schema} schema and {seeds}"
    origin += f": {backend.methods[schema]}" if schema in backend.methods else ""
    own_seeds = [{"seed": str(seed + n)} if samples > 1 else None for n in range(samples)]
    stories = [
        StoryRecord(system, one_line(row.title), "", origin, details=details)
        for row in rows.values()
        for details in own_seeds
    ]
    return Batch(stories, draft_for)


def read_recipe(recipe: str) -> tuple[Any, str]:
    """The schema and model of `SCHEMA[:MODEL]`, or of a model that needs no schema."""
    schema, _, model = recipe.partition(":")
    is_system = bool(recipe and describe(recipe).system)
    if recipe in SCHEMAS and is_system:
        raise PlanWriteError(
            f"{recipe} is both a schema and a checkpoint in this folder. "
            f"Write ./{recipe} for the checkpoint, or {recipe}: for the schema."
        )
    return (None, recipe) if is_system and schema not in SCHEMAS else (schema, model)


def plan_of(draft: Draft) -> Document | None:
    cues = [beat.cue for beat in draft.beats]
    return {draft.traits.plan: cues} if draft.traits.plan and any(cues) else None


def text_of(draft: Draft) -> str:
    return "\n\n".join(draft.paragraphs)
