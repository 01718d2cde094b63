"""The check that each owner page makes for itself."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from planwrite.ui.services import Services, services
from planwrite.ui.widgets import errors_shown, mount


def is_owner() -> bool:
    return services().owner_key.admits(st.context.cookies)


@contextmanager
def owner_page() -> Iterator[Services]:
    """The services for the owner, with errors shown as messages; a locked page for anyone else."""
    if not is_owner():
        st.title("PlanWrite is locked", anchor=False)
        st.markdown(
            "This page needs the owner key. Open the link that PlanWrite printed in the terminal "
            "when it started, or paste that link or its key here. The key is also in the file "
            "`owner-key` in PlanWrite's data folder, unless `PLANWRITE_OWNER_KEY` sets it."
        )
        mount("unlock", key="unlock")
        st.stop()
    with errors_shown():
        yield services()
