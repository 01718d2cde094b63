"""Which of a model's answers in prose are fit to show, and which of them is best."""

import math
import re
from collections import Counter
from collections.abc import Iterable

from planwrite.backends.prose.revisions import DIALOGUE, kind_of, wanted_length
from planwrite.decoding.brief import Brief
from planwrite.errors import PlanWriteError
from planwrite.story import ProseRequest
from planwrite.text.dialogue import has_speech
from planwrite.text.forms import meanings
from planwrite.text.names import names_in
from planwrite.text.prose import word_count
from planwrite.text.quotations import has_open_quote, may_take_speech_tag
from planwrite.text.sentences import is_closed, one_line, sentence_spans, split_sentences
from planwrite.text.words import STOPWORDS, cased_words, ngrams, similarity, words

_WORDS_OF_A_TAG = 4
_LONGEST_SHARED_PHRASE = 5
_ECHO = 0.7
_TIMID = 0.8
_REPORT_IN_QUOTES = re.compile(r'(?:^|\s)["“][^"“”]*\b(?:told|asked) (?:him|her|me|them)\b')
_NOTE = re.compile(r"\n\(?Note:.*|\s\(\d+ words\)$", re.DOTALL)


class NoAnswerError(PlanWriteError):
    pass


def tidied(answer: str) -> str:
    """With single spaces and line breaks. White space at its start is kept as one character."""
    lines = filter(None, map(one_line, answer.splitlines()))
    space = answer[: len(answer) - len(answer.lstrip())]
    return ("\n" if "\n" in space else space[:1]) + "\n".join(lines)


def without_note(answer: str) -> str:
    """A model likes to explain its revision."""
    return _NOTE.sub("", answer)


def sentence_end(lead_in: str, answer: str, *, is_final: bool) -> int | None:
    """Where in the answer a sentence first ends outside any quotation, once that is sure."""
    begun = lead_in.rpartition("\n")[2]
    text, is_balanced = begun + answer, not has_open_quote(re.sub(r'["“][^"“”]*$', "", begun))
    for start, end in sentence_spans(text):
        if end <= len(begun) or not any(map(str.isalnum, text[len(begun) : end])):
            continue
        line = text[:end].rpartition("\n")[2]
        if is_balanced and has_open_quote(line):
            continue
        sentence, rest = text[start:end], text[end:]
        needed = _WORDS_OF_A_TAG if may_take_speech_tag(sentence) else 1
        if is_final or "\n" in rest or word_count(rest) >= needed:
            is_whole = is_closed(sentence) or may_take_speech_tag(sentence)
            return end - len(begun) if is_whole else None
    return None


def brief_for(request: ProseRequest) -> Brief:
    known = " ".join([*request.style.characters, request.earlier, request.lead_in, request.passage])
    names = tuple(names_in(known)) if request.style.avoid else ()
    return Brief("", (), request.style.avoid, names=names).with_keyword(request.keyword)


def is_new(request: ProseRequest, answer: str, siblings: Iterable[str]) -> bool:
    """Whether it says nothing that the text nearby, or another answer, has said."""
    nearby = "\n\n".join([request.earlier, request.lead_in, request.after])
    others = [*split_sentences(nearby), *request.already_seen, *siblings]
    phrases = set(ngrams(words(nearby), _LONGEST_SHARED_PHRASE + 1))
    repeats = phrases.intersection(ngrams(words(answer), _LONGEST_SHARED_PHRASE + 1))
    return not repeats and all(similarity(answer, other) < _ECHO for other in others)


def tics(request: ProseRequest, answer: str) -> int:
    """How many of its pairs of words the text nearby has worn out, such as "her voice"."""
    nearby = Counter(ngrams(cased_words(f"{request.earlier} {request.lead_in}"), 2))
    pairs = (pair for pair in ngrams(cased_words(answer), 2) if pair[1].islower())
    return sum(
        nearby[pair] > 1 and pair[1] not in (*STOPWORDS, "asked") and pair[0] != "the"
        for pair in pairs
    )


def is_revision(request: ProseRequest, answer: str) -> bool:
    is_whole = is_closed(answer) or not is_closed(request.passage)
    is_balanced = has_open_quote(request.passage) or not has_open_quote(answer)
    is_changed = answer.strip() not in ("", request.passage, *request.already_seen)
    # Putting narration in quotation marks does not make it speech.
    is_spoken = has_speech(answer) and not _REPORT_IN_QUOTES.search(answer)
    is_as_asked = is_spoken or kind_of(request.instruction) is not DIALOGUE
    sentences = split_sentences(answer)
    repeats = any(sentences.count(s) > max(1, request.passage.count(s)) for s in sentences)
    return is_whole and is_balanced and is_changed and is_as_asked and not repeats


def faults_of_revision(request: ProseRequest, answer: str) -> float:
    """Lower is better: it has the length asked for, the same people, and the same matter."""
    old, length = request.passage, wanted_length(request.passage, request.instruction)
    growth = kind.growth if (kind := kind_of(request.instruction)) else 1
    drift = abs(math.log(max(1, word_count(answer)) / (length or growth * word_count(old))))
    people, now = set(names_in(old)), set(names_in(answer))
    matter = meanings(old)
    lost = len(matter - meanings(answer)) / max(1, len(matter))
    is_timid = not length and similarity(old, answer) > _TIMID
    miscast = len(people ^ now) + (_is_first_person(old) != _is_first_person(answer))
    return (3 if length else 1) * drift + 0.5 * miscast + 2 * lost + is_timid


def _is_first_person(text: str) -> bool:
    return bool({"i", "my", "me", "we"}.intersection(words(text)))


def failure(model: str, request: ProseRequest) -> NoAnswerError:
    what = {
        "complete": "finish that sentence",
        "continue": "write a whole, new sentence there",
        "revise": "revise that passage",
        "summarise": "sum up that scene",
    }[request.kind]
    fewer = ", or fewer words to avoid" if request.style.avoid else ""
    return NoAnswerError(f"{model} could not {what}. Try again, or try another model{fewer}.")
