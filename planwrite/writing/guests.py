"""Let people in to write, shut them out, and erase what they wrote."""

import re

from planwrite.errors import PlanWriteError
from planwrite.store.database import Database, Transaction
from planwrite.store.guests import Guest
from planwrite.text.limits import check_size
from planwrite.text.sentences import one_line

MAX_GUESTS = 1_000
_LONGEST_NAME = 80
_TOKEN = re.compile(r"[0-9a-f]{32}")


def admit(database: Database, names: list[str]) -> list[Guest]:
    """A guest who has a link keeps it. A revoked one gets a new link, and their drafts back."""
    names = [n for name in names if (n := one_line(check_size(name, _LONGEST_NAME, "name")))]
    if not names:
        raise PlanWriteError("No guest is named. Give each a name.")
    with database.transaction() as transaction:
        known = {guest.name.casefold(): guest for guest in transaction.guests.oldest_first()}
        if len(known.keys() | map(str.casefold, names)) > MAX_GUESTS:
            raise PlanWriteError(f"There can be {MAX_GUESTS:,} guests. Erase some first.")
        for name in names:
            guest = known.get(name.casefold()) or transaction.guests.add(name)
            is_in = guest.token is not None
            known[name.casefold()] = (
                guest if is_in else transaction.guests.set_admitted(guest, True)
            )
    return [known[name] for name in dict.fromkeys(map(str.casefold, names))]


def everyone(database: Database) -> list[Guest]:
    with database.transaction(reading=True) as transaction:
        return transaction.guests.oldest_first()


def holder_of(database: Database, token: str) -> Guest | None:
    if not _TOKEN.fullmatch(token):
        return None
    with database.transaction(reading=True) as transaction:
        return transaction.guests.with_token(token)


def revoke(database: Database, name: str) -> None:
    """Their drafts are kept."""
    with database.transaction() as transaction:
        guest = _named(transaction, name)
        transaction.guests.set_admitted(guest, False)
        transaction.jobs.stop_guest(guest.id)


def erase(database: Database, name: str) -> None:
    with database.transaction() as transaction:
        transaction.guests.delete(_named(transaction, name).id)
    database.scrub()


def _named(transaction: Transaction, name: str) -> Guest:
    for guest in transaction.guests.oldest_first():
        if guest.name.casefold() == one_line(name).casefold():
            return guest
    raise PlanWriteError(f"There is no guest named {name!r}. See `planwrite guest list`.")
