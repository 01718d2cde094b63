"""Which back end a model's name belongs to.

To add a back end, put a module in this folder with a function `describe(name)` that returns a
`Backend` for the names that are its own, and None for the rest. It is imported on every request,
so it must leave slow imports to `Backend.load`.
"""

import pkgutil
import threading
from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from os.path import expanduser, isfile
from weakref import WeakValueDictionary

from planwrite import backends, settings
from planwrite.backends.description import Backend
from planwrite.backends.imagining import METHODS, METHODS_WITH_TRAINED_CRITIC
from planwrite.models.interface import Report
from planwrite.story import CoWriter

# A plug-in may borrow the default model while the worker holds it, and must not load a second copy.
_loaded: WeakValueDictionary[str, CoWriter] = WeakValueDictionary()
_loading = threading.Lock()


def describe(name: str) -> Backend:
    """An empty name is the default model's. Nothing is loaded, and no plug-in is run."""
    name = name or settings.default_model()
    claims = (claim(name) for claim in (_describe_checkpoint, *_describers()))
    is_retrained = settings.chosen_critic() and name == settings.default_model()
    methods = METHODS_WITH_TRAINED_CRITIC if is_retrained else METHODS
    pretrained = Backend(name, partial(_load_pretrained, name), composes=True, methods=methods)
    return next(filter(None, claims), pretrained)


def load_cowriter(name: str, report: Report) -> CoWriter:
    return describe(name).load(report)


def trained_here() -> list[Backend]:
    """The checkpoints that the app offers."""
    if not any(settings.checkpoints_folder().glob("*")):
        return []
    from planwrite.papers import backend

    return backend.offered()


@cache
def _describers() -> list[Callable[[str], Backend | None]]:
    names = (f"{backends.__name__}.{m.name}" for m in pkgutil.iter_modules(backends.__path__))
    modules = (import_module(name) for name in names if name != __name__)
    return [module.describe for module in modules if hasattr(module, "describe")]


def _describe_checkpoint(name: str) -> Backend | None:
    # Unlike pathlib, os.path never raises for a name that is no path.
    marks = (f"{name}/checkpoint.json", f"{name}/progress/checkpoint.json")
    if not any(isfile(expanduser(mark)) for mark in marks):  # noqa: PTH111, PTH113
        return None
    from planwrite.papers import backend

    return backend.describe(name)


def _load_pretrained(name: str, report: Report) -> CoWriter:
    # Importing torch takes seconds, and pages must appear before that.
    from planwrite.backends.pretrained.cowriter import PretrainedCoWriter
    from planwrite.models.loading import load_model

    with _loading:
        writer = _loaded[name] = _loaded.get(name) or PretrainedCoWriter(load_model(name, report))
    return writer
