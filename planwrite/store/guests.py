"""Guests: the people whom the owner has given a link to write with."""

import secrets
import time
import uuid
from dataclasses import dataclass

import sqlalchemy as sa

from planwrite.store.ledger import LINK_CHANGES, Ledger
from planwrite.store.studies import GUEST, Studies
from planwrite.store.tables import comparisons, drafts, guests

_GUESTS = sa.select(*guests.c["id", "name", "token"])


@dataclass(frozen=True)
class Guest:
    id: str
    name: str
    token: str | None
    """None once revoked."""


class Guests:
    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection

    def add(self, name: str) -> Guest:
        guest = Guest(uuid.uuid4().hex, name, secrets.token_hex(16))
        insert = guests.insert().values(**vars(guest), created_at=time.time(), served_at=0)
        self._connection.execute(insert)
        Ledger(self._connection).count(LINK_CHANGES, guest.id)
        return guest

    def with_token(self, token: str) -> Guest | None:
        row = self._connection.execute(_GUESTS.where(guests.c.token == token)).first()
        return Guest(*row) if row else None

    def exists(self, guest_id: str) -> bool:
        return bool(self._connection.scalar(sa.select(sa.exists().where(guests.c.id == guest_id))))

    def are_any(self) -> bool:
        return bool(self._connection.scalar(sa.select(sa.exists(guests.select()))))

    def oldest_first(self) -> list[Guest]:
        query = _GUESTS.order_by(guests.c.created_at, guests.c.name)
        return [Guest(*row) for row in self._connection.execute(query)]

    def set_admitted(self, guest: Guest, admitted: bool) -> Guest:
        """Admitting gives a new link, so that a revoked one never works again."""
        token = secrets.token_hex(16) if admitted else None
        self.set_token(guest.id, token)
        Ledger(self._connection).count(LINK_CHANGES, guest.id)
        return Guest(guest.id, guest.name, token)

    def set_token(self, guest_id: str, token: str | None) -> None:
        self._connection.execute(guests.update().filter_by(id=guest_id).values(token=token))

    def delete(self, guest_id: str) -> None:
        Studies(self._connection).erase_writer(GUEST + guest_id)
        for table in (drafts, comparisons):
            self._connection.execute(table.delete().filter_by(guest_id=guest_id))
        self._connection.execute(guests.delete().filter_by(id=guest_id))
