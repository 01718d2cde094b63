"""A causal model from transformers, as a decoder that can be trained and measured."""

import inspect
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from planwrite.models.interface import Floats
from planwrite.models.subword.attention import WATCHED, SeenAttention
from planwrite.models.subword.layout import CONTEXT, Example
from planwrite.models.subword.reading import Reading, padded, present, token_losses


def context_of(config: Any) -> int:
    stated = getattr(config.get_text_config(), "max_position_embeddings", None)
    return min(stated or CONTEXT, 4 * CONTEXT)


class TransformerDecoder(nn.Module):
    def __init__(self, network: Any) -> None:
        super().__init__()
        self.network = network
        self.width: int = network.get_output_embeddings().in_features

    def watch_attention(self) -> bool:
        """Whether readings will now have the last layer's attention."""
        network = self.network
        if network.config._attn_implementation == "sdpa" and network.is_backend_compatible():
            network.set_attn_implementation(WATCHED)
        return bool(network.config._attn_implementation == WATCHED)

    def forward(self, examples: Sequence[Example]) -> Reading:
        network, scored = self.network, [example.scored for example in examples]
        tokens = padded([example.tokens for example in examples], network.device)
        rows = torch.cat([torch.full((len(own),), row) for row, own in enumerate(scored)])
        places = torch.tensor([place for own in scored for place in own], dtype=torch.long)
        states: list[Tensor] = []

        def keep_scored(_: nn.Module, inputs: tuple[Tensor, ...]) -> Tensor:
            """The output layer is half of the work, and needs no padding or outline."""
            states.append(inputs[0])
            return inputs[0][rows, places - 1][None]

        seen: list[SeenAttention] = []
        watch = {"seen_attention": seen} if network.config._attn_implementation == WATCHED else {}
        with network.get_output_embeddings().register_forward_pre_hook(keep_scored):
            # Padding comes last, where no token can attend to it, so it needs no mask.
            logits = network(tokens, use_cache=False, **watch).logits[0]
        losses = token_losses(logits, tokens[rows, places], list(map(len, scored)))
        return Reading(losses, states[0], seen[0].log_weights if seen else None)

    def begin(self, prompts: Sequence[Sequence[int]]) -> "TransformerRows":
        return TransformerRows(self.network, prompts)


class TransformerRows:
    """Continuations of different prompts, decoded together."""

    def __init__(self, network: Any, prompts: Sequence[Sequence[int]]) -> None:
        self._network, self._cache = network, None
        self._takes_places = "position_ids" in inspect.signature(network.forward).parameters
        self._mask = present(prompts, network.device, left=True)
        self._read(padded(prompts, network.device, left=True))

    @torch.inference_mode()
    def advance(self, keep: Sequence[int], tokens: Sequence[int]) -> None:
        cache: Any = self._cache
        if len(keep) < len(self._mask):
            cache.reorder_cache(torch.tensor(keep))
        self._mask = nn.functional.pad(self._mask[list(keep)], (0, 1), value=True)
        self._read(torch.tensor(tokens, device=self._mask.device)[:, None])

    @torch.inference_mode()
    def _read(self, tokens: Tensor) -> None:
        places = (self._mask.cumsum(1) - 1).clamp(0)[:, -tokens.shape[1] :]
        output = self._network(
            tokens,
            attention_mask=self._mask,
            cache=self._cache,
            use_cache=True,
            logits_to_keep=1,
            **({"position_ids": places} if self._takes_places else {}),
        )
        self._cache = output.cache
        self.log_probs: Floats = output.logits[:, -1].float().log_softmax(-1).cpu().numpy()
