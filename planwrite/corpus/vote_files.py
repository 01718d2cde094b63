"""Files of votes: PlanWrite's own, Mechanical Turk's, or any table with its columns mapped."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from planwrite.corpus import files
from planwrite.corpus.answers import read_choice
from planwrite.corpus.vote_columns import Columns, choose_columns, header_names
from planwrite.errors import PlanWriteError
from planwrite.text.sentences import one_line
from planwrite.votes import OVERALL, Choice, Vote

MAX_SYSTEMS = 500
MAX_ASPECTS = 50
_NAMED_IN_ERROR = 10
_COUNTED = ("", "true", "yes", "y", "1", "1.0")
_NOT_COUNTED = ("false", "no", "n", "0", "0.0")


class _UnreadableError(Exception):
    pass


@dataclass
class VoteReading:
    votes: list[Vote] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)
    set_aside: list[str] = field(default_factory=list)
    """Rows that their own file marks as rejected or not counted."""

    def require_all_read(self) -> None:
        if self.unreadable:
            more = len(self.unreadable) - _NAMED_IN_ERROR
            raise PlanWriteError(
                " ".join(self.unreadable[:_NAMED_IN_ERROR])
                + (f" And {more} more." if more > 0 else "")
                + " Correct these, or list and leave them out with --skip-unreadable."
            )


def read_votes(
    sources: Sequence[files.Source],
    mapping: Mapping[str, str] | None = None,
    systems: Sequence[str] = (),
) -> VoteReading:
    """`systems` names the first and second system, for files in which they never change."""
    reader = _Reader(systems)
    for source in sources:
        table = read_vote_table(source, mapping or {})
        columns = choose_columns(source, table, mapping or {}, bool(systems))
        used = (*columns.roles.values(), "assignmentstatus", "counted")
        for number, values in table.sound_rows(used):
            reader.read_row(f"Line {number} of {source}", values, columns)
    votes = reader.reading.votes
    if len(reader.spellings) > MAX_SYSTEMS or len({vote.aspect for vote in votes}) > MAX_ASPECTS:
        raise PlanWriteError(
            f"These votes have more than {MAX_SYSTEMS} systems or {MAX_ASPECTS} aspects. "
            "Check which columns are mapped to them."
        )
    return reader.reading


def read_vote_table(source: files.Source, mapping: Mapping[str, str]) -> files.Table:
    table = files.read_table(source, header_names(mapping)) or files.read_table(source, ())
    if table is None or not table.records:
        raise PlanWriteError(f"{source} has no votes. Give a table with a header and rows.")
    return table


class _Reader:
    def __init__(self, systems: Sequence[str]) -> None:
        self.reading = VoteReading()
        self.spellings: dict[str, str] = {}
        self._ids: dict[tuple[str, str], str] = {}
        self._fixed_systems = systems
        self._first_seen: dict[tuple[object, ...], str] = {}

    def read_row(self, where: str, values: dict[str, Any], columns: Columns) -> None:
        status, counted = (_cell(values, name).lower() for name in ("assignmentstatus", "counted"))
        # A batch is reviewed by giving a reason in its Reject column.
        if status == "rejected" or (status == "submitted" and _cell(values, "reject")):
            self.reading.set_aside.append(f"{where} was rejected on Mechanical Turk.")
        elif counted in _NOT_COUNTED:
            self.reading.set_aside.append(f"{where} is marked as not counted.")
        elif counted not in _COUNTED:
            self.reading.unreadable.append(
                f"{where} has {counted[:40]!r} for counted, which is not true or false."
            )
        else:
            for aspect, column in columns.choices.items():
                try:
                    self._add(where, self._vote(values, columns.roles, aspect, column))
                except _UnreadableError as problem:
                    self.reading.unreadable.append(f"{where} {problem}.")

    def _add(self, where: str, vote: Vote) -> None:
        key = (*vote[:3], vote.aspect, *sorted((vote.system_a, vote.system_b)))
        if key in self._first_seen:
            raise _UnreadableError(f"is a second vote by its rater: see {self._first_seen[key]}")
        self._first_seen[key] = where[0].lower() + where[1:]
        self.reading.votes.append(vote)

    def _vote(
        self, values: dict[str, Any], roles: dict[str, str], aspect: str, column: str
    ) -> Vote:
        def required(role: str) -> str:
            if not (text := _cell(values, roles[role])):
                raise _UnreadableError(f"has no {role}")
            return text

        def identifier(role: str) -> str:
            if files.is_rounded(text := required(role)):
                raise _UnreadableError(f"has the {role} {text}, which a spreadsheet has rounded")
            # A column of whole numbers that has a gap is often saved as 1.0, 2.0.
            text = text[:-2] if text.endswith(".0") and text[:-2].isdigit() else text
            # Raters and prompts are typed by hand; an item's code may differ only in case.
            return text if role == "item" else self._ids.setdefault((role, text.casefold()), text)

        if self._fixed_systems:
            names = list(self._fixed_systems)
        elif "system_a" in roles and "system_b" in roles:
            names = [required("system_a"), required("system_b")]
        else:
            names = [name.strip() for name in re.split(r"[,;|]| vs\.? ", required("systems"))]
        names = [self.spellings.setdefault(name.casefold(), name) for name in names]
        if len(names) != 2 or names[0] == names[1] or not all(names):
            raise _UnreadableError("does not name two different systems")
        item = identifier("item")
        return Vote(
            item,
            identifier("prompt") if "prompt" in roles else item,
            identifier("rater"),
            names[0],
            names[1],
            (aspect or (required("aspect") if "aspect" in roles else OVERALL)).lower().rstrip("."),
            _choice(_cell(values, column), names, column),
        )


def _cell(values: dict[str, Any], column: str) -> str:
    value = values.get(column)
    text = "" if value is None else str(value)
    return text if text.isalnum() and text.isascii() else one_line(text)


def _choice(answer: str, systems: list[str], column: str) -> Choice:
    named: dict[str, Choice] = {systems[0].casefold(): "a", systems[1].casefold(): "b"}
    by_side, by_name = read_choice(answer), named.get(answer.casefold())
    if by_side and by_name and by_side != by_name and column != "choice":
        raise _UnreadableError(
            f"has the answer {answer!r}, which could be a side or a system; "
            "name the column choice if it holds sides"
        )
    if choice := by_side or by_name:
        return choice
    if re.fullmatch(r"(0|-1)(\.0)?", answer):
        # Leaving these rows out would hand every vote to one side.
        raise PlanWriteError(
            f"The column {column} has the answer {answer}, so its numbers could mean either "
            "side. Recode them as a, b and equal."
        )
    raise _UnreadableError(f"has the answer {answer[:40]!r}, which is not A, B, equal or a system")
