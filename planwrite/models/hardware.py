"""Choose the device and number format, and know how much memory there is."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache

import psutil
import torch
from torch import Tensor, nn

from planwrite import settings
from planwrite.errors import PlanWriteError, first_line

# For each parameter, beside the parameter itself: the cache and the activations.
_WORKING_BYTES = 0.7
# Beside a cache of known size: the activations, and the graphs' own memory.
_WORKING_BYTES_WITH_A_POOL = 0.6e9
_SMALLER = (
    "Close other programs, or choose a smaller model such as HuggingFaceTB/SmolLM2-360M-Instruct."
)
_log = logging.getLogger(__name__)


def best_device() -> str:
    chosen = settings.chosen_device()
    if chosen == "cpu":
        return chosen
    found = "cuda" if torch.cuda.is_available() else "mps" if torch.mps.is_available() else "cpu"
    if chosen not in ("", found):
        raise PlanWriteError(
            f"PLANWRITE_DEVICE is {chosen}, but torch {torch.__version__} finds no such device. "
            "Check the driver and the build of torch, or unset it."
        )
    if found != "cpu" and (fault := _fault_of(found)):
        give_up_gpu(f"torch {torch.__version__} cannot use this GPU ({fault}).")
        return "cpu"
    return found


@cache
def _fault_of(device: str) -> str:
    """A card that is too old for this build of torch counts as available, until it is used."""
    try:
        ones = torch.ones(2, 2, device=device)
        float((ones @ ones).sum())
    except RuntimeError as error:
        return first_line(error)
    return ""


def give_up_gpu(reason: str) -> None:
    """Say why the CPU takes over. Raises if the owner asked for the GPU by name."""
    if device := settings.chosen_device():
        raise PlanWriteError(f"{reason} PLANWRITE_DEVICE is {device}: unset it to use the CPU.")
    _warn_once(f"{reason} The CPU is used instead.")


@cache
def _warn_once(message: str) -> None:
    _log.warning("%s", message)


def free_memory(device: str) -> int:
    if device == "cuda":
        torch.cuda.empty_cache()  # Or the blocks of the last model would count as used.
        return torch.cuda.mem_get_info()[0]
    if device == "mps":
        return torch.mps.recommended_max_memory()
    return min(int(psutil.virtual_memory().available), settings.total_memory())


def has_bfloat16(device: str) -> bool:
    """As instructions. Elsewhere it is emulated, and slow."""
    if device == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device == "mps" or bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def float_formats(device: str) -> list[torch.dtype]:
    """The fastest first."""
    if has_bfloat16(device):
        return [torch.bfloat16]
    return [torch.float32, torch.bfloat16] if device == "cpu" else [torch.float32]


def bytes_needed(parameters: int, dtype: torch.dtype, pooled: int = 0) -> float:
    """`pooled` counts the numbers of a cache that is laid out in advance."""
    working = _WORKING_BYTES_WITH_A_POOL if pooled else parameters * _WORKING_BYTES
    return (parameters + pooled) * dtype.itemsize + working


def gpu_format(
    name: str, parameters: int, device: str, choices: Sequence[torch.dtype], pooled: int = 0
) -> torch.dtype | None:
    """The first format that fits. With none, the CPU is to take over."""
    free = free_memory(device)
    for dtype in choices:
        if (needed := bytes_needed(parameters, dtype, pooled)) <= free:
            return dtype
    give_up_gpu(shortage(name, needed, free, device))
    return None


def cpu_format(name: str, parameters: int, choices: Sequence[torch.dtype]) -> torch.dtype:
    """The first format that fits. Refuses a model that would run the machine out of memory."""
    free = free_memory("cpu")
    for dtype in choices:
        if (needed := bytes_needed(parameters, dtype)) <= free:
            return dtype
    raise PlanWriteError(f"{shortage(name, needed, free, 'cpu')} {_SMALLER}")


def shortage(name: str, needed: float, free: float, device: str) -> str:
    memory = "memory" if device == "cpu" else "the GPU's memory"
    return (
        f"The model {name} needs about {needed / 1e9:.1f} GB of {memory}, and "
        f"{free / 1e9:.1f} GB is free."
    )


@contextmanager
def memory_errors_explained(remedy: str = _SMALLER) -> Iterator[None]:
    try:
        yield
    except (MemoryError, RuntimeError, OSError) as error:
        # On the CPU and on MPS, torch tells of this only in the message.
        signs = ("out of memory", "allocate memory", "not enough memory", "bad_alloc")
        if isinstance(error, MemoryError) or any(sign in str(error) for sign in signs):
            raise PlanWriteError(f"The model ran out of memory. {remedy}") from error
        raise


class _PackedLinear(nn.Module):
    """A linear layer whose weight is laid out for oneDNN once, not on every call."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.packed = torch.ops.mkldnn._reorder_linear_weight(layer.weight.detach(), 4)
        self.bias = layer.bias
        # Some architectures read a layer's weight to learn its dtype.
        self.weight = layer.weight.new_empty(0)

    def forward(self, inputs: Tensor) -> Tensor:
        linear = torch.ops.mkldnn._linear_pointwise
        outputs: Tensor = linear(inputs, self.packed, self.bias, "none", [], "")
        return outputs


def pack_for_cpu(network: nn.Module) -> None:
    """Speed up the attention and feed-forward projections, with the same weights."""
    if not (has_bfloat16("cpu") and torch.backends.mkldnn.is_available()):
        return
    for parent in list(network.modules()):
        # Other blocks, such as state-space mixers, multiply by their layers' weights directly.
        if parent is network or type(parent).__name__.endswith(("Attention", "MLP")):
            for name, child in list(parent.named_children()):
                if type(child) is nn.Linear and child.weight.dtype == torch.bfloat16:
                    setattr(parent, name, _PackedLinear(child))
