"""Write whole stories with nobody stepping in, by the same steps that the editor uses."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import Any

from tqdm import tqdm

from planwrite.backends.registry import describe
from planwrite.drafts.draft import Draft
from planwrite.drafts.steps import steps_for
from planwrite.errors import Interrupted
from planwrite.generation.generate import deliver, generate
from planwrite.generation.loaded_models import ModelSlot
from planwrite.story import CoWriter, Progress, Story


class Commission:
    """How `planwrite write` turns drafts into stories. The papers' ablations have their own."""

    def as_asked(self, draft: Draft) -> Story:
        """What is known of the story before it is written. With no sentences, any length fits."""
        return draft.to_story(draft.model)

    def ignored_settings(self, draft: Draft) -> str:
        return describe(draft.model).ignored_settings(draft.style)

    @contextmanager
    def writing(
        self,
        drafts: Sequence[Draft],
        writer: CoWriter,
        on_sentence: Callable[[], object] = lambda: None,
    ) -> Iterator[Iterator[Story]]:
        """The stories in order. Several are written at once, until the block ends."""
        ended = threading.Event()

        def progress(_: str) -> None:
            if ended.is_set():
                raise Interrupted

        pool = ThreadPoolExecutor(writer.concurrency)
        try:
            yield pool.map(lambda draft: write_whole(draft, writer, on_sentence, progress), drafts)
        finally:
            ended.set()
            pool.shutdown(cancel_futures=True)


def write_whole(
    draft: Draft,
    writer: CoWriter,
    on_sentence: Callable[[], object] = lambda: None,
    progress: Progress = lambda _: None,
) -> Story:
    steps = steps_for(draft, "finish")
    while steps:
        versions = generate(draft, steps, [], writer, progress)
        step = steps.pop(0)
        steps[:0] = deliver(draft, step, versions).next_steps
        if step.kind != "plan":
            on_sentence()
    return draft.to_story(writer.name)


def missed_keywords(story: Story) -> Iterator[str]:
    """A message for each sentence that should have had its keyword, and has not."""
    for index in story.missed:
        keyword = story.storyline[index]
        reason = ", which the model does not know" * describe(story.model).lacks_word(keyword)
        if reason or story.constrained:
            yield f"Sentence {index + 1} of {story.title!r} missed {keyword!r}{reason}."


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

        with slot.using(name, report) as writer:
            return writer
