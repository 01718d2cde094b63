"""One thing that the model is asked to do for a draft. Jobs store it as its fields."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from planwrite.drafts.draft import Draft


@dataclass(frozen=True)
class Step:
    kind: Literal["plan", "write", "continue", "scene", "revise", "summarise"]
    """The first two follow the plan. The rest are work on running prose."""
    target: str
    """The id of the beat to plan, or of the sentence to write or to begin at."""
    replaces: str = ""
    """The text that the writer agreed to lose. Any other text stays."""
    suggestions: int = 0
    """If set, this many texts are offered and the draft is left alone."""
    open_ended: bool = False
    """The story goes on after its last sentence."""
    offset: int = 0
    """Where to continue, counted from the start of the target."""
    words: int = 0
    """The length of the paragraph to write, or of a scene that has been given none."""
    written: int = 0
    """How many characters the earlier steps of this paragraph have written."""
    instruction: str = ""

    @property
    def follows_plan(self) -> bool:
        return self.kind in ("plan", "write")

    @property
    def rewrites_scene(self) -> bool:
        return self.kind == "scene" and bool(self.replaces)

    def turned_down(self, seen: Mapping[str, list[str]]) -> list[str]:
        """A sentence that was undone or deleted is not to be written again."""
        gone = seen.get("", []) if self.kind in ("continue", "scene") else []
        return [*gone, *seen.get(self.target, [])]

    def may_replace(self, draft: Draft) -> bool:
        if self.suggestions or not draft.has(self.target):
            return False
        locked = self.kind == "write" and draft.locate(self.target)[1].locked
        return not locked and draft.version_of(self.target).text == self.replaces

    def is_wanted(self, draft: Draft) -> bool:
        only_reads = bool(self.suggestions) or self.kind == "summarise"
        return self.may_replace(draft) or (only_reads and draft.has(self.target))
