"""What a draft's model can do, as far as that is known without loading it."""

from contextlib import suppress

from planwrite import settings
from planwrite.errors import PlanWriteError
from planwrite.models.checkpoint import Checkpoint, checkpoint_at

_SMALL_BYTES = 800_000_000


def checkpoint_of(model: str) -> Checkpoint | None:
    """A damaged one counts as none here. Loading it will say what is wrong."""
    with suppress(PlanWriteError):
        return checkpoint_at(model or settings.default_model())
    return None


def is_small_checkpoint(model: str) -> bool:
    checkpoint = checkpoint_of(model)
    if not checkpoint or (checkpoint.subword and checkpoint.subword.lora_rank):
        return False
    return sum(path.stat().st_size for path in checkpoint.folder.glob("weights-*")) < _SMALL_BYTES


def lacks_word(model: str, keyword: str) -> bool:
    """Whether the model has no way to write the keyword."""
    with suppress(PlanWriteError):
        checkpoint = checkpoint_of(model) if keyword else None
        if checkpoint and not checkpoint.subword:
            return not checkpoint.tokenizer.known_forms(keyword)
    return False
