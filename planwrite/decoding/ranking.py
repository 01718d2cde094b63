"""How well a candidate sentence keeps to the plan."""

from planwrite.story import KEYWORD_SCHEMAS, Place
from planwrite.text.forms import find_keyword, roots
from planwrite.text.words import content_words

_EARLY_KEYWORD = 0.5
_OUTLINE_WORD = 0.15
_EXPANSION_WORD = 0.05
_FULL_SENTENCE = 20


def plan_fit(place: Place, sentence: str) -> float:
    """A bonus or penalty, in the units of fluency: log probability per token."""
    upcoming = [passage.cue for passage in place.passages[place.passage + 1 :]]
    if place.schema in KEYWORD_SCHEMAS:
        return -_EARLY_KEYWORD * sum(bool(find_keyword(cue, sentence)) for cue in upcoming)
    said, current = _meanings(sentence), _meanings(place.cue)
    told_here = _meanings(*place.passages[place.passage].sentences[: place.sentence])
    too_soon = _meanings(*upcoming) - current - _meanings(place.title, *place.before)
    on_topic = min(3, len(said & current - told_here)) - len(said & too_soon)
    # Fluency favours short sentences, which only repeat the outline instead of expanding it.
    return _OUTLINE_WORD * on_topic + _EXPANSION_WORD * min(len(sentence.split()), _FULL_SENTENCE)


def _meanings(*texts: str) -> set[str]:
    return {min(roots(word), key=lambda r: (len(r), r)) for word in content_words(" ".join(texts))}
