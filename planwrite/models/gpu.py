"""A transformers network over a pool of cache slots, with each pass replayed as a CUDA graph."""

import logging
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch import Tensor
from transformers import DynamicCache, PreTrainedConfig

from planwrite.errors import first_line
from planwrite.models.interface import Floats, Integers, head_size, inner_layer

if TYPE_CHECKING:  # It takes a second to import, and the 8-bit engine does without it.
    from transformers import PreTrainedModel

_FEWEST_ROWS = 16
_SHORTEST_SPAN = 1024
_log = logging.getLogger(__name__)

_Step = Callable[[Tensor, Tensor], None]


def can_run(config: PreTrainedConfig) -> bool:
    """Networks whose every layer attends to the whole past, and whose head is a plain product."""
    return (
        config.model_type in ("llama", "mistral", "qwen2", "qwen3", "smollm3")
        and not getattr(config, "sliding_window", None)
        # The others change with the longest text in a pass, which only the host can know.
        and (config.rope_parameters or {}).get("rope_type")
        in ("default", "linear", "llama3", "yarn")
    )


def pool_size(config: PreTrainedConfig, capacity: int) -> int:
    """How many numbers a `GraphedNetwork` keeps beside the weights."""
    keys = config.num_hidden_layers * config.num_key_value_heads * head_size(config)
    return int(2 * (keys + config.hidden_size) * (capacity + 1))


class _Pool(DynamicCache):
    """Writes the new keys and values to their slots, and hands back the first `span` slots."""

    def __init__(self, memory: Tensor, slots: Tensor, span: int) -> None:
        super().__init__()
        self._memory, self._slots, self._span = memory, slots, span

    def update(
        self, key_states: Tensor, value_states: Tensor, layer_idx: int, *_: Any, **__: Any
    ) -> tuple[Tensor, Tensor]:
        keys, values = self._memory[layer_idx]
        keys.index_copy_(2, self._slots, key_states)
        values.index_copy_(2, self._slots, value_states)
        return keys[:, :, : self._span], values[:, :, : self._span]


class GraphedNetwork:
    rows = _FEWEST_ROWS

    def __init__(self, network: "PreTrainedModel", capacity: int) -> None:
        config = network.config
        self.device, self.capacity = network.device.type, capacity
        self._network = network.eval()
        zeros = partial(torch.zeros, dtype=network.dtype, device=network.device)
        size = head_size(config)
        # The slot past the last takes the rows that only pad a pass to a fixed shape.
        self._memory = zeros(
            config.num_hidden_layers, 2, 1, config.num_key_value_heads, capacity + 1, size
        )
        self._states, self._inner = zeros(2, capacity + 1, config.hidden_size)
        self._graphs: dict[torch.Size, _Step] = {}
        self.uses_graphs = self.device == "cuda"

    @torch.inference_mode()
    def read(self, tokens: Sequence[int], paths: Sequence[Integers]) -> None:
        rows = max(_FEWEST_ROWS, _power_of_two(len(tokens)))
        reach = max(int(path.max()) for path in paths) + 1
        span = min(self.capacity, max(_SHORTEST_SPAN, _power_of_two(reach)))
        inputs = np.tile([0, 0, self.capacity], (rows, 1))
        visible = np.zeros((rows, span), bool)
        visible[len(tokens) :, 0] = True
        for row, (token, path) in enumerate(zip(tokens, paths, strict=True)):
            inputs[row] = token, len(path) - 1, path[-1]
            visible[row, path] = True
        given, mask = (torch.from_numpy(a).to(self._states.device) for a in (inputs, visible))
        if self.uses_graphs and mask.shape not in self._graphs:
            try:
                self._graphs[mask.shape] = self._capture(given, mask)
            except RuntimeError as error:
                self.uses_graphs = False
                _log.warning(
                    "The GPU could not record a pass (%s), so it writes more slowly.",
                    first_line(error),
                )
        self._graphs.get(mask.shape, self.step)(given, mask)

    @torch.inference_mode()
    def logits(self, slots: Sequence[int]) -> Floats:
        head = self._network.get_output_embeddings()
        logits: Floats = head(self._states[list(slots)]).float().cpu().numpy()
        return logits

    def inner_states(self, slots: Sequence[int]) -> Floats:
        states: Floats = self._inner[list(slots)].float().cpu().numpy()
        return states

    def step(self, inputs: Tensor, visible: Tensor) -> None:
        """`inputs` is [rows, 3]: token, position and slot. No value here may reach the host."""
        tokens, positions, slots = inputs.T.contiguous()
        dtype = self._states.dtype
        mask = torch.zeros_like(visible, dtype=dtype).masked_fill(~visible, torch.finfo(dtype).min)
        output = self._network.base_model(
            tokens[None],
            position_ids=positions[None],
            attention_mask=mask[None, None],
            cache=_Pool(self._memory, slots, visible.shape[1]),
            use_cache=True,
            output_hidden_states=True,
        )
        self._states.index_copy_(0, slots, output.last_hidden_state[0])
        inner = output.hidden_states[inner_layer(len(self._memory))]
        self._inner.index_copy_(0, slots, inner[0])

    def _capture(self, inputs: Tensor, visible: Tensor) -> _Step:
        # Kernels load on first use, which a capture forbids. Reading tokens twice is harmless.
        stream = torch.cuda.Stream()
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            self.step(inputs, visible)
        torch.cuda.current_stream().wait_stream(stream)
        graph = torch.cuda.CUDAGraph()
        # A capture that fails would otherwise leave its stream as the current one.
        with (
            torch.cuda.stream(stream),
            torch.cuda.graph(graph, stream=stream, capture_error_mode="thread_local"),
        ):
            self.step(inputs, visible)

        def replay(new_inputs: Tensor, new_visible: Tensor) -> None:
            inputs.copy_(new_inputs)
            visible.copy_(new_visible)
            graph.replay()

        return replay


def _power_of_two(least: int) -> int:
    return 1 << (least - 1).bit_length()
