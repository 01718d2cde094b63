"""The --map option of the commands that read files of stories."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from planwrite.errors import PlanWriteError

if TYPE_CHECKING:
    from planwrite.files.story_tables import Columns


def add_map_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--map",
        action="append",
        default=[],
        metavar="ROLE=COLUMN",
        help="the stories' title, story, system, model, writer, storyline, outline or split column",
    )


def mapped_columns(given: Sequence[str], paths: Sequence[Path]) -> dict[Path, "Columns"]:
    """Each --map applies to the files that have its column. The others keep the usual names."""
    from planwrite.files.reading import column_name
    from planwrite.files.story_tables import Columns, story_table

    pairs = list(map(_role_and_header, given))
    unused = [header for _, header in pairs if header]
    columns = {}
    for path in paths:
        chosen = {}
        present = story_table(path, Columns(dict(pairs))).labels if pairs else {}
        for role, header in pairs:
            if not header or column_name(header) in present:
                chosen[role] = header
                unused = [other for other in unused if other != header]
        columns[path] = Columns(chosen)
    if unused:
        raise PlanWriteError(f"No file of stories has a column {unused[0]!r}. Correct --map.")
    return columns


def _role_and_header(text: str) -> tuple[str, str]:
    from planwrite.files.story_tables import USUAL_NAMES
    from planwrite.text.phrasing import listed

    role, equals, header = text.partition("=")
    if not equals or role.strip().lower() not in USUAL_NAMES:
        raise PlanWriteError(
            f"--map {text} is not ROLE=COLUMN. The roles are {listed(USUAL_NAMES)}."
        )
    return role.strip().lower(), header.strip()
