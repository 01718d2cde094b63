"""Whole stories from one of the second paper's systems, with nothing enforced."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from planwrite.decoding.sampling import Candidate
from planwrite.decoding.top_k import TopKSampler, top_k_temperature
from planwrite.models.hardware import memory_errors_explained
from planwrite.models.subword.running import SubwordSystem
from planwrite.story import Sampling
from planwrite.text.prose import cut, word_count
from planwrite.text.sentences import one_line, split_sentences

_TOKENS_A_WORD = 3
_KEYWORD_OUTLINE_WORDS = 40


@dataclass(frozen=True)
class Opening:
    title: str
    outline: Sequence[str]
    """Empty, for the model to plan."""
    sampling: Sampling


class PlainStories:
    def __init__(self, system: SubwordSystem, pulse: Callable[[], None]) -> None:
        self._system, self._layout, self._pulse = system, system.layout, pulse

    @memory_errors_explained()
    def tell(self, openings: Sequence[Opening]) -> list[tuple[list[str], list[str]]]:
        """An outline and a story for each. Stories are cut as the training stories were."""
        layout, most_words = self._layout, self._system.spec.most_words
        outlines = [self._outline_given(opening) for opening in openings]
        if unplanned := [n for n, outline in enumerate(outlines) if outline is None]:
            for n, outline in zip(
                unplanned, self._plan([openings[n] for n in unplanned]), strict=True
            ):
                outlines[n] = outline
        room = min(_TOKENS_A_WORD * most_words, layout.context * 3 // 4)
        prompts = [
            layout.before_story(opening.title, outline or [], room)
            for opening, outline in zip(openings, outlines, strict=True)
        ]
        texts = TopKSampler(layout.tokenizer, self._system.end_token).run(
            self._system.decoder("writer").begin(prompts),
            _rows(openings, 1),
            _limit(most_words, room),
            self._pulse,
        )
        stories = [cut(split_sentences(text), most_words) or [one_line(text)] for text in texts]
        return [(outline or [], story) for outline, story in zip(outlines, stories, strict=True)]

    def _outline_given(self, opening: Opening) -> list[str] | None:
        if not self._layout.outline:
            return []
        is_whole = opening.outline and opening.sampling.rules.true_outline in (0, 100)
        return list(opening.outline) if is_whole else None

    def _plan(self, openings: Sequence[Opening]) -> list[list[str]]:
        """A true outline's first tokens are kept, and the model goes on from them."""
        layout, spec = self._layout, self._system.spec
        room = layout.context // 4
        kept = []
        for opening in openings:
            tokens = layout.encode(layout.joined(opening.outline))
            kept.append(tokens[: len(tokens) * opening.sampling.rules.true_outline // 100][:room])
        prompts = [layout.before_outline(o.title) + k for o, k in zip(openings, kept, strict=True)]
        most_words = _KEYWORD_OUTLINE_WORDS if spec.outline == "keywords" else spec.most_words
        texts = TopKSampler(layout.tokenizer).run(
            self._system.decoder("planner").begin(prompts),
            _rows(openings, 0),
            _limit(most_words, room),
            self._pulse,
            may_be_empty=any(kept),
        )
        return [
            layout.parted(layout.tokenizer.decode(tokens) + text)
            for tokens, text in zip(kept, texts, strict=True)
        ]


def _rows(openings: Sequence[Opening], stage: int) -> list[tuple[np.random.Generator, float]]:
    return [
        (
            np.random.default_rng([opening.sampling.seed, stage, *opening.title.encode()]),
            top_k_temperature(opening.sampling.creativity),
        )
        for opening in openings
    ]


def _limit(words: int, tokens: int) -> Callable[[Candidate], bool]:
    return lambda own: len(own.tokens) >= tokens or word_count(own.text) > words
