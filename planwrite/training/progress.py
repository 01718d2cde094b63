"""How far one network's training has come, in a single file from which it can go on."""

import json
import math
from dataclasses import asdict, dataclass, field
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn
from torch.optim import Optimizer

from planwrite.atomic import write_atomically
from planwrite.errors import PlanWriteError, first_line

Weights = dict[str, Tensor]


@dataclass
class Progress:
    step: int = 0
    seconds: float = 0.0
    loss_sum: float = 0.0
    """Since the last validation, as are the tokens."""
    tokens: int = 0
    curve: list[dict[str, float]] = field(default_factory=list)

    @property
    def best_loss(self) -> float:
        return min((point["valid_loss"] for point in self.curve), default=math.inf)

    @property
    def epochs_since_best(self) -> int:
        losses = [point["valid_loss"] for point in self.curve]
        return len(losses) - 1 - losses.index(self.best_loss) if losses else 0


def copy_weights(network: nn.Module) -> Weights:
    """All but the frozen ones, which never change."""
    frozen = _frozen(network)
    state = network.state_dict()
    return {name: state[name].detach().cpu().clone() for name in state if name not in frozen}


def restore_weights(network: nn.Module, weights: Weights) -> None:
    state = network.state_dict()
    network.load_state_dict({name: state[name] for name in _frozen(network)} | weights)


def _frozen(network: nn.Module) -> set[str]:
    parameters = network.named_parameters(remove_duplicate=False)
    return {name for name, parameter in parameters if not parameter.requires_grad}


def save_progress(
    path: Path, progress: Progress, network: nn.Module, optimiser: Optimizer, best: Weights
) -> None:
    groups = {"now": copy_weights(network), "best": best, **optimiser.state_dict()["state"]}
    tensors = {
        f"{group}/{name}": value.cpu().contiguous()
        for group, values in groups.items()
        for name, value in values.items()
        if value is not None
    }
    write_atomically(path, save(tensors, {"progress": json.dumps(asdict(progress))}))


def load_progress(path: Path, network: nn.Module, optimiser: Optimizer) -> tuple[Progress, Weights]:
    """Restores the network and the optimiser, and returns the progress and the best weights."""
    if not path.exists():
        return Progress(), {}
    groups: dict[str, Weights] = {"best": {}}
    try:
        with safe_open(path, "pt") as file:
            progress = Progress(**json.loads(file.metadata()["progress"]))
            for key in sorted(file.keys()):
                group, _, name = key.partition("/")
                groups.setdefault(group, {})[name] = file.get_tensor(key).clone()
        restore_weights(network, groups["now"])
    except (SafetensorError, OSError, RuntimeError, KeyError, TypeError, ValueError) as error:
        raise PlanWriteError(
            f"Cannot resume from {path} ({first_line(error)}). Delete it to start afresh."
        ) from error
    state = {int(group): values for group, values in groups.items() if group.isdecimal()}
    optimiser.load_state_dict({**optimiser.state_dict(), "state": state})
    return progress, groups["best"]
