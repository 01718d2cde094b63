"""A launched study: its links, its raters and its results."""

from functools import partial

import streamlit as st

from planwrite.server.erasure import erase_rater, what_remains
from planwrite.server.services import Services
from planwrite.store.database import Database
from planwrite.study import exclusion, setup
from planwrite.study.links import UNCAPPED, Links, invite
from planwrite.study.records import Records, read_records
from planwrite.study.results import rater_table, reason_table
from planwrite.ui.studies.design_form import DesignForm
from planwrite.ui.studies.judge import judge_section
from planwrite.ui.studies.results import chosen_results, export_section, results_section
from planwrite.ui.widgets import as_source, errors_shown, notice, own_address, show_table


def follow_study(app: Services, study_id: str) -> None:
    records = read_records(app.database, study_id)
    results = chosen_results(records)
    sections = {
        "Results": partial(results_section, records, results),
        "Export": partial(export_section, records, results),
    }
    if not records.imported:
        _progress(app.database, records)
        with st.container():
            if results.advice:
                st.text(results.advice)
        sections = {
            "Links": partial(_links, app.database, records),
            "Raters": partial(_raters, app.database, records),
            **sections,
            "Model judge": partial(judge_section, app, study_id, results),
        }
    for tab, section in zip(st.tabs(list(sections)), sections.values(), strict=True):
        with tab, errors_shown():
            section()


def _progress(database: Database, records: Records) -> None:
    counted, is_open = len(records.counted), records.study.status == "open"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        state = "Open" if is_open else "Closed"
        st.progress(
            counted / max(1, records.planned),
            f"{state}: {counted:,} of {records.planned:,} judgments",
        )
        st.button("Refresh")
        if st.button("Close the study" if is_open else "Reopen the study"):
            (setup.close if is_open else setup.reopen)(database, records.study.id)
            st.rerun()


def _links(database: Database, records: Records) -> None:
    links, study = Links(own_address()), records.study
    if links.caveat:
        notice(links.caveat)
    shown = {"Open link": links.open(study), "For Prolific": links.prolific(study)}
    shown = shown if records.design.open_link else {}
    for label, text in shown.items():
        st.caption(label)
        st.code(text, language=None, wrap_lines=True)
    if shown and not records.design.pairs_per_rater:
        st.caption(UNCAPPED)
    DesignForm(database, study.id, records.design).after_launch()
    st.subheader("Personal invitations", anchor=False)
    if people := [rater for rater in records.raters.values() if rater.label]:
        lines = (f"{rater.label}: {links.personal(rater)}" for rater in people)
        st.code("\n".join(lines), language=None, wrap_lines=True)
    with st.form("invite", border=False, clear_on_submit=True):
        names = st.text_area("People to invite, one a line", help="No export has these names.")
        if st.form_submit_button("Make links"):
            invite(database, study.id, [name for name in names.splitlines() if name.strip()])
            st.rerun()


def _raters(database: Database, records: Records) -> None:
    if not records.raters:
        st.info("Nobody has begun yet. Send out a link.")
        return
    study_id = records.study.id
    show_table(rater_table(records))
    with st.container():
        if (reasons := reason_table(records)).rows:
            with st.expander("Their reasons"):
                show_table(reasons)
    with st.form("exclude", border=False), errors_shown():
        with st.container(horizontal=True):
            who = st.selectbox("Rater", [r.pseudonym for r in records.raters.values()], width=160)
            reason = st.text_input("Reason", help="It goes into the methods paragraph.")
        with st.container(horizontal=True):
            excluding = st.form_submit_button("Exclude")
            including = st.form_submit_button("Include again")
        if excluding:
            exclusion.exclude(database, study_id, who, reason)
        elif including:
            exclusion.include(database, study_id, who)
        if excluding or including:
            st.rerun()
    with st.expander("Erase a rater's data"), st.form("erase", border=False), errors_shown():
        st.markdown("This deletes their answers, name and Prolific ID, and cannot be undone.")
        who = st.text_input("Their pseudonym, name or Prolific ID")
        if st.form_submit_button("Erase for good"):
            erase_rater(database, study_id, who.strip())
            st.session_state["raters-told"] = what_remains()
            st.rerun()
    file = st.file_uploader("Prolific's export, to exclude returned and rejected submissions")
    if file and st.button("Apply the export"):
        done = exclusion.apply_prolific_export(database, study_id, as_source(file))
        st.session_state["raters-told"] = "\n".join(done)
        st.rerun()
    if told := st.session_state.pop("raters-told", ""):
        st.text(told)
