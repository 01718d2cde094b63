"""Mechanical Turk's crowd-form results, which give a true or a false for every option."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from planwrite.errors import PlanWriteError
from planwrite.files import reading

_ANSWER = "Answer."
_AS_JSON = "answertaskanswers"
_UNNAMED = "choice"

_Groups = dict[str, dict[str, str]]
"""For each question, the column of each of its options."""


def with_options_joined(table: reading.FileTable) -> tuple[reading.FileTable, list[str]]:
    """One column for each question, with the option that was ticked. Also those columns."""
    if _AS_JSON in table.labels:
        table = _unpacked(table)
    if not (groups := _questions(table)):
        return table, []
    options = {column for group in groups.values() for column in group.values()}
    labels = {name: label for name, label in table.labels.items() if name not in options}
    joined = {reading.column_name(_ANSWER + question): question for question in groups}
    labels |= {name: _ANSWER + question for name, question in joined.items()}
    records = [
        (number, values | {name: _ticked(values, groups[q]) for name, q in joined.items()})
        for number, values in table.records
    ]
    table.rows(options)  # Refuses an option that has two columns.
    return reading.FileTable(table.source, labels, records, table.repeated), list(joined)


def _unpacked(table: reading.FileTable) -> reading.FileTable:
    rows = []
    for number, values in table.sound_rows([_AS_JSON]):
        cell = values.get(_AS_JSON) or "[{}]"
        try:
            form = json.loads(cell) if isinstance(cell, str) else cell
            [fields] = form if isinstance(form, list) else [form]
            answers = dict(_flattened(_ANSWER, fields))
        except (ValueError, AttributeError, RecursionError) as error:
            raise PlanWriteError(
                f"Line {number} of {table.source} has no whole form in Answer.taskAnswers. "
                "Use the file as Mechanical Turk gave it."
            ) from error
        others = (name for name in table.labels if name != _AS_JSON)
        rows.append((number, {table.labels[name]: values.get(name) for name in others} | answers))
    return reading.table_of(table.source, rows)


def _flattened(prefix: str, fields: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in fields.items():
        if isinstance(value, dict):
            yield from _flattened(f"{prefix}{name}.", value)
        else:
            yield prefix + name, value


def _questions(table: reading.FileTable) -> _Groups:
    groups: _Groups = defaultdict(dict)
    for name, label in table.labels.items():
        if label.lower().startswith(_ANSWER.lower()) and _is_true_or_false(table, name):
            # A button with a name of its own has the value "on", or its name again.
            path = re.sub(r"(?i)\.on$|^([^.]+)\.\1$", r"\1", label[len(_ANSWER) :])
            question, _, option = path.rpartition(".")
            groups[question][option] = name
    loose = groups.pop("", {})
    if any(_count_ticked(values, loose) > 1 for _, values in table.records):
        for path, name in loose.items():  # Several questions, as in coherence_a and overall_a.
            question, option = [_UNNAMED, *re.split(r"[_-](?=[^_-]+$)", path)][-2:]
            groups[question][option] = name
    else:
        groups[_UNNAMED] |= loose
    return {question: options for question, options in groups.items() if len(options) > 1}


def _is_true_or_false(table: reading.FileTable, column: str) -> bool:
    cells = {reading.cell_text(values, column).lower() for _, values in table.records} - {""}
    return bool(cells) and cells <= {"true", "false"}


def _is_ticked(values: dict[str, Any], column: str) -> bool:
    return reading.cell_text(values, column).lower() == "true"


def _count_ticked(values: dict[str, Any], options: dict[str, str]) -> int:
    return sum(_is_ticked(values, column) for column in options.values())


def _ticked(values: dict[str, Any], options: dict[str, str]) -> str:
    """With none or two, this is an answer that the user is asked about."""
    return " and ".join(option for option, column in options.items() if _is_ticked(values, column))
