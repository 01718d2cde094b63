"""Make the networks that a system starts from, pretrained or new, and their tokenizer."""

import hashlib
import warnings
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import nn
from transformers import AutoConfig, AutoModelForCausalLM, GPT2Config
from transformers.activations import NewGELUActivation
from transformers.initialization import no_init_weights

from planwrite.errors import PlanWriteError
from planwrite.models import hardware, loading
from planwrite.models.download import locate
from planwrite.papers.two_stage.convolutional import ConvolutionalDecoder
from planwrite.papers.two_stage.labels import CutStory
from planwrite.papers.two_stage.request import SubwordRequest
from planwrite.papers.two_stage.sequence import CONTEXT, Layout, StoredTokenizer
from planwrite.papers.two_stage.spec import CONVOLUTIONAL, PRETRAINED, Size, Spec
from planwrite.papers.two_stage.transformer import TransformerDecoder, context_of

_TUNED_BYTES = 28
"""For each weight: itself, its gradient, Adam's two moments, and the copies being saved."""
_FROZEN_BYTES = 1.5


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
        """A hash of its weights, since LoRA adapters fit only the weights they were tuned on."""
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
    """Replace GPT-2's eight-operation GELU with torch's equivalent single one."""
    for parent in list(network.modules()):
        for name, child in list(parent.named_children()):
            if isinstance(child, NewGELUActivation):
                setattr(parent, name, nn.GELU("tanh"))
    return network


class Networks:
    def __init__(
        self, request: SubwordRequest, stories: Sequence[CutStory], *, is_mixed: bool
    ) -> None:
        self._request, preset = request, request.preset
        self._dtype = torch.bfloat16 if request.lora and is_mixed else torch.float32
        name = request.backbone or preset.backbone
        self._backbone = Backbone.find(name) if request.system in PRETRAINED else None
        if self._backbone:
            self._check_memory(self._backbone)
            self.tokenizer = self._backbone.tokenizer()
        elif preset.vocabulary:
            texts = (f" {text}" for story in stories for text in (story.title, *story.sentences))
            self.tokenizer = StoredTokenizer.learn(texts, preset.vocabulary)
        else:
            self.tokenizer = Backbone.find(name).tokenizer()
        self._config: Any = self._backbone and self._backbone.config
        if request.system == "gpt2":
            self._config = new_gpt2_config(self.tokenizer, preset.gpt2)
        context = context_of(self._config) if self._config else CONTEXT
        self.layout = Layout(self.tokenizer, request.outline_kind, context)

    def convolutional(self, *, is_fusion: bool) -> ConvolutionalDecoder:
        size = self._request.preset.convolutional
        return ConvolutionalDecoder(self.tokenizer.size, size, is_fusion=is_fusion)

    def transformer(self) -> TransformerDecoder:
        preset = self._request.preset
        if not self._backbone:
            network = from_config(self._config.to_dict())
            set_dropout(network, preset.gpt2.dropout)
            return TransformerDecoder(network)
        network = self._backbone.network(self._dtype)
        set_dropout(network, preset.dropout)
        if self._request.lora:
            add_lora(network, self._request.lora)
        elif not preset.tunes_embeddings:
            network.get_input_embeddings().requires_grad_(False)
            network.get_output_embeddings().requires_grad_(False)
        return TransformerDecoder(network)

    def spec(self, most_words: int, usual_sentences: int) -> Spec:
        request, start = self._request, self._backbone
        return Spec(
            most_words,
            usual_sentences,
            request.outline_kind,
            request.preset.convolutional if request.system in CONVOLUTIONAL else None,
            self._config.to_diff_dict() if self._config else None,
            start.name if start else "",
            request.lora,
            start.digest() if start and request.lora else "",
        )

    def _check_memory(self, start: Backbone) -> None:
        has_lora = self._request.lora
        each = _FROZEN_BYTES + self._dtype.itemsize if has_lora else _TUNED_BYTES
        needed = start.parameters * each
        free = hardware.free_memory(hardware.best_device())
        if needed > free:
            raise PlanWriteError(
                f"Tuning {start.name} needs about {needed / 1e9:.0f} GB of memory, and "
                f"{free / 1e9:.0f} GB is free. "
                + ("Choose a smaller --backbone." if has_lora else "Add --lora.")
            )
