"""What a model is shown of a long draft: the text nearby, and whatever else bears on it.

The cuts move in large steps, so that a model can keep most of what it has read.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from planwrite.drafts.draft import Draft
from planwrite.drafts.manuscript import layout
from planwrite.drafts.scenes import Summaries, scenes_of
from planwrite.story import ProseRequest, Style
from planwrite.text.forms import meanings
from planwrite.text.names import names_in
from planwrite.text.sentences import as_sentence, one_line, split_sentences
from planwrite.text.styled import SCENE_BREAK, SCENE_BREAK_TEXT, Styled
from planwrite.text.words import VAGUE_WORDS

Query = dict[str, float]
"""The words of the place that is being written, each with its weight."""

# All in characters.
_SHORTEST_LEAD_IN, _LONGEST_LEAD_IN = 100, 450
_LONGEST_ANSWER = 2_000
_EARLIER, _STEP = 1_100, 900
_AFTER = 200
_QUERY = 200
_CAST, _NOTES, _SUMMARIES = 1_500, 700, 800
_REMINDED = 200
"""Of the notes, of the summaries, and of the earlier sentences."""
_WEIGHT_OF_RECENT = 0.25
_LASTING = re.compile(r"^(?:[A-Z][\w.'’]* ){1,2}(?:had|has|cannot|could never|(?:is|was) an?)\b")
"""How a sentence tells of someone's past or state, which matters longer than what they just did."""
_LEAST_BEARING = 0.4
"""Of the weight of a word that only one text has."""


def request_at(
    draft: Draft,
    cursor: int,
    begun: int,
    summaries: Summaries,
    part: str = "",
    *,
    is_scene: bool = False,
) -> ProseRequest:
    """To go on from the cursor, with a paragraph or scene that was begun at that place."""
    text = draft.manuscript
    starts = [slot.start for slot in layout(draft.beats) if slot.sentence.text]

    def sentence_from(offset: int, limit: int) -> int:
        return min(next((start for start in starts if start >= offset), offset), limit)

    split = begun
    if not is_scene:
        opening = text.text.rfind("\n", 0, max(1, begun - _SHORTEST_LEAD_IN)) + 1
        split = sentence_from(
            max(opening, begun - _LONGEST_LEAD_IN), max(1, begun - _SHORTEST_LEAD_IN)
        )
        split = max((start for start in starts if start <= split), default=split)
    if (excess := cursor - split - _LONGEST_ANSWER) > 0:
        begun = split = sentence_from(
            split + math.ceil(excess / _EARLIER) * _EARLIER, split + excess + _EARLIER
        )
    first = (split - _EARLIER) // _STEP * _STEP
    first = sentence_from(first, split) if first > _STEP else 0
    recent = "" if is_scene and part else one_line(text.text[max(0, begun - _QUERY) : begun])
    query = _query("".join(split_sentences(recent)[-1:]) + f" {part}", recent)
    summed, recalled = _from_further_back(draft, first, summaries, query)
    style = _within_budget(draft.style)
    notes = _most_telling(_facts(draft.style), query, _REMINDED)
    return ProseRequest(
        "continue",
        draft.title,
        style,
        summed,
        earlier=_plain(text[first:split]).strip(),
        reminders=(*recalled, *notes),
        lead_in=_plain(text[split:cursor]).lstrip(),
        part=part,
    )


def text_after(draft: Draft, offset: int) -> str:
    """The next sentence or two, up to any scene break."""
    following = _plain(draft.manuscript[offset : offset + 4 * _AFTER]).partition(SCENE_BREAK_TEXT)[
        0
    ]
    sentences = split_sentences(following)
    return " ".join(_fitting(sentences, _AFTER) or sentences[:1])


def style_for(draft: Draft, at_hand: str) -> Style:
    """For a request that has no place for reminders."""
    style = _within_budget(draft.style)
    if style == draft.style:
        return style
    bearing = _most_telling(_facts(draft.style), _query(at_hand), _REMINDED)
    return replace(style, notes=" ".join([style.notes, *bearing]).strip())


