"""What would let a rater tell the systems apart, and showing both sides alike."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from statistics import median

from planwrite.store.ratings import Pair
from planwrite.study.design import PRESETS, Design
from planwrite.text.forms import in_dictionary
from planwrite.text.markup import has_markup, without_markup
from planwrite.text.tokenised import detokenise, is_tokenised, with_straight_quotes, without_tags
from planwrite.text.words import words

_TELLING_GAP = 0.25
_TELLING_LENGTH = 1.5
_TELLING_COUNT = 3
_MOST = 0.5
_STOCK_WORDS = {word for d in PRESETS.values() for word in words(f"{d.consent} {d.instructions}")}
_MODEL_NAMES = (
    r"chat ?gpt|gpt-?\d[\w.]*|smol ?lm\w*|openai|anthropic(?! principle)|"
    r"as an ai( language model| assistant| model|(?=,? i\b))|(ai )?language model"
)
# These two match more than `show_alike` fixes, so that what it leaves is still reported.
_STRAY_MARKUP = re.compile(
    r"(?<![\w*])\*{1,2}\w|[.,!?]\*|\] ?\(|<unk>|\[(?:(?:FE)?MALE|NEUTRAL)\]", re.I
)
_GAP = re.compile(
    r"""(?<!\.) [.,!?;](?! \.)(?!\S)| n['’]t\b|\w ['’] ?(?:s|t|m|d|re|ve|ll)\b|"""
    r"""[(“] | [)”]| " |`` """
)
_OTHER_QUOTES = re.compile(r"(?<!\S)['‘][A-Z][^\"“”]{0,300}?[.,!?]['’](?!\S)|[«»]")
_PLACEHOLDER = re.compile(r"\[[A-Z]+\]")
_MASK = "[name]"


def _is_lower_case(text: str) -> bool:
    return _PLACEHOLDER.sub("", text).islower()


def _has_other_quotes(text: str) -> bool:
    return not re.search('["“]|``', text) and bool(_OTHER_QUOTES.search(text))


_HABITS: dict[str, Callable[[str], object]] = {
    "are all in lower case": _is_lower_case,
    "have spaces before punctuation": _GAP.search,
    "hold markup or special tokens": lambda text: _STRAY_MARKUP.search(text) or has_markup(text),
    "put speech in single or angled quotation marks": _has_other_quotes,
    "have line breaks": lambda text: "\n" in text,
    "have curly quotation marks": re.compile("[“”‘’]").search,
    "break off without an ending": lambda text: not re.search(r"[.!?…][^\w.!?…]*$", text),
    f"had a name replaced by {_MASK}": lambda text: _MASK in text,
}


def warnings(pairs: Sequence[Pair], design: Design) -> list[str]:
    """What could give a system away in these pairs, which are as raters will see them."""
    return list(_tells(pairs, design).values())


def warnings_that_alike_removes(pairs: Sequence[Pair], design: Design) -> list[str]:
    """Those of `warnings` that are gone once the pairs are shown alike."""
    tells = _tells(pairs, design)
    if design.alike or not tells:
        return []
    left = _tells(show_alike(pairs), design)
    return [warning for kind, warning in tells.items() if kind not in left]


def was_lower_cased(originals: Iterable[str], shown: Iterable[str]) -> bool:
    """Whether the stories lost their capitals, given their own texts and their frozen ones."""
    return not any(map(_has_capitals, shown)) and any(map(_has_capitals, originals))


def _has_capitals(text: str) -> bool:
    return text != text.lower()


def _tells(pairs: Sequence[Pair], design: Design) -> dict[str, str]:
    """Each warning, under a key that stays the same when only its figures change."""
    if not pairs:
        return {}
    wording = [design.consent, design.instructions, design.completion_code]
    wording += [aspect.question for aspect in design.aspects]
    wording += [each.to_line().partition("=")[2] for each in design.ask_first]
    wording += [each.feedback for each in design.practice]
    systems = dict.fromkeys(name for pair in pairs for name in (pair.system_1, pair.system_2))
    return _tells_in_stories(tuple(pairs)) | dict(_names_in_wording(systems, " ".join(wording)))


@lru_cache(maxsize=2)
def _tells_in_stories(pairs: tuple[Pair, ...]) -> dict[str, str]:
    """This takes seconds for a large study, and the page asks again after every edit."""
    texts = _texts_by_system(pairs)
    finders = _telling_habits, _telling_length, _telling_formula, _names_in_stories
    return dict(tell for find in finders for tell in find(texts))


def _telling_habits(texts: dict[str, list[str]]) -> Iterator[tuple[str, str]]:
    for habit, shows in _HABITS.items():
        shares = {name: _share(shows, stories) for name, stories in texts.items()}
        if max(shares.values()) - min(shares.values()) >= _TELLING_GAP:
            listed = ", ".join(f"{name} {share:.0%}" for name, share in shares.items())
            yield habit, f"The systems differ in how many stories {habit}: {listed}."


