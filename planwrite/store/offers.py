"""Texts that a writer can pick for a field. They stand outside the undo history."""

from dataclasses import dataclass

import sqlalchemy as sa

from planwrite.store.drafts import Document
from planwrite.store.tables import offers


@dataclass(frozen=True)
class OfferRecord:
    id: int
    target: str
    document: Document
    fresh: bool


class Offers:
    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection

    def add(self, draft_id: str, target: str, document: Document, fresh: bool) -> None:
        self._connection.execute(
            offers.insert().values(draft_id=draft_id, target=target, document=document, fresh=fresh)
        )

    def of_draft(self, draft_id: str) -> list[OfferRecord]:
        """Oldest first."""
        query = sa.select(*offers.c["id", "target", "document", "fresh"])
        query = query.where(offers.c.draft_id == draft_id).order_by(offers.c.id)
        return [OfferRecord(*row) for row in self._connection.execute(query)]

    def mark_seen(self, draft_id: str, target: str) -> None:
        seen = offers.update().where(offers.c.draft_id == draft_id, offers.c.target == target)
        self._connection.execute(seen.values(fresh=False))
