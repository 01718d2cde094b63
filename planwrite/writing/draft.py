"""A draft: a title, and passages that each pair a cue with its sentences.

Drafts are stored as these classes' fields. A new field needs a default; any other change to
them needs a migration.
"""

import secrets
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import TypeAdapter

from planwrite.errors import PlanWriteError
from planwrite.story import DEFAULT_CREATIVITY, KEYWORD_SCHEMAS, Rules, Schema, Story, Style
from planwrite.text.forms import find_keyword
from planwrite.writing.model_traits import checkpoint_of

Author = Literal["person", "model", "edited"]
CueSource = Literal["person", "model", "sentence"]
TITLE = "title"


def _new_id() -> str:
    return secrets.token_hex(6)


@dataclass(frozen=True)
class Version:
    """A text and where it came from."""

    text: str = ""
    author: Author = "person"
    written_for: str = ""
    """The cue at the time of writing."""
    model: str = ""
    model_text: str = ""
    """What the model wrote, before any edit."""
    missed: bool = False
    """The model wrote it without the keyword."""
    idea: str = ""
    """Of a keyword: the event that the planner had in mind."""


@dataclass
class Sentence:
    version: Version = Version()
    locked: bool = False
    moved: bool = False
    id: str = field(default_factory=_new_id)

    @property
    def text(self) -> str:
        return self.version.text

    @property
    def is_typed(self) -> bool:
        return bool(self.text) and self.version.author != "model"

    @property
    def is_protected(self) -> bool:
        return self.locked or self.is_typed


@dataclass
class Beat:
    """A keyword or a sentence of the outline (the cue), with the sentences that tell it."""

    cue: str = ""
    cue_source: CueSource = "person"
    sentences: list[Sentence] = field(default_factory=lambda: [Sentence()])
    id: str = field(default_factory=_new_id)
    idea: str = ""
    """What the planner meant by the keyword. It is dropped when anything before it changes."""

    @property
    def is_cue_protected(self) -> bool:
        typed = self.cue_source == "person"
        return bool(self.cue) and (typed or any(s.locked for s in self.sentences))


@dataclass
class Draft:
    title: str
    schema: Schema
    beats: list[Beat]
    seed: int
    creativity: float = DEFAULT_CREATIVITY
    model: str = ""
    """Empty for the default model."""
    style: Style = Style()
    rules: Rules = Rules()

    @staticmethod
    def from_document(document: dict[str, Any]) -> "Draft":
        return _CODEC.validate_python(document)

    def to_document(self) -> dict[str, Any]:
        return dict(_CODEC.dump_python(self))

    @property
    def has_keywords(self) -> bool:
        return self.schema in KEYWORD_SCHEMAS

    @property
    def slots(self) -> list[tuple[Beat, Sentence]]:
        return [(beat, sentence) for beat in self.beats for sentence in beat.sentences]

    @property
    def is_written(self) -> bool:
        return all(sentence.text for _, sentence in self.slots)

    @property
    def search_text(self) -> str:
        cues = (beat.cue for beat in self.beats)
        return " ".join([self.title, *cues, *(sentence.text for _, sentence in self.slots)])

    def has(self, target: str) -> bool:
        return target == TITLE or any(target in (beat.id, s.id) for beat, s in self.slots)

    def locate(self, target: str) -> tuple[Beat, Sentence]:
        """A sentence and its beat, by the id of either. A beat's id gives its first sentence."""
        for beat, sentence in self.slots:
            if target in (beat.id, sentence.id):
                return beat, sentence
        raise PlanWriteError("That part of the story has been deleted. Undo brings it back.")

    def version_of(self, target: str) -> Version:
        """What a field holds: the title, a beat's cue or a sentence."""
        if target == TITLE:
            return Version(self.title)
        beat, sentence = self.locate(target)
        if target == sentence.id:
            return sentence.version
        author: Author = "person" if beat.cue_source == "person" else "model"
        return Version(beat.cue, author, idea=beat.idea)

    def is_stale(self, beat: Beat, sentence: Sentence) -> bool:
        """Whether the plan has changed under this sentence."""
        if not sentence.text:
            return False
        fits = beat.cue in ("", sentence.version.written_for) or (
            self.has_keywords and find_keyword(beat.cue, sentence.text)
        )
        return sentence.moved or not fits

    def has_missed(self, beat: Beat, sentence: Sentence) -> bool:
        version = sentence.version
        lacks = version.written_for == beat.cue and not find_keyword(beat.cue, version.text)
        return version.missed and version.author == "model" and lacks

    def to_story(self, model: str) -> Story:
        cues = [beat.cue for beat in self.beats]
        checkpoint = checkpoint_of(model) if model else None
        return Story(
            title=self.title,
            system=(checkpoint.system if checkpoint else self.schema)
            + (f" ({share}% true outline)" if (share := self.rules.true_outline) else ""),
            schema=self.schema,
            model=model,
            seed=self.seed,
            storyline=cues if self.has_keywords else [],
            outline=cues if self.schema == "outline" else [],
            sentences=[sentence.text for _, sentence in self.slots],
            creativity=self.creativity,
            tone=self.style.tone,
            characters=list(self.style.characters),
            avoid=list(self.style.avoid),
            missed=[index for index, slot in enumerate(self.slots) if self.has_missed(*slot)],
            constrained=self.rules.constrained,
            no_repeats=self.rules.no_repeats,
            true_outline=self.rules.true_outline,
        )


_CODEC = TypeAdapter(Draft)
