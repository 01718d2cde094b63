"""What a writer can do to a stored draft, and how each action is carried out."""

from dataclasses import asdict, dataclass, replace
from functools import cache
from typing import Annotated, Literal

from pydantic import Field

from planwrite.backends.registry import describe
from planwrite.drafts import arranging, editing, page_text
from planwrite.drafts.draft import Draft
from planwrite.drafts.length import set_length
from planwrite.drafts.manuscript import layout, slot_at, slots_in
from planwrite.drafts.page_text import Rewrite, Selection
from planwrite.drafts.renaming import rename
from planwrite.drafts.starting import new_style
from planwrite.drafts.steps import Request, steps_for
from planwrite.drafts.stored_draft import StoredDraft, read_offer
from planwrite.errors import PlanWriteError
from planwrite.store.database import Database
from planwrite.story import Beat, Sentence, Version
from planwrite.text import limits

Id = Annotated[str, Field(pattern=r"^[a-z0-9]{0,32}$")]


@dataclass(frozen=True)
class Edit:
    """Of the manuscript."""

    rewrite: Rewrite
    burst: Id = ""
    """Shared by the saves of one spell of typing, which undo as one."""
    kind: Literal["edit"] = "edit"


@dataclass(frozen=True)
class TypeText:
    """In a field: the title, a cue, a note or a summary."""

    target: Id
    text: str
    base: str
    """The text that the writer saw before typing."""
    burst: Id = ""
    kind: Literal["type"] = "type"


@dataclass(frozen=True)
class Insert:
    before: Id = ""
    """A beat, or empty for the end."""
    id: Annotated[str, Field(pattern=r"^[a-f0-9]{0,24}$")] = ""
    kind: Literal["insert"] = "insert"


@dataclass(frozen=True)
class Move:
    target: Id
    before: Id = ""
    kind: Literal["move"] = "move"


@dataclass(frozen=True)
class Delete:
    target: Id
    confirmed: bool = False
    """The writer knows that typed text goes with it."""
    kind: Literal["delete"] = "delete"


@dataclass(frozen=True)
class OnField:
    kind: Literal["lock", "unlock", "keep", "keep_all", "split", "drop_cue", "dismiss"]
    target: Id = ""
    selection: Selection | None = None
    """In place of a target."""


@dataclass(frozen=True)
class Pick:
    offer: Annotated[int, Field(ge=0, lt=2**31)]
    kind: Literal["pick"] = "pick"


@dataclass(frozen=True)
class Rename:
    old: str
    new: str
    kind: Literal["rename"] = "rename"


@dataclass(frozen=True)
class SetLength:
    words: int
    """0 for none."""
    target: Id = ""
    """A part, or empty for the story."""
    kind: Literal["length"] = "length"


@dataclass(frozen=True)
class Configure:
    seed: int | None = None
    creativity: float | None = None
    model: str | None = None
    tone: str | None = None
    avoid: str | None = None
    point_of_view: str | None = None
    tense: str | None = None
    kind: Literal["configure"] = "configure"


@dataclass(frozen=True)
class Generate:
    request: Request
    target: Id = ""
    selection: Selection | None = None
    instruction: str = ""
    kind: Literal["generate"] = "generate"


@dataclass(frozen=True)
class Control:
    kind: Literal["undo", "redo", "stop", "retry", "trash", "restore"]
    burst: Id = ""
    """Of an undo: the typing that is meant. If the last step is another, nothing is undone."""


Action = (
    Edit | TypeText | Insert | Move | Delete | OnField | Pick | Rename | SetLength | Configure
    | Generate | Control
)  # fmt: skip


@dataclass(frozen=True)
class Done:
    focus: str = ""
    """The field or sentence that the writer is at."""
    token: str = ""
    """After an edit, that of the text as the page has it."""


def act(database: Database, draft_id: str, action: Action, request_id: str = "") -> Done:
    """All of the action is saved, or none. A `request_id` that was seen before is ignored."""
    with database.transaction() as transaction:
        stored = StoredDraft(transaction, transaction.drafts.get_to_change(draft_id))
        if request_id and not transaction.drafts.is_first_delivery(draft_id, request_id):
            return Done()
        if isinstance(action, Edit):
            return _edit(stored, action)
        _apply(stored, action)
        return Done(getattr(action, "target", ""))


def _edit(stored: StoredDraft, action: Edit) -> Done:
    @cache
    def models_texts() -> dict[str, Version]:
        versions = (read_offer(record).version for record in stored.offers())
        return {v.text: replace(v, imagined=()) for v in versions if v.author == "model"}

    typed, offers = page_text.apply(stored.draft, action.rewrite, lambda t: models_texts().get(t))
    stored.add_offers(offers)
    stored.save("typing", action.burst)
    focus = slot_at(layout(stored.draft.beats), action.rewrite.cursor or 0)
    return Done(focus.sentence.id, page_text.token_of(typed))


