"""A study before its launch."""

import streamlit as st

from planwrite.store.studies import StudyRecord
from planwrite.study import screens, setup
from planwrite.study.design import Design
from planwrite.study.places import items_per_rater
from planwrite.study.preflight import Preflight, preflight
from planwrite.ui.services import Services
from planwrite.ui.studies.design_form import DesignForm
from planwrite.ui.studies.systems import systems_section
from planwrite.ui.widgets import errors_shown, mount, notice

_INFO = ":blue[:material/info:]"


def prepare_study(app: Services, study: StudyRecord) -> None:
    design, found = Design.from_document(study.design), preflight(app.database, study.id)
    form = DesignForm(app.database, study.id, design)
    st.subheader("1. Stories", anchor=False)
    systems_section(app, study.id, found)
    with st.container():
        _matching(found)
    st.subheader("2. Questions and raters", anchor=False)
    with st.expander("Questions, consent and instructions"):
        form.questions()
    form.numbers(list(dict.fromkeys(story.system for story in found.stories)))
    st.subheader("3. Check and launch", anchor=False)
    with st.container():
        for line in found.forecast:
            st.text(line)
        for warning in found.warnings:
            notice(warning)
        if found.obstacle:
            notice(found.obstacle, _INFO)
    form.alike()
    with st.expander("Preview what a rater sees"):
        _preview(design, found)
    st.caption("Stories and questions freeze at launch.")
    with st.container():
        form.show_refusals()
    with errors_shown():
        label = "Launch anyway" if found.warnings else "Launch"
        ready = form.all_saved and not found.obstacle
        if st.button(label, type="primary", disabled=not ready) and ready:
            setup.launch(app.database, study.id, despite_warnings=bool(found.warnings))
            st.rerun()


def _matching(found: Preflight) -> None:
    for note in found.notes:
        notice(note, _INFO)
    unmatched = [
        {"System": system, "Title": title}
        for system, titles in found.matching.unmatched.items()
        for title in titles
    ]
    if unmatched and found.pairs and not found.backlog.waiting:
        with st.expander("Every title that did not match"):
            st.dataframe(unmatched, hide_index=True)


def _preview(design: Design, found: Preflight) -> None:
    if not found.pairs:
        st.caption("There is no pair to show yet.")
        return
    number = st.number_input("Pair to preview", 1, len(found.pairs), width=200)
    items = items_per_rater(len(found.pairs), design)
    shown = [
        screens.pair_screen(design, found.pairs[number - 1], False, "", 0, items),
        screens.welcome(design, items),
    ]
    for tab, screen in zip(st.tabs(["A pair", "The first screen"]), shown, strict=True):
        with tab:
            mount("rating", key=f"preview-{hash(repr(screen))}", preview=screen)
