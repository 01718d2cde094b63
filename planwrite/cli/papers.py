"""The commands that prepare a corpus and train the papers' systems."""

import argparse
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from planwrite.cli.story_options import add_map_option, mapped_columns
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
_SIZES = (
    "embedding_size",
    "hidden_size",
    "layers",
    "dropout",
    "embedding_dropout",
    "hidden_dropout",
)
_LARGEST = 10**9


def add_prepare_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("corpus", nargs="+", type=Path, metavar="CORPUS", help="files of titles and stories")
    add("--out", required=True, type=Path, metavar="FOLDER")
    add("--seed", type=int, default=1, metavar="N", help="seed of the random split")
    add("--resplit", action="store_true", help="split 8:1:1 even if a split is given")
    add_map_option(parser)
    add = parser.add_argument_group("outline, discourse and coreference labels").add_argument
    add("--labels", nargs="?", const="cpu", choices=PRESET_NAMES, help="add them now, for a preset")
    add("--words", type=int, metavar="N", help="cut each story at this many")
    add("--books8", type=Path, metavar="FOLDER", help="learn discourse markers from Books 8")
    add("--coreference", type=Path, metavar="FILE|FOLDER", help="CoreNLP's JSON, or CoNLL")


def run_prepare(arguments: argparse.Namespace) -> None:
    """Split a corpus for training, and add its storylines and other labels."""
    from planwrite.papers.prepared_corpus import TEST_TITLES, prepare
    from planwrite.text.phrasing import number_of
    from planwrite.text.table import Table, as_text

    given = {name: value for name, value in vars(arguments).items() if value is not None}
    check_numbers(given)
    for path in filter(None, (arguments.books8, arguments.coreference)):
        if not path.exists():
            raise PlanWriteError(f"There is no file or folder {path}. Check the path.")
    prepared, skipped = prepare(
        arguments.corpus,
        arguments.out,
        arguments.seed,
        keep_split=not arguments.resplit,
        columns=mapped_columns(arguments.map, arguments.corpus),
    )
    for row in skipped:
        print(row, file=sys.stderr)
    manifest = prepared.manifest
    header = ["", "Stories", "Titles", "Vocabulary", "Sentences a story", "Tokens a story"]
    rows = [
        [side, *(f"{n:,.1f}" if isinstance(n, float) else f"{n:,}" for n in figures.values())]
        for side, figures in manifest["statistics"].items()
    ]
    print(as_text(Table(f"Split {manifest['split']}", header, rows)))
    print(f"\n{number_of(len(skipped), 'row')} skipped.")
    titles = number_of(manifest["unseen_test_titles"], "unseen title")
    print(f"{arguments.out / TEST_TITLES} has {titles} to write for.", flush=True)
    if given.keys() & {"labels", "words", "books8", "coreference"}:
        from planwrite.papers.two_stage.labels import add_labels

        options = arguments.words, arguments.books8, arguments.coreference
        print("", *add_labels(prepared, arguments.labels or "cpu", *options), sep="\n")


def add_train_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", nargs="?", type=Path, metavar="FOLDER", help="made by `planwrite prepare`")
    add(
        "--out",
        required=True,
        type=Path,
        metavar="PATH",
        help="a new folder, or the critic's new file",
    )
    add("--preset", choices=PRESET_NAMES, default="cpu", help="default: cpu")
    add("--max-steps", type=int, metavar="N", help="stop each network at this step")
    add("--epochs", type=int, metavar="N")
    add("--batch-size", type=int, metavar="N", help="in stories, over all processes")
    add("--learning-rate", type=float, metavar="X")
    add("--precision", choices=["auto", "fp32", "bf16"])
    add("--seed", type=int, default=1, metavar="N")
    each = "With a planner and a writer, give one value for both, or PLANNER,WRITER."
    add = parser.add_argument_group("sizes, in place of the preset's", each).add_argument
    add("--embedding-size", type=_one_or_two(int), metavar="N")
    add("--hidden-size", type=_one_or_two(int), metavar="N")
    add("--layers", type=_one_or_two(int), metavar="N", help="of conv-s2s, fusion or gpt2")
    add("--dropout", type=_one_or_two(float), metavar="X", help="every kind")
    add("--embedding-dropout", type=_one_or_two(float), metavar="X")
    add("--hidden-dropout", type=_one_or_two(float), metavar="X")
    add = parser.add_argument_group("two-stage and its baselines").add_argument
    add("--words", type=int, metavar="N", help="cut each story at this many")
    add("--outline", choices=["abstract", "keywords"], help="default: abstract")
    add("--discourse-weight", type=float, metavar="X", help="default: 0.1 for two-stage, else 0")
    add("--coreference-weight", type=float, metavar="X", help="default: 0.3 for two-stage, else 0")
    add("--backbone", metavar="NAME|FOLDER", help="the causal model to tune")
    add("--lora", type=int, nargs="?", const=16, metavar="RANK", help="tune adapters (rank 16)")
    add("--base", type=Path, metavar="CHECKPOINT", help="reuse its conv-s2s or outline decoder")


def _one_or_two(kind: Callable[[str], float]) -> Callable[[str], list[float]]:
    def number(text: str) -> list[float]:
        return list(map(kind, text.split(",")))

    return number


def run_train(arguments: argparse.Namespace) -> None:
    """Train one of the papers' systems on a prepared corpus, or go on with an interrupted run."""
    from planwrite.papers.prepared_corpus import Prepared
    from planwrite.papers.training.sizes import checked_sizes
    from planwrite.papers.two_stage.request import TAKEN_BY, SubwordRequest, check_options
    from planwrite.text.limits import check_seed

    given = {name: value for name, value in vars(arguments).items() if value is not None}
    check_numbers(given)
    check_seed(arguments.seed)
    check_options(arguments.system, given)
    sizes = checked_sizes(arguments.system, {name: given[name] for name in _SIZES if name in given})
    corpus = Prepared.open(arguments.folder)
    changes = {name: given[name] for name in (*_OVERRIDES, "precision") if name in given}
    if arguments.epochs:
        changes["most_steps"] = None
    names, steps = (arguments.system, arguments.preset), (arguments.seed, arguments.max_steps)
    if arguments.system in TAKEN_BY["words"]:
        from planwrite.papers.two_stage import train as two_stage

        options = {name: given[name] for name in TAKEN_BY if name in given}
        two_stage.train(
            SubwordRequest(*names, *steps, changes, sizes, **options), corpus, arguments.out
        )
    else:
        from planwrite.papers.plan_and_write.train import Request, train
        from planwrite.papers.training.presets import PRESETS

        preset = PRESETS[arguments.preset]
        preset = replace(preset, recipe=replace(preset.recipe, **changes))
        train(Request(*names, preset, *steps, sizes), corpus, arguments.out)


def check_numbers(given: dict[str, Any]) -> None:
    for name, value in given.items():
        said = f"--{name.replace('_', '-')} is {value}."
        if name in ("max_steps", *_OVERRIDES) and not 0 < value < _LARGEST:
            raise PlanWriteError(f"{said} Give more than 0, and under a billion.")
        if name in _RANGES and not _RANGES[name][0] <= value <= _RANGES[name][1]:
            raise PlanWriteError("{} Give a number from {} to {:,}.".format(said, *_RANGES[name]))
