r"""Text with italics, bold, headings and scene breaks, which can be sliced like a string.

Every paragraph begins with "\n". Beside the text runs a string of the same length, with a letter
for each character's look. The letter beside a "\n" gives the kind of its paragraph.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

Look = Literal[" ", "i", "b", "x"]
"""Plain, italic, bold, or both."""
Kind = Literal[" ", "1", "2", "3", "-"]
"""Prose, a heading of that level, or a scene break."""

PLAIN: Look = " "
PROSE: Kind = " "
SCENE_BREAK: Kind = "-"
SCENE_BREAK_TEXT = "* * *"
LINE_BREAK = "\u2028"
"""Inside a paragraph, as in a verse."""

_NEW_LINE = re.compile("[\n\r\v\f\x85\u2029]")
_NOT_TEXT = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")
_SAME_LOOK = re.compile(r"(.)\1*")


def look_of(*, italic: bool, bold: bool) -> Look:
    return ("x" if italic else "b") if bold else ("i" if italic else PLAIN)


def is_italic(look: str) -> bool:
    return look in "ix"


def is_bold(look: str) -> bool:
    return look in "bx"


@dataclass(frozen=True)
class Styled:
    text: str = ""
    looks: str = ""
    """Filled up with plain looks, or cut, to the length of the text."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "looks", self.looks.ljust(len(self.text))[: len(self.text)])

    def __len__(self) -> int:
        return len(self.text)

    def __getitem__(self, span: slice) -> "Styled":
        return Styled(self.text[span], self.looks[span])

    def __add__(self, other: "Styled") -> "Styled":
        return Styled(self.text + other.text, self.looks + other.looks)

    @staticmethod
    def join(pieces: Iterable["Styled"]) -> "Styled":
        listed = list(pieces)
        return Styled("".join(p.text for p in listed), "".join(p.looks for p in listed))

    def stripped(self) -> "Styled":
        return self[len(self) - len(self.text.lstrip()) : len(self.text.rstrip())]

    def runs(self) -> list[tuple[str, str]]:
        """Each stretch of one look, with that look."""
        return [(self.text[slice(*run.span())], run[1]) for run in _SAME_LOOK.finditer(self.looks)]

    def paragraphs(self) -> Iterator[tuple[str, "Styled"]]:
        """The kind and the content of each. A scene break with anything in it is prose."""
        for found in re.finditer("\n.*", self.text):
            kind, content = self.looks[found.start()], self[found.start() + 1 : found.end()]
            yield PROSE if kind == SCENE_BREAK and content else kind, content


def paragraph(kind: str, runs: Iterable[tuple[str, str]]) -> Styled:
    """From runs of text that came from outside."""
    texts = ((_NOT_TEXT.sub("", _NEW_LINE.sub(LINE_BREAK, text)), look) for text, look in runs)
    content = Styled.join(Styled(text, look * len(text)) for text, look in texts)
    return Styled("\n", kind) + content


def as_plain_text(kind: str, paragraph: Styled) -> str:
    return SCENE_BREAK_TEXT if kind == SCENE_BREAK else paragraph.text.replace(LINE_BREAK, "\n")
