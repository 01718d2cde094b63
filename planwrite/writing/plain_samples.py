"""Drafts that a checkpoint of the second paper's samples whole, many at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from planwrite.story import CoWriter, Progress, Sampling, Story
from planwrite.writing.draft import Draft
from planwrite.writing.model_traits import checkpoint_of

_TOKENS_AT_ONCE = 8_000


def is_sampled_whole(draft: Draft) -> bool:
    """Such a story has no set length, and no scenes."""
    checkpoint = None if draft.rules.constrained else checkpoint_of(draft.model)
    return bool(checkpoint and checkpoint.subword)


def sample_whole(drafts: Sequence[Draft], writer: CoWriter, progress: Progress) -> Iterator[Story]:
    from planwrite.decoding.plain_stories import Opening
    from planwrite.decoding.tuned import TunedCoWriter

    assert isinstance(writer, TunedCoWriter)
    at_once = max(1, _TOKENS_AT_ONCE // (2 * writer.most_words))
    for start in range(0, len(drafts), at_once):
        some = drafts[start : start + at_once]
        openings = [
            Opening(
                d.title, [b.cue for b in d.beats if b.cue], Sampling(d.seed, d.creativity, d.rules)
            )
            for d in some
        ]
        told = writer.tell(openings, lambda: progress(""))
        for draft, (outline, sentences) in zip(some, told, strict=True):
            yield replace(draft.to_story(writer.name), outline=outline, sentences=sentences)
