"""Stories in and out as text, Markdown and Word."""

import io
import json
import random
import re
import zipfile
from pathlib import Path

import docx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from planwrite import PlanWriteError
from planwrite.cli import main
from planwrite.drafts.export import FORMATS, Export
from planwrite.drafts.importing import imported_draft
from planwrite.drafts.manuscript import fair_copy
from planwrite.drafts.retyping import retype
from planwrite.drafts.starting import new_draft
from planwrite.files.reading import Upload
from planwrite.server import guests
from planwrite.store.database import Database
from planwrite.text.styled import Styled, paragraph

CASES = Path(__file__).parent / "cases"
TALES = Path(__file__).parents[2] / "shared" / "data" / "open_stories"
WORDS = "the ferry Mira Owen’s didn't rowed café 3.5 $4 a_b * # <b> & [x] — 😀 Dr. home late"


def by_way_of(draft, extension, **options):
    content = FORMATS[extension](Export(draft, **options))
    return imported_draft(
        Upload(f"other.{extension}", content.encode() if isinstance(content, str) else content)
    )


def letters(draft):
    """Markdown cannot say whether a space is italic."""
    return [
        (
            kind,
            content.text,
            [
                look
                for letter, look in zip(content.text, content.looks, strict=True)
                if letter.strip()
            ],
        )
        for kind, content in fair_copy(draft.manuscript)
    ]


def story_of(seed):
    chance, blocks, words = random.Random(seed), [], 0
    while words < 3000:
        runs = []
        for _ in range(chance.randint(1, 4)):
            said = f"Then {' '.join(chance.choices(WORDS.split(), k=chance.randint(2, 12)))}"
            speech = chance.choice(["", "", '""', "“”"])
            runs += [
                (speech[:1], " "),
                (said, chance.choice("    iibx")),
                (chance.choice(".?!") + speech[1:], " "),
            ]
            runs.append((chance.choice([" ", " ", "  ", "\xa0"]), " "))
        blocks.append(paragraph(chance.choice("        123"), runs[:-1]))
        blocks += [paragraph("-", [])] * (chance.random() < 0.1)
        words += len("".join(text for text, _ in runs).split())
    draft = new_draft("The *Last* Ferry", "outline")
    retype(draft, Styled.join(blocks))
    return draft


@settings(max_examples=4)
@given(st.integers())
def test_three_thousand_words_come_back_the_same(seed):
    draft = story_of(seed)
    word = by_way_of(draft, "docx")
    assert (word.title, word.manuscript) == (draft.title, draft.manuscript)
    markdown = by_way_of(word, "md")
    assert (markdown.title, letters(markdown)) == (draft.title, letters(draft))
    text = by_way_of(markdown, "txt")
    assert (text.title, text.paragraphs) == (draft.title, draft.paragraphs)


@given(
    st.lists(
        st.tuples(st.text('ab ,"*_\u2028', min_size=1, max_size=4), st.sampled_from(" ibx")),
        max_size=5,
    )
)
def test_italics_that_stars_cannot_mark_survive_markdown(runs):
    draft = new_draft("T", "direct")
    retype(draft, paragraph(" ", [("So", " "), *runs, ("on.", " ")]))
    assert letters(by_way_of(draft, "md")) == letters(draft)


@pytest.mark.skipif(not TALES.exists(), reason="needs the open stories")
@pytest.mark.parametrize("name", ["aesop", "fairytales"])
def test_real_tales_come_back_the_same_by_way_of_word(name):
    for line in (TALES / f"{name}.jsonl").read_text("utf-8").splitlines()[::60]:
        tale = json.loads(line)
        told = tale.get("sentences") or tale["story"].splitlines()
        paragraphs = [" ".join(told[at : at + 4]).strip() for at in range(0, len(told), 4)]
        text = "\n\n".join([tale["title"], *paragraphs]) + "\n"
        draft = imported_draft(Upload("tale.txt", text.encode()), tale["title"])
        assert Export(by_way_of(draft, "docx")).as_text() == text


def test_markdown_keeps_its_emphasis_and_breaks_and_the_rest_stays_text():
    text = (CASES / "markdown.txt").read_text("utf-8").strip()
    draft = imported_draft(Upload("Home.md", f'{text}\n\n- [a](b) `c` <u>\n"Hi."\n"Go."'.encode()))
    assert Export(draft).as_markdown().startswith(f"# Home\n\n{text}\n")
    assert draft.paragraphs[3:] == ["- [a](b) `c` <u>", '"Hi."', '"Go."']


