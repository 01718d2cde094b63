"""A long draft in stretches that can each be summed up."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass

from planwrite.drafts.draft import Draft
from planwrite.drafts.manuscript import Slot, layout
from planwrite.text.styled import PROSE

_SHORTEST = 300
_LONG_ENOUGH = 2_000
_LONGEST = 3_500
"""All in characters. A scene ends at a break, or at a paragraph once it is long enough."""

Summaries = Mapping[str, str]
"""The model's, by the digest of the text that each sums up."""


@dataclass(frozen=True)
class Scene:
    slots: list[Slot]

    @property
    def id(self) -> str:
        """That of the sentence that holds the writer's summary, or else of its first."""
        holders = (slot for slot in self.slots if slot.sentence.summary)
        return next(holders, self.slots[0]).sentence.id

    @property
    def text(self) -> str:
        pieces = (" \n"["\n" in s.sentence.lead] + s.sentence.text for s in self.slots)
        return "".join(pieces).strip()

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()[:32]

    @property
    def own_summary(self) -> str:
        return " ".join(slot.sentence.summary for slot in self.slots if slot.sentence.summary)

    def summary(self, summaries: Summaries) -> str:
        """One of a text that has since changed is never used."""
        return self.own_summary or summaries.get(self.digest, "")


def scenes_of(draft: Draft) -> list[Scene]:
    scenes: list[Scene] = []
    for slot in (slot for slot in layout(draft.beats) if slot.sentence.text):
        if not scenes or _begins_scene(draft, scenes[-1], slot):
            scenes.append(Scene([]))
        scenes[-1].slots.append(slot)
    return scenes


def follows_break(slot: Slot) -> bool:
    """Whether it is a heading, or comes just after a scene break."""
    sentence = slot.sentence
    return any(
        a == "\n" and kind != PROSE for a, kind in zip(sentence.lead, sentence.looks, strict=False)
    )


def _begins_scene(draft: Draft, scene: Scene, slot: Slot) -> bool:
    length = slot.start - scene.slots[0].start
    is_new_part = draft.traits.has_scenes and slot.beat is not scene.slots[-1].beat
    is_corrected = bool(slot.sentence.summary and scene.own_summary)
    if is_corrected or length > _LONGEST:
        return True
    if is_new_part or follows_break(slot):
        return length > _SHORTEST
    return length > _LONG_ENOUGH and "\n" in slot.sentence.lead


def unsummarised(scenes: list[Scene], summaries: Summaries) -> list[Scene]:
    """The first scene, and then the latest, are the likeliest to be needed. The last is in view."""
    earlier = scenes[:-1] if scenes and scenes[-1].slots[-1].end > _LONG_ENOUGH else []
    return [scene for scene in earlier[:1] + earlier[:0:-1] if not scene.summary(summaries)]
