"""The last layer's attention, from any model that uses transformers' attention interface.

The weights that a model can return are slow to get, and come after dropout, so a loss on them
meets log(0). These are worked out from the layer's queries and keys, for the rows wanted.
"""

import math
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

WATCHED = "watched_sdpa"


@dataclass(frozen=True)
class SeenAttention:
    queries: Tensor
    """[examples, heads, positions, width], as are the keys, which may have fewer heads."""
    keys: Tensor
    mask: Tensor | None
    scaling: float | None

    def log_weights(self, example: int, positions: Tensor) -> Tensor:
        queries, keys = self.queries[example][:, positions].float(), self.keys[example].float()
        keys = keys.repeat_interleave(len(queries) // len(keys), 0)
        visible = torch.arange(keys.shape[1], device=keys.device) <= positions[:, None]
        if self.mask is not None:
            visible = visible & self.mask[min(example, len(self.mask) - 1), 0, positions].bool()
        with torch.autocast(keys.device.type, enabled=False):
            scores = queries @ keys.mT * (self.scaling or keys.shape[-1] ** -0.5)
        # Finite until the end, since the gradient of logsumexp at minus infinity is not a number.
        by_head = scores.masked_fill(~visible, -1e9).log_softmax(-1)
        return (by_head.logsumexp(0) - math.log(len(queries))).masked_fill(~visible, -math.inf)


def _attend(
    module: nn.Module,
    queries: Tensor,
    keys: Tensor,
    values: Tensor,
    mask: Tensor | None,
    seen_attention: list[SeenAttention] | None = None,
    **options: Any,
) -> tuple[Tensor, None]:
    if seen_attention is not None:
        seen_attention[:] = [SeenAttention(queries, keys, mask, options.get("scaling"))]
    return sdpa_attention_forward(module, queries, keys, values, mask, **options)


AttentionInterface.register(WATCHED, _attend)
AttentionMaskInterface.register(WATCHED, sdpa_mask)
