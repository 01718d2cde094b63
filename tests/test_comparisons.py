import json
import uuid
from html.parser import HTMLParser

import pytest
from support.lab import Lab, export_of

from planwrite import PlanWriteError, settings
from planwrite.demo import comparison_view, comparisons
from planwrite.demo.comparisons import System, open_comparison
from planwrite.demo.gallery import TITLES, exhibits
from planwrite.drafts import card as replay
from planwrite.drafts import export, library
from planwrite.server import guests
from planwrite.study.generated_stories import backlog
from planwrite.study.links import invite
from planwrite.study.records import read_records

SYSTEMS = {"Planned": System("static"), "Sketched": System("outline"), "Plain": System("direct")}
MARKUP = '<img src=x onerror="a()"> **b** {{ 7 * 7 }}'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        assert not {"src", "href"} & dict(attributes).keys()
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def compared(desk, title="A Walk", **options):
    which = desk.database, comparisons.start(desk.database, title, SYSTEMS, sentences=3, **options)
    return *which, None


def sentences(card):
    return ["".join(run["text"] for run in own) for scene in card["paragraphs"] for own in scene]


def test_changing_one_keyword_rewrites_from_there_in_a_copy(desk):
    which = compared(desk)
    desk.work()
    before = comparison_view.view(*which)["columns"]
    for _ in range(2):
        comparisons.change_plan(*which, 0, 1, "wolf")
    desk.work()
    original, changed, *others = comparison_view.view(*which)["columns"]
    assert [original, *others] == before
    assert changed["changed"] == [False, True, True]
    assert [run["text"] for run in changed["card"]["paragraphs"][0][1] if run["is_planned"]] == [
        "wolf"
    ]
    assert changed["card"]["plan"][2] == original["card"]["plan"][2]
    assert library.search(desk.database) == ([], 0)
    desk.id = comparisons.open_as_draft(*which, 1)
    assert desk.texts == sentences(changed["card"])
    assert library.search(desk.database)[1] == 1


def test_a_blind_comparison_gives_nothing_away_before_its_one_vote(desk):
    which = compared(desk, is_blind=True)
    for _ in range(3):
        desk.worker.run_step()
    assert not any(own["card"]["paragraphs"] for own in comparison_view.view(*which)["columns"])
    with pytest.raises(PlanWriteError, match="not finished"):
        comparisons.vote(*which, 0)
    desk.work()
    hidden = comparison_view.view(*which)
    for telling in (*SYSTEMS, "static", "direct", "outline", '"is_planned": true'):
        assert telling not in json.dumps(hidden)
    for peek in (
        lambda: comparison_view.as_html(*which),
        lambda: comparisons.open_as_draft(*which, 0),
        lambda: comparisons.change_plan(*which, 0, 0, "x"),
        lambda: comparisons.grow_into_study(*which[:2], "S", []),
    ):
        with pytest.raises(PlanWriteError, match="Vote first"):
            peek()
    comparisons.vote(*which, 1), comparisons.vote(*which, 2)
    shown = comparison_view.view(*which)
    assert [own["preferred"] for own in shown["columns"]] == [False, True, False]
    assert shown["columns"][1]["name"] in shown["verdict"]
    assert [" ".join(sentences(own["card"])) for own in shown["columns"]] == [
        sentences(own["card"])[0] for own in hidden["columns"]
    ]


def test_blind_comparisons_come_in_different_orders(desk):
    for _ in range(15):
        compared(desk, is_blind=True)
    recent = comparisons.recent(desk.database, None).values()
    assert len({comparison.columns[0].name for comparison in recent}) > 1


def test_a_comparison_is_its_makers(desk):
    ana, bo = guests.admit(desk.database, ["Ana", "Bo"])
    database, comparison_id, _ = compared(desk, guest_id=ana.id)
    assert list(comparisons.recent(database, ana.id)) == [comparison_id]
    for attempt in (comparison_view.view, comparisons.delete):
        with pytest.raises(PlanWriteError, match="no such comparison"):
            attempt(database, comparison_id, bo.id)
    comparisons.delete(database, comparison_id, ana.id)
    assert not desk.worker.run_step()


def test_the_stories_keep_their_letters_after_the_vote_and_a_change(desk):
    which = compared(desk, is_blind=True)
    desk.work()
    comparisons.vote(*which, 2)
    names = [own["name"] for own in comparison_view.view(*which)["columns"]]
    comparisons.change_plan(*which, names.index("Planned"), 0, "wolf")
    desk.work()
    shown = comparison_view.view(*which)
    lettered = [(own["blind_name"], own["name"]) for own in shown["columns"] if own["blind_name"]]
    assert lettered == list(zip(["Story A", "Story B", "Story C"], names, strict=True))
    assert shown["verdict"] == f"The blind vote went to Story C: {names[2]}."
    assert f"Story A: {names[0]}" in Page(comparison_view.as_html(*which)[1]).text


