"""Load a causal model by name or folder, or say why it cannot be loaded."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer, PreTrainedConfig

from planwrite.errors import PlanWriteError, first_line
from planwrite.models import gpu, hardware
from planwrite.models.batching import BatchedModel
from planwrite.models.cpu import llama
from planwrite.models.cpu.openings import KeptOpenings
from planwrite.models.cpu.shelf import Shelf
from planwrite.models.cpu.weights import Weights, has_weights
from planwrite.models.download import locate
from planwrite.models.interface import LanguageModel, Report
from planwrite.models.tokenizer import PlainTokenizer
from planwrite.models.unbatched import UnbatchedModel

CACHE_TOKENS = 8192
_UNSTATED_CONTEXT = 2048
_ENCODERS = ("ForMaskedLM", "BertModel", "RobertaModel")


def hush_transformers() -> None:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()


def load_model(name: str, report: Report) -> LanguageModel:
    hush_transformers()
    with explained(name), hardware.memory_errors_explained():
        folder = locate(name, report, lambda folder: _placement(name, causal_config(folder)))
        report("loading", 0, 0)
        config = causal_config(folder)
        text = config.get_text_config()
        context = getattr(text, "max_position_embeddings", None) or _UNSTATED_CONTEXT
        tokenizer = _tokenizer(folder, text.vocab_size)
        device, dtype = _placement(name, config, safetensors := has_weights(folder))
        if device != "cpu":
            try:
                return _on_gpu(name, load_network(folder, dtype).to(device), tokenizer, context)
            except torch.OutOfMemoryError:
                hardware.give_up_gpu(f"The GPU ran out of memory while {name} was loading.")
            torch.cuda.empty_cache()
            dtype = _cpu_format(name, config, safetensors)
        if dtype == torch.int8:
            shelf = Shelf.of_model(folder)
            int8 = llama.Int8Llama(
                config, Weights(folder, shelf), CACHE_TOKENS, lambda: report("loading", 0, 0)
            )
            kept = KeptOpenings(int8, shelf)
            return BatchedModel(name, kept, tokenizer, context, kept.expect)
        hardware.pack_for_cpu(network := load_network(folder, dtype))
        return UnbatchedModel(name, network, tokenizer, context)


def _on_gpu(name: str, network: Any, tokenizer: PlainTokenizer, context: int) -> LanguageModel:
    if network.device.type == "cuda" and gpu.can_run(network.config):
        return BatchedModel(name, gpu.GraphedNetwork(network, CACHE_TOKENS), tokenizer, context)
    return UnbatchedModel(name, network, tokenizer, context)


def causal_config(folder: Path) -> PreTrainedConfig:
    if not (folder / "config.json").exists():
        raise ValueError("it has no config.json")
    config: PreTrainedConfig = AutoConfig.from_pretrained(folder, trust_remote_code=False)
    kinds = config.architectures or []
    if config.is_encoder_decoder or any(kind.endswith(_ENCODERS) for kind in kinds):
        raise ValueError("it is not a causal model")
    return config


def _placement(
    name: str, config: PreTrainedConfig, safetensors: bool = True
) -> tuple[str, torch.dtype]:
    """The device and the number format. A model too large for the GPU runs on the CPU."""
    if (device := hardware.best_device()) != "cpu":
        is_pooled = device == "cuda" and gpu.can_run(config)
        pooled = gpu.pool_size(config, CACHE_TOKENS) if is_pooled else 0
        formats = hardware.float_formats(device)
        if dtype := hardware.gpu_format(name, _parameters(config), device, formats, pooled):
            return device, dtype
    return "cpu", _cpu_format(name, config, safetensors)


def _cpu_format(name: str, config: PreTrainedConfig, safetensors: bool) -> torch.dtype:
    eight_bit = safetensors and llama.can_run(config)
    choices = [torch.int8] if eight_bit else hardware.float_formats("cpu")
    return hardware.cpu_format(name, _parameters(config), choices)


def _parameters(config: PreTrainedConfig) -> int:
    if llama.can_run(config):
        return llama.parameters(config)
    with torch.device("meta"):
        skeleton = AutoModelForCausalLM.from_config(config, trust_remote_code=False)
    return int(skeleton.num_parameters())


def _tokenizer(folder: Path, vocabulary_size: int) -> PlainTokenizer:
    tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    if not tokenizer.decode(tokenizer.encode("story"), skip_special_tokens=True):
        raise ValueError("its tokenizer is missing")
    return PlainTokenizer(tokenizer, vocabulary_size)


def load_network(folder: Path, dtype: torch.dtype) -> Any:
    loaded: Any = AutoModelForCausalLM.from_pretrained(
        folder, dtype=dtype, trust_remote_code=False, output_loading_info=True
    )
    network, found = loaded
    if found["missing_keys"]:
        raise ValueError("some of its weights are missing")
    return network


@contextmanager
def explained(name: str) -> Iterator[None]:
    try:
        yield
    except PlanWriteError:
        raise
    except Exception as error:  # A damaged or foreign model can fail in any of five libraries.
        raise PlanWriteError(
            f"Could not load the model {name} ({first_line(error)}). Name a causal language "
            "model in the transformers format, with its weights and tokenizer."
        ) from error
