"""Write a whole story with nobody stepping in, by the same steps that the editor uses."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from tqdm import tqdm

from planwrite.story import CoWriter, Story
from planwrite.writing.draft import Draft
from planwrite.writing.model_slot import ModelSlot
from planwrite.writing.schemas import steps_for
from planwrite.writing.steps import deliver, generate


def write_whole(
    draft: Draft, writer: CoWriter, on_sentence: Callable[[], object] = lambda: None
) -> Story:
    steps = steps_for(draft, "finish")
    for index, step in enumerate(steps):
        deliver(draft, step, generate(draft, steps[index:], [], writer, lambda _: None))
        if step.kind == "write":
            on_sentence()
    return draft.to_story(writer.name)


def load_with_progress(slot: ModelSlot, name: str) -> CoWriter:
    """A download shows a bar on standard error."""
    bar: tqdm[Any] | None = None
    with ExitStack() as stack:

        def report(stage: str, done: int, total: int) -> None:
            nonlocal bar
            if stage == "downloading" and done:
                if bar is None:
                    bar = stack.enter_context(tqdm(desc="Downloading", unit="B", unit_scale=True))
                bar.total = total
                bar.update(done - bar.n)

        return slot.get(name, report)