def _query(at_hand: str, recent: str = "") -> Query:
    weights = dict.fromkeys(meanings(recent), _WEIGHT_OF_RECENT) | dict.fromkeys(
        meanings(at_hand), 1.0
    )
    return {word: weight for word, weight in weights.items() if word not in VAGUE_WORDS}


def _from_further_back(
    draft: Draft, before: int, summaries: Summaries, query: Query
) -> tuple[tuple[str, ...], list[str]]:
    """The summaries of the first scene and the latest, and any other text that bears on the query.

    A scene that the writer has summed up is known only in their words.
    """
    scenes = [scene for scene in scenes_of(draft) if scene.slots[0].start < before]
    told = (s.summary(summaries) or s.slots[0].beat.cue * draft.traits.has_scenes for s in scenes)
    summed = list(dict.fromkeys(filter(None, told)))
    shown = _fitting(summed[:1] + summed[:0:-1], _SUMMARIES) or summed[:1]
    facts = [fact for summary in summed for fact in split_sentences(summary)]
    sentences = [
        one_line(slot.sentence.text)
        for scene in scenes
        if not scene.own_summary
        for slot in scene.slots
        if slot.end <= before
    ]
    recalled = [
        text for pool in (facts, sentences) for text in _most_telling(pool, query, _REMINDED)
    ]
    return tuple(filter(shown.__contains__, summed)), recalled


def _facts(style: Style) -> list[str]:
    """A sentence each. One about a character has the name in it."""
    facts = []
    for entry in style.characters:
        name = next(iter(names_in(f"with {entry}")), "")
        told = map(as_sentence, split_sentences(entry))
        facts += [fact if name in fact else f"{name}: {fact}" for fact in told]
    return facts + list(map(as_sentence, split_sentences(style.notes.replace("\n", "\n\n"))))


def _within_budget(style: Style) -> Style:
    """A character who does not fit is still named."""
    cast = _fitting(style.characters, _CAST)
    cast += [re.split(r"[,:;.(]", entry)[0][:40] for entry in style.characters[len(cast) :]]
    notes = split_sentences(style.notes.replace("\n", "\n\n"))
    kept = style.notes if len(style.notes) <= _NOTES else " ".join(_fitting(notes, _NOTES))
    return replace(style, characters=tuple(cast), notes=kept)


def _most_telling(texts: Sequence[str], query: Query, budget: int) -> list[str]:
    """Those that share the rarest words with the query. The best is last, nearest the answer."""
    texts = [text for text in dict.fromkeys(texts) if len(text) <= budget]
    shared = [meanings(text) & query.keys() for text in texts]
    spread = Counter(word for words in shared for word in words)
    rarest = math.log(1 + len(texts))
    weights = [
        math.fsum(query[w] * math.log(1 + len(texts) / spread[w]) for w in words)
        for words in shared
    ]
    weights = [w * (2 if _LASTING.search(t) else 1) for w, t in zip(weights, texts, strict=True)]
    ranked = sorted(zip(weights, texts, strict=True), key=lambda pair: -pair[0])
    chosen = _fitting((t for weight, t in ranked if weight >= _LEAST_BEARING * rarest), budget)
    return chosen[::-1]


def _fitting(texts: Iterable[str], budget: int) -> list[str]:
    """The first few."""
    kept = []
    for text in texts:
        if (budget := budget - len(text)) < 0:
            break
        kept.append(text)
    return kept


def _plain(text: Styled) -> str:
    """With single spaces and line breaks, and scene breaks spelled out."""

    def tidy(gap: re.Match[str]) -> str:
        if SCENE_BREAK in text.looks[slice(*gap.span())]:
            return f"\n{SCENE_BREAK_TEXT}\n"
        return "\n" if gap[0].splitlines() != [gap[0]] else " "

    return re.sub(r"\s+", tidy, text.text)
