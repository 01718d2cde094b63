"""The encoder, attention and output layers that all four systems share.

In shapes, B is the batch, S the source's length, E the embedding size and H the hidden size.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, linear


class BidirectionalEncoder(nn.Module):
    """Two one-way networks, which is much faster on a CPU than one over packed sequences."""

    def __init__(self, kind: type[nn.LSTM | nn.GRU], embedding: int, hidden: int) -> None:
        super().__init__()
        self.onward = kind(embedding, hidden // 2, batch_first=True)
        self.backward = kind(embedding, hidden // 2, batch_first=True)

    def forward(self, embedded: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """From [B, S, E] padded at the end: each state [B, S, H], and the two last ones [B, H]."""
        rows = torch.arange(len(lengths), device=lengths.device)
        positions = torch.arange(embedded.shape[1], device=lengths.device)
        # Reversing each row within its own length leaves its padding to be read last.
        reverse = rows[:, None], (lengths[:, None] - 1 - positions) % len(positions)
        onward = self.onward(embedded)[0]
        backward = self.backward(embedded[reverse])[0][reverse]
        summary = torch.cat([onward[rows, lengths - 1], backward[:, 0]], -1)
        return torch.cat([onward, backward], -1), summary


class Memory(NamedTuple):
    """An encoded source. With a batch of one, it serves any number of queries."""

    states: Tensor
    keys: Tensor
    is_padding: Tensor


class AdditiveAttention(nn.Module):
    """Bahdanau et al. 2015: a source state h scores v · tanh(W s + U h) for a query s."""

    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.query = nn.Linear(hidden, hidden // 2, bias=False)
        self.key = nn.Linear(hidden, hidden // 2)
        self.energy = nn.Linear(hidden // 2, 1, bias=False)

    def remember(self, states: Tensor, is_padding: Tensor) -> Memory:
        return Memory(states, self.key(states), is_padding)

    def forward(self, query: Tensor, memory: Memory) -> Tensor:
        """From a query [B, H], the context [B, H]."""
        energies = self.energy(torch.tanh(memory.keys + self.query(query)[:, None])).squeeze(-1)
        weights = energies.masked_fill(memory.is_padding, -torch.inf).softmax(-1)
        context: Tensor = (weights[:, None] @ memory.states).squeeze(1)
        return context


class Words(nn.Module):
    """One table that embeds words and scores them. Words are in order of frequency.

    With a shortlist, one more class stands for all the rarer words, which then have a softmax of
    their own. It is still exact, and training seldom has to compute the second level.
    """

    def __init__(self, count: int, size: int, shortlist: int) -> None:
        super().__init__()
        self.embed = nn.Embedding(count, size)
        nn.init.normal_(self.embed.weight, std=size**-0.5)
        self.bias = nn.Parameter(torch.zeros(count))
        self._common = shortlist if 0 < shortlist < count else count
        self.rare = nn.Linear(size, 1) if self._common < count else None

    def forward(self, tokens: Tensor) -> Tensor:
        # Rows are small so that they score sanely, and are scaled up to be read.
        embedded: Tensor = self.embed(tokens) * self.embed.embedding_dim**0.5
        return embedded

    def log_probs(self, features: Tensor) -> Tensor:
        """From [N, E], the log probabilities [N, words]."""
        common = self._first_level(features).log_softmax(-1)
        if self.rare is None:
            return common
        rare = self._second_level(features).log_softmax(-1)
        return torch.cat([common[:, :-1], common[:, -1:] + rare], -1)

    def loss(self, features: Tensor, targets: Tensor) -> Tensor:
        """The summed negative log probability of the targets [N]."""
        classes = targets.clamp(max=self._common)
        loss = cross_entropy(self._first_level(features), classes, reduction="sum")
        is_rare = targets >= self._common
        if self.rare is None:
            return loss
        scores = self._second_level(features[is_rare])
        return loss + cross_entropy(scores, targets[is_rare] - self._common, reduction="sum")

    def _first_level(self, features: Tensor) -> Tensor:
        scores = linear(features, self.embed.weight[: self._common], self.bias[: self._common])
        return scores if self.rare is None else torch.cat([scores, self.rare(features)], -1)

    def _second_level(self, features: Tensor) -> Tensor:
        return linear(features, self.embed.weight[self._common :], self.bias[self._common :])
