"""The Planner and Writer for a system trained here."""

from dataclasses import replace

import numpy as np

from planwrite.decoding.brief import Brief, TakenWords
from planwrite.decoding.word_sentence import Grammar, WordSentenceSearch
from planwrite.models.checkpoint import Checkpoint
from planwrite.models.recurrent.running import load_networks
from planwrite.models.recurrent.systems import SYSTEMS, EncodedStory, Example, Part, given
from planwrite.models.recurrent.words import SPECIALS, WordTokenizer
from planwrite.story import Cue, Place, Progress, Sampling
from planwrite.text.words import cased_words_and_marks


class TrainedCoWriter:
    device, concurrency = "cpu", 1

    def __init__(self, name: str, checkpoint: Checkpoint) -> None:
        self.name, self.checkpoint = name, checkpoint
        self._system, self._tokenizer = SYSTEMS[checkpoint.system], checkpoint.tokenizer
        self._networks = load_networks(checkpoint)
        self._grammar = Grammar(self._tokenizer)

    def plan(self, place: Place, count: int, sampling: Sampling, progress: Progress) -> list[Cue]:
        context = self._given("planner", place)
        log_probs = self._networks["planner"].branch(context, 1).log_probs[0]
        noise = np.random.default_rng(sampling.seed).gumbel(size=len(log_probs))
        taken = TakenWords(place if sampling.rules.no_repeats else replace(place, passages=()))
        cues = []
        # In this order, the first word allowed is a sample from among those allowed.
        for token in np.argsort(-(log_probs + sampling.creativity * noise)):
            word = self._tokenizer.words[token]
            if token >= len(SPECIALS) and taken.allow(word):
                taken.add(word)
                cues.append(Cue(self._tokenizer.spellings.get(word, word)))
            if len(cues) == count:
                break
        if not cues:
            raise taken.failure(self.name)
        return cues

    def write(self, place: Place, count: int, sampling: Sampling, progress: Progress) -> list[str]:
        context, writer = self._given("writer", place), self._networks["writer"]
        search = WordSentenceSearch(
            self._spelling_as_in(place), self._grammar, Brief.for_story(place), sampling
        )
        return search.run(lambda rows: writer.branch(context, rows), count, progress)

    def _given(self, part: Part, place: Place) -> Example:
        """A story longer than those that it learned from is seen through a window."""
        self.checkpoint.check_schema(place.schema)
        size = self.checkpoint.description.longest_story
        # The window's last place is kept for the story's ending.
        start = max(0, min(place.passage - max(0, size - 2), len(place.passages) - size))
        window = place.passages[start : start + size]
        cues, sentences = [p.cue for p in window], [p.sentences[0] for p in window]
        story = EncodedStory.of(self._tokenizer, place.title, cues, sentences)
        return given(self._system, part, story, place.passage - start)

    def _spelling_as_in(self, place: Place) -> WordTokenizer:
        """A keyword that the writer gave a capital keeps it."""
        cues = (passage.cue for passage in place.passages)
        typed = {word.lower(): word for cue in cues for word in cased_words_and_marks(cue)}
        return self._tokenizer.respelled({k: word for k, word in typed.items() if k != word})
