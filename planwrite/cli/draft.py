"""`planwrite draft`: list the library's drafts, and move stories in and out of it."""

import argparse
import json
import sys
from pathlib import Path

from planwrite.cli.study.common import open_database
from planwrite.errors import PlanWriteError

_ALL = 1_000_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION")
    listing, importing, exporting = (
        actions.add_parser(name, help=action.__doc__, description=action.__doc__)
        for name, action in (("list", _list), ("import", _import), ("export", _export))
    )
    listing.set_defaults(action=_list)
    listing.add_argument("--guest", metavar="NAME", help="theirs, and not the owner's")
    listing.add_argument("--json", action="store_true")
    importing.set_defaults(action=_import)
    importing.add_argument("file", type=Path, metavar="FILE", help=".txt, .md or .docx")
    importing.add_argument("--title", default="", help="default: the file's own, or its name")
    importing.add_argument("--json", action="store_true")
    exporting.set_defaults(action=_export)
    exporting.add_argument("id", metavar="ID", help="from `planwrite draft list`")
    exporting.add_argument(
        "--out", type=Path, required=True, metavar="FILE", help=".txt, .md, .docx, .html or .json"
    )
    exporting.add_argument("--plan", action="store_true", help="add the keywords or the outline")
    exporting.add_argument("--authors", action="store_true", help="mark who wrote which words")
    exporting.add_argument("--replace", action="store_true", help="write over a file that exists")


def run(arguments: argparse.Namespace) -> None:
    """List, import and export drafts."""
    arguments.action(arguments)


def _list(arguments: argparse.Namespace) -> None:
    """List the drafts, newest first."""
    from planwrite.drafts import library
    from planwrite.drafts.length import words_in
    from planwrite.server.guests import named_guest

    database = open_database()
    with database.transaction(reading=True) as transaction:
        guest_id = named_guest(transaction, arguments.guest).id if arguments.guest else None
    rows = [
        {
            "id": entry.id,
            "title": entry.draft.title,
            "words": words_in(*entry.draft.beats),
            "changed": entry.updated.astimezone().isoformat(timespec="seconds"),
        }
        for entry in library.search(database, "", guest_id, size=_ALL)[0]
    ]
    if arguments.json:
        print(json.dumps(rows))
    elif not rows:
        print("There are no drafts.", file=sys.stderr)
    else:
        print(*("{id}\t{changed}\t{words:>6} words\t{title}".format(**r) for r in rows), sep="\n")


def _import(arguments: argparse.Namespace) -> None:
    """Add a story to the library, and print its id."""
    from planwrite.drafts import library
    from planwrite.drafts.importing import imported_draft

    draft = imported_draft(arguments.file, arguments.title)
    draft_id = library.add(open_database(), draft)
    print(json.dumps({"id": draft_id, "title": draft.title}) if arguments.json else draft_id)


def _export(arguments: argparse.Namespace) -> None:
    """Save a draft as a file of the kind that its name ends with."""
    from planwrite.atomic import write_atomically
    from planwrite.drafts.export import exported

    out: Path = arguments.out
    options = {"plan": arguments.plan, "authors": arguments.authors}
    _, content = exported(open_database(), arguments.id, out.suffix[1:].lower(), **options)
    # It may well be the manuscript that was imported, with comments or pictures that a draft lacks.
    if out.exists() and not arguments.replace:
        raise PlanWriteError(f"{out} exists. Choose another name, or add --replace.")
    write_atomically(out, content)
    print(f"Saved {out}", file=sys.stderr)
