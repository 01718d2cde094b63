"""The page on which a study is prepared, used faster than it can run."""

import secrets
import sqlite3
from contextlib import closing, contextmanager

import pytest
from playwright.sync_api import expect
from support.lab import batches
from support.select_box import pick

from planwrite.store.database import Database
from planwrite.study import setup
from planwrite.study.design import Design, new_design
from planwrite.study.records import read_records
from planwrite.study.stored_study import load_study


class StudyPage:
    def __init__(self, server, page, database):
        self.server, self.page, self.database = server, page, database

    def create(self, made, **design):
        self.id = setup.create(self.database, secrets.token_hex(4), new_design(**design), made)
        self.open(self.page)

    def open(self, page):
        page.goto(f"{self.server.url}/studies?key={self.server.key}&study={self.id}")
        expect(page.get_by_text("Delete this study")).to_be_visible()
        page.get_by_text("Questions, consent and instructions").click()

    @contextmanager
    def slow(self):
        """No run can save until the block ends, so each action cuts short the run before it."""
        with closing(sqlite3.connect(self.server.home / "planwrite.db", timeout=15)) as other:
            other.execute("BEGIN IMMEDIATE")
            yield
            self.page.wait_for_timeout(200)

    def type(self, label, text, page=None):
        field = (page or self.page).get_by_label(label, exact=True)
        expect(field).to_have_count(1)  # During a rerun, the old field is still there too.
        field.fill(text)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def shows(self, text):
        expect(self.page.get_by_text(text).first).to_be_visible()

    @property
    def design(self):
        return Design.from_document(load_study(self.database, self.id).design)

    @property
    def status(self):
        return load_study(self.database, self.id).status

    @property
    def questions(self):
        return {aspect.name: aspect.question for aspect in self.design.aspects}


@pytest.fixture
def study(server, page):
    with closing(Database(server.home / "planwrite.db")) as database:
        yield StudyPage(server, page, database)


def test_every_edit_is_kept_however_slow_the_run(study, page):
    study.create(batches(300))
    with study.slow():
        study.type("Question 1", "First?")
        study.type("Question 3", "Third?")
        study.type("Aspect 3", "Fun")
        study.button("Drop").nth(1).click()
    expect(study.button("Drop")).to_have_count(3)
    with study.slow():
        study.type("Question 3", "Last?")
        study.button("Add a question").click()
    expect(study.button("Drop")).to_have_count(4)
    expect(page.get_by_label("Question 1", exact=True)).to_have_value("First?")
    with study.slow():
        study.type("Question 4", "Added?")
        study.type("Consent", "Agree?")
        study.type("Judgments a pair", "7")
        study.button("Launch").click()
    study.shows("Open: 0 of 2,100 judgments")
    assert study.design.consent == "Agree?"
    assert study.questions == {
        "fidelity": "First?",
        "fun": "Third?",
        "overall": "Last?",
        "aspect 4": "Added?",
    }


def test_two_tabs_keep_each_others_edits(study, page, context):
    study.create(batches(2))
    study.open(other := context.new_page())
    study.type("Question 2", "Second?")
    study.button("Drop").first.click()
    expect(study.button("Drop")).to_have_count(3)
    study.type("Question 3", "Third?", other)
    other.keyboard.press("Enter")
    expect(other.get_by_label("Question 1", exact=True)).to_have_value("Second?")
    study.button("Launch").click()
    study.shows("Open: 0 of")
    assert list(study.questions.items())[:2] == [
        ("coherence", "Second?"),
        ("interestingness", "Third?"),
    ]


def test_a_question_can_be_added_after_another_was_dropped(study):
    study.create(batches(2))
    for name, rows in [("Add a question", 5), ("Drop", 4), ("Add a question", 5)]:
        study.button(name).first.click()
        expect(study.button("Drop")).to_have_count(rows)
    assert list(study.questions)[-2:] == ["aspect 5", "aspect 6"]


def test_an_invalid_field_stops_the_launch(study, page):
    study.create(batches(2))
    for label, wrong, right in [
        ("Judgments a pair", "500", "4"),
        ("Pairs a rater", "", "1"),
        ("Hourly rate", "-3", "9.5"),
        ("Question 1", " ", "First?"),
    ]:
        study.type(label, wrong)
        study.button("Launch").click()
        study.shows("Not launched")
        assert study.status == "preparing"
        study.type(label, right)
        page.keyboard.press("Enter")
        expect(page.get_by_text("Not launched")).to_have_count(0)
    study.button("Launch").click()
    study.shows("Open: 0 of 8 judgments")


def test_systems_are_mapped_generated_for_the_titles_in_use_and_removed_on_request(study, page):
    study.create([])
    rows = "cue,tale\n" + "".join(f"Box {n},It was shut.\n" for n in range(9))
    file = {"name": "odd.csv", "mimeType": "text/csv", "buffer": rows.encode()}
    page.locator("input[type=file]").first.set_input_files(file)
    for role, header in {"Title": "cue", "Story": "tale"}.items():
        pick(page, role, header)
    study.button("Add these stories").click()
    study.shows("odd: 9 stories")
    page.get_by_role("tab", name="Generate").click()
    study.type("Model", "./no-such-model")
    study.type("Titles to use", "3")
    study.button("Write these stories").click()
    study.shows("static: 3 stories")
    page.get_by_role("button", name="Remove").nth(1).click()
    study.shows("cannot be undone")
    assert len(read_records(study.database, study.id).stories) == 12
    study.button("Remove them for good").dblclick()
    expect(page.get_by_text("static: 3 stories")).to_have_count(0)
    assert {story.system for story in read_records(study.database, study.id).stories} == {"odd"}
