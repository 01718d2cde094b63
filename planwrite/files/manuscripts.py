"""Read a story from plain text, Markdown or Word, with its paragraphs, headings and italics."""

import io
import re
import zipfile

from planwrite.errors import PlanWriteError
from planwrite.files.kinds import other_kind
from planwrite.files.reading import Source, read_bytes, read_text, suffix
from planwrite.text import limits
from planwrite.text.rich_text import from_html, from_markdown, is_scene_break
from planwrite.text.sentences import one_line, paragraphs
from planwrite.text.styled import PLAIN, PROSE, SCENE_BREAK, Styled, paragraph

_MARKDOWN, _WORD = (".md", ".markdown"), ".docx"
SUFFIXES = (".txt", *_MARKDOWN, _WORD)
_LARGEST_TEXT = 2_000_000
_LARGEST_DOCUMENT = 50_000_000
_LARGEST_WORD_XML = 20_000_000
_WORD_STYLES = """
p[style-name='Title'] => title:fresh
r[style-name='Emphasis'] => em
r[style-name='Subtle Emphasis'] => em
r[style-name='Intense Emphasis'] => em
"""
_CHAPTER = re.compile(r"(chapter|part|book|act) (\d+|[ivxl]+|one)\b|prologue$|[\divxl]+\.?$", re.I)
_WIDEST_WRAPPED = 200
_LONGEST_TITLE_WORDS = 12


def read_manuscript(source: Source, title: str = "") -> tuple[str, Styled]:
    """The file's own title or "", and the rest. Given a title, only a line equal to it is one."""
    kind = suffix(source)
    if kind not in SUFFIXES:
        known = other_kind(read_bytes(source, _LARGEST_DOCUMENT))
        raise PlanWriteError(
            f"{source} {known.partition('. ')[0] if known else 'has another ending'}. "
            "A story can be read from .txt, .md or .docx."
        )
    if kind == _WORD:
        own, text = from_html(_word_as_html(source))
    else:
        content = read_text(source, _LARGEST_TEXT)
        limits.check_size(content, 2 * limits.MAX_TEXT, "file")
        own, text = from_markdown(content) if kind in _MARKDOWN else ("", from_plain_text(content))
    limits.check_size(text.text, limits.MAX_TEXT, "story")
    first, *rest = [*text.paragraphs()] or [(PROSE, Styled())]
    line = one_line(first[1].text)
    if title.strip():
        is_title = line == one_line(title)
    else:
        is_title = _could_be_title(line) if kind == ".txt" else first[0] == "1"
        is_title = is_title and not _CHAPTER.match(line)
    return (line, text[len(first[1]) + 1 :]) if is_title and rest and not own else (own, text)


def from_plain_text(text: str) -> Styled:
    """A paragraph for each line, but lines that were wrapped are joined."""
    lines = [line.strip() for line in text.splitlines()]
    is_unwrapped = max(map(len, lines), default=0) > _WIDEST_WRAPPED
    alone = (["", line, ""] if is_unwrapped or is_scene_break(line) else [line] for line in lines)
    spaced = [piece for pieces in alone for piece in pieces]
    return Styled.join(
        paragraph(SCENE_BREAK, []) if is_scene_break(told) else paragraph(PROSE, [(told, PLAIN)])
        for told in paragraphs(spaced)
    )


def _could_be_title(line: str) -> bool:
    is_short = 0 < len(line.split()) <= _LONGEST_TITLE_WORDS
    return is_short and line[-1] not in '.,;:…—"”' and line[0] not in "\"“'‘—-"


def _word_as_html(source: Source) -> str:
    import mammoth

    content = io.BytesIO(read_bytes(source, _LARGEST_DOCUMENT))
    try:
        with zipfile.ZipFile(content) as archive:
            size = sum(part.file_size for part in archive.infolist() if _is_xml(part.filename))
        if size <= _LARGEST_WORD_XML:
            no_pictures = mammoth.images.img_element(lambda _: {})
            options = {"style_map": _WORD_STYLES, "include_embedded_style_map": False}
            return str(
                mammoth.convert_to_html(
                    _without_fields(content), convert_image=no_pictures, **options
                ).value
            )
    except Exception as error:  # The errors of zip files and XML share no base class.
        raise PlanWriteError(
            f"{source} is damaged, has a password, or is no Word document. Save it again as .docx."
        ) from error
    raise PlanWriteError(f"{source} is far too long for one draft. Split it.")


def _is_xml(name: str) -> bool:
    return name.endswith((".xml", ".rels"))


def _without_fields(content: io.BytesIO) -> io.BytesIO:
    """mammoth drops the text of a simple field, such as a cross-reference."""
    plain = io.BytesIO()
    with zipfile.ZipFile(content) as source, zipfile.ZipFile(plain, "w") as target:
        for name in filter(_is_xml, source.namelist()):
            target.writestr(name, re.sub(rb"</?w:fldSimple\b[^>]*>", b"", source.read(name)))
    return plain
