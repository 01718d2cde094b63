"""Pieces that the pages share."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import streamlit as st

from planwrite.errors import PlanWriteError

# Text reaches these modules only as data, and they set it only as text.
_LOADER = """
export default function ({ data, parentElement }) {
  const url = new URL(`editor/${data.module}.js`, location.href);
  parentElement.mounted ??= import(url.href).then((module) => module.mount(parentElement, data));
  return () => {
    parentElement.mounted?.then((unmount) => unmount?.());
    parentElement.mounted = null;
  };
}
"""


@cache
def _component() -> Any:
    return st.components.v2.component("planwrite", js=_LOADER)


def mount(module: str, key: str, **data: str) -> None:
    """Show one of the modules in the editor folder."""
    _component()(key=key, data={"module": module, **data})


@contextmanager
def errors_shown() -> Iterator[None]:
    try:
        yield
    except PlanWriteError as error:
        # Messages quote what the user typed, and st.error would interpret Markdown in it.
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.markdown(":red[:material/error:]", width="content")
            st.text(str(error), width="stretch")
