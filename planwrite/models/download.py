"""Find a model's files in a folder or the local cache, or else download them."""

import glob
import json
import logging
import zipfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from huggingface_hub import HfApi, get_cached_repo_tree, snapshot_download
from huggingface_hub.errors import (
    CachedRepoTreeNotFoundError,
    GatedRepoError,
    HFValidationError,
    RepositoryNotFoundError,
)
from safetensors import SafetensorError, safe_open
from tqdm.auto import tqdm

from planwrite.errors import PlanWriteError, first_line
from planwrite.models.interface import Report

_DESCRIPTIONS = ("config.json", "tokenizer.json", "tokenizer_config.json", "vocab.json")
_INDEX = ".index.json"
# In the order in which transformers looks for them.
_WEIGHTS = (
    "model.safetensors",
    f"model.safetensors{_INDEX}",
    "pytorch_model.bin",
    f"pytorch_model.bin{_INDEX}",
)


def weight_files(folder: Path, is_there: Callable[[Path], bool] = Path.is_file) -> list[Path]:
    """The files that transformers would load. Any others, such as old shards, are left out."""
    config = folder / "config.json"
    named = config.is_file() and json.loads(config.read_bytes()).get("transformers_weights")
    names = [named] if named else [name for name in _WEIGHTS if is_there(folder / name)][:1]
    if names and names[0].endswith(_INDEX):
        index = json.loads(_inside(folder, names[0]).read_bytes())
        names = sorted(set(index["weight_map"].values()))
    return [_inside(folder, name) for name in names]


def damaged_files(folder: Path) -> list[Path]:
    """Those that a download or a copy has left cut short, and shards that are missing."""
    descriptions = [*(folder / name for name in _DESCRIPTIONS), *folder.glob(f"*{_INDEX}")]
    damaged = [path for path in descriptions if path.is_file() and not _is_whole(path)]
    return damaged or [path for path in weight_files(folder) if not _is_whole(path)]


def _inside(folder: Path, name: str) -> Path:
    if Path(name).anchor or ".." in Path(name).parts:
        raise ValueError("it names weights outside its folder")
    return folder / name


def _is_whole(path: Path) -> bool:
    try:
        if path.suffix == ".json":
            json.loads(path.read_bytes())
        elif path.suffix == ".safetensors":
            with safe_open(path, "numpy"):
                pass
        else:
            with path.open("rb") as file:
                # Before it wrote zip files, torch wrote pickles, which have no end to check.
                return file.read(1) == b"\x80" or zipfile.is_zipfile(file)
    except (FileNotFoundError, ValueError, SafetensorError):
        return False
    return True


_TEMPLATE = "chat_template.jinja"
_DESCRIPTION = ["*.json", "*.txt", "*.model", _TEMPLATE]
_ANSWER_SECONDS = 3
_log = logging.getLogger(__name__)


def locate(name: str, report: Report, approve: Callable[[Path], object]) -> Path:
    """The model's folder. `approve` sees its config, and may raise, before weights are fetched."""
    if folder := _own_folder(name):
        if damaged := damaged_files(folder):
            raise _incomplete(name, damaged, "Download or copy that file again.")
        return folder
    folder = _cached(name)
    if folder and (damaged := _damaged_in_cache(name, folder)):
        _download_again(name, folder, damaged, report)
    if folder and _has_weights(folder) and any(folder.glob("tokenizer*")):
        _add_template(name, folder)
        return folder
    report("downloading", 0, 0)
    folder = _download(name, _DESCRIPTION, lambda *_: None)
    approve(folder)
    weights = weight_files(folder, _listed_sizes(name, folder).__contains__)
    return _download(name, _patterns(folder, weights), report, folder.name) if weights else folder


def _own_folder(name: str) -> Path | None:
    folder = Path(name).expanduser()
    with suppress(OSError, ValueError):
        if folder.is_dir():
            return folder
        if folder.is_file():
            raise PlanWriteError(f"{name} is a file. Name the folder that holds the model.")
    if name.startswith((".", "~")) or folder.is_absolute():
        raise PlanWriteError(f"There is no model folder {name}. Check the path.")
    return None


