"""Settings from the environment."""

import os
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

from platformdirs import user_data_path

from planwrite.errors import PlanWriteError

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"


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


def database_location() -> str | Path:
    """A database URL, or the path of the default SQLite file."""
    return _setting("DATABASE_URL") or data_folder() / "planwrite.db"


def default_model() -> str:
    return _setting("MODEL") or DEFAULT_MODEL


def chosen_owner_key() -> str:
    return _setting("OWNER_KEY")


def public_url() -> str:
    url = _setting("PUBLIC_URL").rstrip("/")
    try:
        valid = urlsplit(url).scheme in {"http", "https"} and urlsplit(url).hostname
    except ValueError:
        valid = False
    if url and not valid:
        raise PlanWriteError(
            f"PLANWRITE_PUBLIC_URL is {url!r}. Give a full address, such as https://example.org."
        )
    return url
