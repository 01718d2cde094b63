"""Read a checkpoint's safetensors files, a layer at a time."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import safe_open

from planwrite.models.cpu.linear import Linear, layer_words, rounded_layer
from planwrite.models.cpu.shelf import Shelf
from planwrite.models.download import weight_files
from planwrite.models.interface import Floats, Words, head_size

EMBEDDINGS = "model.embed_tokens"


def has_weights(folder: Path) -> bool:
    return Weights(folder, Shelf(None)).has(EMBEDDINGS)


class Weights:
    """The kernels check no bounds, so every shape is checked here."""

    def __init__(self, folder: Path, shelf: Shelf) -> None:
        self._files: dict[str, Path] = {}
        self._shelf = shelf
        for path in weight_files(folder):
            if path.suffix == ".safetensors":
                with safe_open(path, "pt") as file:
                    self._files |= dict.fromkeys(file.keys(), path)

    def has(self, layer: str) -> bool:
        return f"{layer}.weight" in self._files

    def read(self, name: str, *shape: int) -> torch.Tensor:
        if name not in self._files:
            raise ValueError("some of its weights are missing")
        # Closed each time, so that the file's pages do not add up in memory.
        with safe_open(self._files[name], "pt") as file:
            tensor = torch.as_tensor(file.get_tensor(name))
        if tensor.shape != shape:
            raise ValueError("its weights do not fit its config.json")
        return tensor

    def joined(self, parts: Sequence[tuple[str, int]], *inputs: int) -> Floats:
        """Several tensors, each with its length, one after another."""
        lengths = [length for _, length in parts]
        whole = np.empty((sum(lengths), *inputs), np.float32)
        for room, part in zip(torch.from_numpy(whole).split(lengths), parts, strict=True):
            room.copy_(self.read(*part, *inputs))
        return whole

    def linear(
        self, outputs: dict[str, int], inputs: int, norm: str = "", epsilon: float = 0.0
    ) -> Linear:
        """One layer that does the work of several, and of the norm before them."""

        def make() -> Words:
            weight = self.joined([(f"{part}.weight", n) for part, n in outputs.items()], inputs)
            if norm:
                weight *= self.joined([(f"{norm}.weight", inputs)])
            return rounded_layer(weight)

        name, count = next(iter(outputs)), sum(outputs.values())
        words = self._shelf.get_or_make(name, layer_words(count, inputs), make)
        return Linear(words, count, epsilon)

    def embeddings(self, vocabulary: int, width: int) -> torch.Tensor:
        """A copy, because the model's own file may be written over while the model runs."""
        table = self.read(f"{EMBEDDINGS}.weight", vocabulary, width)
        own = table.view(torch.int32).numpy()
        words = self._shelf.get_or_make("embeddings", own.size, own.flatten)
        return torch.from_numpy(words).view(table.dtype).reshape(table.shape)

    def frequencies(self, config: Any) -> Floats:
        """Of the rotary positions. They are kept because their module takes a second to import."""

        def make() -> Words:
            from transformers.models.llama.modeling_llama import LlamaRotaryEmbedding

            return np.asarray(LlamaRotaryEmbedding(config).inv_freq).view(np.int32)

        return self._shelf.get_or_make("frequencies", head_size(config) // 2, make).view(np.float32)
