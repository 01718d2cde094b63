"""Write prose in a writer's voice, several ways at once, on a model that runs here."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial

import numpy as np

from planwrite.backends.pretrained.examples import EXAMPLE_NAMES
from planwrite.backends.prose import answers
from planwrite.backends.prose.answers import NoAnswerError
from planwrite.backends.prose.revisions import DIALOGUE, kind_of, opening_of, wanted_length
from planwrite.backends.prose.wording import conversation
from planwrite.decoding.avoidance import Avoidance
from planwrite.decoding.grammar import TokenClasses
from planwrite.decoding.sampling import Candidate, draw, sample, temperature_for
from planwrite.errors import PlanWriteError
from planwrite.models.interface import Floats, LanguageModel
from planwrite.story import Progress, ProseRequest, Sampling, Style
from planwrite.text.dialogue import with_speakers_apart
from planwrite.text.forms import find_keyword, in_dictionary
from planwrite.text.prose import word_count
from planwrite.text.sentences import is_closed, sentence_spans, split_sentences
from planwrite.text.words import STOPWORDS

_CANDIDATES = 4
_ROUNDS = 5
_HEAT_A_ROUND = 0.2
_FIRST_PLAIN_ROUND = 3
_USUAL_SENTENCE_TOKENS = 36
_MOST_SENTENCE_TOKENS = 90
_ENDING_PRESSURE = 0.3
_SUMMARY_TOKENS = 90
_COOLING = {"revise": 0.6, "summarise": 0.3}
"""Both must keep to a text."""
_TOKENS_A_WORD = 2
_LONGEST_WORD = 20
_WEIGHT_OF_A_TIC = 0.5
_WEIGHT_OF_FLUENCY = 5


def compose(
    model: LanguageModel,
    classes: TokenClasses,
    request: ProseRequest,
    count: int,
    sampling: Sampling,
    progress: Progress,
) -> list[str]:
    """Some revisions go a sentence at a time, so that every event stays, and in order."""
    passage = request.passage
    kind = kind_of(request.instruction) if request.kind == "revise" else None
    if kind and kind.applies_to:
        revised, done = "", 0
        for start, end in sentence_spans(passage):
            sentence, revised = passage[start:end], revised + passage[done:start]
            if re.search(kind.applies_to, sentence):
                keyword = request.keyword if find_keyword(request.keyword, sentence) else ""
                opening = opening_of(sentence, kind)
                own = replace(request, passage=sentence, lead_in=opening, keyword=keyword)
                shown = partial(_tell_after, progress, revised)
                with suppress(NoAnswerError):
                    [sentence] = _Composition(model, classes, own, sampling, shown).answers(1)
            revised, done = revised + sentence, end
        if revised != passage:
            return [with_speakers_apart(revised) if kind is DIALOGUE else revised]
    return _Composition(model, classes, request, sampling, progress).answers(count)


def _tell_after(progress: Progress, before: str, text: str) -> None:
    progress(before + text)


class _Composition:
    """One request. Its candidates are drawn in rounds, each hotter, until enough are fit."""

    def __init__(
        self,
        model: LanguageModel,
        classes: TokenClasses,
        request: ProseRequest,
        sampling: Sampling,
        progress: Progress,
    ) -> None:
        self._model, self._classes, self._request = model, classes, request
        self._generator = np.random.default_rng(sampling.seed)
        self._temperature, self._progress = temperature_for(sampling.creativity), progress
        self._temperature *= _COOLING.get(request.kind, 1)
        self._brief = answers.brief_for(request)
        self._avoidance = Avoidance(model.tokenizer, self._brief.avoid, self._brief.wanted)

    def answers(self, count: int) -> list[str]:
        if self._request.kind == "summarise":
            return [self._summary()]
        attempt = self._revisions if self._request.kind == "revise" else self._continuations
        found: list[str] = []
        for number in range(_ROUNDS):
            for text in attempt(number, found):
                if not self._brief.avoids(text):
                    found.append(text)
            if sum(map(self._brief.is_met, found)) >= count or "" in found:
                break
        if (
            not found
            and self._request.words_left < self._request.words
            and self._request.kind == "continue"
        ):
            return [""]  # It has nothing new to add, which must not cost a long story its rest.
        if not found:
            raise answers.failure(self._model.name, self._request)
        return sorted(found, key=self._brief.is_met, reverse=True)[:count]

    def _continuations(self, round_number: int, found: list[str]) -> Iterator[str]:
        request, classes = self._request, self._classes
        prompt = self._prompt(_MOST_SENTENCE_TOKENS)
        prompt, taken_back = _taken_back(prompt, classes.tokenizer.pieces, request.lead_in)
        beginning_with = cache(classes.beginning_with)
        is_plain = round_number >= _FIRST_PLAIN_ROUND

        def new(candidate: Candidate) -> str:
            return candidate.text[len(taken_back) :]

        def restrict(candidate: Candidate, scores: Floats) -> None:
            if rest := taken_back[len(classes.tokenizer.decode(candidate.tokens)) :]:
                scores += beginning_with(rest)
            elif not candidate.tokens:
                scores += classes.only_printed
            else:
                scores += classes.only_plain_prose if is_plain else classes.only_running_prose
            text = new(candidate)
            if not text.strip() and request.may_end_with != "scene":
                scores[classes.end] = -np.inf
            if not text.strip() and request.stays_in_paragraph:
                scores[classes.with_line_break] = -np.inf
            overrun = len(candidate.tokens) - _USUAL_SENTENCE_TOKENS
            scores[classes.full_stop] += _ENDING_PRESSURE * max(0, overrun)

        def has_ended(candidate: Candidate) -> bool:
            if request.may_end_with == "paragraph":
                return answers.tidied(new(candidate)).startswith("\n")
            return candidate.tokens[-1] in classes.end and not new(candidate).strip()

        def end_of(candidate: Candidate) -> int | None:
            return answers.sentence_end(request.lead_in, new(candidate), is_final=False)

        def is_over(candidate: Candidate) -> bool:
            is_spent = len(candidate.tokens) >= _MOST_SENTENCE_TOKENS
            is_last = is_spent or candidate.tokens[-1] in classes.end
            return is_last or has_ended(candidate) or end_of(candidate) is not None

        candidates = self._draw(prompt, _CANDIDATES, round_number, restrict, is_over, new)
        if 2 * sum(map(has_ended, candidates)) >= len(candidates):
            yield ""
            return

        def demerit(candidate: Candidate) -> float:
            return _WEIGHT_OF_A_TIC * answers.tics(request, new(candidate)) - candidate.fluency

        for candidate in sorted(candidates, key=demerit):
            if not has_ended(candidate) and (end := end_of(candidate)):
                text = answers.tidied(new(candidate)[:end])
                if "\ufffd" not in text and answers.is_new(request, text, found):
                    yield text

    def _revisions(self, round_number: int, found: list[str]) -> Iterator[str]:
        request = self._request
        length = wanted_length(request.passage, request.instruction) or 0
        budget = _TOKENS_A_WORD * max(length, word_count(request.passage)) + _SUMMARY_TOKENS // 2
        drawn = self._whole(budget, _CANDIDATES, round_number)
        fluency = {answers.without_note(text): own for text, own in drawn}
        fit = (
            text
            for text in fluency
            if answers.is_revision(request, text) and text not in found and self._is_own(text)
        )

        def demerit(text: str) -> float:
            return answers.faults_of_revision(request, text) - _WEIGHT_OF_FLUENCY * fluency[text]

        return iter(sorted(fit, key=demerit))

    def _summary(self) -> str:
        [(text, _)] = self._whole(_SUMMARY_TOKENS, 1, 0)
        return " ".join(s for s in split_sentences(text) if is_closed(s) and self._is_own(s))

    def _is_own(self, text: str) -> bool:
        """Whether it has none of the examples' names, but for those that the writer uses too."""
        known = self._request.passage + self._request.instruction
        return all(name in known or name not in text for name in EXAMPLE_NAMES)

    def _whole(self, budget: int, rows: int, round_number: int) -> list[tuple[str, float]]:
        """Whole answers, each with its fluency."""
        classes = self._classes

        def restrict(candidate: Candidate, scores: Floats) -> None:
            scores += classes.only_running_prose if candidate.tokens else classes.only_printed

        def is_over(candidate: Candidate) -> bool:
            return candidate.tokens[-1] in classes.end or len(candidate.tokens) >= budget

        prompt = self._prompt(budget)
        drawn = self._draw(prompt, rows, round_number, restrict, is_over, lambda c: c.text)
        is_cut_usable = self._request.kind == "summarise"
        ended = (c for c in drawn if is_cut_usable or c.tokens[-1] in classes.end)
        return [
            (answers.tidied(self._request.lead_in + candidate.text).strip(), candidate.fluency)
            for candidate in ended
        ]

    def _draw(
        self,
        prompt: list[int],
        rows: int,
        round_number: int,
        restrict: Callable[[Candidate, Floats], None],
        is_over: Callable[[Candidate], bool],
        shown: Callable[[Candidate], str],
    ) -> list[Candidate]:
        candidates = [Candidate() for _ in range(rows)]
        temperature = self._temperature + _HEAT_A_ROUND * round_number

        def choose(candidate: Candidate, log_probs: Floats) -> int:
            scores = log_probs.copy()
            restrict(candidate, scores)
            self._avoidance.adjust(candidate, scores)
            return draw(scores, temperature, self._generator)

        def pulse() -> None:
            self._progress(answers.tidied(shown(candidates[0])))

        branches = self._model.branch([prompt] * rows, pulse)
        sample(branches, self._model.tokenizer, candidates, choose, is_over, pulse)
        return candidates

    def _prompt(self, room: int) -> list[int]:
        for request in _ever_shorter(self._request):
            talk = conversation(request)
            encode = partial(self._model.tokenizer.encode_prompt, talk.instruction)
            tokens = encode(talk.exchanges)
            if len(tokens) + room <= self._model.context_length:
                self._model.expect(encode(talk.exchanges[: talk.examples]))
                return tokens
        raise PlanWriteError(
            f"That is more than the {self._model.context_length} tokens that {self._model.name} "
            "can read. Select less, or choose a model with a longer context."
        )


def _taken_back(prompt: list[int], pieces: Sequence[str], lead_in: str) -> tuple[list[int], str]:
    """The prompt without its last token or half-typed word, which the model must then say again.

    A tokenizer joins a full stop to the line break after it, and a space to the next word, and cuts
    "umbrel" unlike "umbrella". A whole word stays as it is.
    """
    last = re.split(r"\W", lead_in)[-1]
    if not lead_in or last.lower() in STOPWORDS or in_dictionary(last.lower()):
        return prompt, ""
    kept, text = len(prompt), ""
    while len(text) < max(1, len(last)) and kept > 1:
        kept -= 1
        text = pieces[prompt[kept]] + text
    return (prompt, "") if "\ufffd" in text or len(last) > _LONGEST_WORD else (prompt[:kept], text)


def _ever_shorter(request: ProseRequest) -> Iterator[ProseRequest]:
    yield request
    yield (request := replace(request, earlier=request.earlier.rpartition("\n")[2]))
    yield (request := replace(request, earlier="", summaries=()))
    last_words = " ".join(request.lead_in.split(" ")[-40:])
    yield replace(request, style=Style(), reminders=(), after="", lead_in=last_words)
