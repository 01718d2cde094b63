"""A table as text, Markdown or LaTeX."""

import csv
import io
import re
from collections.abc import Iterable
from dataclasses import dataclass

from planwrite.text.escaping import escape_cell, escape_latex, escape_markdown


@dataclass(frozen=True)
class Table:
    caption: str
    header: list[str]
    rows: list[list[str]]
    text_columns: int = 1
    name: str = ""
    """By which a user chooses it."""
    groups: tuple[str, ...] = ()
    """Headings that share out the columns after the text ones equally."""
    marked: frozenset[tuple[int, int]] = frozenset()
    """The rows and columns of the cells that are significant."""

    @property
    def group_width(self) -> int:
        return (len(self.header) - self.text_columns) // len(self.groups)

    @property
    def flat_header(self) -> list[str]:
        """With each group's heading before those of its columns."""
        if not self.groups:
            return self.header
        figures = enumerate(self.header[self.text_columns :])
        named = (f"{self.groups[index // self.group_width]}: {text}" for index, text in figures)
        return [*self.header[: self.text_columns], *named]

    def with_marks(self, mark: str, rows: list[list[str]]) -> list[list[str]]:
        return [
            [cell + mark * ((row, column) in self.marked) for column, cell in enumerate(cells)]
            for row, cells in enumerate(rows)
        ]


MARK_MEANS = "marks a winner, at a 5% error over all the tests"


def as_text(table: Table) -> str:
    lines = [table.flat_header, *table.rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    pads = [str.ljust if i < table.text_columns else str.rjust for i in range(len(widths))]
    padded = (
        "  ".join(pad(cell, width) for pad, cell, width in zip(pads, line, widths, strict=True))
        for line in lines
    )
    return "\n".join([table.caption, *padded])


def as_markdown(table: Table) -> str:
    rule = ["---" if i < table.text_columns else "--:" for i in range(len(table.header))]
    split, header = table.text_columns, list(map(escape_markdown, table.flat_header))
    rows = [[*map(escape_markdown, row[:split]), *row[split:]] for row in table.rows]
    lines = (f"| {' | '.join(cells)} |" for cells in [header, rule, *table.with_marks(r"\*", rows)])
    note = rf" \* {MARK_MEANS}." * bool(table.marked)
    return "\n".join([f"{escape_markdown(table.caption)}.{note}\n", *lines])


def as_latex(table: Table, label: str = "") -> str:
    """Needs the booktabs package. With graphicx too, a wide table shrinks to fit."""

    def escaped(cells: list[str]) -> list[str]:
        text, numbers = cells[: table.text_columns], cells[table.text_columns :]
        minus = [re.sub(r"(?<![^ (])-(?=\d)", "$-$", escape_latex(number)) for number in numbers]
        return [*map(escape_latex, text), *minus]

    rows = table.with_marks(r"\rlap{$^{*}$}", list(map(escaped, table.rows)))
    header, *body = (" & ".join(cells) + r" \\" for cells in [escaped(table.header), *rows])
    columns = "l" * table.text_columns + "r" * (len(table.header) - table.text_columns)
    note = f" $^{{*}}$ {escape_latex(MARK_MEANS)}." * bool(table.marked)
    return "\n".join(
        [
            r"\begin{table*}\centering\small\setlength{\tabcolsep}{4pt}",
            rf"\sbox2{{\begin{{tabular}}{{{columns}}}",
            *(r"\toprule", *_latex_groups(table), header, r"\midrule", *body, r"\bottomrule"),
            r"\end{tabular}}",
            r"\ifdim\wd2>\linewidth\ifdefined\resizebox",
            r"\sbox2{\resizebox{\linewidth}{!}{\usebox2}}\fi\fi",
            r"\makebox[\linewidth]{\usebox2}",
            rf"\caption{{{escape_latex(table.caption)}.{note}}}",
            *[rf"\label{{tab:{re.sub('[^a-z0-9]+', '-', label.lower()).strip('-')}}}"]
            * bool(label),
            r"\end{table*}",
        ]
    )


def _latex_groups(table: Table) -> list[str]:
    if not table.groups:
        return []
    width = table.group_width
    spans = (rf"\multicolumn{{{width}}}{{c}}{{{escape_latex(name)}}}" for name in table.groups)
    starts = range(table.text_columns + 1, len(table.header) + 1, width)
    return [
        " & ".join([*[""] * table.text_columns, *spans]) + r" \\",
        "".join(rf"\cmidrule(lr){{{start}-{start + width - 1}}}" for start in starts),
    ]


def as_csv(header: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    # Every cell is quoted: a spreadsheet that splits on semicolons could else start a formula.
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL, lineterminator="\n")
    writer.writerows(
        [cell if isinstance(cell, float) else escape_cell(str(cell)) for cell in row]
        for row in rows
    )
    # Without the byte-order mark, Excel reads UTF-8 as the machine's old code page.
    return "\ufeff" + ",".join(map(_header_cell, header)) + "\n" + text.getvalue()


def _header_cell(name: str) -> str:
    return name if name.isidentifier() else '"{}"'.format(escape_cell(name).replace('"', '""'))
