"""A story as it is shown for reading, as it stands or at a step of its history."""

from dataclasses import dataclass, field
from itertools import groupby

from planwrite.drafts.authorship import by_person
from planwrite.drafts.draft import Draft
from planwrite.drafts.manuscript import body_of, lead_of
from planwrite.store.database import Database
from planwrite.story import Sentence
from planwrite.text.forms import find_keyword
from planwrite.text.styled import LINE_BREAK, PLAIN, SCENE_BREAK
from planwrite.text.words import content_words


@dataclass(frozen=True)
class Run:
    text: str
    is_planned: bool = False
    by_person: bool = False
    look: str = PLAIN


@dataclass(frozen=True)
class Card:
    title: str
    schema: str
    plan: list[Run]
    paragraphs: list[list[list[Run]]]
    """Of sentences, each in runs. An unwritten sentence has none."""
    kinds: list[str] = field(default_factory=list)
    """Of the paragraphs, as in `Styled`."""


def card_of(draft: Draft, *, with_plan: bool = True) -> Card:
    paragraphs, kinds = list[list[list[Run]]](), list[str]()
    for beat, sentence in draft.slots:
        opened = [kind for kind, _ in lead_of(sentence).paragraphs()]
        for kind in [kind for kind in opened[:-1] if kind == SCENE_BREAK] + opened[-1:]:
            paragraphs.append([])
            kinds.append(kind)
        paragraphs[-1].append(_runs(draft, beat.cue * with_plan, sentence))
    plan = [Run(beat.cue, True, beat.cue_source == "person") for beat in draft.beats]
    plan = plan if draft.traits.plan and with_plan else []
    return Card(draft.title, draft.schema, plan, paragraphs, kinds)


def _runs(draft: Draft, cue: str, sentence: Sentence) -> list[Run]:
    text, planned = sentence.text, [False] * len(sentence.text)
    for word in content_words(cue) if draft.traits.has_scenes else filter(None, [cue]):
        if found := find_keyword(word, text):
            planned[found.start() : found.end()] = [True] * len(found[0])
    letters = zip(text, planned, by_person(sentence.version), body_of(sentence).looks, strict=True)
    return [
        Run("".join(letter for letter, *_ in same).replace(LINE_BREAK, "\n"), *kind)
        for kind, same in groupby(letters, key=lambda letter: letter[1:])
    ]


@dataclass(frozen=True)
class Frame:
    step: int
    steps: int
    label: str
    card: Card


def frame(database: Database, draft_id: str, step: int) -> Frame:
    with database.transaction(reading=True) as transaction:
        history = transaction.drafts.history(transaction.drafts.get(draft_id))
        step = min(step, len(history) - 1)
        revision, label = history[step]
        draft = Draft.from_document(transaction.drafts.document_of(revision))
    return Frame(step, len(history), label or "the start", card_of(draft))
