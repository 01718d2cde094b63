"""Drafts, the texts offered for their fields, and their history, which undo never shortens."""

import hashlib
import re
import time
import unicodedata
import uuid
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from planwrite.errors import NotFoundError
from planwrite.store.history import Document as Document
from planwrite.store.history import Patch, difference, patched
from planwrite.store.tables import drafts, offers, receipts, revisions, summaries

# Also Hebrew's and Arabic's optional vowel points, but not the signs that spell a word in Hindi.
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u065f\xad]")
_AS_ON_A_KEYBOARD = str.maketrans(
    dict.fromkeys("‘’\u201b`\xb4\u02bb\u02bc\u2032", "'")
    | dict.fromkeys("“”„«»", '"')
    | dict.fromkeys("\u2010\u2011\u2012–—\u2212", "-")
    | {"ø": "o", "ł": "l", "đ": "d", "\u0131": "i", "æ": "ae", "œ": "oe"}
)

_RECORDS: sa.Select[*tuple[Any, ...]] = sa.select(
    *drafts.c["id", "head", "version", "updated_at", "deleted_at"],
    *drafts.c["guest_id", "comparison_id", "copy_number"],
    *revisions.c["parent", "label", "burst"],
    drafts.c.document,
).join_from(drafts, revisions, drafts.c.head == revisions.c.id)


def searchable(text: str) -> str:
    """Without the differences that a search ignores: case, accents, and kinds of quote or dash."""
    letters = unicodedata.normalize("NFKD", _as_on_a_keyboard(text)).casefold()
    return unicodedata.normalize("NFC", _as_on_a_keyboard(_ACCENTS.sub("", letters)))


def _as_on_a_keyboard(text: str) -> str:
    # On a long text, translating only the few unusual characters is ten times as quick.
    return re.sub("[^ -_a-~]+", lambda unusual: unusual[0].translate(_AS_ON_A_KEYBOARD), text)


class NoSuchDraftError(NotFoundError):
    def __init__(self) -> None:
        super().__init__("There is no such draft. Look for it in the library.")


@dataclass(frozen=True)
class DraftRecord:
    id: str
    head: int
    version: int
    updated_at: float
    deleted_at: float | None
    guest_id: str | None
    comparison_id: str | None
    copy_number: int | None
    parent: int | None
    label: str
    burst: str
    document: Document


