"""Run the requests of several threads through a network together, reading no token twice."""

import atexit
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from itertools import chain, repeat, zip_longest
from typing import Protocol

import numpy as np
from scipy.special import log_softmax

from planwrite.models.interface import Floats, Integers, Tokenizer
from planwrite.models.prefixes import PrefixTree, copied_continuation, shared_length

TOKENS_A_PASS = 64
_IDLE_CAPACITY = 3584
# A pass costs much the same for one request as for four, so it waits this long for the others.
_GATHER_SECONDS = 0.05
_PULSE_SECONDS = 0.1
_THREAD = "planwrite-model"
_EXIT_SECONDS = 5.0


@atexit.register
def _let_passes_end() -> None:
    """A daemon thread that is inside torch when Python shuts down aborts the process."""
    for thread in threading.enumerate():
        if thread.name == _THREAD:
            thread.join(_EXIT_SECONDS)


class Network(Protocol):
    """A network that keeps each token's keys, values and last state in a numbered slot."""

    @property
    def device(self) -> str: ...

    @property
    def capacity(self) -> int: ...

    @property
    def rows(self) -> int:
        """A pass is padded to a multiple of this many tokens."""

    def read(self, tokens: Sequence[int], paths: Sequence[Integers]) -> None:
        """Put each token in the last slot of its path, attending to the whole path."""

    def logits(self, slots: Sequence[int]) -> Floats: ...

    def inner_states(self, slots: Sequence[int]) -> Floats: ...


@dataclass(eq=False)
class _Request:
    sequences: Sequence[Sequence[int]]
    tails: Sequence[int]
    wants_states: bool
    hunches: Sequence[Sequence[int]] = ()
    """Sequences that may be asked for soon."""
    answer: Future[Floats] = field(default_factory=Future)
    paths: list[list[int]] = field(default_factory=list)

    @property
    def slots(self) -> list[int]:
        """Those that the answer is about."""
        ends = zip(self.paths, self.tails, strict=True)
        return [slot for path, tail in ends for slot in path[-tail:]]

    @property
    def unread(self) -> int:
        return sum(map(len, self.sequences)) - sum(map(len, self.paths))


class Batcher:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._tree = PrefixTree(network.capacity, _IDLE_CAPACITY)
        self._requests: list[_Request] = []
        self._changed = threading.Condition()
        self._serving = False
        self.tokens_read = 0
        self.passes = 0

    def logits(
        self,
        sequences: Sequence[Sequence[int]],
        tails: Sequence[int],
        pulse: Callable[[], None],
        hunches: Sequence[Sequence[int]] = (),
    ) -> Floats:
        """The logits after each of the last `tails[i]` tokens of each sequence, stacked."""
        return self._ask(_Request(sequences, tails, False, hunches), pulse)

    def inner_states(
        self, sequences: Sequence[Sequence[int]], tails: Sequence[int], pulse: Callable[[], None]
    ) -> Floats:
        return self._ask(_Request(sequences, tails, True), pulse)

    def _ask(self, request: _Request, pulse: Callable[[], None]) -> Floats:
        with self._changed:
            self._requests.append(request)
            self._changed.notify()
            if not self._serving:
                self._serving = True
                threading.Thread(target=self._serve, name=_THREAD, daemon=True).start()
        try:
            while not wait([request.answer], _PULSE_SECONDS).done:
                pulse()
            return request.answer.result()
        finally:
            self._withdraw([request])

    def keep_only(self, sequences: Sequence[Sequence[int]]) -> None:
        """Forget every other token. No request may be under way."""
        self._tree.next_pass()
        for tokens in sequences:
            self._tree.find(tokens)
        self._tree.make_room(self._network.capacity)

    def _withdraw(self, requests: Sequence[_Request]) -> None:
        with self._changed:
            self._requests = [request for request in self._requests if request not in requests]

    def _serve(self) -> None:
        """Ends when idle, so that a model that is no longer wanted can be freed."""
        company = 0
        while requests := self._gather(company):
            company = 0
            try:
                answers = self._run_pass(requests)
            except Exception as error:
                self._tree.clear()  # Some slots were promised and never filled.
                self._withdraw(requests)
                for request in requests:
                    request.answer.set_exception(error)
                continue
            with self._changed:
                company = len(self._requests)  # Those just answered will be back with more.
                self._withdraw([*answers])
            for request, logits in answers.items():
                request.answer.set_result(logits)

    def _gather(self, company: int) -> list[_Request]:
        with self._changed:
            self._changed.wait_for(lambda: len(self._requests) >= company, _GATHER_SECONDS)
            self._serving = bool(self._requests)
            return list(self._requests)

    def _run_pass(self, requests: list[_Request]) -> dict[_Request, Floats]:
        self._tree.next_pass()
        admitted, room = list[_Request](), self._network.capacity
        for request in requests:
            # The rest wait: requests that overflowed the cache would keep evicting each other.
            room -= _distinct_tokens(request.sequences)
            if room >= 0 or not admitted:
                request.paths = [self._tree.find(tokens) for tokens in request.sequences]
                admitted.append(request)
        self._read(sorted(admitted, key=lambda request: request.unread))
        done = [request for request in admitted if not request.unread]
        answers = {r: self._network.inner_states(r.slots) for r in done if r.wants_states}
        if scored := [request for request in done if not request.wants_states]:
            logits = self._network.logits([slot for request in scored for slot in request.slots])
            ends = np.cumsum([len(request.slots) for request in scored])
            answers |= zip(scored, np.split(logits, ends), strict=False)
        return answers

    def _read(self, requests: list[_Request]) -> None:
        unread, rows = sum(request.unread for request in requests), self._network.rows
        room = self._tree.make_room(min(TOKENS_A_PASS, unread + -unread % rows))
        if unread and not room:
            raise MemoryError
        tokens: list[int] = []
        paths: list[Integers] = []

        def add(path: list[int], token: int) -> None:
            if self._tree.extend(path, token):
                tokens.append(token)
                paths.append(np.array(path))

        for request in requests:
            for sequence, path in zip(request.sequences, request.paths, strict=True):
                while len(path) < len(sequence) and len(tokens) < room:
                    add(path, sequence[len(path)])
        # The rows that would only pad the pass read guesses. A right one saves a later pass.
        room = min(room, len(tokens) + -len(tokens) % rows)
        guesses = chain(self._hunches(requests), _guesses(requests))
        while len(tokens) < room and (guess := next(guesses, None)):
            add(*guess)
        if tokens:
            self._network.read(tokens, paths)
            self.tokens_read += len(tokens)
            self.passes += 1

    def _hunches(self, requests: Sequence[_Request]) -> Iterator[tuple[list[int], int]]:
        for hunch in (hunch for request in requests for hunch in request.hunches):
            if len(path := self._tree.find(hunch)) == len(hunch) - 1:
                yield path, hunch[-1]


