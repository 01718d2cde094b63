"""Find a model's files in a folder or the local cache, or else download them."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from huggingface_hub import snapshot_download
from huggingface_hub.errors import GatedRepoError, HFValidationError, RepositoryNotFoundError
from tqdm.auto import tqdm

from planwrite.errors import PlanWriteError, first_line

Report = Callable[[str, int, int], None]
"""Told the stage ("downloading" or "loading"), the bytes done, and their total or 0."""

_DESCRIPTION = ["*.json", "*.txt", "*.model"]
_WEIGHTS = ["model*.safetensors", "pytorch_model*.bin"]


def locate(name: str, report: Report, approve: Callable[[Path], object]) -> Path:
    """The model's folder. `approve` sees its config, and may raise, before weights are fetched."""
    folder = Path(name).expanduser()
    with suppress(OSError, ValueError):
        if folder.is_dir():
            return folder
        if folder.is_file():
            raise PlanWriteError(f"{name} is a file. Name the folder that holds the model.")
    if name.startswith((".", "~")) or folder.is_absolute():
        raise PlanWriteError(f"There is no model folder {name}. Check the path.")
    with suppress(OSError, HFValidationError):
        folder = Path(snapshot_download(name, local_files_only=True, allow_patterns="config.json"))
        if _has_weights(folder) and any(folder.glob("tokenizer*")):
            return folder
    report("downloading", 0, 0)
    folder = _download(name, _DESCRIPTION, lambda *_: None)
    approve(folder)
    for pattern in _WEIGHTS:
        folder = _download(name, [pattern], report)
        if _has_weights(folder):
            break
    return folder


def _has_weights(folder: Path) -> bool:
    for single in ("model.safetensors", "pytorch_model.bin"):
        index = folder / f"{single}.index.json"
        shards = json.loads(index.read_bytes())["weight_map"].values() if index.exists() else []
        if all((folder / file).exists() for file in shards or [single]):
            return True
    return False


def _download(name: str, patterns: list[str], report: Report) -> Path:
    class Reporter(tqdm):  # type: ignore[type-arg]
        def __init__(self, *args: Any, **kwargs: Any) -> None:
            # The hub keeps a second byte count, of network traffic, that stays below the total.
            self._counts_disk = kwargs.get("unit") == "B" and "Reconstr" in kwargs.get("desc", "")
            super().__init__(*args, **{**kwargs, "disable": True})

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            if self._counts_disk:
                report("downloading", int(self.n), int(self.total or 0))

    try:
        return Path(
            snapshot_download(
                name, allow_patterns=patterns, ignore_patterns="*/*", tqdm_class=Reporter
            )
        )
    except GatedRepoError as error:
        raise PlanWriteError(
            f"The model {name} is gated. Accept its terms on huggingface.co and set HF_TOKEN."
        ) from error
    except (RepositoryNotFoundError, HFValidationError) as error:
        raise PlanWriteError(
            f"There is no model {name!r}. Name a folder, or a model on huggingface.co "
            "such as HuggingFaceTB/SmolLM2-360M-Instruct."
        ) from error
    except Exception as error:  # The hub's clients share no base class for network failures.
        raise PlanWriteError(
            f"Could not download the model {name} ({first_line(error)}), and there is no folder "
            "of that name. Check the name, your connection and your disk space."
        ) from error
