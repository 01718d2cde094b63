"""The sizes of a recurrent network."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Shape:
    embedding: int
    hidden: int
    """Of the decoder. Each direction of the encoder has half as many units."""
    embedding_dropout: float
    hidden_dropout: float
    shortlist: int = 0
    """If set, the softmax has two levels: this many common words, and then all the others."""
