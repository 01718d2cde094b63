"""The collection of drafts."""

from dataclasses import dataclass
from datetime import datetime

from planwrite.drafts.draft import Draft
from planwrite.drafts.steps import steps_for
from planwrite.drafts.stored_draft import StoredDraft
from planwrite.store.database import Database
from planwrite.store.drafts import NoSuchDraftError
from planwrite.text.sentences import one_line

PAGE_SIZE = 20
_MOST_TERMS = 50


@dataclass(frozen=True)
class Entry:
    id: str
    draft: Draft
    updated: datetime
    copy_number: int | None


def add(
    database: Database, draft: Draft, guest_id: str | None = None, *, begin: bool = False
) -> str:
    """Store a draft. With `begin`, the model takes the schema's first turn."""
    with database.transaction() as transaction:
        stored = StoredDraft.create(transaction, draft, guest_id)
        if begin:
            stored.queue(steps_for(draft, "begin"))
    return stored.id


def check_access(database: Database, draft_id: str, guest_id: str | None) -> None:
    """To a guest, another person's draft is one that does not exist."""
    with database.transaction(reading=True) as transaction:
        holder, comparison = transaction.drafts.holders(draft_id)
    if comparison or guest_id not in (None, holder):
        raise NoSuchDraftError


def load(database: Database, draft_id: str) -> Draft:
    with database.transaction(reading=True) as transaction:
        return Draft.from_document(transaction.drafts.get(draft_id).document)


def duplicate(database: Database, draft_id: str, guest_id: str | None = None) -> str:
    """The library marks the copy. Its title stays the same, because the model reads it."""
    with database.transaction() as transaction:
        draft = Draft.from_document(transaction.drafts.get(draft_id).document)
        copy = StoredDraft.create(transaction, draft, guest_id)
        transaction.drafts.mark_as_copy(copy.record, draft.search_text)
    return copy.id


def empty_trash(database: Database, guest_id: str | None = None) -> None:
    with database.transaction() as transaction:
        transaction.drafts.empty_trash(guest_id)


def search(
    database: Database,
    query: str = "",
    guest_id: str | None = None,
    *,
    deleted: bool = False,
    page: int = 0,
    size: int = PAGE_SIZE,
) -> tuple[list[Entry], int]:
    """A page of the drafts whose title, plan or text has every word, and how many there are."""
    terms = one_line(query).split()[:_MOST_TERMS]
    with database.transaction(reading=True) as transaction:
        records, total = transaction.drafts.search(
            terms, guest_id, deleted=deleted, limit=size, offset=page * size
        )
    return [
        Entry(
            r.id,
            Draft.from_document(r.document),
            datetime.fromtimestamp(r.updated_at),
            r.copy_number,
        )
        for r in records
    ], total
