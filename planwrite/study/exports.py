"""The files that a study can be exported as."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from planwrite.errors import PlanWriteError
from planwrite.study import vote_tables
from planwrite.study.archive import as_archive
from planwrite.study.datasheet import datasheet
from planwrite.study.records import Records
from planwrite.study.results import Results
from planwrite.text.figures import figure_file

_Render = Callable[[Results, Records], str | bytes]


@dataclass(frozen=True)
class Export:
    label: str
    file_name: str
    render: _Render
    for_imported: bool = True


def _of_records(render: Callable[[Records], str]) -> _Render:
    return lambda _, records: render(records)


def _vote_lines(records: Records) -> str:
    return "".join(json.dumps(row) + "\n" for row in vote_tables.vote_rows(records.votes))


EXPORTS = {
    "archive": Export("Archive (everything)", "archive.zip", lambda _, r: as_archive(r)),
    "csv": Export("Votes (CSV)", "votes.csv", _of_records(vote_tables.counted_votes)),
    "jsonl": Export("Votes (JSON Lines)", "votes.jsonl", _of_records(_vote_lines)),
    "all": Export("Votes, uncounted ones too", "all-votes.csv", _of_records(vote_tables.all_votes)),
    "stories": Export("Stories", "stories.csv", _of_records(vote_tables.stories), False),
    "raters": Export("Raters", "raters.csv", _of_records(vote_tables.raters), False),
    "html": Export("Report (web page)", "report.html", lambda r, _: r.as_html()),
    "markdown": Export("Tables (Markdown)", "tables.md", lambda r, _: r.as_markdown()),
    "latex": Export("Tables (LaTeX)", "tables.tex", lambda r, _: r.as_latex()),
    "methods": Export("Methods paragraph", "methods.txt", lambda r, _: r.methods + "\n"),
    "datasheet": Export(
        "Datasheet", "datasheet.md", lambda r, own: datasheet(own, r.report), False
    ),
}


def exported(results: Results, kind: str, tables: Sequence[str] = ()) -> bytes:
    assert results.records
    if kind not in EXPORTS:
        raise PlanWriteError(f"Export as one of {', '.join(EXPORTS)}.")
    if not tables:
        content = EXPORTS[kind].render(results, results.records)
        return content if isinstance(content, bytes) else content.encode()
    if kind not in ("latex", "markdown"):
        raise PlanWriteError("Tables are chosen only for LaTeX and Markdown. Use .tex or .md.")
    return (results.as_latex if kind == "latex" else results.as_markdown)(tables).encode()


def exported_figure(results: Results, name: str, extension: str) -> bytes:
    from planwrite.study.charts import figures  # Altair is slow to import.

    if name not in (known := figures(results.report)):
        remedy = f"Choose from: {', '.join(known)}." if known else "It has none yet."
        remedy += " Strengths need three systems or more." * (name == "strengths")
        raise PlanWriteError(
            f"{f'This report has no figure {name!r}' if name else 'No figure is named'}. {remedy}"
        )
    return figure_file(known[name](), extension)
