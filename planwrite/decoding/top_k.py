"""Plain top-k samples of a whole outline or story, as the second paper draws them."""

from collections.abc import Callable, Sequence

import numpy as np

from planwrite.decoding.sampling import Candidate, sample
from planwrite.models.interface import Branches, Floats, TextCodec

TOP_K = 20


def top_k_temperature(creativity: float) -> float:
    """The default creativity gives the paper's 1."""
    return 0.5 + creativity


def draw_top_k(scores: Floats, temperature: float, generator: np.random.Generator) -> int:
    top = np.sort(np.argpartition(scores, -min(TOP_K, len(scores)))[-TOP_K:])
    return int(top[np.argmax(scores[top] / temperature + generator.gumbel(size=len(top)))])


class TopKSampler:
    """Each row has its own random generator, so its text does not depend on the others'."""

    def __init__(self, tokenizer: TextCodec, end_token: int | None = None) -> None:
        """A text ends at `end_token`, or if there is none at any line break."""
        self._tokenizer = tokenizer
        breaks = np.array(["\n" in piece for piece in tokenizer.pieces])
        self._ends = breaks if end_token is None else np.arange(len(breaks)) == end_token
        is_text = np.array([bool(piece) for piece in tokenizer.pieces]) & ~breaks
        self._allowed = np.where(is_text | self._ends, 0, -np.inf).astype(np.float32)
        self._opening = np.where(is_text, 0, -np.inf).astype(np.float32)

    def run(
        self,
        branches: Branches,
        rows: Sequence[tuple[np.random.Generator, float]],
        is_enough: Callable[[Candidate], bool],
        pulse: Callable[[], None] = lambda: None,
        *,
        may_be_empty: bool = False,
    ) -> list[str]:
        """A text for each row, which is a generator and a temperature."""
        own, sampler = {Candidate(): row for row in rows}, self

        class Rule:
            def steer(self, candidate: Candidate, log_probs: Floats) -> Floats:
                may_end = may_be_empty or candidate.text.strip()
                scores = log_probs + (sampler._allowed if may_end else sampler._opening)
                generator, temperature = own[candidate]
                scores[draw_top_k(scores, temperature, generator)] = np.inf
                return scores

            def is_over(self, candidate: Candidate) -> bool:
                return bool(sampler._ends[candidate.tokens[-1]]) or is_enough(candidate)

        sample(branches, self._tokenizer, list(own), Rule(), lambda s: int(s.argmax()), pulse)
        return [candidate.text.partition("\n")[0] for candidate in own]
