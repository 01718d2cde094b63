"""Files of votes: PlanWrite's own, a crowd platform's, or any table with its columns mapped."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from planwrite.errors import PlanWriteError
from planwrite.files import reading
from planwrite.files.reading import cell_text
from planwrite.study.importing.answers import (
    SKIP,
    SYSTEM,
    Answer,
    AnswerMap,
    answer_key,
    decide_readings,
)
from planwrite.study.importing.columns import STRENGTHS, Columns, choose_columns
from planwrite.study.importing.layouts import read_vote_table
from planwrite.study.importing.platforms import PlatformRows
from planwrite.text.phrasing import listed
from planwrite.votes import BASIC_FIELDS, CHOICES, OVERALL, PICKS, Vote, choice_and_strength

MAX_SYSTEMS = 500
MAX_ASPECTS = 50
_COUNTED = ("", "true", "yes", "y", "1", "1.0")
_NOT_COUNTED = ("false", "no", "n", "0", "0.0")


class _UnreadableError(Exception):
    pass


@dataclass
class VoteReading:
    votes: list[Vote] = field(default_factory=list)
    """Empty while there is an unread answer or a lost one, since the rest would be biased."""
    answers: list[Answer] = field(default_factory=list)
    systems: list[str] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)
    """Rows with a fault other than their answer."""
    set_aside: list[str] = field(default_factory=list)
    """Rows that their own file marks as rejected, as tests or as not counted."""
    notes: list[str] = field(default_factory=list)
    """How a file was understood, where that took more than finding its columns."""
    lost: list[Answer] = field(default_factory=list)
    """The answers for a side, a system or a tie that only unreadable rows have."""

    @property
    def unread(self) -> list[Answer]:
        return [answer for answer in self.answers if answer.reading is None]

    @property
    def what_is_lost(self) -> str:
        answers = listed(f'"{answer.text[:40]}"' for answer in self.lost[:5])
        return (
            f"No row with the answer {answers} can be read, so the rest would give a false result."
        )


class _Cell(NamedTuple):
    where: str
    answer: Answer
    vote: Vote | str
    """The vote but for its choice, or why it cannot be read."""


def read_votes(
    sources: Sequence[reading.Source],
    mapping: Mapping[str, str] | None = None,
    systems: Sequence[str] = (),
    answer_map: AnswerMap | None = None,
    key: reading.Source | None = None,
) -> VoteReading:
    """`systems` names the first and second system, for files in which they never change.

    `key` says what each column of a survey showed.
    """
    reader, notes = _Reader(systems), list[str]()
    for source in sources:
        table, guessed, said = read_vote_table(source, mapping or {}, key)
        reader.read_table(table, choose_columns(table, guessed, mapping or {}, bool(systems)))
        notes += said
    decide_readings(reader.answers.values(), answer_map or AnswerMap())
    answers = [answer for answer in reader.answers.values() if answer.count]
    reading = VoteReading(
        [], answers, list(reader.spellings.values()), [], [*reader.set_aside], notes
    )
    _count(reader.cells, reading)
    if len(reading.systems) > MAX_SYSTEMS or len({v.aspect for v in reading.votes}) > MAX_ASPECTS:
        raise PlanWriteError(
            f"These votes have more than {MAX_SYSTEMS} systems or {MAX_ASPECTS} aspects. "
            "Check which columns are mapped to them."
        )
    if reading.unread or reading.lost:
        reading.votes = []
    return reading


def _count(cells: list[_Cell], reading: VoteReading) -> None:
    first_seen: dict[tuple[str, ...], str] = {}
    kept = set()
    for where, answer, vote in cells:
        if answer.reading == SKIP:
            continue
        try:
            if isinstance(vote, str):
                raise _UnreadableError(vote)
            pick = _pick(answer, vote[3:5])
            key = (*vote[:3], vote.aspect, *sorted(vote[3:5]))
            if vote.rater and key in first_seen:
                raise _UnreadableError(f"is a second vote by its rater: see l{first_seen[key][1:]}")
        except _UnreadableError as problem:
            reading.unreadable.append(f"{where} {problem}.")
            continue
        first_seen[key] = where
        kept.add(answer.reading)
        if pick:
            choice, strength = choice_and_strength(pick)
            strength = "" if choice == "equal" else strength or vote.strength
            reading.votes.append(Vote(*vote[:6], choice, strength, *vote[8:]))
    reading.lost = [a for a in reading.answers if a.reading not in (None, SKIP, *kept)]


def _pick(answer: Answer, systems: Sequence[str]) -> str | None:
    if answer.reading is None or answer.reading in PICKS:
        return answer.reading
    name = answer.reading.removeprefix(SYSTEM)
    for choice, system in zip(CHOICES, systems, strict=False):
        if answer_key(system) == answer_key(name):
            return choice
    raise _UnreadableError(f"is a vote for {name}, which is not one of its systems")


class _Reader:
    """Gathers every row first, because what an answer means depends on the others."""

    def __init__(self, systems: Sequence[str]) -> None:
        self.cells: list[_Cell] = []
        self.answers: dict[str, Answer] = {}
        self.set_aside: dict[str, None] = {}
        self.spellings: dict[str, str] = {}
        self._ids: dict[tuple[str, str], str] = {}
        self._fixed_systems = list(systems)

    def read_table(self, table: reading.FileTable, columns: Columns) -> None:
        platform = PlatformRows(table)
        rows = table.sound_rows((*columns.roles.values(), *platform.columns, "counted"))
        is_own_layout = set(BASIC_FIELDS) <= set(table.labels.values())
        places = {
            name: f"{table.source}: {table.labels[name]}" for name in columns.choices.values()
        }
        for number, values in platform.below_headings(rows):
            where = f"Line {number} of {table.source}"
            reason = platform.why_left_out(values)
            if cell_text(values, "counted").lower() in _NOT_COUNTED:
                reason = "is marked as not counted"
            if reason:
                self.set_aside[f"{where} {reason}."] = None
            for aspect, column in columns.choices.items():
                text = cell_text(values, column)
                # A row that is left out can still show that the codes are a scale.
                if not (answer := self.answers.get(answer_key(text))):
                    answer = self.answers[answer_key(text)] = Answer(text)
                if reason:
                    continue
                answer.count += 1
                answer.places[places[column]] += 1
                try:
                    vote = self._vote(values, columns, aspect)
                except _UnreadableError as problem:
                    self.cells.append(_Cell(where, answer, str(problem)))
                    continue
                self.cells.append(_Cell(where, answer, vote))
                # In PlanWrite's own layout these are sides, whatever the systems are named.
                if not (is_own_layout and text in CHOICES):
                    answer.pairs.add(vote[3:5])

    def _vote(self, values: dict[str, Any], columns: Columns, aspect: str) -> Vote:
        roles = columns.roles

        def required(role: str) -> str:
            if not (text := cell_text(values, roles[role])):
                raise _UnreadableError(f"has no {role}")
            return text

        def identifier(role: str) -> str:
            if reading.is_rounded(text := required(role)):
                raise _UnreadableError(f"has the {role} {text}, which a spreadsheet has rounded")
            # A column of whole numbers that has a gap is often saved as 1.0, 2.0.
            text = text[:-2] if text.endswith(".0") and text[:-2].isdigit() else text
            # Raters and prompts are typed by hand; an item's code may differ only in case.
            return text if role == "item" else self._ids.setdefault((role, text.casefold()), text)

        if (counted := cell_text(values, "counted")).lower() not in _COUNTED:
            raise _UnreadableError(f"has {counted[:40]!r} for counted, which is not true or false")
        first, second = self._systems(values, roles)
        item = identifier("item")
        strength: Any = cell_text(values, roles.get("strength", "")).lower()
        if strength not in STRENGTHS:
            raise _UnreadableError(f"has the strength {strength[:40]!r}, not much or slightly")
        return Vote(
            item,
            identifier("prompt") if "prompt" in roles else item,
            identifier("rater") if "rater" in roles else "",
            first,
            second,
            (aspect or (required("aspect") if "aspect" in roles else OVERALL)).lower().rstrip("."),
            "equal",
            strength,
            cell_text(values, roles.get("writer_a", "")).casefold(),
            cell_text(values, roles.get("writer_b", "")).casefold(),
            tuple((name, cell_text(values, column)) for name, column in columns.kept.items()),
        )

    def _systems(self, values: dict[str, Any], roles: dict[str, str]) -> list[str]:
        if "system_a" in roles and "system_b" in roles:
            names = [cell_text(values, roles[role]) for role in ("system_a", "system_b")]
        else:
            both = cell_text(values, roles.get("systems", ""))
            names = [name.strip() for name in re.split(r"[,;|]| vs\.? ", both)]
        if fixed := self._fixed_systems:
            if [*map(str.casefold, names)] == [*map(str.casefold, reversed(fixed))]:
                raise PlanWriteError(
                    f"{fixed[0]} is not always shown first in these votes. "
                    "Let their own columns name the systems."
                )
            names = fixed
        if len(names) != 2 or names[0].casefold() == names[1].casefold() or not all(names):
            raise _UnreadableError("does not name two different systems")
        return [self.spellings.setdefault(name.casefold(), name) for name in names]