def _apply(stored: StoredDraft, action: Action) -> None:
    draft = stored.draft
    match action:
        case TypeText(target, text, base, burst):
            stored.add_offers(editing.type_text(draft, target, text, base))
            stored.save("typing", burst)
        case Insert(before, beat_id):
            size = round(describe(draft.model).sentences_per_scene)
            arranging.insert_beat(draft, before, size, beat_id)
            stored.save("insertion")
        case Move(target, before):
            arranging.move_beat(draft, target, before)
            stored.save("move")
        case Delete(target, confirmed):
            arranging.delete(draft, target, confirmed)
            stored.save("deletion")
        case Rename(old, new):
            rename(draft, old, new)
            stored.save("renaming")
        case SetLength(words, target):
            describe(draft.model).check_composes("write to a length in words")
            set_length(draft, target, words)
            stored.save("the length")
        case Generate(request, target, selection, instruction):
            if stored.record.deleted_at:
                raise PlanWriteError("This draft is in the trash. Restore it to write on.")
            span = selection.span_in(draft) if selection else None
            stored.queue(steps_for(draft, request, target, span, instruction, stored.summaries()))
            stored.save("making room")
        case Pick(offer):
            _pick(stored, offer)
        case Configure():
            _configure(stored, action)
        case OnField():
            _on_field(stored, action)
        case Control():
            _control(stored, action)


def _pick(stored: StoredDraft, offer_id: int) -> None:
    if not (records := stored.offers(id=offer_id)):
        raise PlanWriteError("That suggestion is not one of this draft's. Reload the page.")
    offer = read_offer(records[0])
    stored.add_offers(editing.take(stored.draft, offer))
    stored.close_offers(offer.target)
    stored.save("revision" if offer.passage else "choice")


def _configure(stored: StoredDraft, action: Configure) -> None:
    draft = stored.draft
    before = replace(draft)
    if action.seed is not None:
        draft.seed = action.seed
    if action.creativity is not None:
        draft.creativity = action.creativity
    if action.model is not None:
        draft.model = limits.check_model_name(action.model)
        describe(draft.model).check_schema(draft.schema)
        stored.transaction.jobs.retry(stored.id)
    style = asdict(draft.style)
    given = {key: value for key, value in asdict(action).items() if value is not None}
    draft.style = new_style(**{key: given.get(key, value) for key, value in style.items()})
    limits.check_sampling(draft.seed, draft.creativity)
    if draft != before:
        draft.imagined = ()
    stored.save("settings")


def _on_field(stored: StoredDraft, action: OnField) -> None:
    draft = stored.draft
    match action.kind:
        case "dismiss":
            stored.close_offers(action.target)
        case "lock" | "unlock":
            if not (written := [s for _, s in _chosen(draft, action) if s.text]):
                raise PlanWriteError("There is nothing to lock yet. Write the sentence first.")
            for sentence in written:
                sentence.locked = action.kind == "lock"
            stored.save(action.kind)
        case "keep" | "keep_all":
            for beat, sentence in (
                draft.slots if action.kind == "keep_all" else _chosen(draft, action)
            ):
                arranging.keep(beat, sentence)
            stored.save("keeping the text")
        case "split":
            arranging.split_part(draft, _chosen(draft, action)[0][1].id)
            stored.save("a new part")
        case "drop_cue":
            arranging.drop_cue(draft, action.target)
            stored.save("deletion")


def _chosen(draft: Draft, action: OnField) -> list[tuple[Beat, Sentence]]:
    if not action.selection:
        return [draft.locate(action.target)]
    slots = slots_in(layout(draft.beats), *action.selection.span_in(draft))
    return [(slot.beat, slot.sentence) for slot in slots]


def _control(stored: StoredDraft, action: Control) -> None:
    drafts, jobs = stored.transaction.drafts, stored.transaction.jobs
    if action.kind == "retry":
        jobs.retry(stored.id)
        return
    # A sentence that arrived after an undo would write over it, and end the chance to redo.
    jobs.stop(stored.id)
    is_meant = action.burst in ("", stored.record.burst)
    if action.kind == "undo" and is_meant and stored.record.parent is not None:
        stored.go_to(stored.record.parent)
    elif action.kind == "redo" and (redo := drafts.redo_of(stored.record)):
        stored.go_to(redo[0])
    elif action.kind in ("trash", "restore"):
        stored.set_deleted(action.kind == "trash")
