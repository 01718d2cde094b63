"""The one reader of stories, for studies, scores and training. It leaves each text as given."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, NamedTuple, TypeGuard

from planwrite.errors import PlanWriteError
from planwrite.files import reading
from planwrite.files.story_tables import USUAL_NAMES, Columns, story_table
from planwrite.text.sentences import one_line
from planwrite.text.tokenised import title_key

_ROOTED = re.compile(r"(server:)?([/\\~]|\.\.?[/\\]|[A-Za-z]:[/\\])")
_MOST_SYSTEMS = 100
_LONGEST_NAME = 200
_FEW_WRITERS = 6
_NEARLY_ALL = 0.9

USUAL_COLUMNS = Columns()

Prose = str | list[str]
"""A whole text, or its sentences if the file gives them one by one."""


def system_names(written_by: Sequence[tuple[str, str]]) -> list[str]:
    """A name for each row's system and model. It is "" if the row has neither."""
    spellings: dict[str, str] = {}
    spelled = [[spellings.setdefault(n.casefold(), n) for n in row] for row in written_by]
    short = _short_names({name for row in spelled for name in row})
    models = defaultdict(set)
    for system, model in spelled:
        models[system].add(model)
    return [
        f"{short[system]} ({short[model]})"
        if system and model and len(models[system]) > 1
        else short[system or model]
        for system, model in spelled
    ]


def _short_names(names: Collection[str]) -> dict[str, str]:
    """A path is cut to as few of its last parts as no other name ends with."""
    endings = {}
    for name in names:
        parts = [part for part in re.split(r"[/\\]", name) if part] if _ROOTED.match(name) else []
        endings[name] = ["/".join(parts[-count:]) for count in range(1, len(parts) + 1)] or [name]
    uses = Counter(ending for suffixes in endings.values() for ending in suffixes)
    return {
        name: next((ending for ending in suffixes if uses[ending] == 1), name)
        for name, suffixes in endings.items()
    }


def telling_columns(titles: Sequence[object], others: Mapping[str, Sequence[str]]) -> list[str]:
    """The columns that seem to name systems: the same few values recur under repeated titles."""
    counts = Counter(titles)
    repeated = [index for index, title in enumerate(titles) if counts[title] > 1]
    telling = []
    for name, cells in others.items():
        values = Counter(cells[index] for index in repeated)
        if not 1 < len(values) <= _MOST_SYSTEMS or max(map(len, values)) > _LONGEST_NAME:
            continue
        by_title = defaultdict(set)
        for index in repeated:
            by_title[titles[index]].add(cells[index])
        # An id also differs within a title, but it does not come back under the next one.
        comes_back = 2 * len(values) <= sum(map(len, by_title.values()))
        if comes_back and sum(len(seen) > 1 for seen in by_title.values()) >= _NEARLY_ALL * len(
            by_title
        ):
            telling.append(name)
    return telling


class Where(NamedTuple):
    file: str = ""
    line: int = 0

    def __str__(self) -> str:
        return f"line {self.line} of {self.file}"


@dataclass(frozen=True)
class Skipped:
    where: Where
    reason: str

    def __str__(self) -> str:
        return f"Skipped {self.where}: {self.reason}."


@dataclass(frozen=True)
class StoryRow:
    line: int
    title: str
    story: Prose
    system: str
    """From its system and model columns, or "" if they are empty."""
    model: str
    storyline: Prose
    outline: Prose
    split: str
    writer: str
    details: dict[str, str]
    """The cells of the columns that have no role, by their headers."""

    @property
    def text(self) -> str:
        parts = [self.story] if isinstance(self.story, str) else self.story
        return " ".join(filter(None, map(str.strip, parts)))


@dataclass
class StoryFile:
    stories: list[StoryRow] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


class _BadRowError(Exception):
    pass


