"""What a writer can do to a stored draft."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from planwrite.writing.schemas import Request

Id = Annotated[str, Field(pattern=r"^[a-z0-9]{0,32}$")]


@dataclass(frozen=True)
class TypeText:
    target: Id
    text: str
    base: str
    """The text that the writer saw before typing."""
    burst: Id = ""
    """Shared by the saves of one spell of typing, which undo as one."""
    kind: Literal["type"] = "type"


@dataclass(frozen=True)
class Insert:
    before: Id = ""
    """A beat, or empty for the end."""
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
    kind: Literal["lock", "unlock", "keep", "add_after", "dismiss"]
    target: Id


@dataclass(frozen=True)
class Pick:
    offer: int
    kind: Literal["pick"] = "pick"


@dataclass(frozen=True)
class Configure:
    seed: int | None = None
    creativity: float | None = None
    model: str | None = None
    tone: str | None = None
    characters: str | None = None
    avoid: str | None = None
    kind: Literal["configure"] = "configure"


@dataclass(frozen=True)
class Generate:
    request: Request
    target: Id = ""
    kind: Literal["generate"] = "generate"


@dataclass(frozen=True)
class Control:
    kind: Literal["undo", "redo", "stop", "retry", "trash", "restore"]


Action = TypeText | Insert | Move | Delete | OnField | Pick | Configure | Generate | Control
