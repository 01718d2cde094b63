"""Prolific's export of submissions."""

from planwrite.corpus import files
from planwrite.errors import PlanWriteError

_ID_COLUMNS = ("participantid", "prolificpid")
_WITHDRAWN = ("returned", "rejected", "timedout")
_STANDING = ("approved", "partiallyapproved", "awaitingreview", "active", "reserved", "screenedout")


def read_withdrawals(source: files.Source) -> dict[str, str]:
    """For each participant, the status that took their place away, or "" if they keep it."""
    table = files.read_table(source, _ID_COLUMNS)
    column = table.first_of(_ID_COLUMNS) if table else None
    if table is None or column is None or "status" not in table.labels:
        raise PlanWriteError(
            f"{source} needs the columns Participant id (or PROLIFIC_PID) and Status. "
            "Use the demographic data that Prolific exports for the study."
        )
    if not table.records:
        raise PlanWriteError(f"{source} has no participants. Export it from Prolific again.")
    found: dict[str, str] = {}
    for number, values in table.sound_rows((column, "status")):
        participant, status = (str(values.get(name) or "").strip() for name in (column, "status"))
        if not participant or files.column_name(status) not in _WITHDRAWN + _STANDING:
            raise PlanWriteError(
                f"Line {number} of {source} has no participant, or the unknown status {status!r}. "
                "Correct or remove it."
            )
        if files.is_rounded(participant):
            raise PlanWriteError(
                f"Line {number} of {source} has the participant {participant}, which a "
                "spreadsheet has rounded. Use the file as Prolific exported it."
            )
        withdrawn = files.column_name(status) in _WITHDRAWN and found.get(participant.lower(), True)
        found[participant.lower()] = status.upper() if withdrawn else ""
    return found
