"""The Llama network and its near kin, in 8 bits."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numba
import numpy as np
import torch
from transformers import PreTrainedConfig

from planwrite.models.cpu.activation import gate
from planwrite.models.cpu.attention import HEAD_SIZE_UNIT, Attention
from planwrite.models.cpu.cores import FreeCores
from planwrite.models.cpu.tiles import ROWS
from planwrite.models.cpu.weights import EMBEDDINGS, Weights
from planwrite.models.interface import Floats, Integers, Words, head_size, inner_layer


def can_run(config: PreTrainedConfig) -> bool:
    extras = ("use_sliding_window", "attention_bias", "mlp_bias", "quantization_config")
    return (
        config.model_type in ("llama", "smollm3", "qwen2", "qwen3")
        and not any(getattr(config, extra, None) for extra in extras)
        and config.hidden_act == "silu"
        and head_size(config) % HEAD_SIZE_UNIT == 0
        and config.hidden_size % 4 == config.intermediate_size % 4 == 0
        and (config.rope_parameters or {}).get("rope_type") in ("default", "linear", "llama3")
    )


def parameters(config: PreTrainedConfig) -> int:
    """But for norms and biases. Asking transformers would add a second to every launch."""
    heads = config.num_attention_heads + config.num_key_value_heads
    layer = 2 * heads * head_size(config) + 3 * config.intermediate_size
    tables = config.vocab_size * (1 if config.tie_word_embeddings else 2)
    return int(config.hidden_size * (config.num_hidden_layers * layer + tables))


class _Layer:
    def __init__(self, weights: Weights, index: int, config: PreTrainedConfig) -> None:
        name, self._epsilon = f"model.layers.{index}", config.rms_norm_eps
        width, inner, size = config.hidden_size, config.intermediate_size, head_size(config)
        heads = {"q": config.num_attention_heads} | dict.fromkeys("kv", config.num_key_value_heads)
        projections = {f"{name}.self_attn.{part}_proj": n * size for part, n in heads.items()}
        forward = {f"{name}.mlp.{part}_proj": inner for part in ("gate", "up")}
        self._project = weights.linear(projections, width, f"{name}.input_layernorm", self._epsilon)
        self.attention_out = weights.linear({f"{name}.self_attn.o_proj": width}, heads["q"] * size)
        self.gate_up = weights.linear(
            forward, width, f"{name}.post_attention_layernorm", self._epsilon
        )
        self.down = weights.linear({f"{name}.mlp.down_proj": width}, inner)
        self._bias = self._head_scales = None
        if config.model_type == "qwen2":
            self._bias = weights.joined([(f"{part}.bias", n) for part, n in projections.items()])
        if config.model_type == "qwen3":
            norms = weights.joined([(f"{name}.self_attn.{p}_norm.weight", size) for p in "qk"])
            self._head_scales = norms.reshape(2, size).repeat([heads["q"], heads["k"]], axis=0)

    def query_key_value(self, states: Floats) -> Floats:
        projected = self._project(states)
        if self._bias is not None:
            projected += self._bias
        if self._head_scales is not None:
            count, size = self._head_scales.shape
            heads = projected.reshape(len(states), -1, size)[:, :count]
            heads /= np.sqrt((heads * heads).mean(axis=2, keepdims=True) + self._epsilon)
            heads *= self._head_scales
        return projected


class Int8Llama:
    device, rows = "cpu", ROWS

    def __init__(
        self, config: Any, weights: Weights, capacity: int, pulse: Callable[[], None]
    ) -> None:
        self.capacity, width, vocabulary = capacity, config.hidden_size, config.vocab_size
        threads = torch.get_num_threads()
        self._cores = FreeCores(min(threads, numba.get_num_threads()))
        torch.set_num_threads(threads)  # Starting Numba raises OpenMP's count to every core.
        is_tied = config.tie_word_embeddings and not weights.has("lm_head")
        head = {EMBEDDINGS if is_tied else "lm_head": vocabulary}
        self._layers: list[_Layer] = []
        self._embeddings = weights.embeddings(vocabulary, width)
        frequencies = weights.frequencies(config)
        # Despite its name, this has a 1 for each of SmolLM3's layers that has rotary positions.
        rotary = getattr(config, "no_rope_layers", None) or [1] * config.num_hidden_layers
        self._attention = Attention(rotary, config.num_key_value_heads, frequencies, capacity)
        self._states, self._inner = np.zeros((2, capacity, width), np.float32)
        # A thread that runs a kernel keeps an OpenMP team until it ends, and with a second team
        # about, OpenMP sleeps between kernels. That would make every pass half as slow again.
        with ThreadPoolExecutor(1) as loader:
            self._head = loader.submit(
                weights.linear, head, width, "model.norm", config.rms_norm_eps
            ).result()
            for index in range(config.num_hidden_layers):
                pulse()
                self._layers.append(loader.submit(_Layer, weights, index, config).result())
            loader.submit(self.read, [0], [np.array([0])]).result()  # Compiles the kernels.

    def read(self, tokens: Sequence[int], paths: Sequence[Integers]) -> None:
        numba.set_num_threads(self._cores.count())
        attend = self._attention.over(paths)
        states = _padded(np.stack([self._embeddings[token].float().numpy() for token in tokens]))
        slots = [path[-1] for path in paths]
        for index, layer in enumerate(self._layers):
            states += layer.attention_out(attend(index, layer.query_key_value(states)))
            states += layer.down(gate(layer.gate_up(states)))
            if index + 1 == inner_layer(len(self._layers)):
                self._inner[slots] = states[: len(tokens)]
        self._states[slots] = states[: len(tokens)]

    def logits(self, slots: Sequence[int]) -> Floats:
        return self._head(_padded(self._states[list(slots)]))[: len(slots)]

    def inner_states(self, slots: Sequence[int]) -> Floats:
        states: Floats = self._inner[list(slots)]
        return states

    def memory_of(self, slot: int) -> Words:
        """A copy of all that reading a token has left in its slot."""
        return np.concatenate([part.ravel() for part in self._parts_of(slot)])

    def recall(self, slot: int, memory: Words) -> None:
        for part in self._parts_of(slot):
            part[...], memory = memory[: part.size].reshape(part.shape), memory[part.size :]

    def _parts_of(self, slot: int) -> list[Words]:
        states = (own[slot].view(np.int32) for own in (self._states, self._inner))
        return [self._attention.memory_of(slot), *states]


def _padded(rows: Floats) -> Floats:
    return np.pad(rows, ((0, -len(rows) % ROWS), (0, 0)))
