"""Hold a job while the model works on it."""

import threading
from contextlib import suppress
from typing import Self

from planwrite.store.database import Database, StorageError
from planwrite.store.jobs import JobRecord

_BEAT_SECONDS = 0.2


class Interrupted(BaseException):
    """Ends work that is no longer wanted. Not an Exception, so that no library swallows it."""


class Lease:
    """A thread that renews the job's lease, publishes its text so far, and notices a stop."""

    def __init__(self, database: Database, job: JobRecord, closing: threading.Event) -> None:
        self._database, self._job, self._closing = database, job, closing
        self._partial = ""
        self._lost = False
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._beat, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._thread.join()

    def progress(self, text: str) -> None:
        if self._lost or self._closing.is_set():
            raise Interrupted
        self._partial = text

    def _beat(self) -> None:
        while not self._done.wait(_BEAT_SECONDS) and not self._lost:
            with suppress(StorageError), self._database.transaction() as transaction:
                self._lost = not transaction.jobs.renew(self._job, self._partial)
