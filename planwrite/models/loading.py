"""Load a causal model by name or folder, or say why it cannot be loaded."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

from planwrite.errors import PlanWriteError, first_line
from planwrite.models import hardware
from planwrite.models.download import Report, locate
from planwrite.models.pretrained import PretrainedModel


def load_model(name: str, report: Report) -> PretrainedModel:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    device = hardware.best_device()
    with _explained(name), hardware.memory_errors_explained():
        folder = locate(name, report, approve=lambda folder: _dtype_for(name, folder, device))
        report("loading", 0, 0)
        loaded: Any = AutoModelForCausalLM.from_pretrained(
            folder,
            dtype=_dtype_for(name, folder, device),
            trust_remote_code=False,
            output_loading_info=True,
        )
        network, found = loaded
        if found["missing_keys"]:
            raise ValueError("some of its weights are missing")
        tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        if not tokenizer.decode(tokenizer.encode("story"), skip_special_tokens=True):
            raise ValueError("its tokenizer is missing")
        if device == "cpu":
            hardware.pack_for_cpu(network)
        return PretrainedModel(name, network.to(device), tokenizer)


def _dtype_for(name: str, folder: Path, device: str) -> torch.dtype:
    if not (folder / "config.json").exists():
        raise ValueError("it has no config.json")
    config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
    kinds = config.architectures or []
    if config.is_encoder_decoder or any(kind.endswith("ForMaskedLM") for kind in kinds):
        raise ValueError("it is not a causal model")
    with torch.device("meta"):
        skeleton = AutoModelForCausalLM.from_config(config, trust_remote_code=False)
    return hardware.choose_dtype(name, skeleton.num_parameters(), device)


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except PlanWriteError:
        raise
    except Exception as error:  # A damaged or foreign model can fail in any of five libraries.
        raise PlanWriteError(
            f"Could not load the model {name} ({first_line(error)}). Name a causal language "
            "model in the transformers format, with its weights and tokenizer."
        ) from error
