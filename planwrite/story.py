"""Stories, plans, and what a model must do to take part in writing them.

Drafts are stored as the fields of `Beat`, `Sentence`, `Version` and `Style`. A new field needs a
default; any other change to them needs a migration.
"""

import secrets
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, Protocol, runtime_checkable

Schema = Literal["static", "dynamic", "outline", "direct"]
Author = Literal["person", "model", "edited"]
CueSource = Literal["person", "model", "sentence"]


@dataclass(frozen=True)
class SchemaTraits:
    """All that differs between schemas."""

    label: str
    """What a writer's pages call it."""
    caption: str
    plan: Literal["storyline", "outline"] | None
    plans_turn_by_turn: bool = False
    """Each cue is planned just before its sentence, from the story so far."""

    @property
    def has_keywords(self) -> bool:
        return self.plan == "storyline"

    @property
    def has_scenes(self) -> bool:
        """Each cue is told in several sentences, which make a paragraph."""
        return self.plan == "outline"


SCHEMAS: dict[Schema, SchemaTraits] = {
    "static": SchemaTraits("Keywords", "Plan a word for every sentence, then write", "storyline"),
    "dynamic": SchemaTraits(
        "Turn by turn", "One word, one sentence, turn by turn", "storyline", True
    ),
    "outline": SchemaTraits("Outline", "Sketch the plot, then tell it at length", "outline"),
    "direct": SchemaTraits("No plan", "No plan at all", None),
}

DEFAULT_CREATIVITY = 0.5


@dataclass(frozen=True)
class Style:
    """What the writer asks of the whole story."""

    tone: str = ""
    """A tone or a genre."""
    characters: tuple[str, ...] = ()
    """Each a name, perhaps with a few words about the character."""
    avoid: tuple[str, ...] = ()
    """Words and phrases that the model must not use, in any inflection."""
    premise: str = ""
    notes: str = ""
    """What is true in the story, in the writer's own words."""
    point_of_view: str = ""
    tense: str = ""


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
    imagined: tuple[str, ...] = ()
    """Of a text that is on offer: as `Proposal.imagined`."""
    suggestion: str = ""
    """The id of the suggestion that it came from, in the draft's log."""


@dataclass
class Sentence:
    version: Version = Version()
    locked: bool = False
    moved: bool = False
    id: str = field(default_factory=_new_id)
    lead: str = " "
    """The white space before it. Each "\\n" begins a paragraph."""
    looks: str = ""
    """Of its lead and then its text, as in `Styled`."""
    summary: str = ""
    """The writer's own summary of the scene that it is in."""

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
    words: int = 0
    """The length that the writer wants for this part, if any."""
    suggestion: str = ""
    """As `Version.suggestion`, for the cue."""
    moved_from: str | None = None
    """Of one that was moved: the id of the beat that it followed, or "" if it was first."""

    @staticmethod
    def of(cue: str, texts: Iterable[str]) -> "Beat":
        return Beat(cue, sentences=[Sentence(Version(text)) for text in texts])

    @property
    def texts(self) -> tuple[str, ...]:
        """Of its sentences. "" is not yet written."""
        return tuple(sentence.text for sentence in self.sentences)

    @property
    def is_cue_protected(self) -> bool:
        typed = self.cue_source == "person"
        return bool(self.cue) and (typed or any(s.locked for s in self.sentences))


@dataclass(frozen=True)
class Story:
    """A finished story. `storyline` and `outline` are empty where the schema has none."""

    title: str
    system: str
    schema: Schema
    model: str
    seed: int
    storyline: list[str]
    outline: list[str]
    sentences: list[str]
    creativity: float
    tone: str = ""
    characters: list[str] = field(default_factory=list)
    avoid: list[str] = field(default_factory=list)
    missed: list[int] = field(default_factory=list)
    """The indexes of the sentences without their keyword, where that could not be enforced."""
    # These three record what was turned off to measure a checkpoint (`papers/ablations.py`).
    constrained: bool = True
    no_repeats: bool = True
    true_outline: int = 0
    paragraphs: list[str] = field(default_factory=list)
    words: int = 0
    """The length that was asked for, if any."""

    @property
    def text(self) -> str:
        return " ".join(self.sentences)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class Proposal:
    """A model's answer: a keyword, a sentence of an outline, or a sentence of the story."""

    text: str
    idea: str = ""
    """For a keyword: the event that the planner had in mind."""
    imagined: tuple[str, ...] = ()
    """The whole story or outline that it was taken from, so that the next step can go on in it."""