def _telling_length(texts: dict[str, list[str]]) -> Iterator[tuple[str, str]]:
    lengths = {name: median(len(s.split()) for s in stories) for name, stories in texts.items()}
    if max(lengths.values()) >= _TELLING_LENGTH * min(lengths.values()):
        listed = ", ".join(f"{name} {length:.0f}" for name, length in lengths.items())
        yield "length", f"The systems differ in length. Median words: {listed}."


def _telling_formula(texts: dict[str, list[str]]) -> Iterator[tuple[str, str]]:
    """Warn of one system's habitual opening or ending, such as "Sure! Here is" or "The end"."""
    for verb, part in {"begin": slice(2), "end": slice(-2, None)}.items():
        counts = {
            name: Counter(" ".join(words(story)[part]) for story in stories)
            for name, stories in texts.items()
        }
        for name, phrases in counts.items():
            [(phrase, count)] = phrases.most_common(1)
            shares = [other[phrase] / other.total() for other in counts.values()]
            if count >= _TELLING_COUNT and count / phrases.total() - min(shares) >= _TELLING_GAP:
                yield (
                    f"{name} {verb}",
                    f"{count} of the {phrases.total()} stories of {name} {verb} with {phrase!r}.",
                )


def _names_in_stories(texts: dict[str, list[str]]) -> Iterator[tuple[str, str]]:
    for name, stories in texts.items():
        named = re.compile(_whole_word(name), re.IGNORECASE).search
        shares = {system: _share(named, theirs) for system, theirs in texts.items()}
        # "Human" is only a word, unless this system says it far more than another does.
        telling = not _is_word(name) or shares[name] - min(shares.values()) >= _TELLING_GAP
        pattern = _names_pattern([name] if telling else [])
        if hits := [hit[0] for story in stories if (hit := pattern.search(story))]:
            yield (
                f"{name} in stories",
                (
                    f"In {len(hits)} of {len(stories)} stories, {name} names itself or a model, "
                    f"as in {hits[0]!r}."
                ),
            )


def _names_in_wording(systems: Iterable[str], wording: str) -> Iterator[tuple[str, str]]:
    for name in systems:
        is_named = re.search(_whole_word(name), wording, re.IGNORECASE)
        if is_named and len(name) > 1 and name.lower() not in _STOCK_WORDS:
            yield f"{name} in wording", f"The name {name!r} is in the wording that raters read."


def _is_word(name: str) -> bool:
    return name.lower() in _STOCK_WORDS or in_dictionary(name.lower())


def show_alike(pairs: Sequence[Pair]) -> list[Pair]:
    """Every story as one paragraph of prose with straight quotes, and no markup or model's name."""
    texts = _texts_by_system(pairs)
    tokenised = {name for name, stories in texts.items() if _share(is_tokenised, stories) > _MOST}
    plain = {
        name: {text: _as_plain_prose(text, name in tokenised) for text in stories}
        for name, stories in texts.items()
    }
    # Capitals cannot be restored, so if one system is in lower case, all are lower-cased.
    lower = any(
        _share(_is_lower_case, stories.values()) >= _TELLING_GAP for stories in plain.values()
    )
    names = _names_pattern([name for name in texts if not _is_word(name)])

    @cache
    def masked(text: str) -> str:
        text = names.sub(_MASK, text)
        return text.lower() if lower else text

    def alike(pair: Pair) -> Pair:
        presumed = bool(tokenised & {pair.system_1, pair.system_2})
        return replace(
            pair,
            title=masked(_as_plain_prose(without_tags(pair.title) or pair.title, presumed)),
            text_1=masked(plain[pair.system_1][pair.text_1]),
            text_2=masked(plain[pair.system_2][pair.text_2]),
        )

    return list(map(alike, pairs))


def _as_plain_prose(text: str, from_tokenised_corpus: bool) -> str:
    if is_tokenised(text, presumed=from_tokenised_corpus):
        plain = detokenise(without_markup(text, tokenised=True))
    else:
        plain = with_straight_quotes(without_markup(text))
    # A text that is nothing but markup is shown unchanged.
    return " ".join(plain.split() or text.split())


def _texts_by_system(pairs: Iterable[Pair]) -> dict[str, list[str]]:
    """Each story once, however many pairs it is in."""
    texts: dict[str, dict[tuple[str, str], str]] = defaultdict(dict)
    for pair in pairs:
        texts[pair.system_1][pair.title, pair.text_1] = pair.text_1
        texts[pair.system_2][pair.title, pair.text_2] = pair.text_2
    return {system: list(stories.values()) for system, stories in texts.items()}


def _share(shows: Callable[[str], object], stories: Collection[str]) -> float:
    return sum(map(bool, map(shows, stories))) / len(stories)


def _whole_word(name: str) -> str:
    return rf"(?<!\w){re.escape(name)}(?!\w)"


def _names_pattern(systems: Iterable[str]) -> re.Pattern[str]:
    names = [_whole_word(name) for name in systems if len(name) > 1]
    return re.compile("|".join([rf"\b({_MODEL_NAMES})\b", *names]), re.IGNORECASE)
