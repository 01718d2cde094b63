"""Where sentences end, and whether one is whole."""

import re
import unicodedata

import sentencex

_END = re.compile(r"""[.!?…]["'”’)]*$""")
_QUOTED_CRY = re.compile(r"""[!?]["'”’]$""")
_UNFINISHED = re.compile(
    r"(\b(Mr|Mrs|Ms|Dr|Prof|the|a|an|and|but|or|my|their|your|our|because)|[,;:\s])[.!?]\W*$"
)
_SPEECH_TAG = re.compile(
    r"[a-z]|([\w.'’]+ ){1,3}(said|says|asked|asks|cried|cries|shouted|shouts|yelled|yells|"
    r"whispered|whispers|called|calls|replied|replies|exclaimed|exclaims|screamed|demanded|"
    r"wondered|thought|muttered|gasped|snapped|answered|begged)\b(?!.*[\"“])"
)
_OPENING_SINGLE_QUOTE = re.compile(r"(?<![\w.,!?])['‘](?!\d|em\b|til\b|n\b)(?=\w)")
_CLOSING_SINGLE_QUOTE = re.compile(r"(?<=\S)['’](?!\w)")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufeff]")
_LONGEST_QUOTATION = 300


def one_line(text: str) -> str:
    """Text with no line breaks, control characters or runs of spaces."""
    return " ".join(_CONTROL.sub(" ", unicodedata.normalize("NFC", text)).split())


def has_open_quote(text: str) -> bool:
    return (
        sum(map(text.count, '"“”')) % 2 == 1
        or text.count("(") > text.count(")")
        or len(_OPENING_SINGLE_QUOTE.findall(text)) > len(_CLOSING_SINGLE_QUOTE.findall(text))
    )


def may_take_speech_tag(sentence: str) -> bool:
    """True of `"Who is it?"`, which `Tom asked.` would continue."""
    return bool(_QUOTED_CRY.search(sentence))


def split_sentences(text: str) -> list[str]:
    """Split prose, keeping a quotation together and with its speech tag."""
    sentences: list[str] = []
    for paragraph in re.split(r"\n\s*\n", text):
        spans: list[str] = []
        for piece in sentencex.segment("en", one_line(paragraph)):
            if spans and _continues(spans[-1].strip(), piece.strip()):
                spans[-1] += piece
            else:
                spans.append(piece)
        sentences += [span.strip() for span in spans if span.strip()]
    return sentences


def first_sentence(text: str) -> str:
    """Of the text's first line."""
    return next(iter(split_sentences(text.partition("\n")[0])), "")


def _continues(sentence: str, piece: str) -> bool:
    if has_open_quote(sentence):
        # A stray quotation mark must not swallow the rest of the paragraph.
        return len(sentence) < _LONGEST_QUOTATION
    if not any(map(str.isalnum, piece)) and not piece.startswith(('"', "“")):
        return True
    return may_take_speech_tag(sentence) and bool(_SPEECH_TAG.match(piece))


def as_sentence(text: str) -> str:
    """With a capital and a closing mark, as a jotted note may lack."""
    return text[:1].upper() + text[1:] + "." * (not _END.search(text))


def is_whole(sentence: str) -> bool:
    """Cased, punctuated, with every quotation closed, and not broken off after a link word."""
    opening = sentence.lstrip("\"'“‘$£€")[:1]
    return (
        opening.isalnum()
        and not opening.islower()
        and len(sentence.split()) >= 2
        and bool(_END.search(sentence))
        and not _UNFINISHED.search(sentence)
        and not has_open_quote(sentence)
        and "\ufffd" not in sentence
    )
