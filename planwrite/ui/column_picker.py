"""Select boxes for the columns of an uploaded file of stories."""

from collections.abc import Sequence
from contextlib import suppress

import streamlit as st

from planwrite.errors import PlanWriteError
from planwrite.files.reading import Upload
from planwrite.files.stories import read_story_file
from planwrite.files.story_tables import Columns, story_table
from planwrite.text.escaping import escape_markdown

_EMPTY = {"system": "The file's name"}


@st.cache_data(max_entries=16, show_spinner=False)
def _headers(file: Upload, by_system: bool) -> tuple[dict[str, str], bool]:
    """The file's headers by name, and whether it can be read with no choice made."""
    headers: dict[str, str] = {}
    with suppress(PlanWriteError):
        headers = story_table(file, Columns()).labels
        found = read_story_file(file, needed=("story", "title"), by_system=by_system)
        return headers, not found.warnings
    return headers, False


def pick_columns(
    file: Upload, key: str, roles: Sequence[str] = ("title", "story", "system")
) -> Columns:
    """Column pickers, expanded if the columns are not recognised. Read errors are not shown."""
    headers, is_clear = _headers(file, "system" in roles)
    chosen = {}
    if headers:
        with st.expander(f"Columns of {escape_markdown(file.name)}", expanded=not is_clear):
            for role, place in zip(roles, st.columns(len(roles)), strict=True):
                usual = Columns().names(role, headers)
                usual = usual or Columns().names("model", headers) * (role == "system")
                header = place.selectbox(
                    role.capitalize(),
                    [*headers.values(), *[""] * (role == "system")],
                    index=None,
                    format_func=lambda header: header or "None: all are one system",
                    placeholder=", ".join(map(headers.__getitem__, usual))
                    or _EMPTY.get(role, "Choose a column"),
                    key=f"{key}-{role}-{file.name}",
                )
                if header is not None:
                    chosen[role] = header
    return Columns(chosen, given_in="page")