def test_a_repeated_request_makes_one_comparison_and_one_draft(desk):
    request_id = uuid.uuid4()
    which = compared(desk, request_id=request_id)
    assert compared(desk, request_id=request_id) == which
    assert compared(desk, "Another", request_id=request_id) != which
    desk.work()
    desk.id = comparisons.open_as_draft(*which, 0)
    assert comparisons.open_as_draft(*which, 0) == desk.id
    desk.type(0, "Mine now.")
    desk.id = comparisons.open_as_draft(*which, 0)
    desk.control("trash")
    comparisons.open_as_draft(*which, 0)
    assert library.search(desk.database)[1] == 2


def test_every_comparison_is_listed_on_some_page(desk):
    made = [compared(desk)[1] for _ in range(21)]
    assert comparisons.page_count(desk.database, None) == 2
    listed = [own for page in (0, 1) for own in comparisons.recent(desk.database, None, page)]
    assert sorted(listed) == sorted(made)


@pytest.mark.parametrize("jobs_are_gone", [False, True])
def test_a_comparison_that_a_revoked_link_stopped_says_so_and_goes_on(desk, jobs_are_gone):
    [ana] = guests.admit(desk.database, ["Ana"])
    which = compared(desk, guest_id=ana.id)
    desk.worker.run_step()
    guests.revoke(desk.database, "Ana")
    with open_comparison(*which) as stored:
        for own in stored.drafts() if jobs_are_gone else []:
            stored.transaction.jobs.stop(own.id)
    stopped = comparison_view.view(*which)
    assert "revoked" in stopped["error"]
    assert not any(own["busy"] for own in [stopped, *stopped["columns"]])
    with pytest.raises(PlanWriteError, match="not finished"):
        comparison_view.as_html(*which)
    comparisons.retry(*which)
    desk.work()
    shown = comparison_view.view(*which)
    assert (shown["written"], shown["error"]) == ([9, 9], None)


def test_a_comparison_grows_into_a_study_of_its_systems(desk):
    database, comparison_id, _ = compared(desk)
    study_id = comparisons.grow_into_study(database, comparison_id, "Grown", ["The Bus", " "])
    stories = read_records(database, study_id).stories
    assert {(s.system, s.title) for s in stories} == {
        (system, title) for system in SYSTEMS for title in ("A Walk", "The Bus")
    }
    assert backlog(database, study_id).waiting == 6


def test_a_replay_shows_who_wrote_each_word(desk):
    desk.written("dog, park")
    desk.type(1, "Never mind.")
    desk.control("undo")
    desk.type(0, "The old dog came 1.")
    first, last = (replay.frame(desk.database, desk.id, step) for step in (0, 99))
    assert (first.card.paragraphs, first.label) == ([[[], []]], "the start")
    assert (last.step, last.steps, last.label) == (2, 3, "typing")
    edited, untouched = last.card.paragraphs[0]
    assert "".join(run.text for run in edited if run.by_person).strip() == "old"
    assert [run.text for run in edited if run.is_planned] == ["dog"]
    assert not any(run.by_person for run in untouched)


def test_each_web_page_stands_alone_and_keeps_text_as_text(desk):
    desk.start(MARKUP, storyline="dog, park")
    desk.ask("finish")
    desk.type(0, MARKUP)
    which = compared(desk, MARKUP)
    desk.work()
    lab = Lab(desk.database, judgments=1)
    [invited] = invite(desk.database, lab.id, ["Quillfeather"])
    lab.arrive(rater=invited.token).rate_all()
    story = Page(export.Export(desk.draft, with_plan=True, with_authors=True).as_html())
    comparison = Page(comparison_view.as_html(*which)[1])
    report = Page(export_of(lab.records, "html"))
    assert story.text.count(MARKUP) == 3
    assert "written by a person, and the rest by recorder" in story.text
    assert all(text in comparison.text for text in (MARKUP, *SYSTEMS, "model-written"))
    assert all(text in report.text for text in ("zebrafish", "Provisional", "Methods"))
    assert "Quillfeather" not in report.text
    assert not (story.tags | comparison.tags | report.tags) & {"img", "script", "link"}


def test_the_gallery_is_the_default_models_unedited_work():
    assert {exhibit.draft.title for exhibit in exhibits()} == set(TITLES)
    for exhibit in exhibits():
        assert exhibit.model == settings.DEFAULT_MODEL
        assert all(s.text == s.version.model_text != "" for _, s in exhibit.draft.slots)
