"""The list of studies, and the two ways to begin one."""

import streamlit as st

from planwrite.store.database import Database
from planwrite.study import setup
from planwrite.study.design import PRESETS, new_design
from planwrite.study.stored_study import all_studies, progress_of
from planwrite.ui.studies.vote_import import import_form
from planwrite.ui.widgets import errors_shown


def overview(database: Database) -> None:
    st.title("Studies", anchor=False)
    chosen = None
    for study in all_studies(database):
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.text(study.name, width="stretch")
            state = [study.status.capitalize(), progress_of(database, study)]
            st.caption(" · ".join(filter(None, state)), width="content")
            if st.button("View", key=f"open-{study.id}"):
                chosen = study.id
    creating, importing = st.tabs(["New study", "Import votes"])
    with creating, errors_shown():
        chosen = _new_study_form(database) or chosen
    with importing, errors_shown():
        chosen = import_form(database) or chosen
    if chosen:
        st.switch_page("pages/studies.py", query_params={"study": chosen})


def _new_study_form(database: Database) -> str | None:
    st.markdown("Find out whose stories people prefer, by blind comparison in pairs.")
    with st.form("new-study", border=False):
        name = st.text_input("Study name", help="Raters never see it.")
        preset = st.radio(
            "Preset",
            list(PRESETS),
            format_func=str.capitalize,
            captions=[
                f"{', '.join(aspect.name for aspect in design.aspects).capitalize()}; "
                f"{design.judgments} judgments a pair{'; majority vote' * design.by_majority}"
                for design in PRESETS.values()
            ],
        )
        submitted = st.form_submit_button("Create", type="primary")
    return setup.create(database, name, new_design(preset)) if submitted else None
