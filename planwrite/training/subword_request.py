"""What a user asks of one of the second paper's systems, and whether that makes sense."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from planwrite.errors import PlanWriteError
from planwrite.models.subword.spec import CONVOLUTIONAL, PRETRAINED
from planwrite.text.outlines import OutlineKind
from planwrite.training.subword_presets import (
    COREFERENCE_WEIGHT,
    DISCOURSE_WEIGHT,
    SUBWORD_PRESETS,
    SubwordPreset,
)

_TRANSFORMERS = ("gpt2", *PRETRAINED)
TAKEN_BY = {
    "words": (*CONVOLUTIONAL, *_TRANSFORMERS),
    "outline": ("two-stage",),
    "discourse_weight": _TRANSFORMERS,
    "coreference_weight": _TRANSFORMERS,
    "backbone": PRETRAINED,
    "lora": PRETRAINED,
    "base": ("fusion", "two-stage"),
}
"""The systems to which each option applies."""


def check_options(system: str, given: dict[str, Any]) -> None:
    for name, systems in TAKEN_BY.items():
        if name in given and system not in systems:
            raise PlanWriteError(
                f"--{name.replace('_', '-')} is not for {system}. "
                f"Leave it out, or train {' or '.join(systems)}."
            )


@dataclass(frozen=True)
class SubwordRequest:
    system: str
    preset_name: str
    seed: int = 1
    max_steps: int | None = None
    recipe_changes: dict[str, Any] = field(default_factory=dict)
    words: int | None = None
    outline: OutlineKind = "abstract"
    discourse_weight: float | None = None
    coreference_weight: float | None = None
    backbone: str = ""
    lora: int = 0
    base: Path | None = None
    """A checkpoint that already has this system's first network."""

    @property
    def preset(self) -> SubwordPreset:
        return SUBWORD_PRESETS[self.preset_name]

    @property
    def outline_kind(self) -> OutlineKind | None:
        return self.outline if self.system == "two-stage" else None

    @property
    def discourse(self) -> float:
        return self._weight(self.discourse_weight, DISCOURSE_WEIGHT)

    @property
    def coreference(self) -> float:
        return self._weight(self.coreference_weight, COREFERENCE_WEIGHT)

    def _weight(self, given: float | None, usual: float) -> float:
        return usual * (self.system == "two-stage") if given is None else given
