"""Start, follow and stop a model judge."""

import streamlit as st

from planwrite.server.services import Services
from planwrite.study.judging import BackgroundJudging, Judging
from planwrite.study.results import Results
from planwrite.study.statistics.tables import judge_tables
from planwrite.ui.widgets import mount, notice, show_table


@st.cache_resource
def _runs() -> dict[str, BackgroundJudging]:
    """The last run of each study, which every tab shares."""
    return {}


def judge_section(app: Services, study_id: str, results: Results) -> None:
    st.markdown(
        "A model rates the same pairs, in both orders. Its answers are marked model-labelled: "
        "they fill no rater's place, and enter none of the raters' figures."
    )
    run = _runs().get(study_id)
    if run and run.is_running:
        _progress(run)
    else:
        if run and (trouble := run.error or run.judging.shortfall):
            notice(trouble)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            model = st.text_input(
                "Judge", placeholder="The default model, or server:NAME", width=320
            )
            pairs = st.number_input("Pairs to judge", value=0, help="0 for all.", width=160)
            if st.button("Judge the pairs"):
                run = BackgroundJudging(Judging(app.database, study_id, model.strip(), pairs))
                _runs()[study_id] = run
                run.start(app.worker)
                st.rerun()
    for table in judge_tables(results.panels):
        show_table(table)


@st.fragment(run_every=2)
def _progress(run: BackgroundJudging) -> None:
    if not run.is_running:
        st.rerun()
    done, total = run.judging.done, run.judging.total
    st.progress(
        done / max(1, total), f"{done:,} of {total:,} pairs. You can leave this page meanwhile."
    )
    mount("model-status", key="judge-status")
    if st.button("Stop the judge"):
        run.is_stopped = True
