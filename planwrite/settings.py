"""Settings from the environment, and where the app's own files are."""

import os
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

import psutil
from platformdirs import user_cache_path, user_data_path

from planwrite.errors import PlanWriteError

DEFAULT_MODEL = "HuggingFaceTB/SmolLM3-3B"
SMALLER_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
_BYTES_FOR_DEFAULT_MODEL = 10e9
SERVER_PREFIX = "server:"


def _setting(name: str) -> str:
    return os.environ.get(f"PLANWRITE_{name}", "").strip()


def data_folder() -> Path:
    """The folder that holds the database and the owner key, created if need be."""
    folder = Path(_setting("HOME") or user_data_path("planwrite", appauthor=False))
    folder = folder.expanduser().absolute()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise PlanWriteError(
            f"Cannot write to the data folder {folder} ({error.strerror}). "
            "Set PLANWRITE_HOME to a folder that you can write to."
        ) from error
    return folder


def backups_folder() -> Path:
    return data_folder() / "backups"


def checkpoints_folder() -> Path:
    return data_folder() / "checkpoints"


def cache_folder() -> Path | None:
    """For what can be made again. None if the owner wants nothing kept."""
    if (name := _setting("CACHE")).lower() == "off":
        return None
    return Path(name or user_cache_path("planwrite", appauthor=False)).expanduser().absolute()


def database_location() -> str | Path:
    """A database URL, or the path of the default SQLite file."""
    return _setting("DATABASE_URL") or data_folder() / "planwrite.db"


def default_model() -> str:
    return _setting("MODEL") or built_in_model()


def chosen_critic() -> Path | None:
    """The file of a trained critic, if the owner has chosen one."""
    return Path(name).expanduser() if (name := _setting("CRITIC")) else None


def chosen_device() -> str:
    """Empty if the choice is left to PlanWrite."""
    device = _setting("DEVICE").lower()
    if device not in ("", "auto", "cpu", "cuda", "mps"):
        raise PlanWriteError(
            f"PLANWRITE_DEVICE is {device!r}. Give cpu, cuda, mps or auto. "
            "CUDA_VISIBLE_DEVICES chooses among several GPUs."
        )
    return "" if device == "auto" else device


def built_in_model() -> str:
    """Chosen by the machine's memory, not by what is free, so that it does not come and go."""
    return DEFAULT_MODEL if total_memory() >= _BYTES_FOR_DEFAULT_MODEL else SMALLER_MODEL


def smaller_model_notice() -> str:
    """Says so if the smaller model stands in for the default one, or else is ""."""
    if _setting("MODEL") or built_in_model() == DEFAULT_MODEL:
        return ""
    return (
        f"This machine has {total_memory() / 1e9:.0f} GB of memory, so the default model is "
        f"{SMALLER_MODEL}. Its stories make less sense than those of {DEFAULT_MODEL}."
    )


@cache
def total_memory() -> int:
    total: int = psutil.virtual_memory().total
    with suppress(OSError, ValueError):  # A container's limit is invisible to psutil.
        total = min(total, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return total


def chosen_owner_key() -> str:
    return _setting("OWNER_KEY")


def public_url() -> str:
    return _url("PUBLIC_URL", "https://example.org")


def local_address() -> str:
    """Where the app last listened, for the commands that print links."""
    with suppress(OSError, ValueError):
        return (data_folder() / "address").read_text("utf-8").strip()
    return "http://127.0.0.1:8501"


def note_local_address(address: str) -> None:
    with suppress(OSError):  # A full disk must not keep the app from starting.
        (data_folder() / "address").write_text(address, "utf-8")


def server_url() -> str:
    url = _url("SERVER_URL", "http://127.0.0.1:8080/v1")
    if not url:
        raise PlanWriteError(
            "No model server is set. Set PLANWRITE_SERVER_URL to its address, such as "
            "http://127.0.0.1:8080/v1, and start PlanWrite again."
        )
    return url if urlsplit(url).path else f"{url}/v1"


def server_key() -> str:
    key = _setting("SERVER_KEY")
    if not (key.isascii() and key.isprintable()):
        raise PlanWriteError("PLANWRITE_SERVER_KEY has a character that no key has. Copy it again.")
    return key


def server_timeout() -> float:
    seconds = _setting("SERVER_TIMEOUT") or "120"
    if not (seconds.replace(".", "", 1).isdecimal() and float(seconds)):
        raise PlanWriteError(f"PLANWRITE_SERVER_TIMEOUT is {seconds!r}. Give a number of seconds.")
    return float(seconds)


def _url(name: str, example: str) -> str:
    url = _setting(name).rstrip("/")
    try:
        parts = urlsplit(url)
        valid = parts.scheme in {"http", "https"} and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if url and not valid:
        raise PlanWriteError(f"PLANWRITE_{name} is not a full address. Give one such as {example}.")
    return url


_PACKAGE = Path(__file__).resolve().parent

# A wheel carries them inside the package; a checkout has them beside it.
APP_FOLDER = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
