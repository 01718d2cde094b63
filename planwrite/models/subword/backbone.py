"""Make the transformer that a system starts from: a pretrained one, or a new GPT-2."""

import hashlib
import warnings
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import nn
from transformers import AutoConfig, AutoModelForCausalLM, GPT2Config
from transformers.activations import NewGELUActivation
from transformers.initialization import no_init_weights

from planwrite.models import loading
from planwrite.models.download import locate
from planwrite.models.subword.layout import CONTEXT
from planwrite.models.subword.spec import Size
from planwrite.models.subword.tokenizers import StoredTokenizer


@dataclass(frozen=True)
class Backbone:
    name: str
    folder: Path
    config: Any

    @staticmethod
    def find(name: str) -> "Backbone":
        loading.hush_transformers()
        with loading.explained(name):
            folder = locate(name, lambda *_: None, loading.causal_config)
            # A folder is recorded in full, so that it is found from any working folder.
            recorded = str(folder.resolve()) if Path(name).expanduser().is_dir() else name
            return Backbone(recorded, folder, loading.causal_config(folder))

    @property
    def parameters(self) -> int:
        with torch.device("meta"):
            return int(from_config(self.config.to_dict()).num_parameters())

    def tokenizer(self) -> StoredTokenizer:
        with loading.explained(self.name):
            return StoredTokenizer.of_model(self.folder)

    def network(self, dtype: torch.dtype) -> Any:
        with loading.explained(self.name):
            return _with_fused_gelu(loading.load_network(self.folder, dtype))

    def digest(self) -> str:
        """Of its weights, since adapters fit no others."""
        digest = hashlib.sha256()
        for path in sorted(self.folder.glob("model*.safetensors")) or sorted(
            self.folder.glob("pytorch_model*.bin")
        ):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()[:16]


def new_gpt2_config(tokenizer: StoredTokenizer, size: Size) -> Any:
    return GPT2Config(
        vocab_size=tokenizer.size,
        n_positions=CONTEXT,
        n_embd=size.width,
        n_layer=size.layers,
        n_head=size.heads,
        bos_token_id=tokenizer.end_token,
        eos_token_id=tokenizer.end_token,
    )


def config_from(document: dict[str, Any]) -> Any:
    loading.hush_transformers()
    return AutoConfig.for_model(**document)


def from_config(config: dict[str, Any], *, is_blank: bool = False) -> Any:
    """A blank network is quick to make, and its weights must then be loaded."""
    with no_init_weights() if is_blank else nullcontext():
        network = AutoModelForCausalLM.from_config(
            config_from(config), dtype=torch.float32, trust_remote_code=False
        )
    network.tie_weights()
    return _with_fused_gelu(network)


def add_lora(network: Any, rank: int) -> Any:
    """Changes the network in place, and returns PEFT's handle on it."""
    from peft import LoraConfig, get_peft_model

    config = LoraConfig(r=rank, lora_alpha=2 * rank, target_modules="all-linear")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "fan_in_fan_out")  # PEFT sets it right by itself.
        return get_peft_model(network, config)


def set_dropout(network: nn.Module, rate: float) -> None:
    for module in network.modules():
        if isinstance(module, nn.Dropout):
            module.p = rate


def _with_fused_gelu(network: Any) -> Any:
    """GPT-2 spells the same function out in eight operations."""
    for parent in list(network.modules()):
        for name, child in list(parent.named_children()):
            if isinstance(child, NewGELUActivation):
                setattr(parent, name, nn.GELU("tanh"))
    return network
