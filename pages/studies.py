"""List the studies, or show the one that the address names."""

import streamlit as st

from planwrite.study import setup
from planwrite.study.stored_study import load_study
from planwrite.ui.access import owner_page
from planwrite.ui.studies.after_launch import follow_study
from planwrite.ui.studies.before_launch import prepare_study
from planwrite.ui.studies.edits import edits_to
from planwrite.ui.studies.overview import overview
from planwrite.ui.widgets import plain_title

with owner_page() as app:
    if study_id := st.query_params.get("study"):
        edits_to(app.database, study_id).save()
        if st.button("All studies", icon=":material/arrow_back:", type="tertiary"):
            st.switch_page("pages/studies.py")
        study = load_study(app.database, study_id)
        plain_title(study.name)
        if study.status == "preparing":
            prepare_study(app, study)
        else:
            follow_study(app, study.id)
        if study.status in ("preparing", "imported"):
            with st.popover("Delete this study", type="tertiary"):
                if st.button("Delete it for good"):
                    setup.delete(app.database, study.id)
                    st.switch_page("pages/studies.py")
    else:
        overview(app.database)
