"""The one model that a process keeps loaded, and how far along its loading is."""

import gc
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from planwrite import settings
from planwrite.models.checkpoint import checkpoint_at
from planwrite.story import CoWriter

Report = Callable[[str, int, int], None]
Loader = Callable[[str, Report], CoWriter]

_REPORT_SECONDS = 0.2


@dataclass(frozen=True)
class ModelStatus:
    name: str = ""
    stage: str = "idle"
    """idle, loading, downloading, ready or failed."""
    done: int = 0
    total: int = 0
    device: str = ""
    error: str = ""


def is_remote(name: str) -> bool:
    return name.startswith(settings.SERVER_PREFIX)


def load_cowriter(name: str, report: Report) -> CoWriter:
    # Importing torch takes seconds, and pages must appear before that.
    if is_remote(name):
        from planwrite.decoding.remote import RemoteCoWriter
        from planwrite.models.server import ModelServer

        return RemoteCoWriter(ModelServer(name))
    checkpoint = checkpoint_at(name)
    if checkpoint and checkpoint.subword:
        from planwrite.decoding.tuned import TunedCoWriter

        return TunedCoWriter(name, checkpoint)
    if checkpoint:
        from planwrite.decoding.trained import TrainedCoWriter

        return TrainedCoWriter(name, checkpoint)
    from planwrite.decoding.prompted import PromptedCoWriter
    from planwrite.models.loading import load_model

    return PromptedCoWriter(load_model(name, report))


class ModelSlot:
    def __init__(self, load: Loader = load_cowriter) -> None:
        self.status = ModelStatus()
        self._load = load
        self._writer: CoWriter | None = None
        self._users = 0
        self._queue: list[object] = []
        self._changed = threading.Condition()

    @contextmanager
    def using(self, name: str, report: Report = lambda *_: None) -> Iterator[CoWriter]:
        """Threads share a model. One that needs another model waits until they have finished."""
        self._enter(name, report)
        try:
            if self._writer is None or self.status.name != name:
                self._replace(name, report)
        except BaseException:
            self._leave()
            raise
        finally:
            with self._changed:
                del self._queue[0]
                self._changed.notify_all()
        try:
            assert self._writer
            yield self._writer
        finally:
            self._leave()

    def status_of(self, name: str) -> ModelStatus:
        status = self.status
        return status if status.name == name else ModelStatus(name)

    def _enter(self, name: str, report: Report) -> None:
        """Returns at the head of the queue, with the model loaded or free to be replaced."""
        ticket = object()

        def is_next() -> bool:
            return self._queue[0] is ticket and (self.status.name == name or not self._users)

        with self._changed:
            self._queue.append(ticket)
            try:
                while not self._changed.wait_for(is_next, _REPORT_SECONDS):
                    report("waiting", 0, 0)
            except BaseException:
                self._queue.remove(ticket)
                raise
            self._users += 1

    def _leave(self) -> None:
        with self._changed:
            self._users -= 1
            self._changed.notify_all()

    def _replace(self, name: str, report: Report) -> None:
        self._writer = None
        gc.collect()  # Two models may not fit in memory.

        def track(stage: str, done: int, total: int) -> None:
            self.status = ModelStatus(name, stage, done, total)
            report(stage, done, total)

        outcome = ModelStatus()
        try:
            track("loading", 0, 0)
            self._writer = self._load(name, track)
            outcome = ModelStatus(name, "ready", device=self._writer.device)
        except Exception as error:
            outcome = ModelStatus(name, "failed", error=str(error))
            raise
        finally:
            self.status = outcome
