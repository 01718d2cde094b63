"""What the study commands share."""

import argparse
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeAlias

from planwrite import settings

if TYPE_CHECKING:
    from planwrite.store.database import Database
    from planwrite.store.studies import StudyRecord
    from planwrite.study.records import Records

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


def add_command(
    commands: Commands, name: str, run: Callable[[argparse.Namespace], None], *, named: bool = True
) -> argparse.ArgumentParser:
    parser = commands.add_parser(name, help=run.__doc__, description=run.__doc__)
    parser.set_defaults(run_study=run)
    if named:
        parser.add_argument("name", metavar="NAME", help="the study's name")
    return parser


def open_database() -> "Database":
    from planwrite.store.database import Database

    return Database(settings.database_location())


def named_study(arguments: argparse.Namespace) -> tuple["Database", "StudyRecord"]:
    from planwrite.study.stored_study import find_study

    database = open_database()
    return database, find_study(database, arguments.name)


def records_named(name: str) -> "Records":
    from planwrite.study.archive import records_at

    return records_at(name, open_database)


def key_and_value(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} needs an equals sign")
    return key.strip(), value.strip()
