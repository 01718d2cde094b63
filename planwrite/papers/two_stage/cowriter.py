"""The Planner and Writer for the two-stage system and its baselines."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from planwrite.decoding.brief import Brief, tells
from planwrite.decoding.grammar import MOST_TOKENS, SubwordGrammar, TokenClasses
from planwrite.decoding.sampling import temperature_for
from planwrite.decoding.search import SentenceSearch
from planwrite.models.hardware import memory_errors_explained
from planwrite.papers.checkpoint import Checkpoint
from planwrite.papers.two_stage.plain_samples import (
    Opening,
    PlainStories,
    TopKSampler,
    draw_top_k,
    top_k_temperature,
)
from planwrite.papers.two_stage.trained_system import Part, SubwordSystem
from planwrite.story import Place, Progress, Proposal, Sampling
from planwrite.text.forms import meanings
from planwrite.text.limits import MAX_KEYWORD_WORDS
from planwrite.text.sentences import as_sentence, is_whole
from planwrite.text.words import content_words, words

_PHRASES_TRIED = 12
_PHRASE_TOKENS = 8
_CANDIDATES = 4
_LONGEST_LEAD = 20
_LEAD_SHARES = (0.5, 0.25, 0.75, 0.1)
"""How much of an overdue sentence of the outline each candidate begins with."""


class TwoStageCoWriter:
    concurrency = 1

    def __init__(self, name: str, checkpoint: Checkpoint) -> None:
        self._system = SubwordSystem(name, checkpoint)
        self.name, self._layout = name, self._system.layout
        self._classes = TokenClasses(self._layout.tokenizer)
        self.most_words = self._system.spec.most_words
        self._system.decoder("writer")
        self.device = self._system.device

    def tell(self, openings: Sequence[Opening]) -> list[tuple[list[str], list[str]]]:
        return PlainStories(self._system).tell(openings)

    @memory_errors_explained()
    def plan(
        self, place: Place, count: int, sampling: Sampling, progress: Progress
    ) -> list[Proposal]:
        layout, brief = self._layout, Brief.for_outline(place)
        earlier = [beat.cue for beat in place.beats[: place.beat] if beat.cue]
        opening = layout.before_outline(place.title)
        if layout.outline == "keywords":
            told = layout.encode("".join(f"{phrase}, " for phrase in earlier))
            phrases = self._phrases(self._fitted(opening, told, _PHRASE_TOKENS), sampling, progress)
            cues = " ".join([*(beat.cue for beat in place.beats), *place.already_seen])
            new = [p for p in phrases if not (meanings(p) & meanings(cues) or brief.avoids(p))]
            return [Proposal(phrase) for phrase in new[:count] or phrases[:1] or [place.title]]
        prompt = self._fitted(opening, layout.encode(" ".join(earlier)), MOST_TOKENS)
        found = self._search("planner", prompt, brief, count, sampling, progress)
        return list(map(Proposal, found[:count]))

    @memory_errors_explained()
    def write(
        self, place: Place, count: int, sampling: Sampling, progress: Progress
    ) -> list[Proposal]:
        layout, outline = self._layout, [beat.cue for beat in place.beats]
        # The model copies its outline into the story, and must not copy a part before its scene.
        brief, due = Brief.for_story(place), _overdue(place)
        later = (cue for cue in outline[place.beat + 1 :] if len(content_words(cue)) > 1)
        brief = replace(brief, withheld=tuple(cue for cue in later if not tells(place.cue, cue)))
        is_phrase = not is_whole(due) and len(due.split()) <= MAX_KEYWORD_WORDS
        if due and is_phrase and not brief.avoids(due):
            brief = replace(brief, keyword=due.strip(" ."))
        budget = MOST_TOKENS + len(layout.encode(f" {brief.keyword}"))
        event = "" if is_phrase else due
        scripts = [layout.encode(lead)[: budget // 2] for lead in _leads(event)]
        told = layout.encode(" ".join(place.before))
        room = min(len(told) + budget, layout.context // 2)
        prompt = self._fitted(layout.before_story(place.title, outline, room), told, budget)
        best = self._search("writer", prompt, brief, count, sampling, progress, scripts)
        if event:
            as_planned = [own for own in [as_sentence(event)] if brief.allows(own, [])]
            best = sorted(dict.fromkeys(best + as_planned), key=lambda t: not tells(t, event))
        return list(map(Proposal, best[:count]))

    def _search(
        self,
        part: Part,
        prompt: list[int],
        brief: Brief,
        count: int,
        sampling: Sampling,
        progress: Progress,
        scripts: Sequence[Sequence[int]] = (),
    ) -> list[str]:
        model = self._system.continuer(part)
        search = SentenceSearch(
            lambda rows: model.branch([prompt] * len(rows), lambda: progress("")),
            [()] * max(_CANDIDATES, count),
            SubwordGrammar(self._classes, brief, nudged=True),
            brief,
            np.random.default_rng(sampling.seed),
            progress,
            draw_top_k,
        )
        found = search.run(count, temperature_for(sampling.creativity), scripts)
        return [own.text for own in found or [search.least_bad()]]

    def _phrases(self, prompt: list[int], sampling: Sampling, progress: Progress) -> list[str]:
        generator = np.random.default_rng(sampling.seed)
        texts = TopKSampler(self._layout.tokenizer).run(
            self._system.continuer("planner").branch(
                [prompt] * _PHRASES_TRIED, lambda: progress("")
            ),
            [(generator, top_k_temperature(sampling.creativity))] * _PHRASES_TRIED,
            lambda own: "," in own.text or len(own.tokens) >= _PHRASE_TOKENS,
        )
        phrases = (" ".join(text.partition(",")[0].split()[:MAX_KEYWORD_WORDS]) for text in texts)
        return list(dict.fromkeys(filter(words, phrases)))

    def _fitted(self, opening: list[int], told: list[int], budget: int) -> list[int]:
        """A long story loses its beginning, and keeps its title and outline."""
        room = self._layout.context - len(opening) - budget
        return opening + told[max(0, len(told) - room) :]


def _overdue(place: Place) -> str:
    """The scene's part of the outline, if this sentence is the last chance to tell it."""
    scene = place.beats[place.beat].texts
    is_last = "" not in scene[place.sentence + 1 :]
    return place.cue if is_last and not tells(" ".join(scene), place.cue) else ""


def _leads(event: str) -> list[str]:
    said = as_sentence(event).split()[:_LONGEST_LEAD]
    return [" ".join(said[: max(1, round(share * len(said)))]) for share in _LEAD_SHARES if event]
