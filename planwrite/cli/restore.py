"""Fill the database from a backup."""

import argparse
from pathlib import Path

from planwrite import settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path, help="made by `planwrite backup`")
    parser.add_argument(
        "--replace", action="store_true", help="replace what the database holds, after a backup"
    )


def run(arguments: argparse.Namespace) -> None:
    from planwrite.store.restore import restore

    saved = restore(settings.database_location(), arguments.file, replace=arguments.replace)
    print(f"Restored {arguments.file}")
    if saved:
        print(f"What it replaced is in {saved}")
        print("Anyone who was erased since the backup is back. Erase them again.")
