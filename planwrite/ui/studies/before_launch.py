"""The page of a study that is being prepared: stories, questions, checks and Launch."""

import streamlit as st

from planwrite.server.services import Services
from planwrite.store.studies import StudyRecord
from planwrite.study import screens
from planwrite.study.design import Design
from planwrite.study.judging import pilot_records
from planwrite.study.preflight import Preflight, preflight
from planwrite.study.quotas import items_per_rater
from planwrite.study.results import Results
from planwrite.ui.studies.design_form import DesignForm
from planwrite.ui.studies.edits import edits_to
from planwrite.ui.studies.judge import judge_section
from planwrite.ui.studies.systems import systems_section
from planwrite.ui.widgets import errors_shown, mount, notice

_INFO = ":blue[:material/info:]"


def prepare_study(app: Services, study: StudyRecord) -> None:
    """The forms come before the checks, which can take seconds, so that no click waits for them."""
    design, edits = Design.from_document(study.design), edits_to(app.database, study.id)
    form = DesignForm(app.database, study.id, design)
    st.subheader("1. Stories", anchor=False)
    with st.container():
        systems = systems_section(app, study.id)
    matching = st.container()
    st.subheader("2. Questions and raters", anchor=False)
    with st.expander("Questions, consent and instructions"):
        form.questions()
    form.numbers(systems)
    with st.expander("More: a primary test, reasons, background, practice and exclusions"):
        form.more(systems)
    st.subheader("3. Check and launch", anchor=False)
    checks = st.container()
    form.alike()
    found = preflight(app.database, study.id)
    with matching:
        _matching(found)
    with checks:
        for line in found.forecast:
            st.text(line)
        for warning in found.warnings:
            notice(warning)
        if found.backlog.waiting:  # With no count, which only the progress bar keeps fresh.
            notice("The model is still writing the stories. Wait for it.", _INFO)
        elif found.obstacle:
            notice(found.obstacle, _INFO)
    with st.expander("Preview what a rater sees"):
        _preview(design, found)
    with st.expander("Pilot with a model judge"), errors_shown():
        judge_section(app, study.id, Results.of(pilot_records(app.database, found)))
    st.caption("Stories and questions freeze at launch.")
    form.show_refusals()
    st.button(
        "Launch anyway" if found.warnings else "Launch",
        key=f"launch-{hash(tuple(found.warnings))}",
        type="primary",
        disabled=bool(found.obstacle) or not form.all_saved,
        on_click=edits.launch,
        args=(found.warnings,),
    )
    with st.container():
        if edits.launch_refusal:
            notice(edits.launch_refusal, ":red[:material/error:]")
    edits.launch_refusal = ""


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
        screens.pair(design, found.pairs[number - 1], False, "", 0, items),
        screens.welcome(design, items),
    ]
    for tab, screen in zip(st.tabs(["A pair", "The first screen"]), shown, strict=True):
        with tab:
            mount("rating", key=f"preview-{hash(repr(screen))}", preview=screen)
