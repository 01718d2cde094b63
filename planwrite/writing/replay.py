"""A draft's history, a step at a time. Steps that were undone are not part of it."""

from dataclasses import dataclass

from planwrite.store.database import Database
from planwrite.writing.card import Card, card_of
from planwrite.writing.draft import Draft


@dataclass(frozen=True)
class Frame:
    step: int
    steps: int
    label: str
    card: Card


def frame(database: Database, draft_id: str, step: int) -> Frame:
    with database.transaction(reading=True) as transaction:
        history = transaction.drafts.history(transaction.drafts.get(draft_id))
        step = min(step, len(history) - 1)
        revision, label = history[step]
        draft = Draft.from_document(transaction.drafts.document_of(revision))
    return Frame(step, len(history), label or "the start", card_of(draft))