def read_story_file(
    source: reading.Source,
    columns: Columns = USUAL_COLUMNS,
    *,
    needed: Collection[str] = ("story",),
    by_system: bool = True,
) -> StoryFile:
    """A row that cannot be used is skipped, with the reason.

    `needed` are the roles that must have a column. `by_system` is off where it does not matter
    who wrote the stories, as for training.
    """
    table = story_table(source, columns)
    columns.check(table, needed)
    found, cells = StoryFile(), []
    used = columns.used(table.labels)
    others = {name: header for name, header in table.labels.items() if name not in used}

    @cache
    def roles_in(present: tuple[str, ...]) -> dict[str, list[str]]:
        return {role: columns.names(role, present) for role in USUAL_NAMES}

    for number, values in table.rows(used):
        try:
            found.stories.append(_row(number, values, roles_in(tuple(values)), others))
            cells.append(values)
        except _BadRowError as error:
            found.skipped.append(Skipped(Where(str(source), number), str(error)))
    if not found.stories:
        reason = found.skipped[0] if found.skipped else "Put one on each row."
        raise PlanWriteError(f"{source} has no stories. {reason}")
    is_one_system = columns.chosen.get("system") == ""
    names = system_names([(s.system, "" if is_one_system else s.model) for s in found.stories])
    found.stories = [replace(s, system=n) for s, n in zip(found.stories, names, strict=True)]
    if by_system and not is_one_system:
        found.warnings = _check_pooling(table, columns, found.stories, cells)
    return found


def read_stories(source: reading.Source, columns: Columns = USUAL_COLUMNS) -> list[StoryRow]:
    """For a study, which is frozen at its launch: every row needs a title and a story."""
    found = read_story_file(source, columns, needed=("story", "title"))
    faults = [(row.where.line, row.reason) for row in found.skipped]
    faults += [(row.line, "it has no title") for row in found.stories if not row.title]
    if faults:
        line, reason = min(faults)
        raise PlanWriteError(
            f"Line {line} of {source} cannot be used: {reason}. Correct it, or remove the line."
        )
    return found.stories


def _row(
    number: int, values: dict[str, Any], roles: dict[str, list[str]], others: dict[str, str]
) -> StoryRow:
    if reading.FAULT in values:
        raise _BadRowError(f"it {values[reading.FAULT]}")
    cells = {role: [values[name] for name in names] for role, names in roles.items()}
    first = {role: found[0] if found else None for role, found in cells.items()}
    story = [cell or "" for cell in cells["story"]]
    whole = story[0] if len(story) == 1 else story
    if not _is_prose(whole):
        raise _BadRowError("its story is not text")
    if not "".join(whole).strip():
        raise _BadRowError("it has no story")
    if isinstance(first["title"], list | dict):
        raise _BadRowError("its title is not text")
    title, system, model, split = (_name(first[r]) for r in ("title", "system", "model", "split"))
    plans = [cell if _is_prose(cell) else "" for cell in (first["storyline"], first["outline"])]
    details = {
        header: text
        for name, header in others.items()
        if not isinstance(values.get(name), list | dict)
        and (text := reading.cell_text(values, name))
    }
    title, system, split, writer = map(one_line, (title, system, split, _name(first["writer"])))
    return StoryRow(number, title, whole, system, model, plans[0], plans[1], split, writer, details)


def _name(cell: object) -> str:
    return "" if cell is None else str(cell).strip()


def _is_prose(cell: object) -> TypeGuard[Prose]:
    return isinstance(cell, str) or (
        isinstance(cell, list) and all(isinstance(part, str) for part in cell)
    )


def _check_pooling(
    table: reading.FileTable,
    columns: Columns,
    stories: Sequence[StoryRow],
    cells: Sequence[dict[str, Any]],
) -> list[str]:
    """Refuse a file whose systems seem to be named in a column that is not read."""
    used = columns.used(table.labels)
    # A few "writers" who each tell every title may well be systems.
    writers = columns.names("writer", table.labels)
    if "writer" not in columns.chosen and len({s.writer for s in stories}) <= _FEW_WRITERS:
        used = [name for name in used if name not in writers or any(s.system for s in stories)]
    others = {n: [_name(row.get(n)) for row in cells] for n in table.labels if n not in used}
    titles = [(s.system, title_key(s.title) if s.title else s.line) for s in stories]
    warnings = []
    for name in telling_columns(titles, others):
        header = table.labels[name]
        cause = f"In {table.source}, the column {header!r} tells apart stories with the same title"
        advice = f"If it names their systems, {columns.how_to_choose('system', header)}."
        # Numbers are more often seeds or ratings than systems.
        has_names = any(map(str.isalpha, "".join(others[name])))
        if name in writers:
            warnings.append(f"{cause}. They are taken as one system's writers. {advice}")
            continue
        if has_names and not any(story.system for story in stories):
            raise PlanWriteError(
                f"{cause}. {advice} If they are all one system's, "
                f"{columns.how_to_choose('system', '')}."
            )
        warnings.append(f"{cause}, but is not used. {advice}")
    return warnings
