"""Save the database to a new file. The app can keep running."""

import argparse
from pathlib import Path

from planwrite import settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path, help="must not exist yet")


def run(arguments: argparse.Namespace) -> None:
    from planwrite.store.backup import back_up

    back_up(settings.database_location(), arguments.file)
    print(f"Saved the backup {arguments.file}")
