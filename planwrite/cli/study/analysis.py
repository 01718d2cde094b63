"""The commands that report, export and import votes, and that ask a model judge."""

import argparse
import codecs
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from planwrite.cli.study.common import (
    Commands,
    add_command,
    named_study,
    open_database,
    records_named,
)
from planwrite.cli.study.vote_options import add_reading_options, votes_from_files
from planwrite.errors import PlanWriteError
from planwrite.text.figures import FORMATS
from planwrite.votes import Vote

if TYPE_CHECKING:
    from planwrite.study.records import Records
    from planwrite.study.results import Results

_FORMATS = (
    *("archive", "csv", "jsonl", "all", "stories", "raters"),
    *("html", "markdown", "latex", "methods", "datasheet"),
)
_BY_SUFFIX = {
    ".zip": "archive",
    ".jsonl": "jsonl",
    ".html": "html",
    ".md": "markdown",
    ".tex": "latex",
}


def add_commands(commands: Commands) -> None:
    reporting = add_command(commands, "report", report, named=False)
    source = reporting.add_mutually_exclusive_group(required=True)
    source.add_argument("name", nargs="?", metavar="NAME", help="a study's name, or its archive")
    source.add_argument("--votes", type=Path, nargs="+", action="extend", metavar="FILE")
    reporting.add_argument("--json", action="store_true", help="print the report as JSON")
    importing = add_command(commands, "import", import_votes)
    importing.add_argument("votes", type=Path, nargs="+", metavar="FILE")
    importing.add_argument(
        "--keep", nargs="+", action="extend", default=[], metavar="COLUMN", help="to split by later"
    )
    for parser in (reporting, importing):
        add_reading_options(parser)
    exporting = add_command(commands, "export", export)
    add = exporting.add_argument
    add("--format", choices=_FORMATS, help="default: by --out, or csv")
    add("--out", type=Path, metavar="FILE", help="default: standard output")
    add = exporting.add_mutually_exclusive_group().add_argument
    add("--table", nargs="+", action="extend", default=[], metavar="NAME", help="only these tables")
    add("--figure", metavar="NAME", help="shares, margins, strengths or weights")
    for parser in (reporting, exporting):
        parser.add_argument("--by", default="", metavar="COLUMN", help="also split the votes by it")
    for parser in (reporting, importing, exporting):
        add = parser.add_argument
        add("--planned", type=int, metavar="N", help="for votes made elsewhere: judgments planned")
        add(
            "--primary",
            nargs=3,
            default=(),
            metavar=("SYSTEM", "SYSTEM", "ASPECT"),
            help="likewise",
        )
    judging = add_command(commands, "judge", judge)
    judging.add_argument("--model", default="", help="default: the default model")
    judging.add_argument("--pairs", type=int, default=0, metavar="N", help="only N, at random")


def _results(source: "Records | list[Vote]", arguments: argparse.Namespace) -> "Results":
    from planwrite.study.results import Results

    return Results.of(source, planned=arguments.planned, primary=arguments.primary, by=arguments.by)


def report(arguments: argparse.Namespace) -> None:
    """Say who won, with the tables for a paper."""
    from planwrite.study.archive import is_archive, read_archive

    files, source = arguments.votes or [], None
    if len(files) == 1 and is_archive(files[0]):
        source = read_archive(files[0])
    elif not files:
        source = records_named(arguments.name)
    kept = [arguments.by] if arguments.by else []
    results = _results(source or votes_from_files(arguments, kept), arguments)
    print(results.as_json() if arguments.json else results.as_text(), end="")


def judge(arguments: argparse.Namespace) -> None:
    """Have a model rate the pairs in both orders. Its answers are kept apart from people's."""
    from tqdm import tqdm

    from planwrite.generation.loaded_models import ModelSlot
    from planwrite.generation.unattended import load_with_progress
    from planwrite.study.judging import Judging, records_to_judge
    from planwrite.study.results import Results
    from planwrite.study.statistics.tables import judge_tables
    from planwrite.text.table import as_text

    database, study = named_study(arguments)
    judging, slot = Judging(database, study.id, arguments.model, arguments.pairs), ModelSlot()
    with tqdm(total=judging.total, desc="Judging", unit="pair") as bar:

        def progress(_: str) -> None:
            bar.update(judging.done - bar.n)

        judging.run(lambda model: nullcontext(load_with_progress(slot, model)), progress)
    if judging.shortfall:
        print(judging.shortfall, file=sys.stderr)
    panels = Results.of(records_to_judge(database, study.id)).panels
    print(*map(as_text, judge_tables(panels)), sep="\n\n")


def import_votes(arguments: argparse.Namespace) -> None:
    """Keep votes made elsewhere as a study."""
    from planwrite.study import setup
    from planwrite.study.archive import is_archive
    from planwrite.study.results import Results

    if archive := next(filter(is_archive, arguments.votes), None):
        raise PlanWriteError(
            f"{archive} is a zip file. A study's archive needs no import: give it to "
            "`planwrite study report` or `export` in place of a name. Unpack any other."
        )
    votes = votes_from_files(arguments, arguments.keep)
    plan = Results.of(votes, planned=arguments.planned, primary=arguments.primary).plan
    setup.import_votes(open_database(), arguments.name, votes, plan)
    print(f"Imported {len(votes):,} votes.", file=sys.stderr)


def export(arguments: argparse.Namespace) -> None:
    """Save a study's archive, votes, stories, tables, figures, methods or datasheet."""
    from planwrite.study.exports import exported, exported_figure

    out, results = arguments.out, _results(records_named(arguments.name), arguments)
    suffix = out.suffix.lower() if out else ""
    if suffix in (".xlsx", ".xls"):
        raise PlanWriteError("There is no Excel export. Use .csv, which Excel opens.")
    kind = arguments.format or _BY_SUFFIX.get(suffix, "latex" if arguments.table else "csv")
    if arguments.figure or suffix[1:] in FORMATS:
        content = exported_figure(results, arguments.figure or "", suffix[1:])
    elif kind == "archive" and out is None:
        raise PlanWriteError("An archive is a file. Name it, as in --out study.zip.")
    else:
        content = exported(results, kind, arguments.table)
    if out is None:
        # The byte-order mark is for Excel. A program that reads the pipe would take it for text.
        sys.stdout.buffer.write(content.removeprefix(codecs.BOM_UTF8))
        return
    try:
        with out.open("xb") as file:
            file.write(content)
    except OSError as error:
        raise PlanWriteError(
            f"Cannot write {out} ({error.strerror}). Choose a new file in a folder that exists."
        ) from error
