"""One draft's card in the library."""

import streamlit as st

from planwrite.store.database import Database
from planwrite.writing import library
from planwrite.writing.acting import act
from planwrite.writing.actions import Control

_PREVIEW = 240


def draft_card(
    database: Database, entry: library.Entry, guest_id: str | None, *, deleted: bool
) -> None:
    draft = entry.draft
    written = [sentence.text for _, sentence in draft.slots if sentence.text]
    preview = " ".join(written) or " → ".join(beat.cue for beat in draft.beats if beat.cue)
    with st.container(border=True, key=f"card-{entry.id}", gap="xsmall"):
        with st.container(key=f"title-{entry.id}"):
            st.text(_opening(draft.title))
        if preview:
            st.text(_opening(preview))
        st.caption(
            f"{draft.schema.capitalize()} · {len(written)} of {len(draft.slots)} sentences · "
            f"changed {entry.updated:%d %b %Y, %H:%M}"
        )
        with st.container(horizontal=True):
            if deleted:
                if st.button("Restore", key=f"restore-{entry.id}"):
                    act(database, entry.id, Control("restore"))
                    st.rerun()
                return
            if st.button("Open", key=f"open-{entry.id}", type="primary"):
                st.switch_page("pages/write.py", query_params={"draft": entry.id})
            if st.button("Duplicate", key=f"duplicate-{entry.id}"):
                library.duplicate(database, entry.id, guest_id)
                st.rerun()
            if st.button("Delete", key=f"delete-{entry.id}"):
                act(database, entry.id, Control("trash"))
                st.toast("Moved to the trash, where you can restore it.")
                st.rerun()


def _opening(text: str) -> str:
    return text if len(text) <= _PREVIEW else text[:_PREVIEW].rsplit(" ", 1)[0] + "…"
