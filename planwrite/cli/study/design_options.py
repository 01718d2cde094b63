"""The options that set a study's design."""

import argparse
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from planwrite.cli.study.common import key_and_value
from planwrite.errors import PlanWriteError

if TYPE_CHECKING:
    from planwrite.study.design import Design

_AS_GIVEN = (
    *("judgments", "pairs_per_rater", "check_every", "lease_minutes", "max_titles"),
    *("hourly_rate", "completion_code", "alike", "open_link", "random_titles"),
    *("stories_per_title", "reasons", "exclude_failed_checks", "exclude_under_seconds"),
    *("pay", "currency"),
)


def add_design_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("design").add_argument
    switch = argparse.BooleanOptionalAction
    add("--aspect", type=key_and_value, action="append", metavar="NAME=QUESTION",
        help="repeat for each; they replace the preset's")  # fmt: skip
    add("--compare", nargs=2, action="append", metavar="SYSTEM", help="default: every pair")
    add("--consent", type=Path, metavar="FILE", help="the text that raters agree to")
    add("--instructions", type=Path, metavar="FILE", help="the text that raters read next")
    add("--judgments", type=int, metavar="N", help="for each pair")
    add("--max-titles", type=int, metavar="N", help="write and use only N matched titles")
    add("--pairs-per-rater", type=int, metavar="N", help="default: no cap")
    add("--check-every", type=int, metavar="N", help="an attention check for every N pairs")
    add("--lease-minutes", type=int, metavar="N", help="the longest that an open page holds a pair")
    add("--hourly-rate", type=float, metavar="X", help="for the estimate of the cost")
    add("--completion-code", metavar="CODE", help="default: a random one")
    add("--alike", action=switch, help="show all stories with the same spacing, case and markup")
    add("--open-link", action=switch, help="default: on. Without it, only invitations work")
    add("--random-titles", action=switch, help="draw the --max-titles at random")
    add("--stories-per-title", type=int, metavar="N", help="the most from a system; default: all")
    add(
        "--primary",
        nargs="*",
        metavar="NAME",
        help="the one test that counts: SYSTEM SYSTEM ASPECT",
    )
    add_pay_options(add)
    add = parser.add_argument_group("what else raters are asked").add_argument
    add("--graded", nargs="*", metavar="ASPECT", help="much or slightly better; default: all")
    add("--no-graded", action="store_true", help="no question is graded")
    add("--reasons", choices=["none", "optional", "required"], help="for each pair; default: none")
    for when, place in {"first": "before", "last": "after"}.items():
        add(f"--ask-{when}", action="append", metavar="NAME=QUESTION[|OPTION...]",
            help=f"a background question {place} the pairs; repeat for each")  # fmt: skip
    add = parser.add_argument_group("quality").add_argument
    add("--practice", metavar="FILE", help="pairs with answers and feedback, shown first")
    add("--gold", metavar="FILE", help="pairs with answers, in place of the built-in checks")
    add("--exclude-failed-checks", type=int, metavar="N", help="exclude a rater who fails N")
    add("--exclude-under-seconds", type=int, metavar="N", help="or whose median time is under N")


def add_pay_options(add: Callable[..., object]) -> None:
    add("--pay", type=float, metavar="X", help="what each rater gets, for the methods paragraph")
    add("--currency", metavar="SIGN", help="of the pay, as in £ or EUR")


def changed(design: "Design", arguments: argparse.Namespace) -> "Design":
    """An empty value takes away a file's pairs, the background questions or the primary test."""
    from planwrite.study.design import with_gold, with_graded
    from planwrite.study.known_pairs import read_known_pairs

    design = replace(design, **_changes(arguments))
    if (file := arguments.practice) is not None:
        design = replace(design, practice=read_known_pairs(Path(file), "practice") if file else ())
    if (file := arguments.gold) is not None:
        design = with_gold(design, read_known_pairs(Path(file), "gold") if file else ())
    if arguments.no_graded:
        return with_graded(design, ())
    if arguments.graded is not None:
        return with_graded(design, arguments.graded or design.aspect_names)
    return design


def _changes(arguments: argparse.Namespace) -> dict[str, Any]:
    from planwrite.files.reading import read_text
    from planwrite.study.design import Aspect, BackgroundQuestion

    given = vars(arguments)
    changes = {name: given[name] for name in _AS_GIVEN if given[name] is not None}
    changes |= {name: read_text(given[name]) for name in ("consent", "instructions") if given[name]}
    if arguments.aspect:
        changes["aspects"] = tuple(Aspect(*aspect) for aspect in arguments.aspect)
    if arguments.compare:
        changes["comparisons"] = tuple(map(tuple, arguments.compare))
    for name in ("ask_first", "ask_last"):
        if given[name]:
            changes[name] = tuple(map(BackgroundQuestion.from_line, filter(None, given[name])))
    if arguments.primary is not None:
        if len(named := tuple(filter(None, arguments.primary))) not in (0, 3):
            raise PlanWriteError("--primary takes two systems and an aspect. Name all three.")
        changes["primary"] = named or None
    return changes
