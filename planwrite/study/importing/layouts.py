"""Read a file of votes as a table with a row for each rater and pair, however it is laid out."""

import re
from collections.abc import Mapping

from planwrite.errors import PlanWriteError
from planwrite.files import reading
from planwrite.study.importing import crowd_forms, label_studio, surveys
from planwrite.study.importing.columns import guess_roles, header_names
from planwrite.text.phrasing import listed

_NO_VOTE = re.compile("comment|feedback|reason|explan|justif|why|note|time")


def read_vote_table(
    source: reading.Source, mapping: Mapping[str, str], key: reading.Source | None = None
) -> tuple[reading.FileTable, dict[str, str], list[str]]:
    """The table, a guess at its columns' roles, and what the user should know of that guess."""
    table = reading.read_table(source, [*header_names(mapping), *surveys.HEADER_NAMES])
    table, answers = table or reading.read_table(source, ()), list[str]()
    if table and label_studio.is_export(table):
        table, answers = label_studio.by_annotation(table)
    elif table:
        table, answers = crowd_forms.with_options_joined(table)
    if table is None or not table.records:
        raise PlanWriteError(f"{source} has no votes. Give a table with a header and rows.")
    roles = guess_roles(table)
    notes = []
    if answers and "choice" not in roles and not _has_other_answers(table, answers):
        aspects = {f"choice:{table.labels[name].partition('.')[2]}": name for name in answers}
        roles |= aspects if len(answers) > 1 else {"choice": answers[0]}
        if not any(role.startswith("choice") for role in mapping):
            columns = listed(table.labels[name] for name in answers)
            notes = [f"The votes in {source} are read from {columns}."]
    if survey := surveys.by_pair(table, roles, mapping, key):
        return survey
    return table, roles, notes


def _has_other_answers(table: reading.FileTable, answers: list[str]) -> bool:
    """The vote may be in a plain field, while the buttons asked about something else."""
    fields = (n for n, label in table.labels.items() if label.lower().startswith("answer."))
    return any(
        name not in answers
        and not _NO_VOTE.search(name)
        and any(
            reading.cell_text(values, name).lower() not in ("", "true", "false")
            for _, values in table.records
        )
        for name in fields
    )
