"""Erase a rater's data for good, as they may ask."""

import secrets

from planwrite.errors import PlanWriteError
from planwrite.store.backup import automatic_backups
from planwrite.store.database import Database
from planwrite.study.exclusion import named_rater
from planwrite.study.places import settle
from planwrite.study.stored import StoredStudy, open_study

ERASED = "erased on request"


def erase_rater(database: Database, study_id: str, who: str) -> None:
    with open_study(database, study_id) as study:
        if study.record.status != "imported":
            _erase(study, who)
        elif not study.transaction.studies.erase_votes(study_id, who.casefold()):
            raise PlanWriteError(f"The study has no rater {who!r}. Use a name from its export.")
    database.scrub()


def what_remains() -> str:
    return "Erased. Any earlier backup or export may still hold this person's data." + "".join(
        f" So may {path}." for path in automatic_backups()
    )


def _erase(study: StoredStudy, who: str) -> None:
    """An empty row keeps the pseudonym, so that earlier exports never point at someone else."""
    rater, transaction = named_rater(study, who), study.transaction
    rated = {judgment.pair_id for judgment in transaction.judgments.of_rater(rater.id)}
    transaction.judgments.erase(rater.id)
    transaction.raters.update(
        rater.id,
        token=secrets.token_hex(12),
        exclusion=ERASED,
        **dict.fromkeys(("label", "prolific_study", "prolific_session"), ""),
        **dict.fromkeys(("prolific_pid", "consented_at", "finished_at")),
    )
    settle(study, rated)
