"""Compare systems' stories by the papers' automatic measures, and show how training went."""

import streamlit as st

from planwrite.backends.registry import trained_here
from planwrite.ui.access import owner_page
from planwrite.ui.metrics import (
    comparison_section,
    files_form,
    measures_form,
    study_form,
    training_section,
)
from planwrite.ui.widgets import checkpoint_label, errors_shown

with owner_page() as app:
    st.title("Metrics", anchor=False)
    stories_tab, training_tab = st.tabs(["Stories", "Training"])
    with stories_tab, errors_shown():
        stories, references = files_form()
        rated = study_form(app.database)
        options = measures_form()
        if stories or rated:
            comparison_section(stories, references, *options, rated)
        else:
            st.info("Add the files that `planwrite write --titles` made, or any table of stories.")
    with training_tab:
        if found := {checkpoint_label(each): each.name for each in trained_here()}:
            training_section(found[st.selectbox("Checkpoint", list(found))])
        else:
            st.info("No checkpoints yet. Those that `planwrite train` makes appear here.")