@dataclass(frozen=True)
class Place:
    """A story in progress, and the spot in it that is to be planned or written."""

    title: str
    schema: Schema
    beats: Sequence[Beat]
    beat: int
    """The index of the spot's beat."""
    sentence: int = 0
    """The index of the spot's sentence in that beat."""
    already_seen: tuple[str, ...] = ()
    """The texts that the writer has had for this spot, and does not want again."""
    style: Style = Style()
    imagined: tuple[str, ...] = ()
    """What the model's last answer had in mind. The story may have changed since."""

    @property
    def traits(self) -> SchemaTraits:
        return SCHEMAS[self.schema]

    @property
    def plan(self) -> list[str]:
        return [beat.cue for beat in self.beats]

    @property
    def cue(self) -> str:
        return self.beats[self.beat].cue

    @property
    def keyword(self) -> str:
        return self.cue if self.traits.has_keywords else ""

    @property
    def before(self) -> list[str]:
        return self.texts[: self.position]

    @property
    def after(self) -> list[str]:
        return self.texts[self.position + 1 :]

    @property
    def contents(self) -> Hashable:
        """Equal for two places that a model cannot tell apart."""
        told = tuple((beat.cue, beat.texts) for beat in self.beats)
        settings = self.title, self.schema, self.style
        return settings, told, self.position, self.already_seen, self.imagined

    @property
    def texts(self) -> list[str]:
        return [text for beat in self.beats for text in beat.texts]

    @property
    def position(self) -> int:
        return sum(len(beat.sentences) for beat in self.beats[: self.beat]) + self.sentence


@dataclass(frozen=True)
class ProseRequest:
    """Work on running prose, with as much of the story as bears on it."""

    kind: Literal["complete", "continue", "revise", "summarise"]
    title: str
    style: Style = Style()
    summaries: tuple[str, ...] = ()
    """Of scenes before `earlier`, in order."""
    earlier: str = ""
    """The text before `lead_in`. In all of these texts, "\\n" parts the paragraphs."""
    reminders: tuple[str, ...] = ()
    """Notes, summaries and sentences from further back that bear on this place."""
    lead_in: str = ""
    """The text that the answer goes on from."""
    passage: str = ""
    """The text to revise or summarise."""
    after: str = ""
    part: str = ""
    """What the outline says happens here."""
    next_part: str = ""
    keyword: str = ""
    """A word that the answer should have."""
    instruction: str = ""
    words: int = 0
    """The length of the whole paragraph or scene that is being written. 0 asks for a sentence."""
    words_left: int = 0
    ends_story: bool = False
    may_end_with: Literal["", "paragraph", "scene"] = ""
    """The model may answer "" to say that this has come to its end."""
    stays_in_paragraph: bool = False
    already_seen: tuple[str, ...] = ()


@dataclass(frozen=True)
class Sampling:
    seed: int
    creativity: float = DEFAULT_CREATIVITY


Progress = Callable[[str], None]
"""Called often with the text so far. It may raise to stop the work."""


class Planner(Protocol):
    def plan(
        self, place: Place, count: int, sampling: Sampling, progress: Progress
    ) -> list[Proposal]:
        """One to `count` different cues for the place, best first."""


class Writer(Protocol):
    def write(
        self, place: Place, count: int, sampling: Sampling, progress: Progress
    ) -> list[Proposal]:
        """One to `count` different sentences for the place, best first.

        Each has its keyword, unless the model does not know it or could not be made to use it.
        """


@runtime_checkable
class Composer(Protocol):
    def compose(
        self, request: ProseRequest, count: int, sampling: Sampling, progress: Progress
    ) -> list[str]:
        """One to `count` different answers, best first.

        One that goes on from the lead-in begins with any white space that it needs, and ends
        where a sentence does.
        """


@runtime_checkable
class Judge(Protocol):
    def sense(self, title: str, sentences: Sequence[str]) -> float:
        """Higher for a story that makes more sense."""


@runtime_checkable
class PairJudge(Protocol):
    def leanings(
        self, title: str, stories: tuple[str, str], questions: Sequence[str], progress: Progress
    ) -> list[float | None]:
        """For each question: above 0 for the first story, below 0 for the second, or no answer."""


@runtime_checkable
class Reader(Protocol):
    def reading(self, title: str, before: Sequence[str], told: Sequence[str]) -> Sequence[float]:
        """What a critic can learn from: the model's state, and last the shipped critic's score."""


class CoWriter(Planner, Writer, Protocol):
    @property
    def name(self) -> str: ...

    @property
    def device(self) -> str: ...

    @property
    def concurrency(self) -> int:
        """How many stories it is worth writing at once."""
