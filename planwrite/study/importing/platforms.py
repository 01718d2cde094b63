"""The rows that a crowd or survey platform adds, or marks as no real vote."""

import re
from typing import Any

from planwrite.files import reading

_ENDED_BADLY = ("rejected", "expired", "skipped")
_QUALTRICS_COLUMNS = ("responseid", "startdate", "recordeddate", "distributionchannel")
# Qualtrics gives a response's type as a label, or as a sum of these and harmless codes.
_QUALTRICS_TYPES = {"preview": 1, "test": 2, "spam": 8, "synthetic": 256}
_QUALTRICS_LABEL = re.compile(r"\bsurvey (preview|test)\b|\b(spam)$|^(synthetic)$")


class PlatformRows:
    def __init__(self, table: reading.FileTable) -> None:
        self._golden = [
            name for name, label in table.labels.items() if re.match(r"GOLDEN[\W_]|golden:", label)
        ]
        self._status = table.first_of(("status", "responsetype")) or ""
        self._headings = [name for name in _QUALTRICS_COLUMNS if name in table.labels]
        # One such column is not enough: a table of model outputs may have a response_id too.
        self._is_qualtrics = len(self._headings) > 1 or any(
            self._is_heading(values) for _, values in table.records[:2]
        )
        self.columns = ("assignmentstatus", self._status, *self._golden)

    def below_headings(self, rows: reading.Records) -> reading.Records:
        """Under its header, Qualtrics has a row of questions, and in CSV a row of import ids."""
        if not self._is_qualtrics:
            return rows
        if len(rows) > 1 and _has_import_ids(rows[1][1]):
            rows = rows[2:]
        return [(number, values) for number, values in rows if not self._is_heading(values)]

    def why_left_out(self, values: dict[str, Any]) -> str | None:
        """Why the platform's row is not a vote, such as "is marked as rejected", or None."""
        if review := reading.cell_text(values, "assignmentstatus").lower():
            if review in _ENDED_BADLY:
                return f"is marked as {review}"
            # A batch under review has a reason under Reject, or on Toloka a minus as its verdict.
            verdict = reading.cell_text(values, "acceptverdict")
            if review == "submitted" and (reading.cell_text(values, "reject") or verdict == "-"):
                return "is marked as rejected"
        if any(reading.cell_text(values, name) for name in self._golden):
            return "is a control task, with a GOLDEN answer"
        if (self._status or self._headings) and (kind := self._response_type(values)):
            return f"is a {kind} response"
        return None

    def _response_type(self, values: dict[str, Any]) -> str | None:
        status = reading.cell_text(values, self._status).lower().removesuffix(".0")
        if found := _QUALTRICS_LABEL.search(status):
            return next(filter(None, found.groups()))
        if self._is_qualtrics and re.fullmatch(r"[0-9]{1,4}", status):
            for kind, code in _QUALTRICS_TYPES.items():
                if int(status) & code:
                    return kind
        channel = reading.cell_text(values, "distributionchannel").lower()
        return channel if channel in _QUALTRICS_TYPES else None

    def _is_heading(self, values: dict[str, Any]) -> bool:
        return (
            _has_import_ids(values)
            or reading.cell_text(values, self._status) == "Response Type"
            or any(reading.column_name(str(values.get(name))) == name for name in self._headings)
        )


def _has_import_ids(values: dict[str, Any]) -> bool:
    return any(str(value).startswith('{"ImportId"') for value in values.values())