def _cached(name: str) -> Path | None:
    """A folder in the cache is named after its commit."""
    with suppress(OSError, HFValidationError):
        return Path(snapshot_download(name, local_files_only=True, allow_patterns="config.json"))
    return None


def _has_weights(folder: Path) -> bool:
    weights = weight_files(folder)
    return bool(weights) and all(map(Path.exists, weights))


def _listed_sizes(name: str, folder: Path) -> dict[Path, int]:
    """Every file that the hub has for a cached model, if the cache kept the list."""
    with suppress(CachedRepoTreeNotFoundError):
        files = get_cached_repo_tree(name, revision=folder.name)
        return {folder / file.path: file.size for file in files}
    return {}


def _damaged_in_cache(name: str, folder: Path) -> list[Path]:
    """A download that has not reached its weights is unfinished, not damaged."""
    sizes = _listed_sizes(name, folder)
    # A text file that is cut short can still be read, so only its size tells.
    texts = [path for path in sizes if path.suffix in (".txt", ".model") and path.exists()]
    cut = [path for path in texts if path.stat().st_size < sizes[path]]
    return [*filter(Path.exists, damaged_files(folder)), *cut]


def _download_again(name: str, folder: Path, damaged: list[Path], report: Report) -> None:
    if not _hub_answers(name, folder):
        raise _incomplete(name, damaged, "Connect to the internet and try again, to download it.")
    report("downloading", 0, 0)
    _download(name, _patterns(folder, damaged), report, folder.name, force=True)
    if still := _damaged_in_cache(name, folder):
        if set(still) & set(damaged):
            raise _incomplete(name, still, "A new download was no better. Choose another model.")
        _download_again(name, folder, still, report)


def _add_template(name: str, folder: Path) -> None:
    """A model can be in the cache without its chat template, which is a file of its own."""
    listed, template = _listed_sizes(name, folder), folder / _TEMPLATE
    settings = folder / "tokenizer_config.json"
    has_another = settings.is_file() and b'"chat_template"' in settings.read_bytes()
    if template.exists() or (template not in listed if listed else has_another):
        return
    with suppress(PlanWriteError):  # It must start offline, and from a cache that is read-only.
        if _hub_answers(name, folder):
            _download(name, _DESCRIPTION, lambda *_: None, folder.name)
    if listed and not (template.exists() or has_another):
        _log.warning(
            "The chat template of %s could not be downloaded, so it will write worse. "
            "Start again with a connection to the internet.",
            name,
        )


def _hub_answers(name: str, folder: Path) -> bool:
    """Asks once. A download would keep trying for a minute."""
    with suppress(Exception):  # The hub's clients share no base class for network failures.
        return bool(HfApi().model_info(name, revision=folder.name, timeout=_ANSWER_SECONDS))
    return False


def _patterns(folder: Path, files: Sequence[Path]) -> list[str]:
    return [glob.escape(path.relative_to(folder).as_posix()) for path in files]


def _incomplete(name: str, damaged: list[Path], remedy: str) -> PlanWriteError:
    return PlanWriteError(
        f"Could not load the model {name}: its file {damaged[0].name} is incomplete or damaged. "
        + remedy
    )


def _download(
    name: str, patterns: list[str], report: Report, commit: str | None = None, force: bool = False
) -> Path:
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
                name,
                revision=commit,
                allow_patterns=patterns,
                ignore_patterns="*/*" if patterns == _DESCRIPTION else None,
                force_download=force,
                tqdm_class=Reporter,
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
        if commit:  # The hub has already answered to this name.
            raise PlanWriteError(
                f"The download of {name} broke off ({first_line(error)}). Check your connection "
                "and your disk space, then try again."
            ) from error
        raise PlanWriteError(
            f"Could not download the model {name} ({first_line(error)}), and there is no folder "
            "of that name. Check the name, your connection and your disk space."
        ) from error
