"""The untrained networks of one of the second paper's systems, and their tokenizer."""

from collections.abc import Sequence
from typing import Any

import torch

from planwrite.errors import PlanWriteError
from planwrite.models import hardware
from planwrite.models.subword import backbone
from planwrite.models.subword.backbone import Backbone
from planwrite.models.subword.convolutional import ConvolutionalDecoder
from planwrite.models.subword.layout import CONTEXT, Layout
from planwrite.models.subword.spec import CONVOLUTIONAL, PRETRAINED, Spec
from planwrite.models.subword.tokenizers import StoredTokenizer
from planwrite.models.subword.transformer import TransformerDecoder, context_of
from planwrite.training.labels import CutStory
from planwrite.training.subword_request import SubwordRequest

_TUNED_BYTES = 28
"""For each weight: itself, its gradient, Adam's two moments, and the copies being saved."""
_FROZEN_BYTES = 1.5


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
            self._config = backbone.new_gpt2_config(self.tokenizer, preset.gpt2)
        context = context_of(self._config) if self._config else CONTEXT
        self.layout = Layout(self.tokenizer, request.outline_kind, context)

    def convolutional(self, *, is_fusion: bool) -> ConvolutionalDecoder:
        size = self._request.preset.convolutional
        return ConvolutionalDecoder(self.tokenizer.size, size, is_fusion=is_fusion)

    def transformer(self) -> TransformerDecoder:
        preset = self._request.preset
        if not self._backbone:
            network = backbone.from_config(self._config.to_dict())
            backbone.set_dropout(network, preset.gpt2.dropout)
            return TransformerDecoder(network)
        network = self._backbone.network(self._dtype)
        backbone.set_dropout(network, preset.dropout)
        if self._request.lora:
            backbone.add_lora(network, self._request.lora)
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
        free = hardware.free_memory("cuda" if torch.cuda.is_available() else "cpu")
        if needed > free:
            raise PlanWriteError(
                f"Tuning {start.name} needs about {needed / 1e9:.0f} GB of memory, and "
                f"{free / 1e9:.0f} GB is free. "
                + ("Choose a smaller --backbone." if has_lora else "Add --lora.")
            )
