"""Next-word scores from a trained network."""

from collections.abc import Sequence
from functools import lru_cache

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn

from planwrite.errors import first_line
from planwrite.models.checkpoint import Checkpoint
from planwrite.models.interface import Floats
from planwrite.models.recurrent.layers import Memory
from planwrite.models.recurrent.networks import Batch, EncoderDecoder, State, build_network
from planwrite.models.recurrent.systems import SYSTEMS, Example
from planwrite.models.recurrent.words import END_OF_SENTENCE, START

_PREFIXES_KEPT = 64
_Reading = tuple[Memory, State, Tensor]


class RecurrentModel:
    """It runs on the CPU: a word at a time, these networks are too small to gain from a GPU."""

    def __init__(self, network: EncoderDecoder) -> None:
        self._network = network.eval()
        self._after = lru_cache(_PREFIXES_KEPT)(self._read)

    def branch(self, given: Example, count: int) -> "RecurrentBranches":
        return RecurrentBranches(self._network, self._after(given), count)

    @torch.inference_mode()
    def _read(self, given: Example) -> _Reading:
        """Goes on from the cached state one sentence earlier."""
        network, told = self._network, given.target
        if told:
            ends = [index + 1 for index, token in enumerate(told[:-1]) if token == END_OF_SENTENCE]
            cached = max(ends, default=0)
            memory, state, output = self._after(Example(given.source, told[:cached], given.cue))
            unread = told[cached:]
        else:
            memory, state = network.encode(Batch.of([given], "cpu"))
            unread = (START,)
        for word in network.embed(torch.tensor(unread)[:, None]):
            state, output = network.step(word, state, memory)
        return memory, state, output


class RecurrentBranches:
    def __init__(self, network: EncoderDecoder, reading: _Reading, count: int) -> None:
        self._network = network
        self._memory, state, output = reading
        self._state = tuple(part.expand(count, -1) for part in state)
        self._output = output.expand(count, -1)

    @property
    @torch.inference_mode()
    def log_probs(self) -> Floats:
        return self._network.log_probs(self._output).numpy()

    @torch.inference_mode()
    def advance(self, keep: Sequence[int], tokens: Sequence[int]) -> None:
        state = self._state
        if len(keep) < len(self._output):
            state = tuple(part[list(keep)] for part in state)
        words = self._network.embed(torch.tensor(tokens))
        self._state, self._output = self._network.step(words, state, self._memory)


def load_networks(checkpoint: Checkpoint) -> dict[str, RecurrentModel]:
    system, words = SYSTEMS[checkpoint.system], len(checkpoint.tokenizer.words)
    networks = {part: build_network(system, words, checkpoint.shape(part)) for part in system.parts}
    together = nn.ModuleDict({str(part): network for part, network in networks.items()})
    try:
        together.load_state_dict(load_file(checkpoint.verified_weights()))
    except (SafetensorError, RuntimeError) as error:
        raise checkpoint.damaged(first_line(error)) from error
    return {part: RecurrentModel(network) for part, network in networks.items()}