def _guesses(requests: Sequence[_Request]) -> Iterator[tuple[list[int], int]]:
    """A path, and a token that may come next on it. Each path gets one before any gets two."""
    rows = [
        zip(repeat(list(path)), copied_continuation(sequence))
        for request in requests
        if not request.wants_states
        for sequence, path in zip(request.sequences, request.paths, strict=True)
    ]
    yield from filter(None, chain.from_iterable(zip_longest(*rows)))


def _distinct_tokens(sequences: Sequence[Sequence[int]]) -> int:
    shared = shared_length(min(map(tuple, sequences)), max(map(tuple, sequences)))
    return shared + sum(len(sequence) - shared for sequence in sequences)


class BatchedModel:
    concurrency = 6

    def __init__(
        self,
        name: str,
        network: Network,
        tokenizer: Tokenizer,
        context_length: int,
        expect: Callable[[Sequence[int]], None] = lambda _: None,
    ) -> None:
        self.expect = expect
        self.name, self.device, self.tokenizer = name, network.device, tokenizer
        self.context_length = min(context_length, network.capacity // 2)
        self.batcher, self._full_stop = Batcher(network), tokenizer.encode(".")

    def branch(self, prompts: Sequence[Sequence[int]], pulse: Callable[[], None]) -> "_Branches":
        return _Branches(self.batcher, list(map(list, prompts)), pulse, self._full_stop)

    def inner_states(
        self, texts: Sequence[Sequence[int]], start: int, pulse: Callable[[], None]
    ) -> Floats:
        tails = [len(text) - start for text in texts]
        states = np.split(
            self.batcher.inner_states(texts, tails, pulse), np.cumsum(tails[:-1], dtype=int)
        )
        return np.stack([own.mean(axis=0) for own in states])

    def log_likelihoods(
        self, texts: Sequence[tuple[Sequence[int], Sequence[int]]], pulse: Callable[[], None]
    ) -> list[float]:
        lengths = [len(continuation) for _, continuation in texts]
        sequences = [[*prompt, *continuation[:-1]] for prompt, continuation in texts]
        log_probs = log_softmax(self.batcher.logits(sequences, lengths, pulse), axis=1)
        tokens = [token for _, continuation in texts for token in continuation]
        chosen = log_probs[range(len(tokens)), tokens]
        return [float(part.sum()) for part in np.split(chosen, np.cumsum(lengths[:-1], dtype=int))]


class _Branches:
    """The critic will read each branch to its full stop, so spare rows read those ahead."""

    def __init__(
        self, batcher: Batcher, rows: list[list[int]], pulse: Callable[[], None], stop: list[int]
    ) -> None:
        self._batcher, self._pulse, self._stop = batcher, pulse, stop
        self._ended: list[list[int]] = []
        self._read(rows)

    def advance(self, keep: Sequence[int], tokens: Sequence[int]) -> None:
        self._ended += [row for number, row in enumerate(self._rows) if number not in keep]
        self._read([[*self._rows[row], token] for row, token in zip(keep, tokens, strict=True)])

    def _read(self, rows: list[list[int]]) -> None:
        self._rows = rows
        unstopped = (row for row in (*self._ended, *rows) if row[-1:] != self._stop)
        hunches = [row + self._stop for row in unstopped]
        logits = self._batcher.logits(rows, [1] * len(rows), self._pulse, hunches)
        self.log_probs: Floats = log_softmax(logits, axis=1)
