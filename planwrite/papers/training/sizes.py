"""The sizes and dropout that a user gives in place of a preset's."""

from dataclasses import replace
from typing import Any

from planwrite.errors import PlanWriteError
from planwrite.papers.plan_and_write.systems import SYSTEMS, Shape
from planwrite.papers.two_stage.spec import PRETRAINED

Sizes = dict[str, list[Any]]
"""By option, a value for each of the system's networks."""

_RANGES = {"embedding_size": (8, 4_096), "hidden_size": (8, 4_096), "layers": (1, 48)}
_DROPOUT = 0, 0.9
_OF_SHAPE = {
    "dropout": ("embedding_dropout", "hidden_dropout"),
    "embedding_dropout": ("embedding_dropout",),
    "hidden_dropout": ("hidden_dropout",),
    "embedding_size": ("embedding",),
    "hidden_size": ("hidden",),
}


def checked_sizes(system: str, given: Sizes) -> Sizes:
    networks = len(SYSTEMS[system].parts) if system in SYSTEMS else 1
    taken = ["dropout"] if system in PRETRAINED else ["hidden_size", "layers", "dropout"]
    taken = list(_OF_SHAPE) if system in SYSTEMS else taken
    for name, values in given.items():
        option, (low, high) = _option(name), _RANGES.get(name, _DROPOUT)
        if name not in taken:
            others = ", ".join(map(_option, taken))
            raise PlanWriteError(f"{option} is not for {system}, which takes {others}.")
        if len(values) not in (1, networks):
            both = ", or two for the planner and the writer" * (networks > 1)
            raise PlanWriteError(
                f"{option} has {len(values)} values. For {system}, give one{both}."
            )
        if not all(low <= value <= high for value in values):
            raise PlanWriteError(f"{option} is out of range. Give a number from {low} to {high:,}.")
        if name == "hidden_size" and any(value % 2 for value in values):
            raise PlanWriteError(f"{option} is odd. Give an even number, since it is split in two.")
    return {name: values * (networks // len(values)) for name, values in given.items()}


def resized(shape: Shape, sizes: Sizes, network: int) -> Shape:
    given = (name for name in _OF_SHAPE if name in sizes)
    return replace(shape, **{f: sizes[name][network] for name in given for f in _OF_SHAPE[name]})


def _option(name: str) -> str:
    return f"--{name.replace('_', '-')}"
