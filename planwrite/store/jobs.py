"""The queue of generation. A worker leases a job for one step; a dead worker's lease runs out."""

import time
import uuid
from collections import Counter
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from planwrite.store.drafts import Document
from planwrite.store.tables import drafts, guests, jobs

LEASE_SECONDS = 8.0
GUEST_LANES = 3
"""At most this many guests have a step running, so a worker thread is left for the owner."""

_COLUMNS = jobs.c["id", "draft_id", "steps", "partial", "error", "lease", "attempts", "background"]
_WITH_GUESTS = jobs.join(drafts).outerjoin(guests, drafts.c.guest_id == guests.c.id)
_UNCLAIMED = {"lease": None, "lease_until": 0, "attempts": 0, "partial": ""}
_REVOKED = "The writing was stopped when the guest link was revoked."


@dataclass(frozen=True)
class JobRecord:
    id: str
    draft_id: str
    steps: list[Document]
    partial: str
    error: str | None
    lease: str | None
    attempts: int
    background: bool


class Jobs:
    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection

    def add(self, draft_id: str, steps: list[Document], *, background: bool = False) -> None:
        self._connection.execute(
            jobs.insert().values(
                id=uuid.uuid4().hex,
                draft_id=draft_id,
                steps=steps,
                steps_left=len(steps),
                created_at=time.time(),
                background=background,
                **_UNCLAIMED,
            )
        )

    def of_draft(self, draft_id: str) -> list[JobRecord]:
        query = sa.select(*_COLUMNS).where(jobs.c.draft_id == draft_id).order_by(jobs.c.created_at)
        return [JobRecord(*row) for row in self._connection.execute(query)]

    def of_study(self, study_id: str) -> dict[str, str | None]:
        """The study's unfinished drafts, each with its error if it has failed."""
        query = sa.select(jobs.c.draft_id, jobs.c.error).join(drafts).order_by(jobs.c.created_at)
        rows = self._connection.execute(query.where(drafts.c.study_id == study_id))
        return {row.draft_id: row.error for row in rows}

    def someone_waits(self) -> bool:
        """Whether a person's job is queued or running."""
        theirs = sa.exists().where(~jobs.c.background, jobs.c.error.is_(None))
        return bool(self._connection.scalar(sa.select(theirs)))

    def waiting(self) -> Counter[str | None]:
        """How many jobs each guest has queued or running. The owner is None."""
        query = sa.select(drafts.c.guest_id).select_from(_WITH_GUESTS)
        query = query.where(~jobs.c.background, jobs.c.error.is_(None))
        return Counter(self._connection.scalars(query))

    def claim(self, *, background: bool = True) -> JobRecord | None:
        """The owner's first, then each guest's in turn; a study's only if no person waits.

        A person's shortest job goes first. A draft, or a guest, has one step running at a time.
        """
        now = time.time()
        running = sa.select(jobs.c.draft_id, drafts.c.guest_id).select_from(_WITH_GUESTS)
        busy = self._connection.execute(running.where(jobs.c.lease_until >= now)).all()
        served = {row.guest_id for row in busy if row.guest_id}
        has_turn = drafts.c.guest_id.not_in(served) if len(served) < GUEST_LANES else sa.false()
        waiting = sa.select(jobs.c.id, drafts.c.guest_id).select_from(_WITH_GUESTS)
        waiting = waiting.where(
            jobs.c.error.is_(None),
            jobs.c.background == (background and not self.someone_waits()),
            jobs.c.draft_id.not_in([row.draft_id for row in busy]),
            drafts.c.guest_id.is_(None) | has_turn,
        )
        turn = sa.func.coalesce(guests.c.served_at, -1), jobs.c.steps_left, jobs.c.created_at
        if not (job := self._connection.execute(waiting.order_by(*turn).limit(1)).first()):
            return None
        if job.guest_id:
            self._connection.execute(
                guests.update().filter_by(id=job.guest_id).values(served_at=now)
            )
        claim = jobs.update().where(jobs.c.id == job.id)
        claim = claim.values(
            lease=uuid.uuid4().hex, lease_until=now + LEASE_SECONDS, attempts=jobs.c.attempts + 1
        )
        return JobRecord(*self._connection.execute(claim.returning(*_COLUMNS)).one())

    def renew(self, job: JobRecord, partial: str) -> bool:
        """False if the job was stopped, has passed to another worker, or must give way."""
        if job.background and self.someone_waits():
            return False
        return self._update_held(job, partial=partial, lease_until=time.time() + LEASE_SECONDS)

    def holds(self, job: JobRecord) -> bool:
        return self._update_held(job, partial="")

    def release(self, job: JobRecord, steps: list[Document], error: str | None = None) -> bool:
        """Hand the job back with the steps that are left. False if it was no longer held."""
        held = self._update_held(job, steps=steps, steps_left=len(steps), error=error, **_UNCLAIMED)
        self._connection.execute(jobs.delete().where(jobs.c.id == job.id, jobs.c.steps_left == 0))
        return held

    def retry(self, draft_id: str) -> None:
        self._connection.execute(
            jobs.update().where(jobs.c.draft_id == draft_id).values(error=None)
        )

    def stop(self, draft_id: str, *, only_failed: bool = False) -> None:
        stopped = jobs.delete().where(jobs.c.draft_id == draft_id)
        self._connection.execute(
            stopped.where(jobs.c.error.is_not(None)) if only_failed else stopped
        )

    def stop_guest(self, guest_id: str) -> None:
        """Their jobs stay as failed ones, which say why and can be tried again."""
        theirs = sa.select(drafts.c.id).filter_by(guest_id=guest_id)
        stopped = jobs.update().where(jobs.c.draft_id.in_(theirs), jobs.c.error.is_(None))
        self._connection.execute(stopped.values(error=_REVOKED, **_UNCLAIMED))

    def _update_held(self, job: JobRecord, **values: Any) -> bool:
        held = jobs.update().where(jobs.c.id == job.id, jobs.c.lease == job.lease)
        return self._connection.execute(held.values(values)).rowcount == 1
