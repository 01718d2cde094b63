import html
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from planwrite.drafts import export, library
from planwrite.drafts.draft import Draft
from planwrite.drafts.starting import new_draft
from planwrite.story import Beat, Sentence, Version
from planwrite.text.sentences import one_line

markup = st.text("ab1 *_`[]()<>!#&;-+=.:\\~|$", min_size=1, max_size=20).map(one_line).filter(bool)


@given(markup, markup)
def test_markdown_renders_as_the_text_that_was_typed(title, text):
    draft = Draft(title, "direct", [Beat(sentences=[Sentence(Version(text))])], seed=1)
    heading, body = (html.escape(part, quote=False) for part in (title, text))
    assert (
        MarkdownIt().render(export.Export(draft).as_markdown())
        == f"<h1>{heading}</h1>\n<p>{body}</p>\n"
    )


def test_an_outline_has_a_paragraph_for_each_part(desk):
    desk.start(outline="1. It begins.\n2. It ends.", sentences=3)
    desk.ask("finish")
    one, two, three = desk.texts
    draft = library.load(desk.database, desk.id)
    assert export.Export(draft).as_text() == f"A Walk\n\n{one} {two}\n\n{three}\n"
    story = json.loads(export.Export(draft).as_json())
    assert (story["outline"], story["model"]) == (["It begins.", "It ends."], "recorder")


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("मेरी कहानी", "मेरी-कहानी.txt"),
        ("Cafe\u0301: น้ำ", "café-น้ำ.txt"),
        ("../Tom's \u202eday?", "toms-day.txt"),
        ("❤️", "story.txt"),
    ],
)
def test_a_file_name_keeps_whole_words(title, name):
    assert export.file_name(new_draft(title), "txt") == name


@pytest.mark.parametrize("kind", ["json", "html"])
def test_an_export_names_a_model_without_its_path(kind):
    draft = new_draft("A Walk", "direct", sentences=1)
    draft.slots[0][1].version = Version("It rained.", "model", model="/home/ana/tuned")
    exported = export.FORMATS[kind](export.Export(draft, with_authors=True))
    assert "tuned" in exported
    assert "/home/ana" not in exported
