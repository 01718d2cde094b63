"""`planwrite train`: one of the papers' systems, or the critic."""

import argparse
import json
import sys
from dataclasses import asdict

from planwrite.cli import papers
from planwrite.cli.study.common import open_database, records_named
from planwrite.errors import PlanWriteError

CRITIC = "critic"
_FOR_BOTH = {"run", "system", "out", "preset", "seed"}
_FOR_CRITIC = {"study", "aspect", "suggestions", "json"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "system",
        choices=[*papers.SYSTEMS, CRITIC],
        metavar="SYSTEM",
        help=f"{', '.join(papers.SYSTEMS)}, or {CRITIC}",
    )
    papers.add_train_arguments(parser)
    add = parser.add_argument_group("the critic, which takes no FOLDER").add_argument
    add("--study", nargs="+", action="extend", metavar="NAME", help="or an archive, for its votes")
    add("--aspect", metavar="NAME", help="default: overall, or else a study's first")
    add(
        "--suggestions",
        choices=["mine", "everyone", "none"],
        help="whose taken and refused suggestions to learn from; default: mine",
    )
    add("--json", action="store_true", default=None, help="print the agreement as JSON")


def run(arguments: argparse.Namespace) -> None:
    """Train one of the papers' systems on a prepared corpus, or the critic on people's choices."""
    _check_options(arguments)
    (_train_critic if arguments.system == CRITIC else papers.run_train)(arguments)


def _check_options(arguments: argparse.Namespace) -> None:
    is_critic = arguments.system == CRITIC
    given = {name for name, value in vars(arguments).items() if value is not None}
    if misplaced := given - _FOR_BOTH - _FOR_CRITIC if is_critic else given & _FOR_CRITIC:
        option = "A folder" if "folder" in misplaced else f"--{min(misplaced).replace('_', '-')}"
        remedy = " Name a study with --study." * ("folder" in misplaced)
        raise PlanWriteError(f"{option} is not for {arguments.system}. Leave it out.{remedy}")
    if not (is_critic or arguments.folder):
        raise PlanWriteError("Name the folder that `planwrite prepare` made, after the system.")


def _train_critic(arguments: argparse.Namespace) -> None:
    from planwrite.backends.registry import describe
    from planwrite.generation.loaded_models import ModelSlot
    from planwrite.generation.unattended import load_with_progress
    from planwrite.study.critic import preferences, training
    from planwrite.text.table import as_text

    chosen, model = list[preferences.Preference](), describe("")
    for name in dict.fromkeys(arguments.study or ()):
        chosen += preferences.from_votes(records_named(name), arguments.aspect or "")
    if arguments.suggestions != "none":
        with_guests = arguments.suggestions == "everyone"
        chosen += preferences.from_suggestions(open_database(), with_guests=with_guests)
    found = training.train_critic(
        chosen, model, lambda: load_with_progress(ModelSlot(), model.name), arguments.out
    )
    as_json = json.dumps({"held_out": list(map(asdict, found))})
    print(as_json if arguments.json else as_text(training.agreement_table(found)))
    if not any(each.gain_interval and each.gain_interval[0] > 0 for each in found):
        print("It is not shown to do better than the shipped critic.", file=sys.stderr)
    print(
        f"It is not in use. To write with it, set PLANWRITE_CRITIC={arguments.out.absolute()}",
        file=sys.stderr,
    )
