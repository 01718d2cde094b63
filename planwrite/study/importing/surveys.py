"""A survey with a row for each rater, and a column for each pair."""

import re
from collections.abc import Collection, Mapping
from fnmatch import fnmatch
from typing import Any

from planwrite.errors import PlanWriteError
from planwrite.files import reading
from planwrite.study.importing.answers import wording_of
from planwrite.study.importing.columns import SURVEY_PAIRS, column_called, guess_roles
from planwrite.study.importing.platforms import PlatformRows
from planwrite.text.phrasing import listed

HEADER_NAMES = ("responseid", "respondentid")
_KEY_COLUMN = ("column", "question")
_OF_A_PAIR = ("item", "prompt", "system_a", "system_b", "systems", "aspect", "writer_a", "writer_b")
_ADDED = {"item": "Survey column", "choice": "Survey answer", "rater": "Survey row"}
_NAMED = 12

_Shown = dict[str, dict[str, Any]]
"""For each column of answers, the cells that say what it showed."""


def by_pair(
    table: reading.FileTable,
    roles: Mapping[str, str],
    mapping: Mapping[str, str],
    key: reading.Source | None,
) -> tuple[reading.FileTable, dict[str, str], list[str]] | None:
    """As `read_vote_table` returns it, or None if the table is no such survey."""
    named = [r for r, label in mapping.items() if reading.column_name(label) in table.labels]
    has_pair_a_row = any(r in _OF_A_PAIR or r.startswith("choice") for r in (*roles, *named))
    if has_pair_a_row and not (key or mapping.get(SURVEY_PAIRS)):
        return None
    rows, key_roles = PlatformRows(table).below_headings(table.sound_rows(())), dict[str, str]()
    if key:
        shown, key_roles = _read_key(key, table)
    else:
        shown = {name: {} for name in _answer_columns(table, rows, mapping.get(SURVEY_PAIRS, ""))}
    if not shown:
        return None
    table.rows(shown)  # Refuses a column that is there twice.
    melted = []
    for number, values in rows:
        own = {label: values.get(name) for name, label in table.labels.items() if name not in shown}
        for name, cells in shown.items():
            if answer := reading.cell_text(values, name):  # An empty one was not shown.
                added = table.labels[name], answer, f"row {number} of {table.source.name}"
                melted.append(
                    (number, own | cells | dict(zip(_ADDED.values(), added, strict=True)))
                )
    if not melted:
        raise PlanWriteError(f"{table.source} has no answers in its columns of pairs.")
    found = {role: reading.column_name(label) for role, label in _ADDED.items()} | key_roles
    found["rater"] = roles.get("rater") or table.first_of(HEADER_NAMES) or found["rater"]
    note = f"Each row of {table.source} is read as one rater, with votes in {_some(table, shown)}."
    series = set(map(_series, shown))
    if others := [name for name in table.labels if name not in shown and _series(name) in series]:
        note += f" Not read as votes: {_some(table, others)}."
    return reading.table_of(table.source, melted), found, [note]


def _answer_columns(table: reading.FileTable, rows: reading.Records, given: str) -> list[str]:
    if given:
        return [name for pattern in given.split(",") for name in _matching(table, pattern.strip())]
    wordings = {
        name: {wording_of(reading.cell_text(values, name)) for _, values in rows} - {None}
        for name in table.labels
    }
    if len(found := [name for name in wordings if wordings[name]]) < 2:
        return []
    # A condition of A or B, or a question on handedness, is named or answered in its own way.
    sides = {frozenset(wordings[name] - {""}) for name in found} - {frozenset[str]()}
    if len(set(map(_series, found))) > 1 or (sides and not frozenset.intersection(*sides)):
        raise PlanWriteError(
            f"In {table.source}, {_some(table, found)} could hold votes, but are not alike. If "
            "each row is a rater, name the columns of pairs. If it is a pair, head the column "
            "that says which `item`."
        )
    # Taken for separate pairs, several questions about one pair would overstate the evidence.
    if parts := [table.labels[n] for n in found if re.search(r"\d_\d|^\d+_", table.labels[n])]:
        raise PlanWriteError(
            f"In {table.source}, {parts[0]} may be one of several questions about a pair. Give a "
            "key that says which pair and aspect each column is, or name the columns of pairs."
        )
    return found


def _series(name: str) -> str:
    return re.sub(r"\d", "", name)


def _some(table: reading.FileTable, names: Collection[str]) -> str:
    labels = [table.labels[name] for name in names]
    return listed(labels[:_NAMED] + [f"{len(labels) - _NAMED:,} more"] * (len(labels) > _NAMED))


def _matching(table: reading.FileTable, pattern: str) -> list[str]:
    """The columns that a label with any `*` in it stands for."""
    found = [n for n, label in table.labels.items() if fnmatch(label.lower(), pattern.lower())]
    return found or [column_called(table, pattern)]


def _read_key(source: reading.Source, survey: reading.FileTable) -> tuple[_Shown, dict[str, str]]:
    key = reading.read_table(source, _KEY_COLUMN)
    if not (key and key.records and (column := key.first_of(_KEY_COLUMN))):
        raise PlanWriteError(
            f"{source} is no key. It needs a row for each column of answers, with its header under "
            "`column`, and what it showed under system_a and system_b."
        )
    shown: _Shown = {}
    for number, values in key.sound_rows(key.labels):
        name = column_called(survey, reading.cell_text(values, column))
        if name in shown:
            raise PlanWriteError(f"Line {number} of {source} names a column again. Remove it.")
        shown[name] = {f"Key.{label}": values.get(own) for own, label in key.labels.items()}
    roles = {role: f"key{name}" for role, name in guess_roles(key).items() if role in _OF_A_PAIR}
    if "aspect" in roles and "item" not in roles:
        if "prompt" not in roles:
            raise PlanWriteError(
                f"{source} names aspects, but not which columns are about one pair. "
                "Add a column named item."
            )
        roles["item"] = roles["prompt"]
    return shown, roles
