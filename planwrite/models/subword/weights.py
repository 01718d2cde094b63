"""Which of a decoder's weights a checkpoint holds, and how they are put back."""

from safetensors import SafetensorError, safe_open
from torch import Tensor, nn

from planwrite.errors import first_line
from planwrite.models.checkpoint import Checkpoint


def stored_weights(decoder: nn.Module, *, lora: bool) -> dict[str, Tensor]:
    return {name: value.detach().cpu().contiguous() for name, value in _own(decoder, lora).items()}


def read_part(checkpoint: Checkpoint, part: str) -> dict[str, Tensor]:
    try:
        with safe_open(checkpoint.verified_weights(), "pt") as file:
            names = [name for name in sorted(file.keys()) if name.startswith(f"{part}.")]
            return {name.partition(".")[2]: file.get_tensor(name) for name in names}
    except SafetensorError as error:
        raise checkpoint.damaged(first_line(error)) from error


def load_part(checkpoint: Checkpoint, part: str, decoder: nn.Module, *, lora: bool) -> None:
    weights = read_part(checkpoint, part)
    shapes = {name: value.shape for name, value in _own(decoder, lora).items()}
    if shapes != {name: value.shape for name, value in weights.items()}:
        raise checkpoint.damaged(f"the weights of its {part} do not fit")
    decoder.load_state_dict(weights, strict=False)


def _own(decoder: nn.Module, lora: bool) -> dict[str, Tensor]:
    """A tied weight is there once."""
    weights = decoder.state_dict(keep_vars=True)
    firsts = {id(value): name for name, value in reversed(weights.items())}
    return {name: weights[name] for name in firsts.values() if not lora or ".lora_" in name}
