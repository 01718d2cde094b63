"""The commands that create, preview, launch and delete a study."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from planwrite.cli.story_options import add_map_option, mapped_columns
from planwrite.cli.study.common import (
    Commands,
    add_command,
    named_study,
    open_database,
)
from planwrite.cli.study.design_options import add_design_options, changed
from planwrite.cli.study.managing import print_links
from planwrite.errors import PlanWriteError

if TYPE_CHECKING:
    from planwrite.store.database import Database
    from planwrite.study.sources import Batch


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "create", create)
    add = parser.add_argument
    several: dict[str, Any] = {"nargs": "+", "action": "extend", "default": []}
    add("--stories", **several, metavar="[SYSTEM=]FILE", help="CSV, Excel or JSON Lines")
    add_map_option(parser)
    add("--generate", **several, metavar="[SYSTEM=]SCHEMA[:MODEL]", help="or a CHECKPOINT")
    add("--drafts", **several, metavar="SYSTEM=SEARCH", help="the library's matching drafts")
    add("--guest-drafts", **several, metavar="SYSTEM[=SEARCH]", help="all guests' finished drafts")
    add("--titles", type=Path, metavar="FILE", help="to write for; default: the stories' titles")
    add("--sentences", type=int, default=5, metavar="N", help="of generated stories")
    add("--seed", type=int, default=1, metavar="N", help="of generated stories")
    add("--samples", type=int, default=1, metavar="N", help="generated stories a title")
    add("--preset", choices=["plan-and-write", "two-stage"], default="plan-and-write")
    add("--launch", action="store_true", help="open the study at once")
    for command in (parser, add_command(commands, "launch", launch)):
        command.add_argument("--anyway", action="store_true", help="launch despite warnings")
        add_design_options(command)
    add_design_options(add_command(commands, "preview", preview))
    add_command(commands, "delete", delete)


def create(arguments: argparse.Namespace) -> None:
    """Make a study from two or more systems' stories, and preview it."""
    from planwrite.study import setup
    from planwrite.study.design import new_design

    design = changed(new_design(arguments.preset), arguments)
    database = open_database()
    batches = _batches(database, arguments)
    if sum(len({story.system for story in batch.stories}) for batch in batches) < 2:
        raise PlanWriteError("A study needs two systems. Give --stories, --generate or --drafts.")
    study_id = setup.create(database, arguments.name, design, batches)
    _prepare(database, study_id, arguments, launching=arguments.launch)


def preview(arguments: argparse.Namespace) -> None:
    """Finish writing a study's stories, change its design, and show what raters would see."""
    _resume(arguments, launching=False)


def launch(arguments: argparse.Namespace) -> None:
    """Freeze a study's stories and questions, and open it to raters."""
    _resume(arguments, launching=True)


def delete(arguments: argparse.Namespace) -> None:
    """Delete a study that was never launched, or one of imported votes."""
    from planwrite.study import setup

    database, study = named_study(arguments)
    setup.delete(database, study.id)


def _resume(arguments: argparse.Namespace, *, launching: bool) -> None:
    from planwrite.study import generated_stories, setup
    from planwrite.study.stored_study import open_study

    database, study = named_study(arguments)
    with open_study(database, study.id, reading=True) as stored:
        stored.require("preparing")
    setup.revise(database, study.id, lambda design: changed(design, arguments))
    generated_stories.retry_failed(database, study.id)
    _prepare(database, study.id, arguments, launching=launching)


def _batches(database: "Database", arguments: argparse.Namespace) -> list["Batch"]:
    from planwrite.drafts import library
    from planwrite.files.titles import TitleRow, read_titles
    from planwrite.study import sources

    batches = _from_files(arguments)
    for system, query in map(_named, arguments.drafts):
        entries, _ = library.search(database, query, size=sources.MAX_STORIES)
        batches.append(sources.from_drafts(system, [entry.draft for entry in entries]))
    for system, _, query in (text.partition("=") for text in arguments.guest_drafts):
        batches.append(sources.from_guests(database, system, query))
    titles = [TitleRow(0, story.title) for batch in batches for story in batch.stories]
    if arguments.titles and not arguments.generate:
        raise PlanWriteError("--titles lists what to write. Add --generate, or leave it out.")
    titles = read_titles(arguments.titles) if arguments.titles else titles
    for system, recipe in map(_named, arguments.generate):
        schema, model = sources.read_recipe(recipe)
        options = {name: getattr(arguments, name) for name in ("sentences", "seed", "samples")}
        batches.append(sources.to_generate(system, schema, titles, model=model, **options))
    return batches


def _from_files(arguments: argparse.Namespace) -> list["Batch"]:
    from planwrite.study.sources import from_files

    given = [("", text) if Path(text).exists() else _named(text) for text in arguments.stories]
    paths = [Path(file).expanduser() for _, file in given]
    columns = mapped_columns(arguments.map, paths)
    return from_files([(p, name, columns[p]) for p, (name, _) in zip(paths, given, strict=True)])


def _named(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    return (name, value) if equals else ("", text)


def _prepare(
    database: "Database", study_id: str, arguments: argparse.Namespace, *, launching: bool
) -> None:
    from planwrite.study import setup
    from planwrite.study.preflight import preflight
    from planwrite.study.stored_study import load_study

    _write_stories(database, study_id)
    found = preflight(database, study_id)
    blocks = [found.notes, found.forecast, [f"Warning: {text}" for text in found.warnings]]
    if found.pairs and not launching:
        design, pair = found.design, found.pairs[0]
        shown = [pair.title, f"Story A: {pair.text_1}", f"Story B: {pair.text_2}"]
        shown += [
            f"{a.question} A, B or Equal{', much or slightly' * a.graded}" for a in design.aspects
        ]
        blocks.insert(0, ["A rater will see, for example:", *(f"  {line}" for line in shown)])
    print(*("\n".join(block) + "\n" for block in blocks if block), sep="\n")
    if found.obstacle:
        raise PlanWriteError(f"{found.obstacle} The study is saved, but cannot be launched yet.")
    if launching:
        setup.launch_checked(database, found, despite_warnings=arguments.anyway)
        print_links(database, load_study(database, study_id))
    else:
        print("Not launched yet. Open it with `planwrite study launch NAME`.", file=sys.stderr)


def _write_stories(database: "Database", study_id: str) -> None:
    from tqdm import tqdm

    from planwrite.study.generated_stories import backlog, write_backlog

    if total := backlog(database, study_id).waiting:
        print("If interrupted, go on with `planwrite study preview NAME`.", file=sys.stderr)
        with tqdm(total=total, desc="Writing", unit="story") as bar:
            write_backlog(database, study_id, lambda waiting: bar.update(total - waiting - bar.n))
