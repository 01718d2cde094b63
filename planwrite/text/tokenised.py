"""Detect and undo the tokenising of story corpora, and normalise titles for matching."""

import re
import unicodedata
from functools import lru_cache

_TAG = "WP|CC|CS|CW|EU|FF|IP|MP|OT|PI|PM|RF|SP|TT|NSFW|NANO|MODPOST"
# Any two letters are a tag at the start. Later on, "[II]" is part of the title.
_TAGS = re.compile(
    rf"^(?:\s*\[\s*[a-z]{{2}}\s*\])+\s*|[\[(]\s*(?:{_TAG})(?: ?/ ?\w+)*\s*[\])]\s*", re.IGNORECASE
)
_VARIATION_SELECTOR = re.compile("[\ufe00-\ufe0f]")

_ENDING = r"(?i:s|m|d|re|ve|ll)\b"
_SHORTENED = r"(?i:em|til|cause|bout|tis|twas)\b"
_QUOTED = rf"\w(?:[^']|'(?:{_ENDING}|t\b)){{0,200}}'(?!\w)"
# What a tokeniser leaves, beside what prose has in its place. Some corpora have had their
# stops put back and nothing else, so each sign is weighed on its own.
_STOPS = (r"[^\s.] [.,!?](?! \.)(?!\S)", r"\w[.,!?](?!\S)")
_SIGNS = [
    (r"\w n['’]t\b", r"\wn['’]t\b"),
    (rf"\w '{_ENDING}(?!')", rf"\w'{_ENDING}"),
    (rf"\w ['’] (?:{_ENDING}|t\b)", rf"\w’(?:{_ENDING}|t\b)"),
    (r"(?<!`)`` |“ ", r"""(?<!\S)(?:``|[“"])\w"""),
]
_ONLY_IN_PROSE = re.compile(r"""\wn['’]t\b|\w’\w|[“("]\w""")

_DOUBLE_QUOTE = re.compile(r"""( ?)(``|''(?!')|["“”])( ?)""")
_STRAIGHT = str.maketrans(dict.fromkeys("“”„", '"') | dict.fromkeys("‘’", "'"))
_APOSTROPHES = [
    (rf"(?:^|(?<=[,:.!?\"] ))' (\w(?:[^']|'(?:{_ENDING}|t\b)){{0,300}}[,.!?]) '(?!\S)", r"'\1'"),
    # Putting a corpus's stops back also joined each opening mark to the word before it.
    (rf"\b(?!ma'|ne'|li')([a-z]{{2,}}|a)'(?!{_ENDING}|t\b)(?={_QUOTED}|[A-Z][a-z]|\d)", r"\1 '"),
    (rf"(?<=[a-z]{{2}})'(?={_SHORTENED})", " '"),
    (rf"(?<=[\w.][,:.!?])'(?!{_ENDING})(?=\w)", " '"),
    (rf"(?<=\S) ['’] (?={_ENDING}|t\b)", "'"),
    (r"(?i)\b(o|y|c|d|l|ma|ne) ['’] (?=\w)", r"\1'"),
    (rf"’ (?={_SHORTENED})|‘ ", "'"),
    (r"(?:^|(?<=[,:] ))' (?=[IA]\b)", "'"),
    (r"(?<=\S) ['’](?![\w'])", "'"),
]
_GAPS = [
    (rf" (?=(?i:n't)\b|'{_ENDING})", ""),
    (r"(?i)\b(gon(?= na\b)|wan(?= na\b)|got(?= ta\b)|[gl][ie]m(?= me\b)) ", r"\1"),
    (r"\b([Cc]an) not\b(?! only)", r"\1not"),
    (r" (?=[,!?;:%)\]}]|\.(?!\w))", ""),
    (r"(?<=[(\[{]) |(?<=[$£€#]) (?=\.?\d)", ""),
    (r"(?<=\w:) (?=//)", ""),
]


