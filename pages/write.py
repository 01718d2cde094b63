"""Start a draft, or edit the one that the address names."""

import streamlit as st

from planwrite.ui.access import owner_page
from planwrite.ui.start import paste_form, title_form
from planwrite.ui.widgets import errors_shown, mount
from planwrite.writing import library

with owner_page() as app:
    if draft_id := st.query_params.get("draft"):
        app.worker.expect(library.load(app.database, draft_id).model)
        app.worker.follow(draft_id)
        mount("editor", key=f"editor-{draft_id}", draft=draft_id)
    else:
        app.worker.expect("")
        st.title("What shall we write?", anchor=False)
        from_title, from_story = st.tabs(["From a title", "From a story you have"])
        with from_title, errors_shown():
            if started := title_form():
                draft, begin = started
                draft_id = library.add(app.database, draft, begin=begin)
        with from_story, errors_shown():
            if pasted := paste_form():
                draft_id = library.add(app.database, pasted)
        if draft_id:
            st.switch_page("pages/write.py", query_params={"draft": draft_id})
        mount("model-status", key="model-status")
