"""Studies, their stories, and votes imported into them."""

import secrets
import time
import uuid
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any, Literal

import sqlalchemy as sa

from planwrite.store.drafts import Document
from planwrite.store.tables import drafts, imported_votes, judgments, pairs, studies, study_stories
from planwrite.votes import Vote

Status = Literal["preparing", "open", "closed", "imported"]

GUEST = "guest:"
"""A story's writer is this and the guest's id, if it was a guest's draft."""
ERASED_TEXT = "[erased on request]"


@dataclass(frozen=True)
class StudyRecord:
    id: str
    name: str
    status: Status
    link: str
    design: Document
    created_at: float
    launched_at: float | None
    closed_at: float | None
    pairs: int = 0


@dataclass(frozen=True)
class StoryRecord:
    system: str
    title: str
    text: str
    origin: str
    draft_id: str | None = None
    plan: Document | None = None
    """Its `storyline` or `outline`, and for a generated story the `sentences` asked for."""
    writer: str = ""
    details: dict[str, str] | None = None
    """Its file's other columns, or the seed that tells it from the title's other samples."""


class Studies:
    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection

    def create(self, name: str, status: Status, design: Document) -> StudyRecord:
        study = StudyRecord(
            uuid.uuid4().hex, name, status, secrets.token_hex(12), design, time.time(), None, None
        )
        self._connection.execute(studies.insert().values(asdict(study)))
        return study

    def find(self, *, lock: bool = False, **equal_to: str) -> StudyRecord | None:
        """With `lock`, other writers to the study wait until the transaction ends."""
        query = studies.select().filter_by(**equal_to)
        row = self._connection.execute(query.with_for_update() if lock else query).first()
        return StudyRecord(**row._mapping) if row else None

    def newest_first(self) -> list[StudyRecord]:
        rows = self._connection.execute(studies.select().order_by(studies.c.created_at.desc()))
        return [StudyRecord(**row._mapping) for row in rows]

    def update(self, study_id: str, **values: Any) -> None:
        self._connection.execute(studies.update().where(studies.c.id == study_id).values(values))

    def delete(self, study_id: str) -> None:
        self._connection.execute(drafts.delete().where(drafts.c.study_id == study_id))
        self._connection.execute(studies.delete().where(studies.c.id == study_id))

    def add_stories(self, study_id: str, stories: Sequence[StoryRecord]) -> None:
        rows = [{"study_id": study_id, **vars(story)} for story in stories]
        self._connection.execute(study_stories.insert(), rows)

    def stories(self, study_id: str) -> list[StoryRecord]:
        query = sa.select(*(study_stories.c[field.name] for field in fields(StoryRecord)))
        query = query.where(study_stories.c.study_id == study_id).order_by(study_stories.c.id)
        return [StoryRecord(*row) for row in self._connection.execute(query)]

    def unfinished_stories(self, study_id: str) -> dict[str, int]:
        """For each draft in which a story is being written, the story's id."""
        query = sa.select(*study_stories.c["draft_id", "id"]).filter_by(study_id=study_id)
        rows = self._connection.execute(query.where(study_stories.c.draft_id.is_not(None)))
        return {row.draft_id: row.id for row in rows}

    def finish_story(self, story_id: int, draft_id: str, text: str, plan: Document) -> None:
        """Keep the text and the plan, and let go of the draft in which they were written."""
        story = study_stories.update().filter_by(id=story_id)
        self._connection.execute(story.values(text=text, plan=plan, draft_id=None))
        self._connection.execute(drafts.delete().filter_by(id=draft_id))

    def remove_stories(self, study_id: str, **equal_to: str) -> None:
        chosen = [study_stories.c[name] == value for name, value in equal_to.items()]
        condition = sa.and_(study_stories.c.study_id == study_id, *chosen)
        unfinished = sa.select(study_stories.c.draft_id).where(condition)
        self._connection.execute(drafts.delete().where(drafts.c.id.in_(unfinished)))
        self._connection.execute(study_stories.delete().where(condition))

    def erase_writer(self, writer: str) -> None:
        """A launched study keeps the votes on their stories, and shows those pairs no more."""
        theirs = sa.select(study_stories.c.study_id).filter_by(writer=writer).distinct()
        for study_id in self._connection.scalars(theirs).all():
            if (study := self.find(id=study_id, lock=True)) and study.status == "preparing":
                self.remove_stories(study_id, writer=writer)
                continue
            numbers = [n for n, s in enumerate(self.stories(study_id), 1) if s.writer == writer]
            for side in "12":
                erased = pairs.update().filter_by(study_id=study_id)
                erased = erased.where(pairs.c[f"story_{side}"].in_(numbers))
                self._connection.execute(
                    erased.values({f"text_{side}": ERASED_TEXT, "withdrawn": True})
                )
            withdrawn = sa.select(pairs.c.id).filter_by(study_id=study_id, withdrawn=True)
            on_a_page = judgments.delete().filter_by(submitted_at=None)
            self._connection.execute(on_a_page.where(judgments.c.pair_id.in_(withdrawn)))
            self._erase_spent_titles(study_id)
        blank = {"title": ERASED_TEXT, "text": ERASED_TEXT, "plan": None}
        self._connection.execute(study_stories.update().filter_by(writer=writer).values(blank))

    def _erase_spent_titles(self, study_id: str) -> None:
        """A title that only withdrawn pairs have may be the writer's own, so it goes too.

        A number stands in for it, because the statistics group votes by their title.
        """
        own = sa.select(*pairs.c["title", "number", "withdrawn", "story_1", "story_2"])
        rows = self._connection.execute(own.filter_by(study_id=study_id, check_kind="")).all()
        in_use = {row.title for row in rows if not row.withdrawn}
        ids = sa.select(study_stories.c.id).filter_by(study_id=study_id)
        story_ids = self._connection.scalars(ids.order_by(study_stories.c.id)).all()
        stand_ins: dict[str, str] = {}
        for row in (row for row in rows if row.title not in in_use):
            title = stand_ins.setdefault(row.title, f"{ERASED_TEXT} {row.number}")
            pair = pairs.update().filter_by(study_id=study_id, number=row.number)
            theirs = study_stories.c.id.in_(
                [story_ids[row.story_1 - 1], story_ids[row.story_2 - 1]]
            )
            for update in (pair, study_stories.update().where(theirs)):
                self._connection.execute(update.values(title=title))

    def add_votes(self, study_id: str, votes: Sequence[Vote]) -> None:
        rows = [
            {"study_id": study_id, **vote._asdict(), "details": dict(vote.details) or None}
            for vote in votes
        ]
        self._connection.execute(imported_votes.insert(), rows)

    def erase_votes(self, study_id: str, rater: str) -> int:
        erased = imported_votes.delete().filter_by(study_id=study_id, rater=rater)
        return self._connection.execute(erased).rowcount

    def votes(self, study_id: str) -> list[Vote]:
        query = sa.select(*imported_votes.c[Vote._fields])
        query = query.where(imported_votes.c.study_id == study_id).order_by(imported_votes.c.id)
        rows = self._connection.execute(query)
        return [Vote._make([*row, tuple((details or {}).items())]) for *row, details in rows]
