"""Styled text from HTML and Markdown, and back to Markdown."""

import re
from functools import cache
from html import escape
from html.parser import HTMLParser

from markdown_it import MarkdownIt
from markdown_it.token import Token

from planwrite.text.escaping import escape_markdown
from planwrite.text.sentences import one_line, wrappings
from planwrite.text.styled import (
    LINE_BREAK,
    PLAIN,
    PROSE,
    SCENE_BREAK,
    SCENE_BREAK_TEXT,
    Styled,
    look_of,
    paragraph,
)

_BREAK_LINE = re.compile(r"(?:[*#~⁂•·_=-]\s*){3,}|[#⁂*]")
_BREAK_AS_HEADING = re.compile(r"""^ *# *$|(?<=[.!?…"”*])\n *-{3,} *$""", re.MULTILINE)
"""Markdown would take these for an empty heading, and for the line under one."""
_HEADINGS = {"h1": "1", "h2": "2", **{f"h{level}": "3" for level in range(3, 7)}}
_BLOCKS = {"p", "li", "td", "th", "title", "hr", *_HEADINGS}
_EMPHASIS = {"em": "italic", "i": "italic", "strong": "bold", "b": "bold"}
_KEPT_TAG = re.compile(r"</?(em|i|strong|b)>|<br ?/?>", re.IGNORECASE)
_STARS = {"i": ("*", "*"), "b": ("**", "**"), "x": ("***", "***")}
_TAGS = {"i": ("<em>", "</em>"), "b": ("<strong>", "</strong>")}
_TAGS["x"] = "<em><strong>", "</strong></em>"


def is_scene_break(line: str) -> bool:
    return bool(_BREAK_LINE.fullmatch(line))


def from_html(html: str) -> tuple[str, Styled]:
    """The title, if there is one, and the text."""
    reader = _Reader()
    reader.feed(html)
    reader.close()
    reader.end_block()
    return reader.title, Styled.join(reader.paragraphs)


def from_markdown(text: str) -> tuple[str, Styled]:
    """Only what a draft can show is read as markup. Links, code and the like stay as typed."""
    return from_html(_markdown().render(_BREAK_AS_HEADING.sub("\n\n* * *\n", text)))


@cache
def _markdown() -> MarkdownIt:
    parser = MarkdownIt("zero", {"html": True})
    parser.enable(["heading", "lheading", "hr", "emphasis", "escape", "entity", "newline"])
    parser.enable("html_inline")

    def inline_html(_self: object, tokens: list[Token], index: int, *_: object) -> str:
        tag = tokens[index].content
        return tag if _KEPT_TAG.fullmatch(tag) else escape(tag)

    parser.add_render_rule("html_inline", inline_html)
    parser.add_render_rule("hardbreak", lambda *_: "<br>")
    return parser


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.title, self.paragraphs = "", list[Styled]()
        self._block = "p"
        self._lines: list[list[tuple[str, str]]] = [[]]
        self._depth = {"italic": 0, "bold": 0}

    def handle_starttag(self, tag: str, _attributes: object) -> None:
        if tag in _BLOCKS:
            self.end_block()
            self._block = tag
        if tag == "hr":
            self.paragraphs.append(paragraph(SCENE_BREAK, []))
        elif tag == "br":
            self.handle_data(LINE_BREAK)
        elif tag in _EMPHASIS:
            self._depth[_EMPHASIS[tag]] += 1

    def handle_endtag(self, tag: str) -> None:
        if tag in _BLOCKS:
            self.end_block()
        elif tag in _EMPHASIS:
            self._depth[_EMPHASIS[tag]] = max(0, self._depth[_EMPHASIS[tag]] - 1)

    def handle_data(self, data: str) -> None:
        look = look_of(italic=self._depth["italic"] > 0, bold=self._depth["bold"] > 0)
        first, *rest = data.split("\n")
        self._lines[-1].append((first, look))
        self._lines += [[(line, look)] for line in rest]

    def end_block(self) -> None:
        """Lines of Markdown are joined only if they were wrapped, so that speakers stay apart."""
        kind, block = _HEADINGS.get(self._block, PROSE), self._block
        lines = [line for runs in self._lines if (line := paragraph(kind, runs)[1:].stripped())]
        self._block, self._lines, self._depth = "p", [[]], {"italic": 0, "bold": 0}
        if not lines:
            return
        if block == "title" and not (self.title or self.paragraphs):
            self.title = one_line(" ".join(line.text for line in lines))
        elif len(lines) == 1 and is_scene_break(lines[0].text):
            self.paragraphs.append(paragraph(SCENE_BREAK, []))
        else:
            for is_wrapped, line in zip(
                [False, *wrappings([s.text for s in lines])], lines, strict=True
            ):
                last = self.paragraphs[-1].looks[-1] if is_wrapped else ""
                space = Styled(" ", last if last == line.looks[0] else PLAIN)
                self.paragraphs.append((space if is_wrapped else Styled("\n", kind)) + line)


def to_markdown(kind: str, content: Styled) -> str:
    """Stars cannot mark every run, such as a comma between two words. Tags then do."""
    if kind == SCENE_BREAK:
        return SCENE_BREAK_TEXT
    heading = "" if kind == PROSE else "#" * int(kind) + " "
    starred = heading + _marked(content, _STARS)
    is_plain = not content.looks.strip()
    is_faithful = is_plain or _letters(from_markdown(starred)[1]) == _letters(content)
    return starred if is_faithful else heading + _marked(content, _TAGS)


def _marked(content: Styled, marks: dict[str, tuple[str, str]]) -> str:
    pieces = []
    for text, look in content.runs():
        opening, closing = marks.get(look, ("", "")) if text.strip() else ("", "")
        before, inner, after = text.partition(text.strip()) if text.strip() else (text, "", "")
        pieces += [before, opening, escape_markdown(inner), closing, after]
    return "".join(pieces).replace(LINE_BREAK, "<br>")


def _letters(text: Styled) -> list[tuple[str, str]]:
    return [pair for pair in zip(text.text, text.looks, strict=True) if not pair[0].isspace()]
