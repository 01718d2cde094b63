"""Studies that were begun under an earlier release."""

import pytest
from support.lab import export_of
from support.storage import RELEASED, execute, load_released

from planwrite.store.database import Database
from planwrite.study import exclusion, setup
from planwrite.study.records import read_records
from planwrite.study.stored_study import find_study

BOTH = pytest.mark.parametrize("backend", ["sqlite", "postgresql"])


def upgraded(location, *statements, release="0003"):
    load_released(location, RELEASED / f"{release}.sql")
    for statement in statements:
        execute(location, statement)
    database = Database(location)
    return database, find_study(database, "Boxes").id


def rater(number, consented="1"):
    return (
        "INSERT INTO raters (id, study_id, number, token, label, prolific_study, prolific_session, "
        f"exclusion, consented_at) SELECT {number}, study_id, {number}, 't{number}', '', '', '', "
        f"'', {consented} FROM raters WHERE id = 1"
    )


def judgment(number, rater, pair, at, counted):
    return (
        "INSERT INTO judgments (id, study_id, pair_id, rater_id, ticket, flipped, shown_at, "
        f"submitted_at, answers, counted) SELECT {number}, study_id, {pair}, {rater}, 't', "
        f"flipped, 500, {at}, answers, {counted} FROM judgments WHERE id = 1"
    )


@BOTH
@pytest.mark.parametrize("release", ["0002", "0003"])
def test_the_same_judgments_count(blank_location, release):
    database, study = upgraded(
        blank_location,
        "UPDATE judgments SET shown_at = 100, submitted_at = 130",
        "UPDATE judgments SET counted = FALSE, submitted_at = 900 WHERE pair_id = 2",
        "UPDATE judgments SET counted = FALSE WHERE id = 1",
        rater(2),
        judgment(4, rater=2, pair=1, at=120, counted="TRUE"),
        "UPDATE studies SET status = 'closed', closed_at = 600 WHERE name = 'Boxes'",
        release=release,
    )

    def counted():
        return [(j.id, j.seconds) for j in read_records(database, study).counted]

    assert counted() == [(4, 0)]
    for who in ("r001", "r002"):
        exclusion.exclude(database, study, who, "a mistake")
        exclusion.include(database, study, who)
    assert counted() == [(4, 0)]
    setup.reopen(database, study)
    assert counted() == [(4, 0), (3, 800)]
    database.close()


def test_a_judgment_counted_before_the_clock_was_put_back_still_counts(blank_location):
    closed = "UPDATE studies SET status = 'closed', closed_at = 1 WHERE name = 'Boxes'"
    database, study = upgraded(blank_location, closed)
    exclusion.exclude(database, study, "r001", "a mistake")
    exclusion.include(database, study, "r001")
    assert len(read_records(database, study).counted) == 2


def test_an_erased_rater_who_was_included_again_is_marked(blank_location):
    database, study = upgraded(blank_location, rater(2, consented="NULL"))
    marks = [summary.exclusion for summary in read_records(database, study).rater_summaries]
    assert marks == ["", "erased on request"]


@pytest.mark.parametrize("tail", ["", " with the static schema and seed 1"])
@pytest.mark.parametrize(
    ("model", "name"),
    [
        ("/home/jo/my models/run 1/", "run 1"),
        (r"C:\Users\Jo Bloggs\tuned", "tuned"),
        (r"\\nas\jo\models\tuned", "tuned"),
        ("server:/home/jo/small.gguf", "server:small.gguf"),
        ("/home/jo/hub/models--org--small/snapshots/12fd", "org/small"),
        ("org/small", "org/small"),
    ],
)
def test_an_origin_loses_its_path(blank_location, model, name, tail):
    origin = f"UPDATE study_stories SET origin = 'written by {model}{tail}' WHERE system = 'quagga'"
    text = export_of(read_records(*upgraded(blank_location, origin)), "methods")
    assert f"quagga (written by {name}{tail}) and zebrafish (made up)" in text