def is_tokenised(text: str, *, presumed: bool = False) -> bool:
    """Whether the text has a tokeniser's spacing. One stray space is not enough.

    `presumed` is for a text from a tokenised corpus, which may be too short to show it.
    """
    if presumed and not _ONLY_IN_PROSE.search(text):
        return True
    return any(
        (found := len(re.findall(split, text))) and found > len(re.findall(whole, text))
        for split, whole in (_STOPS, *_SIGNS)
    )


def detokenise(text: str) -> str:
    """Tokenised text as one line of prose, with straight quotation marks."""
    return " ".join(filter(None, map(_detokenised_line, text.splitlines())))


def with_straight_quotes(text: str) -> str:
    if "``" in text:
        text = re.sub(r"``|''(?!')", '"', text)
    return text.translate(_STRAIGHT)


def _detokenised_line(line: str) -> str:
    line = _with_quotes_closed_up(" ".join(line.split()))
    line = _respaced(line, _APOSTROPHES).translate(_STRAIGHT)
    return " ".join(_respaced(line, _GAPS).split())


def _respaced(line: str, rules: list[tuple[str, str]]) -> str:
    for pattern, replacement in rules:
        line = re.sub(pattern, replacement, line)
    return line


def _with_quotes_closed_up(line: str) -> str:
    """Remove the spaces between double quotation marks and the words that they enclose."""
    marks = list(_DOUBLE_QUOTE.finditer(line))
    pieces, end, is_open = [], 0, False
    for index, mark in enumerate(marks):
        following = marks[index + 1][2] if index + 1 < len(marks) else ""
        is_open = _opens(mark, following, is_open)
        pieces.append(line[end : mark.start()])
        end = mark.end()
        if is_open:
            pieces.append('"' if line[mark.start() - 1] in "([—" else ' "')
        else:
            pieces.append('" ' if mark[3] or line[end : end + 1].isalnum() else '"')
    return "".join([*pieces, line[end:]]).strip()


def _opens(mark: re.Match[str], following: str, is_open: bool) -> bool:
    """Tokenisers guess a mark's side from the space before it, and are often wrong."""
    before, after = mark.string[mark.start() - 1 : mark.start()], mark.string[mark.end() :][:2]
    if not after or re.match(r"[,;:)]|\.(?![.\w])", after):
        return False
    if not before:
        return mark[2] != "”"
    # Of two marks in a row, one ends a speech and the other begins the next.
    if _DOUBLE_QUOTE.match(after):
        return False
    if not is_open and mark.string.endswith(("``", "''", *'"“”'), 0, mark.start(2) - 1):
        return True
    if mark[2] in ("“", "”"):
        return mark[2] == "“"
    if mark[2] == "``":
        is_broken_off = before in "-—…" or mark.string.endswith("..", 0, mark.start())
        return not (is_open and following != "''" and (is_broken_off or after[0].islower()))
    if mark[2] == '"' and bool(mark[1]) != bool(mark[3]):
        return bool(mark[1])
    if is_open or following in ("``", "“"):
        return False
    return not before.isdigit() and (bool(following) or before not in ".!?")


def without_tags(prompt: str) -> str:
    """WritingPrompts marks its prompts with tags such as [WP]."""
    return _TAGS.sub("", prompt).strip()


@lru_cache(maxsize=65_536)
def title_key(title: str) -> str:
    """A key that ignores case, spacing, punctuation and tags, but not emoji or currency signs."""
    folded = _VARIATION_SELECTOR.sub("", unicodedata.normalize("NFKC", title).casefold())
    bare = without_tags(folded) or folded
    return "".join(filter(_carries_meaning, bare)) or "".join(bare.split())


def _carries_meaning(character: str) -> bool:
    kind = unicodedata.category(character)
    # The symbols of a keyboard, such as ` ~ and |, serve as punctuation.
    return kind[0] in "LMN" or character in "$+" or (kind[0] == "S" and not character.isascii())
