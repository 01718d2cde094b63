"""The one model that a process keeps loaded, and how far along its loading is."""

import gc
from collections.abc import Callable
from dataclasses import dataclass

from planwrite.story import CoWriter

Report = Callable[[str, int, int], None]
Loader = Callable[[str, Report], CoWriter]


@dataclass(frozen=True)
class ModelStatus:
    name: str = ""
    stage: str = "idle"
    """idle, loading, downloading, ready or failed."""
    done: int = 0
    total: int = 0
    device: str = ""
    error: str = ""


def load_cowriter(name: str, report: Report) -> CoWriter:
    # Importing torch takes seconds, and pages must appear before that.
    from planwrite.decoding.prompted import PromptedCoWriter
    from planwrite.models.loading import load_model

    return PromptedCoWriter(load_model(name, report))


class ModelSlot:
    def __init__(self, load: Loader = load_cowriter) -> None:
        self.status = ModelStatus()
        self._load = load
        self._writer: CoWriter | None = None

    def get(self, name: str, report: Report = lambda *_: None) -> CoWriter:
        if self._writer and self.status.name == name:
            return self._writer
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
        return self._writer

    def status_of(self, name: str) -> ModelStatus:
        status = self.status
        return status if status.name == name else ModelStatus(name)
