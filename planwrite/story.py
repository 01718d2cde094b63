"""Stories, plans, and what a model must do to take part in writing them."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, Protocol, get_args

Schema = Literal["static", "dynamic", "outline", "direct"]
SCHEMAS: tuple[Schema, ...] = get_args(Schema)
KEYWORD_SCHEMAS: tuple[Schema, ...] = ("static", "dynamic")
SCHEMA_CAPTIONS: dict[Schema, str] = {
    "static": "Plan a word for every sentence, then write",
    "dynamic": "One word, one sentence, turn by turn",
    "outline": "Sketch the plot, then tell it at length",
    "direct": "No plan at all",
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


@dataclass(frozen=True)
class Rules:
    """What a checkpoint's decoding enforces. They are turned off to measure as the paper did."""

    constrained: bool = True
    """Each sentence has its keyword, is whole, and echoes no other."""
    no_repeats: bool = True
    """No word is planned twice."""
    true_outline: int = 0
    """The percentage of a human story's outline that is given, for the model to complete."""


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
    constrained: bool = True
    no_repeats: bool = True
    true_outline: int = 0

    @property
    def text(self) -> str:
        return " ".join(self.sentences)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class Cue:
    """A keyword or a sentence of an outline, as a planner proposes it."""

    text: str
    idea: str = ""
    """For a keyword: the event that the planner had in mind, in a few words."""


@dataclass(frozen=True)
class Passage:
    """One item of a plan (its cue) and the sentences that tell it. "" is not yet written."""

    cue: str
    sentences: tuple[str, ...]
    idea: str = ""


@dataclass(frozen=True)
class Place:
    """A story in progress, and the spot in it that is to be planned or written."""

    title: str
    schema: Schema
    passages: tuple[Passage, ...]
    passage: int
    sentence: int = 0
    already_seen: tuple[str, ...] = ()
    style: Style = Style()

    @property
    def cue(self) -> str:
        return self.passages[self.passage].cue

    @property
    def idea(self) -> str:
        return self.passages[self.passage].idea

    @property
    def keyword(self) -> str:
        return self.cue if self.schema in KEYWORD_SCHEMAS else ""

    @property
    def before(self) -> list[str]:
        return self._slots[: self._slot]

    @property
    def after(self) -> list[str]:
        return self._slots[self._slot + 1 :]

    @property
    def _slots(self) -> list[str]:
        return [sentence for passage in self.passages for sentence in passage.sentences]

    @property
    def _slot(self) -> int:
        return sum(len(p.sentences) for p in self.passages[: self.passage]) + self.sentence


@dataclass(frozen=True)
class Sampling:
    seed: int
    creativity: float = DEFAULT_CREATIVITY
    rules: Rules = Rules()


Progress = Callable[[str], None]
"""Called often with the text so far. It may raise to stop the work."""


class Planner(Protocol):
    def plan(self, place: Place, count: int, sampling: Sampling, progress: Progress) -> list[Cue]:
        """One to `count` different cues for the place, best first."""


class Writer(Protocol):
    def write(self, place: Place, count: int, sampling: Sampling, progress: Progress) -> list[str]:
        """One to `count` different sentences for the place, best first.

        Each has its keyword, unless the model does not know it or could not be made to use it.
        """


class CoWriter(Planner, Writer, Protocol):
    @property
    def name(self) -> str: ...

    @property
    def device(self) -> str: ...

    @property
    def concurrency(self) -> int:
        """How many stories it is worth writing at once."""
