"""Write a story as a Word document, laid out as editors expect a manuscript."""

import io
from collections.abc import Iterable

import docx
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Inches, Pt, RGBColor

from planwrite.text.styled import (
    LINE_BREAK,
    PROSE,
    SCENE_BREAK,
    SCENE_BREAK_TEXT,
    Styled,
    is_bold,
    is_italic,
)

_FONT = "Times New Roman"
_SIZES = {"Normal": 12, "Title": 20, "Heading 1": 16, "Heading 2": 14, "Heading 3": 12}


def as_word(title: str, paragraphs: Iterable[tuple[str, Styled]]) -> bytes:
    document = docx.Document()
    properties = document.core_properties
    properties.title, properties.author, properties.comments = title[:255], "", ""
    for name, size in _SIZES.items():
        style = document.styles[name]
        # The template's theme fonts and its rule under the title would outrank what is set here.
        for setting in style.element.xpath(".//w:rFonts | .//w:pBdr"):
            setting.getparent().remove(setting)
        style.font.name, style.font.size, style.font.color.rgb = _FONT, Pt(size), RGBColor(0, 0, 0)
    document.styles["Normal"].paragraph_format.line_spacing = 2
    document.styles["Normal"].paragraph_format.space_after = Pt(0)
    document.add_paragraph(title, "Title").alignment = WD_ALIGN_PARAGRAPH.CENTER
    for kind, content in paragraphs:
        if kind == SCENE_BREAK:
            document.add_paragraph(SCENE_BREAK_TEXT).alignment = WD_ALIGN_PARAGRAPH.CENTER
            continue
        added = document.add_paragraph(style=None if kind == PROSE else f"Heading {kind}")
        added.paragraph_format.first_line_indent = Inches(0.5) if kind == PROSE else None
        for text, look in content.runs():
            run = added.add_run(text.replace(LINE_BREAK, "\n"))
            run.italic, run.bold = is_italic(look) or None, is_bold(look) or None
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()