class Drafts:
    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection

    def create(self, document: Document, search_text: str, **belongs_to: str | None) -> str:
        """It may be given a `study_id`, a `guest_id` and a `comparison_id`."""
        draft_id = uuid.uuid4().hex
        self._connection.execute(
            drafts.insert().values(
                id=draft_id, head=0, version=0, search_text="", updated_at=0, **belongs_to
            )
        )
        first = self._add_revision(draft_id, None, document, "", "")
        self.set_head(draft_id, first, document, search_text)
        return draft_id

    def get(self, draft_id: str) -> DraftRecord:
        row = self._connection.execute(_RECORDS.where(drafts.c.id == draft_id)).first()
        if row is None:
            raise NoSuchDraftError
        return DraftRecord(*row)

    def holders(self, draft_id: str) -> tuple[str | None, str | None]:
        """The guest and the comparison that it belongs to."""
        query = sa.select(*drafts.c["guest_id", "comparison_id"]).filter_by(id=draft_id)
        if (row := self._connection.execute(query).first()) is None:
            raise NoSuchDraftError
        return row.guest_id, row.comparison_id

    def get_to_change(self, draft_id: str) -> DraftRecord:
        """Raise the draft's version, which also blocks other writers until the transaction ends."""
        self._update(draft_id, version=drafts.c.version + 1)
        return self.get(draft_id)

    def search(
        self, terms: list[str], guest_id: str | None, *, deleted: bool, limit: int, offset: int
    ) -> tuple[list[DraftRecord], int]:
        """A page of the drafts that hold every term, newest first, and how many there are."""
        wanted = [drafts.c.search_text.contains(searchable(t), autoescape=True) for t in terms]
        in_trash = drafts.c.deleted_at.is_not(None)
        is_listed = drafts.c.study_id.is_(None) & drafts.c.comparison_id.is_(None)
        is_theirs = drafts.c.guest_id == guest_id
        condition = sa.and_(in_trash if deleted else ~in_trash, is_listed, is_theirs, *wanted)
        total = self._connection.execute(sa.select(sa.func.count(drafts.c.id)).where(condition))
        page = _RECORDS.where(condition).order_by(drafts.c.updated_at.desc(), drafts.c.id)
        rows = self._connection.execute(page.limit(limit).offset(offset))
        return [DraftRecord(*row) for row in rows], total.scalar_one()

    def save(
        self, record: DraftRecord, document: Document, search_text: str, label: str, burst: str
    ) -> None:
        head, patch = record.head, difference(record.document, document)
        if burst and burst == record.burst and self.redo_of(record) is None:
            held = self._connection.scalar(sa.select(revisions.c.document).filter_by(id=head))
            content = held + patch if isinstance(held, list) else document
            merged = revisions.update().values(document=content, saved_at=time.time())
            self._connection.execute(merged.where(revisions.c.id == head))
        else:
            head = self._add_revision(record.id, head, patch, label, burst)
        self.set_head(record.id, head, document, search_text)

    def redo_of(self, record: DraftRecord) -> tuple[int, str] | None:
        """The id and label of the newest revision made from the head."""
        children = sa.select(*revisions.c["id", "label"]).where(
            revisions.c.draft_id == record.id, revisions.c.parent == record.head
        )
        row = self._connection.execute(children.order_by(revisions.c.id.desc())).first()
        return (row.id, row.label) if row else None

    def history(self, record: DraftRecord) -> list[tuple[int, str]]:
        """The id and label of each revision that led to the head, oldest first."""
        query = sa.select(*revisions.c["id", "parent", "label"]).filter_by(draft_id=record.id)
        rows = {row.id: row for row in self._connection.execute(query)}
        line = [rows[record.head]]
        while line[-1].parent is not None:
            line.append(rows[line[-1].parent])
        return [(row.id, row.label) for row in reversed(line)]

    def count_of(self, guest_id: str, *, deleted: bool = False) -> int:
        query = sa.select(sa.func.count(drafts.c.id)).filter_by(guest_id=guest_id)
        query = query.where(drafts.c.deleted_at.is_not(None) == deleted)
        return self._connection.execute(query).scalar_one()

    def mark_as_copy(self, record: DraftRecord, search_text: str) -> None:
        """Gives it a number that none of its owner's drafts with the same text has."""
        highest = sa.select(sa.func.max(drafts.c.copy_number))
        highest = highest.filter_by(guest_id=record.guest_id, search_text=searchable(search_text))
        self._update(record.id, copy_number=(self._connection.scalar(highest) or 0) + 1)

    def empty_trash(self, guest_id: str | None) -> None:
        theirs = drafts.delete().filter_by(guest_id=guest_id, study_id=None, comparison_id=None)
        self._connection.execute(theirs.where(drafts.c.deleted_at.is_not(None)))

    def document_of(self, revision: int) -> Document:
        """The nearest whole document before it, with the patches since."""
        columns = revisions.c["id", "parent"]
        line = sa.select(*columns).filter_by(id=revision).cte(recursive=True)
        line = line.union_all(sa.select(*columns).join(line, line.c.parent == revisions.c.id))
        query = sa.select(revisions.c.document).join(line, line.c.id == revisions.c.id)
        contents = self._connection.scalars(query.order_by(revisions.c.id)).all()
        whole = max(at for at, content in enumerate(contents) if isinstance(content, dict))
        return patched(contents[whole], contents[whole + 1 :])

    def set_head(self, draft_id: str, revision: int, document: Document, search_text: str) -> None:
        shown = {"head": revision, "document": document, "search_text": searchable(search_text)}
        self._update(draft_id, updated_at=time.time(), **shown)

    def summaries(self, draft_id: str) -> dict[str, str]:
        query = sa.select(*summaries.c["digest", "text"]).filter_by(draft_id=draft_id)
        return {row.digest: row.text for row in self._connection.execute(query)}

    def add_summary(self, draft_id: str, scene: str, digest: str, text: str) -> None:
        """It takes the place of that scene's last."""
        self._connection.execute(summaries.delete().filter_by(draft_id=draft_id, scene=scene))
        row = {"draft_id": draft_id, "scene": scene, "digest": digest, "text": text}
        self._connection.execute(summaries.insert().values(row))

    def set_deleted(self, draft_id: str, deleted: bool) -> None:
        self._update(draft_id, deleted_at=time.time() if deleted else None)

    def is_first_delivery(self, draft_id: str, request_id: str) -> bool:
        """A browser resends a request whose answer it missed; it must not apply twice."""
        if len(request_id) > 64:  # The column's width, which only PostgreSQL enforces.
            request_id = hashlib.sha256(request_id.encode(errors="replace")).hexdigest()
        if self._connection.execute(receipts.select().where(receipts.c.id == request_id)).first():
            return False
        self._connection.execute(receipts.insert().values(id=request_id, draft_id=draft_id))
        return True

    def _update(self, draft_id: str, **values: Any) -> None:
        self._connection.execute(drafts.update().where(drafts.c.id == draft_id).values(values))

    def _add_revision(
        self, draft_id: str, parent: int | None, document: Document | Patch, label: str, burst: str
    ) -> int:
        insert = revisions.insert().values(
            draft_id=draft_id,
            parent=parent,
            label=label,
            burst=burst,
            document=document,
            saved_at=time.time(),
        )
        return int(self._connection.execute(insert.returning(revisions.c.id)).scalar_one())


@dataclass(frozen=True)
class OfferRecord:
    id: int
    target: str
    document: Document
    fresh: bool


class Offers:
    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection

    def add(self, draft_id: str, target: str, document: Document, fresh: bool) -> None:
        self._connection.execute(
            offers.insert().values(draft_id=draft_id, target=target, document=document, fresh=fresh)
        )

    def of_draft(self, draft_id: str, **having: object) -> list[OfferRecord]:
        """Oldest first."""
        query = sa.select(*offers.c["id", "target", "document", "fresh"])
        query = query.filter_by(draft_id=draft_id, **having).order_by(offers.c.id)
        return [OfferRecord(*row) for row in self._connection.execute(query)]

    def mark_seen(self, draft_id: str, target: str) -> None:
        seen = offers.update().where(offers.c.draft_id == draft_id, offers.c.target == target)
        self._connection.execute(seen.values(fresh=False))
