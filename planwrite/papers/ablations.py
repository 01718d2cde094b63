"""The papers' ablations: writing with PlanWrite's rules off, or from a human story's outline."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from planwrite import settings
from planwrite.backends.registry import describe
from planwrite.drafts.draft import Draft
from planwrite.errors import PlanWriteError
from planwrite.files.corpus import read_corpus
from planwrite.files.titles import TitleRow
from planwrite.generation.unattended import Commission
from planwrite.papers.checkpoint import checkpoint_at
from planwrite.story import CoWriter, Sampling, Story
from planwrite.text.outlines import extract_outline
from planwrite.text.prose import as_running_prose, cut
from planwrite.text.tokenised import title_key

_TOKENS_AT_ONCE = 8_000


class AblatedCommission(Commission):
    def __init__(
        self, model: str, constrained: bool, no_repeats: bool, true_outline: int, length: int | None
    ) -> None:
        """`true_outline` is the percentage of a human outline that is given, to be completed."""
        if not (checkpoint := checkpoint_at(model)):
            raise PlanWriteError(
                "Only a checkpoint's rules can be turned off. Name one as the model."
            )
        self._constrained, self._no_repeats, self._share = constrained, no_repeats, true_outline
        # The second paper samples a story whole, so it has no set length and no scenes.
        self._samples_whole = bool(checkpoint.subword) and not constrained
        if self._samples_whole and length:
            raise PlanWriteError(
                "A plain sample ends where the model ends it. Leave out --sentences."
            )

    def as_asked(self, draft: Draft) -> Story:
        story = self._marked(super().as_asked(draft))
        return replace(
            story,
            outline=[] if self._share else story.outline,
            sentences=[] if self._samples_whole else story.sentences,
        )

    def ignored_settings(self, draft: Draft) -> str:
        is_ignored = {
            "the words to avoid": draft.style.avoid and self._samples_whole,
            "--allow-repeats": not (self._no_repeats or draft.traits.has_keywords),
        }
        others = (setting for setting, holds in is_ignored.items() if holds)
        return describe(draft.model).ignored_settings(draft.style, *others)

    @contextmanager
    def writing(
        self,
        drafts: Sequence[Draft],
        writer: CoWriter,
        on_sentence: Callable[[], object] = lambda: None,
    ) -> Iterator[Iterator[Story]]:
        from planwrite.papers.plan_and_write.cowriter import PlanAndWriteCoWriter

        if self._samples_whole:
            yield map(self._marked, self._sample_whole(drafts, writer))
            return
        if isinstance(writer, PlanAndWriteCoWriter):
            writer.constrained, writer.no_repeats = self._constrained, self._no_repeats
        with super().writing(drafts, writer, on_sentence) as stories:
            yield map(self._marked, stories)

    def _sample_whole(self, drafts: Sequence[Draft], writer: CoWriter) -> Iterator[Story]:
        from planwrite.papers.two_stage.cowriter import TwoStageCoWriter
        from planwrite.papers.two_stage.plain_samples import Opening

        assert isinstance(writer, TwoStageCoWriter)
        at_once = max(1, _TOKENS_AT_ONCE // (2 * writer.most_words))
        for start in range(0, len(drafts), at_once):
            some = drafts[start : start + at_once]
            openings = [
                Opening(
                    d.title,
                    [b.cue for b in d.beats if b.cue],
                    Sampling(d.seed, d.creativity),
                    self._share,
                )
                for d in some
            ]
            for draft, (outline, told) in zip(some, writer.tell(openings), strict=True):
                story = draft.to_story(writer.name)
                yield replace(story, outline=outline, sentences=told, paragraphs=[" ".join(told)])

    def _marked(self, story: Story) -> Story:
        return replace(
            story,
            system=story.system + (f" ({self._share}% true outline)" if self._share else ""),
            constrained=self._constrained,
            no_repeats=self._no_repeats,
            true_outline=self._share,
        )


def true_outlines(path: Path, model: str, share: int) -> list[TitleRow]:
    """Each title, with the outline of its first human story, found as it was for training."""
    checkpoint = checkpoint_at(model or settings.default_model())
    if not (checkpoint and (spec := checkpoint.subword) and spec.outline):
        raise PlanWriteError("--true-outline needs a two-stage checkpoint. Name one with --model.")
    try:
        stories = read_corpus(path).stories
    except PlanWriteError as error:
        raise PlanWriteError(
            f"--true-outline needs human stories, such as a corpus's test.jsonl. {error}"
        ) from error
    rows: dict[str, TitleRow] = {}
    for story in stories:
        if story.title and title_key(story.title) not in rows:
            told = cut(as_running_prose(story.sentences), spec.most_words)
            outline = extract_outline(spec.outline, told) if share else []
            rows[title_key(story.title)] = TitleRow(story.where.line, story.title, outline=outline)
    if not rows:
        raise PlanWriteError(f"{path} has no titles. Add a title (or prompt) column.")
    return list(rows.values())
