"""The two encoder-decoder networks from which the four systems are built."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from planwrite.models.recurrent.layers import AdditiveAttention, BidirectionalEncoder, Memory, Words
from planwrite.models.recurrent.shape import Shape
from planwrite.models.recurrent.systems import Example, System
from planwrite.models.recurrent.words import PADDING, START

State = tuple[Tensor, ...]
"""What a decoder carries from one word to the next. Each tensor has a row for each example."""


class Batch(NamedTuple):
    source: Tensor
    target: Tensor
    cue: Tensor

    @staticmethod
    def of(examples: Sequence[Example], device: torch.device | str) -> "Batch":
        def padded(rows: Sequence[Sequence[int]]) -> Tensor:
            tensors = [torch.tensor(row, dtype=torch.long) for row in rows]
            return pad_sequence(tensors, batch_first=True, padding_value=PADDING).to(device)

        return Batch(
            padded([example.source for example in examples]),
            padded([example.target for example in examples]),
            torch.tensor([example.cue for example in examples], device=device),
        )


class EncoderDecoder(nn.Module):
    """A subclass says how the decoder starts, and how it takes one step."""

    def __init__(self, words: int, shape: Shape, encoder: type[nn.LSTM | nn.GRU]) -> None:
        super().__init__()
        self.words = Words(words, shape.embedding, shape.shortlist)
        self.encoder = BidirectionalEncoder(encoder, shape.embedding, shape.hidden)
        self.attention = AdditiveAttention(shape.hidden)
        self.bridge = nn.Linear(shape.hidden, shape.hidden)
        # The paper's g: a perceptron from the decoder's state and context to the words.
        self.readout = nn.Sequential(
            nn.Dropout(shape.hidden_dropout),
            nn.Linear(2 * shape.hidden, shape.embedding),
            nn.Tanh(),
            nn.LayerNorm(shape.embedding),
        )
        self.drop_embedding = nn.Dropout(shape.embedding_dropout)

    def first_state(self, hidden: Tensor, cue: Tensor) -> State:
        raise NotImplementedError

    def step(self, word: Tensor, state: State, memory: Memory) -> tuple[State, Tensor]:
        """From the last word's embedding [B, E]: the new state, and what to read out [B, 2H]."""
        raise NotImplementedError

    def embed(self, tokens: Tensor) -> Tensor:
        embedded: Tensor = self.drop_embedding(self.words(tokens))
        return embedded

    def encode(self, batch: Batch) -> tuple[Memory, State]:
        is_padding = batch.source == PADDING
        states, summary = self.encoder(self.embed(batch.source), (~is_padding).sum(1))
        state = self.first_state(torch.tanh(self.bridge(summary)), batch.cue)
        return self.attention.remember(states, is_padding), state

    def log_probs(self, outputs: Tensor) -> Tensor:
        return self.words.log_probs(self.readout(outputs))

    def forward(self, batch: Batch) -> Tensor:
        """The negative log probability of all the targets (Eq. 1 and 2, before averaging)."""
        memory, state = self.encode(batch)
        previous = nn.functional.pad(batch.target[:, :-1], (1, 0), value=START)
        outputs = []
        for word in self.embed(previous).unbind(1):
            state, output = self.step(word, state, memory)
            outputs.append(output)
        is_real = batch.target != PADDING
        features = self.readout(torch.stack(outputs, 1)[is_real])
        return self.words.loss(features, batch.target[is_real])


class Seq2Seq(EncoderDecoder):
    """A BiLSTM encoder and an LSTM decoder with attention: both baselines, and static's two."""

    def __init__(self, words: int, shape: Shape) -> None:
        super().__init__(words, shape, nn.LSTM)
        self.decoder = nn.LSTMCell(shape.embedding + shape.hidden, shape.hidden)

    def first_state(self, hidden: Tensor, cue: Tensor) -> State:
        return hidden, torch.zeros_like(hidden)

    def step(self, word: Tensor, state: State, memory: Memory) -> tuple[State, Tensor]:
        context = self.attention(state[0], memory)
        state = self.decoder(torch.cat([word, context], -1), state)
        return state, torch.cat([state[0], context], -1)


class CuedSeq2Seq(EncoderDecoder):
    """The dynamic schema's planner and writer: a BiGRU encoder, and a cue word fused by a gate.

    h_y = GRU(last word, C)    h_w = GRU(cue, C)
    k = sigmoid(W_k [tanh(W_1 h_y); tanh(W_2 h_w)])    h = k h_y + (1 - k) h_w
    """

    def __init__(self, words: int, shape: Shape) -> None:
        super().__init__(words, shape, nn.GRU)
        self.word_cell = nn.GRUCell(shape.embedding + shape.hidden, shape.hidden)
        self.cue_cell = nn.GRUCell(shape.embedding + shape.hidden, shape.hidden)
        self.from_word = nn.Linear(shape.hidden, shape.hidden, bias=False)
        self.from_cue = nn.Linear(shape.hidden, shape.hidden, bias=False)
        self.gate = nn.Linear(2 * shape.hidden, shape.hidden, bias=False)

    def first_state(self, hidden: Tensor, cue: Tensor) -> State:
        return hidden, self.embed(cue)

    def step(self, word: Tensor, state: State, memory: Memory) -> tuple[State, Tensor]:
        hidden, cue = state
        context = self.attention(hidden, memory)
        by_word = self.word_cell(torch.cat([word, context], -1), hidden)
        by_cue = self.cue_cell(torch.cat([cue, context], -1), hidden)
        both = torch.tanh(torch.cat([self.from_word(by_word), self.from_cue(by_cue)], -1))
        gate = torch.sigmoid(self.gate(both))
        hidden = gate * by_word + (1 - gate) * by_cue
        return (hidden, cue), torch.cat([hidden, context], -1)


def build_network(system: System, words: int, shape: Shape) -> EncoderDecoder:
    return (CuedSeq2Seq if system.schema == "dynamic" else Seq2Seq)(words, shape)
