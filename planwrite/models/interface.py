"""What decoding needs from a model."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Integers = NDArray[np.int64]
Words = NDArray[np.int32]
Report = Callable[[str, int, int], None]
"""Told the stage of a model's loading, and a download's bytes so far and in all."""


class TextCodec(Protocol):
    @property
    def pieces(self) -> Sequence[str]:
        """Each token's text: a line break for an end token, "" for any other control token."""

    def encode(self, text: str) -> list[int]:
        """The tokens of text that continues a prompt."""

    def decode(self, tokens: Sequence[int]) -> str: ...


class Tokenizer(TextCodec, Protocol):
    def encode_prompt(self, instruction: str, exchanges: Sequence[tuple[str, str]]) -> list[int]:
        """Requests and their answers, with the last answer left for the model to continue."""


class Branches(Protocol):
    """Several continuations, decoded together."""

    @property
    def log_probs(self) -> Floats:
        """Next-token log probabilities, [branches, vocabulary]."""

    def advance(self, keep: Sequence[int], tokens: Sequence[int]) -> None:
        """Drop all branches but those in `keep`, and add a token to each of these."""


class Continuer(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def tokenizer(self) -> Tokenizer: ...

    def branch(self, prompts: Sequence[Sequence[int]], pulse: Callable[[], None]) -> Branches:
        """Read the prompts, calling `pulse` now and then so that the caller can interrupt."""


class LanguageModel(Continuer, Protocol):
    """Several threads may use one at once."""

    @property
    def device(self) -> str: ...

    @property
    def concurrency(self) -> int: ...

    @property
    def context_length(self) -> int: ...

    def expect(self, opening: Sequence[int]) -> None:
        """Many prompts will begin with this. It may be kept on disk, so it has no user's text."""

    def log_likelihoods(
        self, texts: Sequence[tuple[Sequence[int], Sequence[int]]], pulse: Callable[[], None]
    ) -> list[float]:
        """For each prompt and continuation, the log probability of the continuation."""

    def inner_states(
        self, texts: Sequence[Sequence[int]], start: int, pulse: Callable[[], None]
    ) -> Floats:
        """[texts, width]: the mean state of the tokens from `start`, after `inner_layer` layers."""


def head_size(config: Any) -> int:
    return int(getattr(config, "head_dim", 0) or config.hidden_size // config.num_attention_heads)


def inner_layer(layers: int) -> int:
    """Late layers hold the next token. Those before them hold more of what the text means."""
    return max(1, 2 * layers // 3)
