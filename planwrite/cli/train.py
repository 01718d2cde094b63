"""Train one of the papers' systems on a prepared corpus, or go on with an interrupted run."""

import argparse
from dataclasses import replace
from pathlib import Path

from planwrite.errors import PlanWriteError
from planwrite.training.presets import PRESETS, SYSTEM_NAMES

_OVERRIDES = ("epochs", "batch_size", "learning_rate")
_LARGEST = 10**9


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("system", choices=SYSTEM_NAMES, metavar="SYSTEM", help=", ".join(SYSTEM_NAMES))
    add("folder", type=Path, metavar="FOLDER", help="made by `planwrite prepare`")
    add("--out", required=True, type=Path, metavar="CHECKPOINT", help="a new folder")
    add("--preset", choices=PRESETS, default="cpu", help="default: cpu")
    add("--max-steps", type=int, metavar="N", help="stop each network at this step")
    add("--epochs", type=int, metavar="N")
    add("--batch-size", type=int, metavar="N", help="in stories, over all processes")
    add("--learning-rate", type=float, metavar="X")
    add("--precision", choices=["auto", "fp32", "bf16"])
    add("--seed", type=int, default=1, metavar="N")


def run(arguments: argparse.Namespace) -> None:
    from planwrite.corpus.prepared import Prepared
    from planwrite.text.limits import check_seed

    given = {name: value for name, value in vars(arguments).items() if value is not None}
    for name in ("max_steps", *_OVERRIDES):
        if not 0 < given.get(name, 1) < _LARGEST:
            option = f"--{name.replace('_', '-')}"
            raise PlanWriteError(
                f"{option} is {given[name]}. Give more than 0, and under a billion."
            )
    check_seed(arguments.seed)
    corpus, preset = Prepared.open(arguments.folder), PRESETS[arguments.preset]
    changes = {name: given[name] for name in (*_OVERRIDES, "precision") if name in given}
    if arguments.epochs:
        changes["most_steps"] = None
    preset = replace(preset, recipe=replace(preset.recipe, **changes))

    from planwrite.training.plan_and_write import Request, train

    request = Request(
        arguments.system, arguments.preset, preset, arguments.seed, arguments.max_steps
    )
    train(request, corpus, arguments.out)
