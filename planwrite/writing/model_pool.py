"""The models that the worker can reach: one large one here, a few small ones, and a server's."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

from planwrite import settings
from planwrite.story import CoWriter
from planwrite.writing.lease import Interrupted
from planwrite.writing.model_slot import ModelSlot, ModelStatus, is_remote
from planwrite.writing.model_traits import is_small_checkpoint

_SMALL_MODELS = 4


class ModelPool:
    def __init__(self, local: ModelSlot, closing: threading.Event) -> None:
        self._local, self._closing = local, closing
        # A server takes no memory here, so using one does not unload the local model.
        self._servers: dict[str, ModelSlot] = {}
        self._small = lru_cache(_SMALL_MODELS)(lambda _name: ModelSlot())
        self._expected = ""

    def expect(self, name: str) -> None:
        """A writer has turned to this model: load it if none is, and give up any other download."""
        self._expected = name or settings.default_model()

    def status_of(self, name: str) -> ModelStatus:
        return self._slot_for(name).status_of(name)

    def is_loaded_here(self, name: str) -> bool:
        return not is_remote(name) and self.status_of(name).stage == "ready"

    def would_unload_another(self, name: str) -> bool:
        status = self._slot_for(name).status
        return status.stage == "ready" and status.name != name

    def load_expected(self) -> str:
        """The name of the model, if one was loaded just now."""
        name = self._expected
        status = self._slot_for(name).status
        if not name or name == status.name or status.stage not in ("idle", "failed"):
            return ""
        with self.using(name):
            return name

    @contextmanager
    def using(self, name: str) -> Iterator[CoWriter]:
        expected = self._expected

        def watch(stage: str, _done: int, _total: int) -> None:
            turned_away = stage == "downloading" and self._expected not in (name, expected)
            if turned_away or self._closing.is_set():
                raise Interrupted

        with self._slot_for(name).using(name, watch) as writer:
            yield writer

    def _slot_for(self, name: str) -> ModelSlot:
        if is_remote(name):
            return self._servers.setdefault(name, ModelSlot())
        # Side by side with the large model, a checkpoint would have it reloaded at every step.
        return self._small(name) if is_small_checkpoint(name) else self._local
