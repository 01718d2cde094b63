"""Every form in which stories are passed around, read as a table, and what its columns hold."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from planwrite.errors import PlanWriteError
from planwrite.files import reading
from planwrite.files.titles import TITLE_COLUMNS
from planwrite.text.phrasing import listed

USUAL_NAMES = {
    "title": TITLE_COLUMNS,
    "story": ("story", "text", "storytext", "sentences", "body", "completion", "output"),
    "system": ("system", "systemname"),
    "model": ("model", "modelname", "modelid"),
    "writer": ("writer", "writerid"),
    "storyline": ("storyline",),
    "outline": ("outline",),
    "split": ("split",),
}
"""For each role, the columns that have it unless the user chooses another."""
_HEADER_NAMES = (*USUAL_NAMES["title"], *USUAL_NAMES["story"], "sentence1")
_COLUMNS_LISTED = 20

_PAIRED = (".wp_source", ".wp_target")
_LARGEST_PAIRED_FILE = 2_000_000_000
_MARK_WITHIN = 100_000
_LINE_BREAKS = re.compile(r"(?: ?<newline>)+ ?")
_TITLE_AND_STORY = {"title": "title", "story": "story"}

_Rows = Iterator[tuple[int, dict[str, Any]]]


@dataclass(frozen=True)
class Columns:
    """The user's choice of columns for one file."""

    chosen: Mapping[str, str] = field(default_factory=dict)
    """A header for each role. "" says that no column has the role."""
    given_in: Literal["command", "page", "python"] = "command"
    """Which says how advice is worded."""

    @property
    def header_names(self) -> list[str]:
        """The names by which the header row is found."""
        chosen = filter(None, map(reading.column_name, self.chosen.values()))
        return [*chosen, *_HEADER_NAMES]

    def names(self, role: str, present: Collection[str]) -> list[str]:
        """The column with this role, if any. A story may have a column for each sentence."""
        chosen = {key: reading.column_name(header) for key, header in self.chosen.items()}
        if role in chosen:
            return [chosen[role]] if chosen[role] in present else []
        # A `model` column that is chosen as the system still names the model.
        free = [name for name in present if role == "model" or name not in chosen.values()]
        numbered = [name for name in free if re.fullmatch(r"sentence\d{1,3}", name)]
        if role == "story" and numbered:
            return sorted(numbered, key=lambda name: (len(name), name))
        return [name for name in USUAL_NAMES[role] if name in free][:1]

    def used(self, present: Collection[str]) -> list[str]:
        return [name for role in USUAL_NAMES for name in self.names(role, present)]

    def how_to_choose(self, role: str, header: str = "COLUMN") -> str:
        """Advice that fits in the middle of a sentence."""
        if self.given_in == "python":
            return f"give columns={{{role!r}: {header!r}}}"
        if self.given_in == "page":
            what = {"COLUMN": "a column", "": "None"}.get(header, header)
            return f"choose {what} for the {role}, under Columns"
        return f'add --map "{role}={header}"' if " " in header else f"add --map {role}={header}"

    def check(self, table: reading.FileTable, needed: Collection[str]) -> None:
        for header in filter(None, self.chosen.values()):
            if reading.column_name(header) not in table.labels:
                raise PlanWriteError(f"{table.source} has no column {header!r}. {_found(table)}")
        for role in needed:
            if not self.names(role, table.labels):
                lack = "needs a story (or text) column"
                lack = "has no titles" if role == "title" else lack
                raise PlanWriteError(
                    f"{table.source} {lack}. {_found(table)} Add a header with a column named "
                    f"{role}, or {self.how_to_choose(role)}."
                )


def _found(table: reading.FileTable) -> str:
    headers = [repr(header[:40]) for header in table.labels.values()][:_COLUMNS_LISTED]
    return f"Its columns are {listed(headers)}." if headers else "It has no header."


def main_file(path: Path) -> Path:
    """Either file of a WritingPrompts pair stands for both."""
    return path.with_suffix(_PAIRED[1]) if path.suffix in _PAIRED else path


def story_table(source: reading.Source, columns: Columns) -> reading.FileTable:
    """If no column is known, the first row is the header, so that the user can choose from it."""
    if isinstance(source, Path) and source.suffix in _PAIRED:
        return reading.FileTable(source, _TITLE_AND_STORY, list(_paired(source)))
    if reading.suffix(source) in reading.WORKBOOKS:
        table = reading.read_table(source, columns.header_names) or reading.read_table(source, ())
    else:
        text = reading.read_text(source)
        may_be_separated = reading.suffix(source) != ".csv" and not reading.is_json(source, text)
        if may_be_separated and "<EOT>" in text[:_MARK_WITHIN]:
            return reading.FileTable(source, _TITLE_AND_STORY, list(_separated(text)))
        table = reading.parse_table(source, text, columns.header_names)
        table = table or reading.parse_table(source, text, ())
    return table or reading.FileTable(source, {}, [])


def _paired(path: Path) -> _Rows:
    prompts, stories = (
        reading.read_text(path.with_suffix(suffix), _LARGEST_PAIRED_FILE).rstrip().split("\n")
        for suffix in _PAIRED
    )
    if len(prompts) != len(stories):
        raise PlanWriteError(
            f"{path.with_suffix(_PAIRED[0])} has {len(prompts):,} prompts for {len(stories):,} "
            "stories. The two files must have the same number of lines."
        )
    for number, row in enumerate(zip(prompts, stories, strict=True), 1):
        title, story = (_LINE_BREAKS.sub("\n\n", cell) for cell in row)
        if title.strip() or story.strip():
            yield number, {"title": title, "story": story}


def _separated(text: str) -> _Rows:
    """Lines of `title <EOT> keywords <EOL> </s> sentence </s> sentence`. Keywords are dropped."""
    for number, line in enumerate(text.split("\n"), 1):
        title, mark, rest = "\t".join(map(_unquoted, line.split("\t"))).partition("<EOT>")
        story = rest.rpartition("<EOL>")[2]
        if not mark:
            if not reading.is_blank(line):
                yield number, {reading.FAULT: "has no <EOT> after its title"}
        elif re.search("<EOL>|</s>|[.!?]", rest):
            yield (
                number,
                {"title": title, "story": story.split("</s>") if "</s>" in story else story},
            )
        else:
            yield number, {reading.FAULT: "has keywords, but no <EOL> and story"}


def _unquoted(cell: str) -> str:
    """A spreadsheet takes the tabs between keywords for columns, and may quote each."""
    quoted = re.fullmatch(r'"((?:[^"]|"")*)"', cell)
    return quoted[1].replace('""', '"') if quoted else cell
