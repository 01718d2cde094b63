"""A real database and worker, with a stand-in model whose timing a test controls."""

from itertools import count, islice

from planwrite.drafts import library
from planwrite.drafts.actions import Control, Edit, Generate, OnField, TypeText, act
from planwrite.drafts.editor_view import earlier_offers, view
from planwrite.drafts.importing import pasted_draft
from planwrite.drafts.manuscript import layout
from planwrite.drafts.page_text import Offsets, Paragraph, Rewrite, Selection, for_page
from planwrite.drafts.starting import new_draft
from planwrite.generation.loaded_models import ModelSlot
from planwrite.generation.worker import Worker
from planwrite.story import Proposal
from planwrite.text.styled import Styled


class RecordingWriter:
    name = "recorder"
    device = "cpu"
    concurrency = 1

    def __init__(self):
        self.asked = []
        self.meanwhile = lambda progress: None
        self.answers, self.ends_early = [], True
        self._numbers = count(1)

    def plan(self, place, count, sampling, progress):
        self.asked.append(("plan", place))
        return [Proposal(f"word{n}", f"idea {n}") for n in islice(self._numbers, count)]

    def write(self, place, count, sampling, progress):
        self.asked.append(("write", place))
        interruption, self.meanwhile = self.meanwhile, lambda progress: None
        interruption(progress)
        return [
            Proposal(f"The {place.keyword or 'thing'} came {n}.")
            for n in islice(self._numbers, count)
        ]

    def compose(self, request, count, sampling, progress):
        """Gives the `answers` that a test has set, and then sentences of five words."""
        self.asked.append((request.kind, request))
        interruption, self.meanwhile = self.meanwhile, lambda progress: None
        interruption(progress)
        if self.answers:
            return [self.answers.pop(0)]
        if request.may_end_with and self.ends_early:
            return [""]
        return [f" Then it rained {n} times." for n in islice(self._numbers, count)]


def _paragraphs(text):
    return [Paragraph(**paragraph) for paragraph in for_page(text)]


class Desk:
    def __init__(self, database):
        self.database = database
        self.writer = RecordingWriter()
        self.worker = Worker(database, ModelSlot(lambda name, report: self.writer))
        self.id = ""

    def start(self, title="A Walk", schema=None, **options):
        self.id = library.add(self.database, new_draft(title, schema, seed=1, **options))

    def written(self, storyline="dog, park, rain, home"):
        self.start(storyline=storyline)
        self.ask("finish")

    def act(self, action, request_id=""):
        act(self.database, self.id, action, request_id)

    def control(self, kind):
        self.act(Control(kind))

    def ask(self, request, at=None):
        self.act(Generate(request, "" if at is None else self.sentences[at]["id"]))
        self.work()

    def work(self):
        while self.worker.run_step():
            pass

    def type(self, at, text, burst="", seen=None):
        """Over a sentence, in the text that the page has: by default, the saved one."""
        slot = layout(self.draft.beats)[at]
        self.edit(slot.start, slot.end, text, burst, seen)

    def edit(self, start, end, text, burst="", seen=None):
        old = seen or self.draft.manuscript
        typed = text if isinstance(text, Styled) else Styled(text)
        new, before = old[:start] + typed + old[end:], _paragraphs(old)
        cursor = Offsets(new.text).for_page(start + len(typed))
        self.act(Edit(Rewrite(before, 0, len(before), _paragraphs(new), cursor), burst))

    def press(self, keys, at=None):
        """A key at a time, saved after each. By default at the end of the text."""
        at = len(self.text.rstrip(" ")) if at is None else at
        for offset, key in enumerate(keys, at):
            self.edit(offset, offset, key, "typing")

    def select(self, text):
        start, offsets = self.text.index(text), Offsets(self.text)
        span = map(offsets.for_page, (start, start + len(text)))
        return Selection(self.view["draft"]["token"], *span)

    def ask_at(self, request, text, instruction=""):
        """With that text selected, and so with the cursor after it."""
        self.act(Generate(request, selection=self.select(text), instruction=instruction))
        self.work()

    def paste(self, story, plan="none"):
        self.id = library.add(self.database, pasted_draft("A Walk", story, plan))

    def type_cue(self, at, text):
        self.act(TypeText(self.beats[at]["id"], text, self.beats[at]["cue"]))

    def lock(self, at):
        self.act(OnField("lock", self.sentences[at]["id"]))

    def column(self, name):
        return [sentence.get(name, False) for sentence in self.sentences]

    def offered(self, at):
        target = self.sentences[at]["id"]
        return [
            offer["text"] for offer in self.view["draft"]["offers"] if offer["target"] == target
        ]

    def earlier(self, at):
        return earlier_offers(self.database, self.id, self.sentences[at]["id"])

    @property
    def draft(self):
        return library.load(self.database, self.id)

    @property
    def text(self):
        return self.draft.manuscript.text

    @property
    def marks(self):
        return [mark and self.text[slice(*mark)] for mark in self.column("mark")]

    @property
    def view(self):
        return view(self.database, self.id)

    @property
    def beats(self):
        return self.view["draft"]["beats"]

    @property
    def cues(self):
        return [beat["cue"] for beat in self.beats]

    @property
    def sentences(self):
        return [sentence for beat in self.beats for sentence in beat["sentences"]]

    @property
    def texts(self):
        return [sentence.text for _, sentence in self.draft.slots]

    @property
    def last_place(self):
        return self.writer.asked[-1][1]
