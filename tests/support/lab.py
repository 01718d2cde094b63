"""A launched study on a real database, and raters who visit it."""

import io
import secrets
from zipfile import ZipFile

from planwrite.store.studies import StoryRecord
from planwrite.study import setup
from planwrite.study.design import new_design
from planwrite.study.exports import exported
from planwrite.study.rating import Visit, visit
from planwrite.study.records import read_records
from planwrite.study.results import Results
from planwrite.study.sources import Batch
from planwrite.study.stored_study import load_study

SYSTEMS = {"zebrafish": "Ana", "quagga": "Ben"}


def story(hero, number):
    return f"{hero} {number} found a box. It was shut. The key was lost. {hero} left {number}."


def batches(titles, systems=SYSTEMS):
    return [
        Batch([StoryRecord(name, f"Box {n}", story(hero, n), "made up") for n in range(titles)])
        for name, hero in systems.items()
    ]


class Lab:
    def __init__(self, database, titles=1, stories=None, name="Boxes", **design):
        self.database = database
        self.id = setup.create(database, name, new_design(**design), stories or batches(titles))
        setup.launch(database, self.id, despite_warnings=bool(stories))
        self.link = load_study(database, self.id).link

    def arrive(self, **identity):
        return Rater(self, identity or {"study": self.link, "rater": secrets.token_hex(12)})

    @property
    def records(self):
        return read_records(self.database, self.id)

    @property
    def counted(self):
        return self.records.counted


class Rater:
    def __init__(self, lab, identity):
        self._lab, self._identity = lab, identity
        self.go("consent")

    def go(self, action="show", **details):
        self.screen = visit(self._lab.database, Visit(action, **self._identity, **details))
        return self.screen

    def say(self, action):
        """As the page does in the background, which leaves its screen as it is."""
        visit(self._lab.database, Visit(action, **self._identity, ticket=self.screen["ticket"]))

    def submit(self, choice="a", reason=""):
        """A graded question gets "much" better."""
        much = choice if choice == "equal" else f"much-{choice}"
        answers = tuple(much if graded else choice for graded in self.screen["graded"])
        return self.go("submit", ticket=self.screen["ticket"], answers=answers, reason=reason)

    def prefer(self, hero):
        return self.submit("a" if self.screen["stories"][0].startswith(hero) else "b")

    def rate_all(self, hero="Ana"):
        while self.screen["screen"] == "pair":
            self.prefer(hero)
        return self


def export_of(records, kind, *tables):
    return exported(Results.of(records), kind, tables).decode()


def unzipped(records):
    with ZipFile(io.BytesIO(exported(Results.of(records), "archive"))) as archive:
        return "".join(archive.read(name).decode() for name in archive.namelist())