@pytest.mark.parametrize(
    ("content", "title", "paragraphs"),
    [
        (
            b"\xef\xbb\xbfThe Ferry\r\n\r\n\r\nIt sank.\r\n***\r\nWe swam.\r\n",
            "The Ferry",
            ["It sank.", "* * *", "We swam."],
        ),
        (
            b"Chapter One\nIt sank without a sound in the\nnight.\n",
            "Story",
            ["Chapter One", "It sank without a sound in the night."],
        ),
    ],
)
def test_plain_text_as_people_save_it(content, title, paragraphs):
    draft = imported_draft(Upload("Story.TXT", content))
    assert (draft.title, draft.paragraphs) == (title, paragraphs)


@pytest.mark.parametrize("line", ["#", "---", "***"])
def test_a_scene_break_in_markdown_needs_no_empty_lines(line):
    draft = imported_draft(Upload("a.md", f"Title\n=====\n\nIt sank.\n{line}\nWe swam.".encode()))
    assert (draft.title, draft.paragraphs) == ("Title", ["It sank.", "* * *", "We swam."])


def test_lines_are_not_joined_in_a_file_that_was_never_wrapped():
    content = b"It rained. " * 30 + b"\n\nRoses are red,\nthe river is grey."
    draft = imported_draft(Upload("a.txt", content))
    assert draft.paragraphs[1:] == ["Roses are red,", "the river is grey."]


def test_a_word_file_keeps_styled_italics_tracked_insertions_and_tables():
    document = docx.Document()
    first = document.add_paragraph("She was ")
    first.add_run("very", "Emphasis")
    inserted = first.add_run(" late.")._r
    tracked = inserted.makeelement(inserted.tag.replace("}r", "}ins"))
    inserted.addprevious(tracked)
    tracked.append(inserted)
    field = first.add_run(" See above.")._r
    wrapper = field.makeelement(field.tag.replace("}r", "}fldSimple"))
    field.addprevious(wrapper)
    wrapper.append(field)
    document.add_table(1, 1).cell(0, 0).text = "A letter."
    document.save(file := io.BytesIO())
    draft = imported_draft(Upload("Late.docx", file.getvalue()))
    assert Export(draft).as_markdown() == "# Late\n\nShe was *very* late. See above.\n\nA letter.\n"


def bomb():
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", " " * 21_000_000)
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.docx", lambda: b"plain", "is no Word document"),
        ("a.docx", bomb, "far too long"),
        ("a.pdf", lambda: b"%PDF-1.7", "is a PDF. A story can be read from"),
        ("a.txt", lambda: "café".encode("cp1252"), "not UTF-8"),
        ("a.md", lambda: b" \n\n", "is empty"),
        ("a.txt", lambda: b"Word. " * 50_000, "Shorten it to 250,000"),
    ],
)
def test_a_file_that_cannot_be_read_is_explained(name, content, message):
    with pytest.raises(PlanWriteError, match=message):
        imported_draft(Upload(name, content()))


@pytest.mark.parametrize("extension", ["txt", "md", "html"])
def test_the_plan_and_the_authors_are_options(desk, extension):
    desk.start(storyline="dog, tarantula")
    desk.ask("turn")
    clean, full = (FORMATS[extension](Export(desk.draft, *[more] * 2)) for more in (False, True))
    assert [("tarantula" in text, "recorder" in text) for text in (clean, full)] == [
        (False, False),
        (True, True),
    ]
    assert extension == "html" or re.search("⟦The dog came 1.⟧", full)


def test_the_commands(tmp_path, home, capsys):
    (source := tmp_path / "ferry.md").write_text("It *sank*.\n", "utf-8")
    assert main(["draft", "import", str(source), "--title", "Ferry", "--json"]) == 0
    draft_id = json.loads(capsys.readouterr().out)["id"]
    assert main(["draft", "list", "--json"]) == 0
    assert [(row["id"], row["words"]) for row in json.loads(capsys.readouterr().out)] == [
        (draft_id, 2)
    ]
    export = ["draft", "export", draft_id, "--out", str(source)]
    assert (main(export), source.read_text("utf-8")) == (1, "It *sank*.\n")
    assert (main([*export, "--replace"]), source.read_text("utf-8")) == (
        0,
        "# Ferry\n\nIt *sank*.\n",
    )
    guests.admit(Database(home / "planwrite.db"), ["Sam"])
    assert (main(["draft", "list", "--guest", "Sam", "--json"]), capsys.readouterr().out) == (
        0,
        "[]\n",
    )
