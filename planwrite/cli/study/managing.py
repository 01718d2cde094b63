"""The commands for a study's raters and its state."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from planwrite.cli.study.common import Commands, add_command, named_study, open_database
from planwrite.cli.study.design_options import add_pay_options
from planwrite.errors import PlanWriteError

if TYPE_CHECKING:
    from planwrite.store.database import Database
    from planwrite.store.studies import StudyRecord


def add_commands(commands: Commands) -> None:
    add_command(commands, "list", list_studies, named=False)
    parser = add_command(commands, "links", links)
    parser.add_argument("--invite", nargs="+", metavar="PERSON", help="make personal links")
    parser.add_argument("--completion-code", metavar="CODE", help="change the code")
    parser.add_argument("--pairs-per-rater", type=int, metavar="N", help="change the cap")
    add_pay_options(parser.add_argument)
    for name, run in {"exclude": exclude, "include": include}.items():
        parser = add_command(commands, name, run)
        parser.add_argument("rater", metavar="RATER", help="a pseudonym, label or Prolific ID")
        if run is exclude:
            parser.add_argument("--reason", required=True)
    parser = add_command(commands, "erase", erase)
    parser.add_argument("rater", metavar="RATER", help="a pseudonym, label or Prolific ID")
    parser.add_argument("--for-good", action="store_true", help="confirm: this cannot be undone")
    add_command(commands, "prolific", prolific).add_argument("file", type=Path, metavar="FILE")
    add_command(commands, "close", close)
    add_command(commands, "reopen", reopen)


def erase(arguments: argparse.Namespace) -> None:
    """Delete a rater's judgments, name and Prolific ID."""
    from planwrite.server.erasure import erase_rater, what_remains

    if not arguments.for_good:
        raise PlanWriteError("Erasing cannot be undone. Add --for-good to go ahead.")
    database, study = named_study(arguments)
    erase_rater(database, study.id, arguments.rater)
    print(what_remains(), file=sys.stderr)


def list_studies(_arguments: argparse.Namespace) -> None:
    """List the studies."""
    from planwrite.study.stored_study import all_studies, progress_of

    database = open_database()
    for study in all_studies(database):
        print(f"{study.name}\t{study.status}\t{progress_of(database, study)}".strip())


def links(arguments: argparse.Namespace) -> None:
    """Print a study's links."""
    from planwrite.study import setup
    from planwrite.study.links import invite
    from planwrite.study.stored_study import load_study

    database, study = named_study(arguments)
    if arguments.invite:
        invite(database, study.id, arguments.invite)
    for name in ("completion_code", "pairs_per_rater", "pay", "currency"):
        if (value := getattr(arguments, name)) is not None:
            setup.configure(database, study.id, **{name: value})
    print_links(database, load_study(database, study.id))


def print_links(database: "Database", study: "StudyRecord") -> None:
    from planwrite.study.links import UNCAPPED, Links, invited

    people, made = invited(database, study.id), Links()
    if study.design["open_link"]:
        print(f"Open link\t{made.open(study)}\nProlific\t{made.prolific(study)}")
        if not study.design["pairs_per_rater"]:
            print(UNCAPPED, file=sys.stderr)
    elif not people:
        print("Nobody has a link yet. Use `planwrite study links --invite`.", file=sys.stderr)
    for rater in people:
        print(f"{rater.label}\t{made.personal(rater)}")
    print(f"Completion code\t{study.design['completion_code']}")
    print(f"The links need `planwrite app` to be running. {made.caveat}".strip(), file=sys.stderr)


def exclude(arguments: argparse.Namespace) -> None:
    """Stop counting a rater's votes, and reopen their places."""
    from planwrite.study import exclusion

    database, study = named_study(arguments)
    exclusion.exclude(database, study.id, arguments.rater, arguments.reason)
    _print_progress(database, study)


def include(arguments: argparse.Namespace) -> None:
    """Undo an exclusion."""
    from planwrite.study import exclusion

    database, study = named_study(arguments)
    exclusion.include(database, study.id, arguments.rater)
    _print_progress(database, study)


def prolific(arguments: argparse.Namespace) -> None:
    """Exclude the submissions that Prolific's export shows as returned, rejected or timed out."""
    from planwrite.study import exclusion

    database, study = named_study(arguments)
    print(*exclusion.apply_prolific_export(database, study.id, arguments.file), sep="\n")


def close(arguments: argparse.Namespace) -> None:
    """Stop collecting judgments."""
    from planwrite.study import setup

    database, study = named_study(arguments)
    setup.close(database, study.id)
    _print_progress(database, study)


def reopen(arguments: argparse.Namespace) -> None:
    """Collect judgments again."""
    from planwrite.study import setup

    database, study = named_study(arguments)
    setup.reopen(database, study.id)
    _print_progress(database, study)


def _print_progress(database: "Database", study: "StudyRecord") -> None:
    from planwrite.study.stored_study import progress_of

    print(f"Done. {progress_of(database, study)} count.", file=sys.stderr)
