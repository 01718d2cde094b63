"""A checkpoint of the second paper's, loaded to write or to be measured."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, Literal

import torch
from torch import nn

from planwrite.errors import PlanWriteError, first_line
from planwrite.models import hardware
from planwrite.models.checkpoint import Checkpoint
from planwrite.models.interface import Branches, Continuer
from planwrite.models.pretrained import PretrainedModel
from planwrite.models.subword import backbone
from planwrite.models.subword.backbone import Backbone
from planwrite.models.subword.convolutional import ConvolutionalDecoder
from planwrite.models.subword.layout import CONTEXT, Layout
from planwrite.models.subword.tokenizers import StoredTokenizer
from planwrite.models.subword.transformer import TransformerDecoder, context_of
from planwrite.models.subword.weights import load_part

Part = Literal["planner", "writer"]
_SMALL = 20_000_000
"""A network with fewer weights is no faster in 16 bits."""


class SubwordSystem:
    """Each network is loaded when it is first needed."""

    def __init__(self, name: str, checkpoint: Checkpoint) -> None:
        assert checkpoint.subword
        self.name, self.checkpoint, self.spec = name, checkpoint, checkpoint.subword
        self.device = hardware.best_device() if self.spec.config else "cpu"
        self.decoder, self.continuer = cache(self._decoder), cache(self._continuer)
        try:
            self._tokenizer = StoredTokenizer(**checkpoint.vocabulary())
            config = self.spec.config and backbone.config_from(self.spec.config)
        except (ValueError, TypeError, KeyError) as error:
            raise checkpoint.damaged(first_line(error)) from error
        context = context_of(config) if config else CONTEXT
        self.layout = Layout(self._tokenizer, self.spec.outline, context)
        self.end_token = self._tokenizer.end_token

    @hardware.memory_errors_explained()
    def _decoder(self, part: Part) -> TransformerDecoder | ConvolutionalDecoder:
        spec, checkpoint = self.spec, self.checkpoint
        if spec.size:
            is_fusion = checkpoint.system == "fusion"
            network = ConvolutionalDecoder(self._tokenizer.size, spec.size, is_fusion=is_fusion)
            load_part(checkpoint, part, network, lora=False)
            return network.eval()
        decoder = self._adapted(part) if spec.lora_rank else self._whole(part)
        decoder.to(self.device).eval().requires_grad_(False)
        if self.device == "cpu":
            hardware.pack_for_cpu(decoder.network)
        return decoder

    def _whole(self, part: Part) -> TransformerDecoder:
        decoder = TransformerDecoder(backbone.from_config(self.spec.config or {}, is_blank=True))
        load_part(self.checkpoint, part, decoder, lora=False)
        if decoder.network.config.model_type == "gpt2":
            _centre_logits(decoder.network)
        return decoder.to(self._dtype(decoder.network.num_parameters()))

    def _adapted(self, part: Part) -> TransformerDecoder:
        start = Backbone.find(self.spec.backbone)
        if start.digest() != self.spec.backbone_digest:
            raise PlanWriteError(
                f"{start.name} has changed since {self.checkpoint.folder} was tuned on it. "
                "Restore the earlier weights, or train again."
            )
        decoder = TransformerDecoder(start.network(self._dtype(start.parameters)))
        adapted = backbone.add_lora(decoder.network, self.spec.lora_rank)
        load_part(self.checkpoint, part, decoder, lora=True)
        adapted.merge_and_unload()
        return decoder

    def _dtype(self, parameters: int) -> torch.dtype:
        formats = [torch.float32] if parameters < _SMALL else hardware.float_formats(self.device)
        return hardware.choose_dtype(self.name, parameters, self.device, formats)

    def _continuer(self, part: Part) -> Continuer:
        decoder, layout = self.decoder(part), self.layout
        if isinstance(decoder, ConvolutionalDecoder):
            return _ConvolutionalContinuer(self.name, decoder, layout)
        return PretrainedModel(self.name, decoder.network, layout.tokenizer, layout.context)


class _ConvolutionalContinuer:
    def __init__(self, name: str, network: ConvolutionalDecoder, layout: Layout) -> None:
        self.name, self.tokenizer = name, layout.tokenizer
        self._network, self._mark = network, layout.story_mark

    def branch(self, prompt: Sequence[int], count: int, pulse: Callable[[], None]) -> Branches:
        start = prompt.index(self._mark[0]) + len(self._mark)
        return self._network.begin([prompt[:start]] * count, prompt[start:])


def _centre_logits(network: Any) -> None:
    """GPT-2's logits lie near -100, where 16 bits are coarse. A shift changes no probability."""
    weight = network.lm_head.weight.detach()
    network.lm_head.weight = nn.Parameter(weight - weight.mean(0))
