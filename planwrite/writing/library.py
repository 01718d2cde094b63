"""The collection of drafts."""

from dataclasses import dataclass
from datetime import datetime

from planwrite.store.database import Database
from planwrite.text.sentences import one_line
from planwrite.writing.draft import Draft
from planwrite.writing.schemas import steps_for
from planwrite.writing.stored import StoredDraft

PAGE_SIZE = 20
_MOST_TERMS = 50


@dataclass(frozen=True)
class Entry:
    id: str
    draft: Draft
    updated: datetime


def add(database: Database, draft: Draft, *, begin: bool = False) -> str:
    """Store a draft. With `begin`, the model takes the schema's first turn."""
    with database.transaction() as transaction:
        draft_id = transaction.drafts.create(draft.to_document(), draft.search_text)
        if begin:
            stored = StoredDraft(transaction, transaction.drafts.get(draft_id))
            stored.queue(steps_for(draft, "begin"))
    return draft_id


def load(database: Database, draft_id: str) -> Draft:
    with database.transaction(reading=True) as transaction:
        return Draft.from_document(transaction.drafts.get(draft_id).document)


def duplicate(database: Database, draft_id: str) -> str:
    return add(database, load(database, draft_id))


def search(
    database: Database,
    query: str = "",
    *,
    deleted: bool = False,
    page: int = 0,
    size: int = PAGE_SIZE,
) -> tuple[list[Entry], int]:
    """A page of the drafts whose title, plan or text has every word, and how many there are."""
    terms = one_line(query).split()[:_MOST_TERMS]
    with database.transaction(reading=True) as transaction:
        records, total = transaction.drafts.search(
            terms, deleted=deleted, limit=size, offset=page * size
        )
    return [
        Entry(r.id, Draft.from_document(r.document), datetime.fromtimestamp(r.updated_at))
        for r in records
    ], total
