"""Strip Markdown, HTML and special tokens from a story, keeping marks that belong to its words.

A Markdown parser will not do: it takes the stars of "sh*t" and "F***" for a pair.
"""

import html
import re

from planwrite.text.forms import in_dictionary
from planwrite.text.words import STOPWORDS

_LINE_BREAK = re.compile(
    r"<newline>|< ?/? ?(?:br|hr|p|div|h[1-6]|li|[ou]l|blockquote)(?: \w+=[^<>]*)? ?/? ?>", re.I
)
_INLINE_TAG = re.compile(r"< ?/? ?(?:[biu]|em|strong|span|su[bp])(?: \w+=[^<>]*)? ?>")
_SPECIAL_TOKEN = re.compile(r"</?s>|<(?:EO[LST]|eos|bos|pad)>|<\|\w+\|>|\[/?INST\]")
_ENTITY = re.compile(r"& ?(nbsp|amp|[lg]t|quot|apos|[lr][sd]quo|[mn]dash|hellip|# ?x?\w{2,6}) ?;")
_LINK = re.compile(
    r"!?\[((?:[^\[\]\n]|\[[^\[\]\n]*\])*)\] ?"
    r"\( ?(?:https? ?:|www\.|[/#])(?:[^()\n]|\([^()\n]*\))*+\)"
)
_RULE_LINE = re.compile(r"(?:\\?[-*_=~] ?){4,}+|([-*_=~#])(?: ?\1){2,}+|[*#⁂]|```\w*")
# Where the line breaks were lost, a rule stands between two sentences.
_RULE_IN_LINE = re.compile(
    r"""(?:^|(?<=[.!?"”'’*] ))(?:[*_=~] ?){3,}(?<!\S)(?=[A-Z"“`'‘*])|(?<=[.!?"”] )[*_=]{3,}$"""
)
_LINE_OPENING = re.compile(r"""^(?:>+(?: |$|(?=[^\W_]|["“*]))|#{1,6}(?: |$)|[*•] (?!.*\*))+""")
_CODE = re.compile(r"(?<![\w`])`(\w[^`'’]*)`(?![\w`])")
_RAISED = re.compile(r"(?<!\S)\^+(?=[^\W_]| ?\()")
_ESCAPE = re.compile(r"(?<![\w\\:])\\(?=[-*#>\[\]])|(?<=\w)\\(?=[*\]])")
_STRONGEST = 3
_RUN = re.compile(r"(?<!\\)(?:\*+|_+|~~)")
# Not the face in ^_^, nor what is left of a word in "***ing".
_EMPHASISED = re.compile(
    r"""(?!(?:ing?|ed|er|hole)s?\b)[*_~]*+(?:-[^\W_]|[\w"“'‘`(\[¿¡$£€#—…]|\.\.)"""
)
# A tokeniser separates these marks from their words, so they cannot be matched in pairs.
_PARTED = [
    r"(?<![\w*])(?:(?<!\d )\*{1,2}(?!\*)|\*{3}(?=[A-Z]))",
    r"(?<=[^\w\s*])\*+(?![\w*])|(?<=\w)\*(?![\w*])|(?:^|(?<=[.!?] ))\*+(?!\S)|_{10,}",
    r"(?:^|(?<=[.!?'*] ))(?:# (?!\d))+|(?:# ){2,}|(?:[-=~] ?){4,}",
]
_PARTED_WORD = re.compile(r"\b([A-Za-z]{1,4})((?: \*)+) ([a-z]+)\b")
_PARTED_EMPHASIS = re.compile(r"(?<!\S)_ (\w[^_]{0,200}?) _(?!\S)")
_PARTED_QUOTE_MARK = re.compile(r"(?<!\d )(?<!\S)> ")

# Every pattern above needs one of these.
_MAY_BE_MARKUP = re.compile(r"[<>&\[*_=~#⁂`•^\\\u200b]|- ?-")


def without_markup(text: str, *, tokenised: bool = False) -> str:
    """The same words and lines. Only `tokenised` text loses marks that are not in pairs."""
    if may_have_markup := _MAY_BE_MARKUP.search(text):
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0].replace(" ", "")), text)
        text = _INLINE_TAG.sub("", _LINE_BREAK.sub("\n", text)).replace("\u200b", "")
        text = _LINK.sub(lambda link: link[1].strip(), _SPECIAL_TOKEN.sub(" ", text))
    lines = (" ".join(line.split()) for line in text.splitlines())
    return "\n".join(_plain_line(line, tokenised) if may_have_markup else line for line in lines)


def has_markup(text: str) -> bool:
    return without_markup(text).split() != text.split()


def _plain_line(line: str, tokenised: bool) -> str:
    if _RULE_LINE.fullmatch(line):
        return ""
    line = _LINE_OPENING.sub("", _RULE_IN_LINE.sub("", line))
    line = _ESCAPE.sub("", _without_emphasis(_RAISED.sub("", _CODE.sub(r"\1", line))))
    if tokenised:
        line = _PARTED_EMPHASIS.sub(r"\1", _PARTED_WORD.sub(_rejoined, line))
        for pattern in _PARTED:
            line = re.sub(pattern, "", line).strip()
        line = line if "<" in line else _PARTED_QUOTE_MARK.sub("", line)
    return line


def _rejoined(parted: re.Match[str]) -> str:
    """Here "sh * t" is one word, but "so * very * late" has emphasis: its pieces are words."""
    pieces = parted[1].lower(), parted[3]
    has_word = any(
        piece in STOPWORDS or (len(piece) > 2 and in_dictionary(piece)) for piece in pieces
    )
    return parted[0] if has_word else parted[0].replace(" ", "")


def _without_emphasis(line: str) -> str:
    """A pair opens before a word and closes after one, with as many marks at each end."""
    waiting: dict[str, list[list[int]]] = {"*": [], "_": [], "~": []}
    dropped: set[int] = set()
    for run in _RUN.finditer(line):
        before, after = line[run.start() - 1 : run.start()] or " ", line[run.end() :][:1] or " "
        opened, size = waiting[run[0][0]], len(run[0])
        may_close = not before.isspace() and not (before.isalnum() and after.isalnum())
        # Some corpora put a space after every full stop: `**Never. **He left.`
        may_close |= line.endswith((". ", "! ", "? "), 0, run.start())
        may_open = not before.isalnum() and _EMPHASISED.match(line, run.end())
        # In `**bold *and* more**` and `**bold *too***`, the inner pair closes first.
        inner = [place for places in opened[-2:] for place in places]
        fits = opened and (size <= len(opened[-1]) or size == len(inner))
        if may_close and fits and (size == len(opened[-1]) or not after.isalnum()):
            dropped.update(inner[-size:], range(*run.span()))
            left = [[place for place in places if place not in dropped] for places in opened[-2:]]
            opened[-2:] = filter(None, left)
        elif may_open and size <= _STRONGEST:
            opened.append(list(range(*run.span())))
    return "".join(c for place, c in enumerate(line) if place not in dropped) if dropped else line
