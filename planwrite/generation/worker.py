"""The threads that use the model. They save each result before any page sees it."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from typing import Self

from planwrite import settings
from planwrite.drafts import library
from planwrite.drafts.step import Step
from planwrite.drafts.stored_draft import StoredDraft, read_steps
from planwrite.errors import Interrupted, PlanWriteError, first_line
from planwrite.generation.generate import deliver, generate
from planwrite.generation.loaded_models import ModelPool, ModelSlot
from planwrite.generation.prefetch import Prepared, RememberingWriter, warm_up, work_ahead
from planwrite.store.database import Database, StorageError
from planwrite.store.jobs import JobRecord
from planwrite.story import CoWriter, Progress, Version

_BEAT_SECONDS = 0.2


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


LANES = 4
"""Steps of this many drafts run at once, and the model reads them together."""
QUIET_SECONDS = 30.0
"""A study's stories push people's drafts out of the model's cache, so they wait for a lull."""
_QUIET_SECONDS_TO_SWAP_MODELS = 300.0
_PAUSE_BEFORE_PREPARING = 1.5
_IDLE_SECONDS = 0.5
_MOST_ATTEMPTS = 3
_log = logging.getLogger(__name__)


class Worker:
    def __init__(self, database: Database, slot: ModelSlot | None = None) -> None:
        self.slot = slot or ModelSlot()
        self._database = database
        self._prepared = Prepared()
        self._followed: tuple[str, str] | None = None
        self._last_request = -float("inf")
        self._studies_wait_until = 0.0
        self._calls = threading.Semaphore(0)
        self._closing = threading.Event()
        self.models = ModelPool(self.slot, self._closing)
        self._threads = [
            threading.Thread(target=target, name="planwrite-worker", daemon=True)
            for target in (self._work_ahead, *[self._serve] * LANES)
        ]

    def start(self) -> None:
        for thread in self._threads:
            thread.start()

    def close(self) -> None:
        self._closing.set()
        self._calls.release(LANES)
        deadline = time.monotonic() + 20
        for thread in self._threads:
            thread.join(max(0, deadline - time.monotonic()))

    def wake(self) -> None:
        self._calls.release()

    def follow(self, draft_id: str, focus: str = "") -> None:
        """A writer has just acted on this draft, at this field."""
        self._followed, self._last_request = (draft_id, focus), time.monotonic()
        self.wake()

    def expect(self, model: str) -> None:
        self.models.expect(model)
        self.wake()

    def is_free_for(self, model: str) -> bool:
        """Whether long work on this model would keep no writer waiting."""
        swaps = self.models.would_unload_another(model)
        quiet = _QUIET_SECONDS_TO_SWAP_MODELS if swaps else QUIET_SECONDS
        return time.monotonic() >= self._last_request + quiet

    def run_step(self) -> bool:
        """Do one step of the most urgent job. False if there is none."""
        with self._database.transaction() as transaction:
            job = transaction.jobs.claim(background=time.monotonic() >= self._studies_wait_until)
        if job is None:
            return False
        self.wake()  # Jobs often come several at a time.
        self._note_request(job)
        try:
            with Lease(self._database, job, self._closing) as lease:
                self._save(job, self._generate(job, lease))
        except Interrupted:
            self._put_back(job)
        except PlanWriteError as error:
            self._put_back(job, str(error))
        except Exception as error:
            _log.exception("Generation failed")
            self._put_back(
                job, f"The model failed ({first_line(error)}). Try again, or try another model."
            )
        self._note_request(job)
        return True

    def prepare_ahead(self) -> None:
        """Prepare the followed draft's likely next steps, and sum up its earlier scenes."""
        if followed := self._followed:
            self._followed = None
            with self._when_idle(library.load(self._database, followed[0]).model) as idle:
                if idle:
                    work_ahead(self._database, *followed, self._prepared, *idle)

    def _serve(self) -> None:
        while not self._closing.is_set():
            with suppress(StorageError):  # The pages report it, and the job is still there.
                if self.run_step():
                    continue
            self._calls.acquire(timeout=_IDLE_SECONDS * LANES)

    def _work_ahead(self) -> None:
        while not self._closing.wait(_IDLE_SECONDS):
            # A failure shows in the slot's status, or when the writer asks for that work.
            with suppress(Exception, Interrupted):
                if name := self.models.load_expected():
                    with self._when_idle(name) as idle:
                        if idle:
                            warm_up(name, *idle)
                if time.monotonic() - self._last_request > _PAUSE_BEFORE_PREPARING:
                    self.prepare_ahead()

    @contextmanager
    def _when_idle(self, model: str) -> Iterator[tuple[CoWriter, Progress] | None]:
        """The model if it is free, with a check that gives up once anybody asks for anything."""
        name, asked = model or settings.default_model(), self._last_request

        def progress(_: str) -> None:
            if self._last_request != asked or self._closing.is_set():
                raise Interrupted

        with self._database.transaction(reading=True) as transaction:
            is_busy = transaction.jobs.someone_waits()
        if self.models.is_repeatable(name) and not is_busy:
            with self.models.using(name) as writer:
                yield writer, progress
        else:
            yield None

    def _note_request(self, job: JobRecord) -> None:
        if not job.background:
            followed = self._followed
            focus = followed[1] if followed and followed[0] == job.draft_id else ""
            self._followed, self._last_request = (job.draft_id, focus), time.monotonic()
            self._studies_wait_until = self._last_request + QUIET_SECONDS

    def _generate(self, job: JobRecord, lease: Lease) -> list[Version]:
        if job.attempts > _MOST_ATTEMPTS:
            raise PlanWriteError(
                f"PlanWrite was shut down {_MOST_ATTEMPTS} times during this step, perhaps for "
                "lack of memory. Close other programs or choose a smaller model, then try again."
            )
        steps = read_steps(job)
        while True:
            with self._database.transaction(reading=True) as transaction:
                stored = StoredDraft(transaction, transaction.drafts.get(job.draft_id))
                seen = steps[0].turned_down(stored.texts_seen())
                summaries = stored.summaries()
            if not steps[0].is_wanted(stored.draft):
                return []
            name = stored.draft.model or settings.default_model()
            was_ready = self.models.status_of(name).stage == "ready"
            free_at = self._last_request + _QUIET_SECONDS_TO_SWAP_MODELS
            if (
                job.background
                and self.models.would_unload_another(name)
                and time.monotonic() < free_at
            ):
                self._studies_wait_until = free_at
                raise Interrupted
            with self.models.using(name) as writer:
                # Loading is slow, and the model must see what the writer typed meanwhile.
                if was_ready:
                    if not job.background and self.models.is_repeatable(name):
                        writer = RememberingWriter(writer, self._prepared)
                    return generate(stored.draft, steps, seen, writer, lease.progress, summaries)

    def _save(self, job: JobRecord, versions: list[Version]) -> None:
        step = read_steps(job)[0]
        with self._database.transaction() as transaction:
            stored = StoredDraft(transaction, transaction.drafts.get_to_change(job.draft_id))
            if not transaction.jobs.holds(job):
                return
            following = _store(stored, step, versions, f"{job.id} {step.kind}") if versions else []
            transaction.jobs.release(job, [*map(asdict, following), *job.steps[1:]])

    def _put_back(self, job: JobRecord, error: str | None = None) -> None:
        with self._database.transaction() as transaction:
            transaction.jobs.release(job, job.steps, error)


def _store(stored: StoredDraft, step: Step, versions: list[Version], burst: str) -> list[Step]:
    """Returns the steps that the answer calls for."""
    if step.kind == "summarise":
        digest, text = versions[0].written_for, versions[0].text
        stored.transaction.drafts.add_summary(stored.id, step.target, digest, text)
        return []
    if step.suggestions:
        stored.close_offers(step.target)
    shown = [stored.logged(step, version) if version.text else version for version in versions]
    offers, following = deliver(stored.draft, step, shown)
    stored.add_offers(offers)
    stored.save("the model's plan" if step.kind == "plan" else "the model's writing", burst)
    return following
