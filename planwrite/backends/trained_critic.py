"""The file of a critic that was trained on ratings: a weight for each number of a `reading`."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from planwrite import settings
from planwrite.backends.description import public_name
from planwrite.errors import PlanWriteError, first_line
from planwrite.models.interface import Floats

_FORMAT_VERSION = "1"


@dataclass(frozen=True)
class TrainedCritic:
    model: str
    weights: Floats

    def to_bytes(self, made: object) -> bytes:
        said = {"format_version": _FORMAT_VERSION, "model": self.model, "made": json.dumps(made)}
        return save({"weights": self.weights}, said)


def chosen_for(model: str) -> TrainedCritic | None:
    """The owner's choice is for the default model. Any other keeps its own critic."""
    if not (path := settings.chosen_critic()):
        return None
    critic, name = _read(path), public_name(model)
    if critic.model != name and name == public_name(settings.default_model()):
        raise PlanWriteError(
            f"The critic {path} was trained for {critic.model}, and the default model is {name}. "
            "Train one for this model, or unset PLANWRITE_CRITIC."
        )
    return critic if critic.model == name else None


def _read(path: Path) -> TrainedCritic:
    try:
        with safe_open(path, "numpy") as file:
            if (said := file.metadata() or {}).get("format_version") != _FORMAT_VERSION:
                raise ValueError("it is of another kind, or from a later release")
            return TrainedCritic(said["model"], file.get_tensor("weights").astype(np.float32))
    except (OSError, SafetensorError, ValueError, KeyError) as error:
        raise PlanWriteError(
            f"Cannot read the critic {path} ({first_line(error)}). Set PLANWRITE_CRITIC to a file "
            "that `planwrite train critic` made, or unset it."
        ) from error
