"""Erase a guest's or a rater's data for good, as they may ask.

Each erasure goes into the ledger, from which it is repeated on backups and after a restore.
"""

import hashlib
import secrets
from contextlib import suppress
from pathlib import Path

from planwrite import settings
from planwrite.errors import PlanWriteError
from planwrite.server.guests import named_guest
from planwrite.store.backup_erasure import erase_from_backups
from planwrite.store.database import Database, Transaction
from planwrite.store.ledger import ERASED_GUEST, ERASED_RATER, Entries
from planwrite.store.ratings import ERASED, Rater
from planwrite.study.exclusion import named_rater
from planwrite.study.quotas import settle
from planwrite.study.stored_study import StoredStudy, open_study


def erase_guest(database: Database, name: str) -> None:
    with database.transaction() as transaction:
        guest = named_guest(transaction, name)
        transaction.guests.delete(guest.id)
        transaction.ledger.count(ERASED_GUEST, guest.id)
    finish_erasures(database)


def erase_rater(database: Database, study_id: str, who: str) -> None:
    with open_study(database, study_id) as study:
        if study.record.status != "imported":
            _erase(study, rater := named_rater(study, who))
            pseudonym = rater.pseudonym
        elif not study.transaction.studies.erase_votes(study_id, pseudonym := who.casefold()):
            raise PlanWriteError(f"The study has no rater {who!r}. Use a name from its export.")
        study.transaction.ledger.count(ERASED_RATER, f"{study_id}/{pseudonym}")
    finish_erasures(database)


def what_remains() -> str:
    return (
        "Erased, also from the automatic backups. Exports and backups that you saved yourself "
        "may still hold this person's data."
    )


def erase_again(transaction: Transaction, ledger: Entries) -> bool:
    """Erase everyone whom the ledger names. Returns whether any of them was there."""
    found = False
    for kind, subject in ledger:
        if kind == ERASED_GUEST and transaction.guests.exists(subject):
            transaction.guests.delete(subject)
            found = True
        elif kind == ERASED_RATER:
            found |= _erase_rater_again(transaction, *subject.split("/", 1))
    return found


def finish_erasures(database: Database) -> None:
    """Take what was erased out of the automatic backups, and out of the database's files."""
    if not (ledger := _erasures(database)):
        return
    failed = erase_from_backups(lambda transaction: erase_again(transaction, ledger))
    database.scrub()
    if failed:
        raise PlanWriteError(
            f"Erased from the database, but not from the backup {' or '.join(failed)}. "
            "Delete that file, or put it right and start the app again."
        )
    with suppress(OSError):  # The work is then only done again.
        _finished_note().write_bytes(_digest(ledger))


def finish_interrupted_erasures(database: Database) -> None:
    """Also covers erasures made from another data folder, which missed this one's backups."""
    with suppress(OSError):
        if _finished_note().read_bytes() == _digest(_erasures(database)):
            return
    finish_erasures(database)


def _erasures(database: Database) -> Entries:
    with database.transaction(reading=True) as transaction:
        return transaction.ledger.entries(ERASED_GUEST, ERASED_RATER)


def _finished_note() -> Path:
    return settings.data_folder() / "erasures-finished"


def _digest(ledger: Entries) -> bytes:
    return hashlib.sha256(repr(sorted(ledger)).encode()).hexdigest().encode()


def _erase_rater_again(transaction: Transaction, study_id: str, pseudonym: str) -> bool:
    if record := transaction.studies.find(id=study_id):
        for rater in transaction.raters.of_study(study_id):
            if rater.pseudonym == pseudonym and (rater.exclusion != ERASED or rater.consented_at):
                _erase(StoredStudy(transaction, record), rater)
                return True
    return transaction.studies.erase_votes(study_id, pseudonym) > 0


def _erase(study: StoredStudy, rater: Rater) -> None:
    """The rater's row is blanked, not deleted, so their pseudonym never names someone else."""
    transaction = study.transaction
    rated = {judgment.pair_id for judgment in transaction.judgments.of_rater(rater.id)}
    transaction.judgments.erase(rater.id)
    transaction.raters.update(
        rater.id,
        token=secrets.token_hex(12),
        exclusion=ERASED,
        **dict.fromkeys(("label", "prolific_study", "prolific_session"), ""),
        **dict.fromkeys(("prolific_pid", "consented_at", "finished_at", "background")),
    )
    settle(study, rated)
    transaction.study_events.erase_details(study.id, rater.pseudonym)
    study.note("erased", rater.pseudonym)
