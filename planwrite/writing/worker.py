"""The thread that owns the model. It saves each result before any page sees it."""

import logging
import threading
from contextlib import suppress

from planwrite import settings
from planwrite.errors import PlanWriteError, first_line
from planwrite.store.database import Database, StorageError
from planwrite.store.jobs import JobRecord
from planwrite.story import CoWriter
from planwrite.writing.draft import Version
from planwrite.writing.lease import Interrupted, Lease
from planwrite.writing.model_slot import ModelSlot
from planwrite.writing.steps import deliver, generate
from planwrite.writing.stored import StoredDraft, read_steps

_IDLE_SECONDS = 1.0
_MOST_ATTEMPTS = 3
_log = logging.getLogger(__name__)


class Worker:
    def __init__(self, database: Database, slot: ModelSlot | None = None) -> None:
        self.slot = slot or ModelSlot()
        self._database = database
        self._expected_model = ""
        self._wake = threading.Event()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._serve, name="planwrite-worker", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self._wake.set()
        self._thread.join(timeout=20)

    def wake(self) -> None:
        self._wake.set()

    def expect(self, model: str) -> None:
        """A writer has turned to this model: load it if none is, and give up any other download."""
        self._expected_model = model or settings.default_model()
        self._wake.set()

    def run_step(self) -> bool:
        """Do one step of the most urgent job. False if there is none."""
        with self._database.transaction() as transaction:
            job = transaction.jobs.claim()
        if job is None:
            return False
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
        return True

    def _serve(self) -> None:
        while not self._closing.is_set():
            self._wake.clear()
            with suppress(StorageError):  # The pages report it, and the job is still there.
                if self.run_step():
                    continue
            self._load_ahead()
            self._wake.wait(_IDLE_SECONDS)

    def _load_ahead(self) -> None:
        name, status = self._expected_model, self.slot.status
        if name and name != status.name and status.stage != "ready":
            with suppress(Exception, Interrupted):  # The slot's status has the error.
                self._load(name)

    def _load(self, name: str) -> CoWriter:
        expected = self._expected_model

        def watch(stage: str, _done: int, _total: int) -> None:
            turned_away = stage == "downloading" and self._expected_model not in (name, expected)
            if turned_away or self._closing.is_set():
                raise Interrupted

        return self.slot.get(name, watch)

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
                seen = stored.texts_seen(steps[0].target)
            if not steps[0].is_wanted(stored.draft):
                return []
            name = stored.draft.model or settings.default_model()
            was_ready = self.slot.status_of(name).stage == "ready"
            writer = self._load(name)
            # Loading is slow, and the model must see what the writer typed meanwhile.
            if was_ready:
                return generate(stored.draft, steps, seen, writer, lease.progress)

    def _save(self, job: JobRecord, versions: list[Version]) -> None:
        step = read_steps(job)[0]
        with self._database.transaction() as transaction:
            stored = StoredDraft(transaction, transaction.drafts.get_to_change(job.draft_id))
            if transaction.jobs.release(job, job.steps[1:]) and versions:
                if step.suggestions:
                    transaction.offers.mark_seen(stored.id, step.target)
                stored.add_offers(deliver(stored.draft, step, versions))
                label = "the model's plan" if step.kind == "plan" else "the model's writing"
                stored.save(label, burst=f"{job.id} {step.kind}")

    def _put_back(self, job: JobRecord, error: str | None = None) -> None:
        with self._database.transaction() as transaction:
            transaction.jobs.release(job, job.steps, error)
