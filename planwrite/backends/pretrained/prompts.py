"""Lay out a task, after an instruction and examples that suit it, to fit a model's context."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from planwrite.backends.imagining.task import Exchange, SceneTask, Task
from planwrite.backends.pretrained import examples
from planwrite.decoding.grammar import MOST_TOKENS
from planwrite.errors import PlanWriteError
from planwrite.models.interface import LanguageModel

_USUAL_SENTENCE_TOKENS = 32


@dataclass(frozen=True)
class Lesson:
    """What a model reads before its task. After changing one, train the critic again."""

    instruction: str
    examples: tuple[examples.Example, ...]
    cue: str = "[{}]"
    """How a sentence's label gives its keyword."""


FREE = Lesson(
    "You write very short, simple, realistic stories. A story is about its title. It tells one "
    "event in order, from beginning to end, and it turns out as one would expect. Each sentence is "
    "short and says one thing. There are no twists, jokes or complications. Use each word in "
    "square brackets naturally in its sentence.",
    examples.FREE_STORIES,
)
FITTED = Lesson(
    "You write very short, simple, realistic stories. A story is about its title, and tells one "
    "event in order. Each sentence must use its given word in a natural way. If a "
    "word has little to do with the story, mention it in passing. If you are told what happens "
    "afterwards, lead up to it, and do not tell it yet. There are no twists.",
    examples.FITTED_STORIES,
    '(use "{}")',
)
SCENE = Lesson(
    "You turn an outline into a story, one short scene for each part, in the past tense and in "
    "plain words. A scene shows its own part happening, through what people do and say. It never "
    "goes on to the next part, and never contradicts the outline. Always say who is speaking.",
    examples.SCENES,
)


def lesson_for(task: Task) -> Lesson:
    if isinstance(task, SceneTask):
        return SCENE
    return FITTED if any(task.keywords) or task.after else FREE


class Prompt:
    def __init__(
        self,
        model: LanguageModel,
        task: Task,
        known: Sequence[str] = (),
        lesson: Lesson | None = None,
    ) -> None:
        """`known` are the answer's sentences that are written already."""
        self._tokenizer, self.task = model.tokenizer, task
        self._lesson = lesson or lesson_for(task)
        keywords = len(model.tokenizer.encode(" ".join(task.keywords)))
        room = 2 * (MOST_TOKENS + keywords) + _USUAL_SENTENCE_TOKENS * len(task.keywords)
        room += len(model.tokenizer.encode(" ".join(known)))
        for shown in _ever_shorter(self._lesson, task):
            self._examples, self._task_shown = shown
            if len(self.after([])) + room <= model.context_length:
                instruction = self._lesson.instruction
                model.expect(self._tokenizer.encode_prompt(instruction, self._examples))
                return
        raise PlanWriteError(
            f"The title and plan alone fill the {model.context_length} tokens that {model.name} "
            "can read. Shorten them, or choose a model with a longer context."
        )

    def after(self, told: Sequence[str], *, goes_on: bool = True) -> list[int]:
        """Up to where the next sentence begins, or else to the end of the last."""
        exchanges = self._task_shown.exchanges(told, self._lesson.cue, goes_on=goes_on)
        return self._tokenizer.encode_prompt(self._lesson.instruction, self._examples + exchanges)


def _ever_shorter(lesson: Lesson, task: Task) -> Iterator[tuple[list[Exchange], Task]]:
    """Examples go first, and then the story's beginning."""
    shown = [example.exchanges(told, lesson.cue) for example, told in lesson.examples]
    for first in range(len(shown)):
        yield [exchange for example in shown[first:] for exchange in example], task
    yield from ((shown[-1], shorter) for shorter in task.shortened())
    yield from (([], shorter) for shorter in (task, *task.shortened()))
    yield [], task.bare()
