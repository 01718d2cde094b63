"""The queue of generation. A worker leases a job for one step; a dead worker's lease runs out."""

import time
import uuid
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from planwrite.store.drafts import Document
from planwrite.store.tables import drafts, jobs

LEASE_SECONDS = 8.0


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


_COLUMNS = jobs.c["id", "draft_id", "steps", "partial", "error", "lease", "attempts", "background"]
_UNCLAIMED = {"lease": None, "lease_until": 0, "attempts": 0, "partial": ""}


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
        query = sa.select(jobs.c.draft_id, jobs.c.error).join(drafts)
        rows = self._connection.execute(query.where(drafts.c.study_id == study_id))
        return {row.draft_id: row.error for row in rows}

    def someone_waits(self) -> bool:
        """Whether a person's job is queued or running."""
        theirs = sa.exists().where(~jobs.c.background, jobs.c.error.is_(None))
        return bool(self._connection.scalar(sa.select(theirs)))

    def claim(self, *, background: bool = True) -> JobRecord | None:
        """The shortest first, and one of a draft at a time. A study's only if no person waits."""
        now, running = time.time(), jobs.alias()
        waiting = sa.select(jobs.c.id).where(
            jobs.c.error.is_(None),
            jobs.c.background == (background and not self.someone_waits()),
            jobs.c.draft_id.not_in(
                sa.select(running.c.draft_id).where(running.c.lease_until >= now)
            ),
        )
        waiting = waiting.order_by(jobs.c.steps_left, jobs.c.created_at).limit(1)
        job_id = self._connection.scalar(waiting.with_for_update(skip_locked=True))
        if job_id is None:
            return None
        claim = jobs.update().where(jobs.c.id == job_id)
        claim = claim.values(
            lease=uuid.uuid4().hex, lease_until=now + LEASE_SECONDS, attempts=jobs.c.attempts + 1
        )
        return JobRecord(*self._connection.execute(claim.returning(*_COLUMNS)).one())

    def renew(self, job: JobRecord, partial: str) -> bool:
        """False if the job was stopped, has passed to another worker, or must give way."""
        if job.background and self.someone_waits():
            return False
        return self._update_held(job, partial=partial, lease_until=time.time() + LEASE_SECONDS)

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

    def _update_held(self, job: JobRecord, **values: Any) -> bool:
        held = jobs.update().where(jobs.c.id == job.id, jobs.c.lease == job.lease)
        return self._connection.execute(held.values(values)).rowcount == 1
