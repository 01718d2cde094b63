"""Read a file of votes as a table with a row for each rater and pair, however it is laid out."""

from collections.abc import Mapping

from planwrite.errors import PlanWriteError
from planwrite.files import reading
from planwrite.study.importing import crowd_forms, label_studio, surveys
from planwrite.study.importing.columns import guess_roles, header_names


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
    if len(answers) == 1:
        roles.setdefault("choice", answers[0])
    elif "choice" not in roles:
        roles |= {f"choice:{table.labels[name].partition('.')[2]}": name for name in answers}
    if survey := surveys.by_pair(table, roles, mapping, key):
        return survey
    return table, roles, []
