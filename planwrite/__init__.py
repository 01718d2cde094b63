"""PlanWrite: a co-writer that keeps to your plan. docs/python-api.md describes these names."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from planwrite.errors import PlanWriteError
from planwrite.story import Place, Story

if TYPE_CHECKING:
    from planwrite.api import storyline_of, write
    from planwrite.notebook import report, score

__all__ = ["Place", "PlanWriteError", "Story", "report", "score", "storyline_of", "write"]


def __getattr__(name: str) -> Any:
    # Deferred, so that importing any one module, or asking for --help, stays quick.
    if name in __all__:
        module = "notebook" if name in ("report", "score") else "api"
        return getattr(import_module(f"planwrite.{module}"), name)
    raise AttributeError(f"module 'planwrite' has no attribute {name!r}")
