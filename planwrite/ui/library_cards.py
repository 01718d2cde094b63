"""The library's cards, and the button that empties its trash."""

import streamlit as st

from planwrite.drafts import library
from planwrite.drafts.actions import Control, act
from planwrite.drafts.length import words_in
from planwrite.store.database import Database
from planwrite.text.phrasing import number_of
from planwrite.ui.widgets import errors_shown

_PREVIEW = 240


def draft_card(
    database: Database, entry: library.Entry, guest_id: str | None, *, deleted: bool
) -> None:
    draft = entry.draft
    written = [sentence.text for _, sentence in draft.slots if sentence.text]
    preview = " ".join(written) or " → ".join(beat.cue for beat in draft.beats if beat.cue)
    with st.container(border=True, key=f"card-{entry.id}", gap="xsmall"), errors_shown():
        with st.container(key=f"title-{entry.id}"):
            st.text(_opening(draft.title) + _copy_mark(entry.copy_number))
        if preview:
            st.text(_opening(preview))
        st.caption(
            f"{draft.traits.label} · {number_of(words_in(*draft.beats), 'word')} · "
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


def empty_trash_button(database: Database, guest_id: str | None) -> None:
    _, total = library.search(database, "", guest_id, deleted=True, size=0)
    if total:
        with st.popover("Empty the trash"):
            drafts = "its one draft" if total == 1 else f"all {total:,} drafts in it"
            st.markdown(f"This deletes {drafts}, and cannot be undone.")
            # If more were trashed meanwhile, the key differs and the click is not taken.
            if st.button("Delete for good", key=f"empty-trash-{total}"):
                library.empty_trash(database, guest_id)
                st.rerun()


def _copy_mark(number: int | None) -> str:
    return "" if number is None else " (copy)" if number == 1 else f" (copy {number})"


def _opening(text: str) -> str:
    return text if len(text) <= _PREVIEW else text[:_PREVIEW].rsplit(" ", 1)[0] + "…"
