"""A study's generated stories are hidden drafts, which the worker writes when no person waits."""

from dataclasses import dataclass

from planwrite.store.database import Database
from planwrite.study.stored import StoredStudy, open_study
from planwrite.writing.draft import Draft
from planwrite.writing.schemas import steps_for
from planwrite.writing.stored import StoredDraft


@dataclass(frozen=True)
class Backlog:
    waiting: int
    errors: list[str]
    """One for each story that failed."""


def queue_story(study: StoredStudy, draft: Draft) -> str:
    stored = StoredDraft.create(study.transaction, draft, None, study_id=study.id)
    stored.queue(steps_for(draft, "finish"), background=True)
    return stored.id


def backlog(database: Database, study_id: str) -> Backlog:
    with database.transaction(reading=True) as transaction:
        return _backlog(transaction.jobs.of_study(study_id))


def collect(study: StoredStudy) -> Backlog:
    """Move the finished stories out of their drafts and into the study."""
    transaction = study.transaction
    unfinished = transaction.jobs.of_study(study.id)
    for story in transaction.studies.stories(study.id):
        if story.draft_id and story.draft_id not in unfinished:
            draft = Draft.from_document(transaction.drafts.get(story.draft_id).document)
            # With no paragraphs: only the outline schema has them, which would give it away.
            transaction.studies.finish_story(study.id, story.draft_id, draft.to_story("").text)
    return _backlog(unfinished)


def retry_failed(database: Database, study_id: str) -> None:
    with open_study(database, study_id) as study:
        for draft_id, error in study.transaction.jobs.of_study(study_id).items():
            if error:
                study.transaction.jobs.retry(draft_id)


def _backlog(unfinished: dict[str, str | None]) -> Backlog:
    errors = [error for error in unfinished.values() if error]
    return Backlog(len(unfinished) - len(errors), errors)
