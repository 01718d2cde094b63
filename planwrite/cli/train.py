"""Train one of the papers' systems on a prepared corpus, or go on with an interrupted run."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any

from planwrite.errors import PlanWriteError

SYSTEMS = (
    *("inc-s2s", "cond-lm", "dynamic", "static"),
    *("conv-s2s", "fusion", "gpt2", "gpt2p", "two-stage"),
)
PRESET_NAMES = ("tiny", "cpu", "paper")
_OVERRIDES = ("epochs", "batch_size", "learning_rate")
_RANGES = {
    "words": (10, 3_000),
    "lora": (1, 256),
    "discourse_weight": (0, 100),
    "coreference_weight": (0, 100),
}
_LARGEST = 10**9


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("system", choices=SYSTEMS, metavar="SYSTEM", help=", ".join(SYSTEMS))
    add("folder", type=Path, metavar="FOLDER", help="made by `planwrite prepare`")
    add("--out", required=True, type=Path, metavar="CHECKPOINT", help="a new folder")
    add("--preset", choices=PRESET_NAMES, default="cpu", help="default: cpu")
    add("--max-steps", type=int, metavar="N", help="stop each network at this step")
    add("--epochs", type=int, metavar="N")
    add("--batch-size", type=int, metavar="N", help="in stories, over all processes")
    add("--learning-rate", type=float, metavar="X")
    add("--precision", choices=["auto", "fp32", "bf16"])
    add("--seed", type=int, default=1, metavar="N")
    add = parser.add_argument_group("two-stage and its baselines").add_argument
    add("--words", type=int, metavar="N", help="cut each story at this many")
    add("--outline", choices=["abstract", "keywords"], help="default: abstract")
    add("--discourse-weight", type=float, metavar="X", help="default: 0.1 for two-stage, else 0")
    add("--coreference-weight", type=float, metavar="X", help="default: 0.3 for two-stage, else 0")
    add("--backbone", metavar="NAME|FOLDER", help="the causal model to tune")
    add("--lora", type=int, nargs="?", const=16, metavar="RANK", help="tune adapters (rank 16)")
    add("--base", type=Path, metavar="CHECKPOINT", help="reuse its conv-s2s or outline decoder")


def run(arguments: argparse.Namespace) -> None:
    from planwrite.corpus.prepared import Prepared
    from planwrite.text.limits import check_seed
    from planwrite.training.subword_request import TAKEN_BY, SubwordRequest, check_options

    given = {name: value for name, value in vars(arguments).items() if value is not None}
    check_numbers(given)
    check_seed(arguments.seed)
    check_options(arguments.system, given)
    corpus = Prepared.open(arguments.folder)
    changes = {name: given[name] for name in (*_OVERRIDES, "precision") if name in given}
    if arguments.epochs:
        changes["most_steps"] = None
    names, steps = (arguments.system, arguments.preset), (arguments.seed, arguments.max_steps)
    if arguments.system in TAKEN_BY["words"]:
        from planwrite.training import two_stage

        options = {name: given[name] for name in TAKEN_BY if name in given}
        two_stage.train(SubwordRequest(*names, *steps, changes, **options), corpus, arguments.out)
    else:
        from planwrite.training.plan_and_write import Request, train
        from planwrite.training.presets import PRESETS

        preset = PRESETS[arguments.preset]
        preset = replace(preset, recipe=replace(preset.recipe, **changes))
        train(Request(*names, preset, *steps), corpus, arguments.out)


def check_numbers(given: dict[str, Any]) -> None:
    for name, value in given.items():
        said = f"--{name.replace('_', '-')} is {value}."
        if name in ("max_steps", *_OVERRIDES) and not 0 < value < _LARGEST:
            raise PlanWriteError(f"{said} Give more than 0, and under a billion.")
        if name in _RANGES and not _RANGES[name][0] <= value <= _RANGES[name][1]:
            raise PlanWriteError("{} Give a number from {} to {:,}.".format(said, *_RANGES[name]))
