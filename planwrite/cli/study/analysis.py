"""The commands that report, export and import votes."""

import argparse
import sys
from pathlib import Path

from planwrite.cli.study.common import (
    Commands,
    add_command,
    key_and_value,
    named_study,
    open_database,
)
from planwrite.errors import PlanWriteError
from planwrite.votes import Vote

_FORMATS = ("csv", "jsonl", "all", "stories", "html", "markdown", "latex", "methods")
_BY_SUFFIX = {".jsonl": "jsonl", ".html": "html", ".md": "markdown", ".tex": "latex"}


def add_commands(commands: Commands) -> None:
    reporting = add_command(commands, "report", report, named=False)
    source = reporting.add_mutually_exclusive_group(required=True)
    source.add_argument("name", nargs="?", metavar="NAME", help="the study's name")
    source.add_argument("--votes", type=Path, nargs="+", action="extend", metavar="FILE")
    reporting.add_argument("--json", action="store_true", help="print the report as JSON")
    importing = add_command(commands, "import", import_votes)
    importing.add_argument("votes", type=Path, nargs="+", metavar="FILE")
    for parser in (reporting, importing):
        add = parser.add_argument
        add("--map", type=key_and_value, action="append", default=[], metavar="ROLE=COLUMN")
        add("--systems", nargs=2, default=(), metavar="SYSTEM", help="if the sides never change")
        add("--skip-unreadable", action="store_true", help="list such rows, and go on")
    exporting = add_command(commands, "export", export)
    exporting.add_argument("--format", choices=_FORMATS, help="default: by --out, or csv")
    exporting.add_argument("--out", type=Path, metavar="FILE", help="default: standard output")


def report(arguments: argparse.Namespace) -> None:
    """Say who won, with the tables for a paper."""
    from planwrite.evaluation.report import analyse
    from planwrite.study.records import read_records
    from planwrite.study.results import Results

    if arguments.votes:
        results = Results(analyse(_read_votes(arguments)))
    else:
        database, study = named_study(arguments)
        results = Results.of_study(read_records(database, study.id))
    print(results.as_json() if arguments.json else results.as_text(), end="")


def import_votes(arguments: argparse.Namespace) -> None:
    """Keep votes made elsewhere as a study."""
    from planwrite.study import setup

    votes = _read_votes(arguments)
    setup.import_votes(open_database(), arguments.name, votes)
    print(f"Imported {len(votes):,} votes.", file=sys.stderr)


def export(arguments: argparse.Namespace) -> None:
    """Save a study's votes, stories, tables or methods paragraph."""
    from planwrite.study.export import EXPORTS
    from planwrite.study.records import read_records

    database, study = named_study(arguments)
    out = arguments.out
    if out and out.suffix.lower() in (".xlsx", ".xls"):
        raise PlanWriteError("There is no Excel export. Use .csv, which Excel opens.")
    kind = arguments.format or _BY_SUFFIX.get(out.suffix.lower() if out else "", "csv")
    content = EXPORTS[kind].render(read_records(database, study.id)).encode()
    if out is None:
        sys.stdout.buffer.write(content)
        return
    try:
        with out.open("xb") as file:
            file.write(content)
    except OSError as error:
        raise PlanWriteError(
            f"Cannot write {out} ({error.strerror}). Choose a new file in a folder that exists."
        ) from error


def _read_votes(arguments: argparse.Namespace) -> list[Vote]:
    from planwrite.corpus.vote_files import read_votes

    reading = read_votes(arguments.votes, dict(arguments.map), arguments.systems)
    if not arguments.skip_unreadable:
        reading.require_all_read()
    for row in reading.unreadable + reading.set_aside:
        print(f"Left out: {row}", file=sys.stderr)
    return reading.votes
