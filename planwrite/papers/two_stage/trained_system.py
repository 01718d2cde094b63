"""A trained system, loaded: to write, to say how likely a text is, and to show where it looks."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Literal

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn

from planwrite.errors import PlanWriteError, first_line
from planwrite.models import hardware
from planwrite.models.hardware import memory_errors_explained
from planwrite.models.interface import Branches, Continuer, Floats
from planwrite.models.unbatched import UnbatchedModel
from planwrite.papers.checkpoint import Checkpoint
from planwrite.papers.two_stage import networks
from planwrite.papers.two_stage.convolutional import ConvolutionalDecoder
from planwrite.papers.two_stage.decoder import Reading
from planwrite.papers.two_stage.networks import Backbone
from planwrite.papers.two_stage.sequence import CONTEXT, Layout, StoredTokenizer, TokenExample
from planwrite.papers.two_stage.transformer import TransformerDecoder, context_of
from planwrite.text.words import words_and_marks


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
            config = self.spec.config and networks.config_from(self.spec.config)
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
        decoder = TransformerDecoder(networks.from_config(self.spec.config or {}, is_blank=True))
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
        adapted = networks.add_lora(decoder.network, self.spec.lora_rank)
        load_part(self.checkpoint, part, decoder, lora=True)
        adapted.merge_and_unload()
        return decoder

    def _dtype(self, parameters: int) -> torch.dtype:
        """Moves on to the CPU if the network does not fit the GPU."""
        formats = [torch.float32] if parameters < _SMALL else hardware.float_formats(self.device)
        if self.device == "cpu":
            return hardware.cpu_format(self.name, parameters, formats)
        if dtype := hardware.gpu_format(self.name, parameters, self.device, formats):
            return dtype
        self.device = "cpu"
        return self._dtype(parameters)

    def _continuer(self, part: Part) -> Continuer:
        decoder, layout = self.decoder(part), self.layout
        if isinstance(decoder, ConvolutionalDecoder):
            return _ConvolutionalContinuer(self.name, decoder, layout)
        return UnbatchedModel(self.name, decoder.network, layout.tokenizer, layout.context)


class _ConvolutionalContinuer:
    def __init__(self, name: str, network: ConvolutionalDecoder, layout: Layout) -> None:
        self.name, self.tokenizer = name, layout.tokenizer
        self._network, self._mark = network, layout.story_mark

    def branch(self, prompts: Sequence[Sequence[int]], pulse: Callable[[], None]) -> Branches:
        """The prompts must all be the same."""
        prompt, count = prompts[0], len(prompts)
        start = prompt.index(self._mark[0]) + len(self._mark)
        return self._network.begin([prompt[:start]] * count, prompt[start:])


def _centre_logits(network: Any) -> None:
    """GPT-2's logits lie near -100, where 16 bits are coarse. A shift changes no probability."""
    weight = network.lm_head.weight.detach()
    network.lm_head.weight = nn.Parameter(weight - weight.mean(0))


_BATCH_TOKENS = 1_500
Telling = tuple[str, Sequence[str], Sequence[str]]
"""A title, an outline and a story."""


@dataclass(frozen=True)
class Surprise:
    nats: float
    words: int
    """Words and marks, which are the same for every tokenizer."""
    tokens: int


def story_surprises(system: SubwordSystem, tellings: Sequence[Telling]) -> list[Surprise]:
    """Of each story alone. Its prompt and outline are given, and its end is not scored."""
    examples, texts = [], []
    for title, outline, sentences in tellings:
        example = system.layout.story_example(title, outline, sentences, is_whole=False)
        end = example.sentences[-1][1] if example.sentences else len(example.tokens)
        examples.append(replace(example, tokens=example.tokens[:end]))
        texts.append(system.layout.tokenizer.decode(example.tokens[example.start : end]))
    return _surprises(system, "writer", examples, texts)


def outline_surprises(system: SubwordSystem, tellings: Sequence[Telling]) -> list[Surprise]:
    layout = system.layout
    examples = [layout.outline_example(title, outline) for title, outline, _ in tellings]
    texts = [layout.tokenizer.decode(example.tokens[example.start :]) for example in examples]
    return _surprises(system, "planner", examples, texts)


def outline_attention(system: SubwordSystem, tellings: Sequence[Telling]) -> list[Floats]:
    """For each story, [its tokens, its outline's tokens], in the last layer."""
    decoder = system.decoder("writer")
    if not (isinstance(decoder, TransformerDecoder) and decoder.watch_attention()):
        raise PlanWriteError(f"The attention of {system.name} cannot be read.")
    examples = [system.layout.story_example(*telling, is_whole=False) for telling in tellings]
    unscored = [replace(example, start=len(example.tokens) - 1) for example in examples]
    maps = {}
    for index, reading, row in _readings(system, "writer", unscored):
        example = examples[index]
        assert reading.log_attention
        queries = torch.arange(example.start - 1, len(example.tokens) - 1)
        weights = reading.log_attention(row, queries.to(decoder.network.device))
        maps[index] = weights[:, slice(*example.outline)].exp().cpu().numpy().astype(np.float32)
    return [maps[index] for index in range(len(examples))]


def _surprises(
    system: SubwordSystem, part: Part, examples: Sequence[TokenExample], texts: Sequence[str]
) -> list[Surprise]:
    readings = _readings(system, part, examples)
    losses = {index: reading.losses[row] for index, reading, row in readings}
    return [
        Surprise(float(losses[index].sum()), len(words_and_marks(text)), len(losses[index]))
        for index, text in enumerate(texts)
    ]


def _readings(
    system: SubwordSystem, part: Part, examples: Sequence[TokenExample]
) -> Iterator[tuple[int, Reading, int]]:
    """Each example's index, and the reading of its batch with its row there."""
    order = sorted(range(len(examples)), key=lambda index: -len(examples[index].tokens))
    decoder = system.decoder(part)
    while order:
        size = max(1, _BATCH_TOKENS // len(examples[order[0]].tokens))
        batch, order = order[:size], order[size:]
        with torch.no_grad(), memory_errors_explained():
            reading = decoder([replace(examples[index], prompt_end=0) for index in batch])
        yield from ((index, reading, row) for row, index in enumerate(batch))
