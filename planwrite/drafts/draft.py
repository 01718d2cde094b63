"""A draft: a title, and beats that each pair a cue with its sentences.

The sentences, with the white space before each, also make up one running text (`manuscript.py`).

It is stored as its fields. A new field needs a default; any other change needs a migration.
"""

from dataclasses import dataclass
from typing import Any

from pydantic import TypeAdapter

from planwrite.backends.registry import describe
from planwrite.drafts.manuscript import fair_copy, styled, without_blanks
from planwrite.errors import PlanWriteError
from planwrite.story import (
    DEFAULT_CREATIVITY,
    SCHEMAS,
    Author,
    Beat,
    Schema,
    SchemaTraits,
    Sentence,
    Story,
    Style,
    Version,
)
from planwrite.text.forms import find_keyword
from planwrite.text.limits import MAX_SENTENCES
from planwrite.text.prose import word_count
from planwrite.text.styled import Styled, as_plain_text

TITLE = "title"
NOTES = ("premise", "characters", "notes")
SUMMARY = "summary"
"""With a sentence's id after it, this names the summary of that sentence's scene."""
_OWN_VOICE_WORDS = 60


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
    imagined: tuple[str, ...] = ()
    """The story or outline that the model has in mind, including what it has not yet shown."""
    words: int = 0
    """The length that the writer wants, if any."""
    ending: str = ""
    """The white space after the last sentence."""
    ending_looks: str = ""

    def __post_init__(self) -> None:
        first = self.beats[0].sentences[0]
        if not first.lead.startswith("\n"):
            first.lead = "\n"

    @staticmethod
    def from_document(document: dict[str, Any]) -> "Draft":
        return _CODEC.validate_python(document)

    def to_document(self) -> dict[str, Any]:
        return dict(_CODEC.dump_python(self))

    @property
    def traits(self) -> SchemaTraits:
        return SCHEMAS[self.schema]

    @property
    def slots(self) -> list[tuple[Beat, Sentence]]:
        return [(beat, sentence) for beat in self.beats for sentence in beat.sentences]

    @property
    def is_written(self) -> bool:
        return all(sentence.text for _, sentence in self.slots)

    @property
    def is_long(self) -> bool:
        """Too long for a model to have all of it in view."""
        return sum(len(beat.sentences) for beat in self.beats) > MAX_SENTENCES

    @property
    def is_manuscript(self) -> bool:
        """Whether the model should write running prose in its voice, and not plain sentences."""
        if self.is_long or self.words or any(beat.words for beat in self.beats):
            return True
        return sum(word_count(s.text) for _, s in self.slots if s.is_typed) >= _OWN_VOICE_WORDS

    @property
    def search_text(self) -> str:
        cues = (beat.cue for beat in self.beats)
        texts = (sentence.text for _, sentence in self.slots)
        return " ".join(filter(None, [self.title, self.style.premise, *cues, *texts]))

    @property
    def manuscript(self) -> Styled:
        pieces = [styled(sentence) for _, sentence in self.slots]
        return Styled.join([*pieces, Styled(self.ending, self.ending_looks)])

    @property
    def clean_text(self) -> Styled:
        return without_blanks(self.beats) + Styled(self.ending, self.ending_looks)

    @property
    def paragraphs(self) -> list[str]:
        """As plain text."""
        return [as_plain_text(kind, content) for kind, content in fair_copy(self.clean_text)]

    def has(self, target: str) -> bool:
        own = target.removeprefix(SUMMARY)
        return target in (TITLE, *NOTES) or any(own in (beat.id, s.id) for beat, s in self.slots)

    def locate(self, target: str) -> tuple[Beat, Sentence]:
        """A sentence and its beat, by the id of either. A beat's id gives its first sentence."""
        for beat, sentence in self.slots:
            if target in (beat.id, sentence.id):
                return beat, sentence
        raise PlanWriteError("That part of the story has been deleted. Undo brings it back.")

    def version_of(self, target: str) -> Version:
        """What a field holds: the title, a note, a summary, a beat's cue or a sentence."""
        if target == TITLE:
            return Version(self.title)
        if target == "characters":
            return Version("\n".join(self.style.characters))
        if target in NOTES:
            return Version(getattr(self.style, target))
        if target.startswith(SUMMARY):
            return Version(self.locate(target.removeprefix(SUMMARY))[1].summary)
        beat, sentence = self.locate(target)
        if target == sentence.id:
            return sentence.version
        author: Author = "person" if beat.cue_source == "person" else "model"
        return Version(beat.cue, author, idea=beat.idea, suggestion=beat.suggestion)

    def is_stale(self, beat: Beat, sentence: Sentence) -> bool:
        """Whether the plan has changed under this sentence."""
        if not sentence.text:
            return False
        written_for = sentence.version.written_for
        # Describing a scene that is already there does not change the plan.
        fits = beat.cue in ("", written_for) or (
            find_keyword(beat.cue, sentence.text) if self.traits.has_keywords else not written_for
        )
        return sentence.moved or not fits

    def has_missed(self, beat: Beat, sentence: Sentence) -> bool:
        version = sentence.version
        is_for_it = version.missed and version.written_for == beat.cue
        return is_for_it and not find_keyword(beat.cue, version.text)

    def to_story(self, model: str) -> Story:
        cues = [beat.cue for beat in self.beats]
        return Story(
            title=self.title,
            system=(model and describe(model).system) or self.schema,
            schema=self.schema,
            model=model,
            seed=self.seed,
            storyline=cues if self.traits.has_keywords else [],
            outline=cues if self.traits.has_scenes else [],
            sentences=[sentence.text for _, sentence in self.slots],
            creativity=self.creativity,
            tone=self.style.tone,
            characters=list(self.style.characters),
            avoid=list(self.style.avoid),
            missed=[index for index, slot in enumerate(self.slots) if self.has_missed(*slot)],
            paragraphs=self.paragraphs,
            words=self.words,
        )


_CODEC = TypeAdapter(Draft)
