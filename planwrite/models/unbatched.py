"""A transformers causal model, with the caches of recent prompts kept for reuse."""

import copy
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from transformers import DynamicCache
from transformers.cache_utils import DynamicLayer, DynamicSlidingWindowLayer

from planwrite.models.interface import Floats, Tokenizer, inner_layer

if TYPE_CHECKING:  # It takes a second to import, and the 8-bit engine does without it.
    from transformers import PreTrainedModel

# Prompts are always read in the same blocks, so rounding, and with it the story that a seed
# gives, does not depend on what happened to be cached.
_BLOCK = 32
_PROMPTS_KEPT = 4
# Prompts that agree this far are of one kind, and take turns with one cache.
_KIND_TOKENS = 64


class UnbatchedModel:
    concurrency = 1

    def __init__(
        self, name: str, network: "PreTrainedModel", tokenizer: Tokenizer, context_length: int
    ) -> None:
        self.name, self.device, self.tokenizer = name, network.device.type, tokenizer
        self.context_length = context_length
        self._turn = threading.Lock()
        self._network = network.eval()
        self._recent: dict[tuple[int, ...], tuple[list[int], DynamicCache]] = {}
        with torch.inference_mode():
            _, cache = _forward(network, [[0]], None)
        # Recurrent state cannot be wound back, so such a model reads each prompt afresh.
        self._can_rewind = type(cache) is DynamicCache and all(
            type(layer) in {DynamicLayer, DynamicSlidingWindowLayer} for layer in cache.layers
        )

    def expect(self, opening: Sequence[int]) -> None:
        """Only recent prompts are kept."""

    def branch(self, prompts: Sequence[Sequence[int]], pulse: Callable[[], None]) -> "_Groups":
        rows = list(map(tuple, prompts))
        groups = {own: self._fork(own, count, pulse) for own, count in Counter(rows).items()}
        return _Groups([(groups[own], rows[:row].count(own)) for row, own in enumerate(rows)])

    @torch.inference_mode()
    def inner_states(
        self, texts: Sequence[Sequence[int]], start: int, pulse: Callable[[], None]
    ) -> Floats:
        states = []
        for text in texts:
            with self._turn:
                cache, unread = self._read_blocks(text[:start], pulse)
                inputs = torch.tensor([[*unread, *text[start:]]], device=self._network.device)
                layers = self._network(inputs, cache=cache, output_hidden_states=True).hidden_states
            inner = layers[inner_layer(len(layers) - 1)][0, len(unread) :]
            states.append(inner.float().mean(0).cpu().numpy())
        return np.stack(states)

    @torch.inference_mode()
    def _fork(self, prompt: Sequence[int], count: int, pulse: Callable[[], None]) -> "_Branches":
        with self._turn:
            cache, unread = self._read_blocks(prompt, pulse)
            log_probs, cache = _forward(self._network, [unread], cache)
        cache.reorder_cache(torch.zeros(count, dtype=torch.long))
        return _Branches(self._network, self._turn, cache, log_probs[:, -1].repeat(count, 0))

    @torch.inference_mode()
    def log_likelihoods(
        self, texts: Sequence[tuple[Sequence[int], Sequence[int]]], pulse: Callable[[], None]
    ) -> list[float]:
        totals = []
        for prompt, continuation in texts:
            with self._turn:
                cache, unread = self._read_blocks(prompt, pulse)
                tokens = [*unread, *continuation[:-1]]
                log_probs, _ = _forward(self._network, [tokens], cache, keep=len(continuation))
            totals.append(float(log_probs[0, range(len(continuation)), list(continuation)].sum()))
        return totals

    def _read_blocks(
        self, prompt: Sequence[int], pulse: Callable[[], None]
    ) -> tuple[DynamicCache | None, list[int]]:
        """A cache of the prompt's whole blocks that the caller may extend, and the tokens left."""
        prompt = list(prompt)
        if not self._can_rewind or len(prompt) <= _BLOCK:
            return None, prompt
        key, end = tuple(prompt[:_KIND_TOKENS]), (len(prompt) - 1) // _BLOCK * _BLOCK
        # Built with no config, a cache keeps all positions of sliding-window layers too.
        tokens, cache = self._recent.pop(key, ([], DynamicCache()))
        start = 0
        while start < end and tokens[start : start + _BLOCK] == prompt[start : start + _BLOCK]:
            start += _BLOCK
        cache.crop(start - len(tokens))
        self._recent[key] = prompt[:start], cache
        for stop in range(start + _BLOCK, end + 1, _BLOCK):
            pulse()
            del self._recent[key]  # A failure part-way would leave the layers out of step.
            _forward(self._network, [prompt[stop - _BLOCK : stop]], cache)
            self._recent[key] = prompt[:stop], cache
        if len(self._recent) > _PROMPTS_KEPT:
            del self._recent[next(iter(self._recent))]
        fork = copy.copy(cache)
        # Layers replace their tensors and never write into them, so the fork can share them.
        fork.layers = [copy.copy(layer) for layer in cache.layers]
        return fork, prompt[end:]


class _Branches:
    def __init__(
        self, network: "PreTrainedModel", turn: threading.Lock, cache: Any, log_probs: Floats
    ) -> None:
        self._network, self._turn, self._cache, self.log_probs = network, turn, cache, log_probs

    @torch.inference_mode()
    def advance(self, keep: Sequence[int], tokens: Sequence[int]) -> None:
        if len(keep) < len(self.log_probs):
            self._cache.reorder_cache(torch.tensor(keep))
        with self._turn:
            log_probs, self._cache = _forward(self._network, [[t] for t in tokens], self._cache)
        self.log_probs = log_probs[:, -1]


class _Groups:
    """Branches of several prompts. Only those of one prompt can go through the network together."""

    def __init__(self, rows: list[tuple[_Branches, int]]) -> None:
        self._rows = rows

    @property
    def log_probs(self) -> Floats:
        return np.stack([group.log_probs[row] for group, row in self._rows])

    def advance(self, keep: Sequence[int], tokens: Sequence[int]) -> None:
        steps: dict[_Branches, dict[int, int]] = defaultdict(dict)
        kept, self._rows = [self._rows[row] for row in keep], []
        for (group, row), token in zip(kept, tokens, strict=True):
            self._rows.append((group, len(steps[group])))
            steps[group][row] = token
        for group, step in steps.items():
            group.advance(list(step), list(step.values()))


class _Reread:
    """Stands for the cache of a network that has none of the usual kind, as RWKV has not."""

    def __init__(self, tokens: torch.Tensor) -> None:
        self.tokens = tokens

    def reorder_cache(self, rows: torch.Tensor) -> None:
        self.tokens = self.tokens[rows]


def _forward(
    network: "PreTrainedModel", tokens: list[list[int]], cache: Any, keep: int = 1
) -> tuple[Floats, Any]:
    """Log probabilities at the last `keep` positions, [rows, keep, vocabulary], and the cache."""
    inputs = torch.tensor(tokens, device=network.device)
    if isinstance(cache, _Reread):
        inputs, cache = torch.cat([cache.tokens, inputs], dim=1), None
    output = network(inputs, cache=cache, use_cache=True, logits_to_keep=keep)
    cache = output.cache if "cache" in output else _Reread(inputs)
    return output.logits[:, -keep:].float().log_softmax(-1).cpu().numpy(), cache
