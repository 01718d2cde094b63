"""A stretch of sentences to be written, in the words in which a model is asked for it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from planwrite.backends.notes import heading, with_notes
from planwrite.story import Style
from planwrite.text.phrasing import number_of

_SENTENCES_DROPPED_AT_ONCE = 5
_SENTENCES_RECALLED = 5

Telling = tuple[str, ...]
Exchange = tuple[str, str]
"""A request and its answer."""


@dataclass(frozen=True)
class Task:
    title: str
    keywords: tuple[str, ...]
    """One for each sentence of the answer, or "" where any word will do."""
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    """The written sentences that follow the stretch."""
    ends_story: bool = True
    style: Style = Style()
    hero: str = ""

    @property
    def so_far(self) -> tuple[str, ...]:
        return self.before

    def exchanges(self, told: Sequence[str], cue: str, *, goes_on: bool = False) -> list[Exchange]:
        """The last answer has the sentences told, and perhaps the label of the next.

        `cue` is the form in which a label gives its keyword.
        """
        which = {
            (False, False): "the opening",
            (False, True): "the story",
            (True, False): "what comes next",
            (True, True): "the ending",
        }[bool(self.before), self.ends_story]
        # What changes from one request to the next stands last, so that the cache stays good.
        notes = self.heading() | {
            "So far": " ".join(self.before),
            "Afterwards": " ".join(self.after),
            "Words": ", ".join(filter(None, self.keywords)),
        }
        request = with_notes(notes, f"Write {which} in {_sentences(self.keywords)}.")
        cues = [word and cue.format(word) for word in self.keywords]
        return [(request, _answer(cues, told, goes_on=goes_on))]

    def for_critic(self, told: Telling) -> str:
        story = " ".join([*self.so_far[-_SENTENCES_RECALLED:], *told, *self.after])
        return f"Title: {self.title}\n{story}"

    def shortened(self) -> Iterator["Task"]:
        """With less and less of the story's beginning. Big steps keep the cache good for longer."""
        step = _SENTENCES_DROPPED_AT_ONCE
        for first in range(step, len(self.before), step):
            yield replace(self, before=self.before[first:])
        yield replace(self, before=self.before[-1:])

    def bare(self) -> "Task":
        return replace(self, before=(), after=())

    def heading(self) -> dict[str, str]:
        notes = heading(self.title, self.style)
        return notes | {"Characters": notes["Characters"] or self.hero}


@dataclass(frozen=True)
class SceneTask(Task):
    """Each scene is a turn of one conversation, so the model sees where one part ends."""

    outline: tuple[str, ...] = ()
    earlier: tuple[Telling, ...] = ()
    """The sentences of each scene before this one, as far as they are written."""

    @property
    def so_far(self) -> tuple[str, ...]:
        return tuple(sentence for scene in self.earlier for sentence in scene)

    def exchanges(self, told: Sequence[str], cue: str, *, goes_on: bool = False) -> list[Exchange]:
        notes = self.heading() | {"Outline": " ".join(filter(None, self.outline))}
        found = []
        for part, scene in enumerate(self.earlier):
            if scene:
                answer = _answer(("",) * len(scene), scene)
                found.append((with_notes(notes, self._request(part, scene)), answer))
                notes = {}
        notes["Afterwards"] = " ".join(self.after)
        request = with_notes(notes, self._request(len(self.earlier), self.keywords))
        return [*found, (request, _answer(self.keywords, told, goes_on=goes_on))]

    def shortened(self) -> Iterator[Task]:
        for first in range(1, len(self.earlier)):
            yield replace(self, earlier=((),) * first + self.earlier[first:])

    def bare(self) -> Task:
        part = len(self.earlier)
        outline = tuple(text if at == part else "" for at, text in enumerate(self.outline))
        return replace(self, outline=outline, earlier=((),) * part, after=())

    def _request(self, part: int, sentences: Sequence[str]) -> str:
        which = f"Scene {part + 1} of {len(self.outline)}"
        return f"{which}, in {_sentences(sentences)}: {self.outline[part]}"


def _sentences(each: Sequence[str]) -> str:
    return number_of(len(each), "sentence")


def _answer(cues: Sequence[str], told: Sequence[str], *, goes_on: bool = False) -> str:
    labels = [f"{n}. {cue}".strip() for n, cue in enumerate(cues, 1)]
    lines = [f"{label} {text}" for label, text in zip(labels, told, strict=False)]
    return "\n".join([*lines, labels[len(told)]] if goes_on else lines)
