"""Replay recorded work on transformers and on llama.cpp, each with its own prompt caches."""

import copy
from contextlib import nullcontext
from ctypes import byref
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch
from scipy.special import log_softmax
from torch.overrides import TorchFunctionMode
from transformers import DynamicCache
from workload import Search

from planwrite.models.hardware import has_bfloat16
from planwrite.models.prefixes import shared_length

# Prompts that agree this far are of one kind, writing or planning, and share a cache.
_KIND_TOKENS = 16


class _SummedInFloat32(TorchFunctionMode):
    """The sums that bfloat16 layers make anyway, far sooner on a CPU that has to emulate them."""

    def __torch_function__(self, work: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        if work is torch.nn.functional.linear:
            widened: list[Any] = [None if part is None else part.float() for part in args]
            return work(*widened).bfloat16()
        return work(*args, **(kwargs or {}))


class Transformers:
    def __init__(self, network: Any) -> None:
        self._network, device = network, network.device.type
        self._caches: dict[tuple[int, ...], tuple[list[int], DynamicCache]] = {}
        self._untimed = (
            _SummedInFloat32 if device == "cpu" and not has_bfloat16(device) else nullcontext
        )

    def warm(self, prompts: list[list[int]]) -> None:
        with self._untimed():
            for prompt in prompts:
                self._read(prompt)

    @torch.inference_mode()
    def _read(self, prompt: list[int]) -> DynamicCache:
        """Cache all of the prompt but its last token."""
        kind, wanted = tuple(prompt[:_KIND_TOKENS]), prompt[:-1]
        cached, cache = self._caches.get(kind, ([], DynamicCache()))
        kept = shared_length(cached, wanted)
        cache.crop(kept - len(cached))
        if wanted[kept:]:
            self._network(self._tensor([wanted[kept:]]), cache=cache, logits_to_keep=1)
        self._caches[kind] = wanted, cache
        return cache

    @torch.inference_mode()
    def run(self, search: Search) -> None:
        cache = copy.deepcopy(self._read(search.prompt))
        cache.batch_repeat_interleave(len(search.rows))
        inputs, length = (
            self._tensor([search.prompt] * len(search.rows)),
            max(map(len, search.rows)),
        )
        self._network.generate(
            inputs,
            attention_mask=torch.ones_like(inputs),
            cache=cache,
            do_sample=True,
            min_new_tokens=length + 1,
            max_new_tokens=length + 1,
        )

    @torch.inference_mode()
    def log_likelihood(self, tokens: list[int]) -> float:
        with self._untimed():
            logits = self._network(self._tensor([tokens[:-1]])).logits[0].float()
        return float(logits.log_softmax(-1)[range(len(logits)), tokens[1:]].sum())

    def _tensor(self, rows: list[list[int]]) -> torch.Tensor:
        return torch.tensor(rows, device=self._network.device)


class LlamaCpp:
    """Branches are decoded in one batch, and share the prompt's cache without a copy.

    It is told each token, so it is spared the cost of sampling.
    """

    _KINDS, _BRANCHES, _CONTEXT, _BATCH = 4, 8, 4096, 512

    def __init__(self, source: Path, rounding: str) -> None:
        """`rounding` is a format such as Q8_0, to which llama.cpp itself rounds the source."""
        import llama_cpp

        self._api: Any = llama_cpp
        self._quiet = llama_cpp.llama_log_callback(lambda *_: None)
        llama_cpp.llama_log_set(self._quiet, None)
        llama_cpp.llama_backend_init()
        path, how = source.with_stem(rounding), llama_cpp.llama_model_quantize_default_params()
        how.ftype = getattr(llama_cpp, f"LLAMA_FTYPE_MOSTLY_{rounding}")
        if llama_cpp.llama_model_quantize(bytes(source), bytes(path), byref(how)):
            raise RuntimeError(f"llama.cpp could not round the model to {rounding}")
        loading = llama_cpp.llama_model_default_params()
        model = llama_cpp.llama_model_load_from_file(bytes(path), loading)
        options = llama_cpp.llama_context_default_params()
        options.n_ctx, options.n_batch = self._CONTEXT, self._BATCH
        options.n_seq_max, options.kv_unified = self._KINDS + self._BRANCHES, True
        options.n_threads = options.n_threads_batch = torch.get_num_threads()
        self._context = llama_cpp.llama_init_from_model(model, options)
        self._memory = llama_cpp.llama_get_memory(self._context)
        self._vocabulary = llama_cpp.llama_vocab_n_tokens(llama_cpp.llama_model_get_vocab(model))
        self._batch = llama_cpp.llama_batch_init(self._BATCH, 0, 1)
        self._held: dict[int, list[int]] = {}
        """The tokens of each sequence: one for each kind of prompt, then the last branches."""

    def warm(self, prompts: list[list[int]]) -> None:
        """Anything else is forgotten, so that it costs no time."""
        kept = set(map(self._read, prompts))
        for sequence in self._held.keys() - kept:
            self._forget(sequence)

    def _read(self, prompt: list[int]) -> int:
        """Cache the prompt, and return the number of the sequence that holds it."""
        shared = {n: shared_length(tokens, prompt[:-1]) for n, tokens in self._held.items()}
        kinds = range(self._KINDS)
        own = (n for n in kinds if shared.get(n, 0) >= _KIND_TOKENS)
        sequence = next(chain(own, (n for n in kinds if n not in shared)))
        kept = shared.get(sequence, 0)
        self._api.llama_memory_seq_rm(self._memory, sequence, kept, -1)
        for branch in [n for n in shared if n not in kinds]:
            if shared[branch] > kept:  # The story goes on from what this branch wrote.
                self._api.llama_memory_seq_cp(self._memory, branch, sequence, kept, shared[branch])
                kept = shared[branch]
            self._forget(branch)
        self._held[sequence] = prompt
        entries = [(token, position, sequence) for position, token in enumerate(prompt)]
        for start in range(kept, len(prompt), self._BATCH):
            self._decode(entries[start : start + self._BATCH], outputs=1)
        return sequence

    def _forget(self, sequence: int) -> None:
        self._api.llama_memory_seq_rm(self._memory, sequence, -1, -1)
        self._held.pop(sequence, None)

    def run(self, search: Search) -> None:
        source = self._read(search.prompt)
        rows = dict(enumerate(search.rows, self._KINDS))
        for sequence, row in rows.items():
            self._api.llama_memory_seq_cp(self._memory, source, sequence, -1, -1)
            self._held[sequence] = search.prompt + row
        for step in range(max(map(len, search.rows))):
            position = len(search.prompt) + step
            entries = [(row[step], position, n) for n, row in rows.items() if step < len(row)]
            self._decode(entries, outputs=len(entries))

    def log_likelihood(self, tokens: list[int]) -> float:
        self.warm([])
        scored = len(tokens) - 1
        self._decode([(token, position, 0) for position, token in enumerate(tokens[:-1])], scored)
        logits = self._api.llama_get_logits(self._context)
        log_probs = log_softmax(np.ctypeslib.as_array(logits, (scored, self._vocabulary)), axis=1)
        self._forget(0)
        return float(log_probs[range(scored), tokens[1:]].sum())

    def _decode(self, entries: list[tuple[int, int, int]], outputs: int) -> None:
        batch = self._batch
        batch.n_tokens = len(entries)
        for i, (token, position, sequence) in enumerate(entries):
            batch.token[i], batch.pos[i], batch.seq_id[i][0] = token, position, sequence
            batch.n_seq_id[i], batch.logits[i] = 1, i >= len(entries) - outputs
        if status := self._api.llama_decode(self._context, batch):
            raise RuntimeError(f"llama.cpp failed with status {status}")
