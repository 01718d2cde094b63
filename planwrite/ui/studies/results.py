"""A study's results, and its exports."""

import streamlit as st

from planwrite.evaluation.report import Report
from planwrite.study.export import EXPORTS
from planwrite.study.methods import methods_paragraph
from planwrite.study.records import Records
from planwrite.study.results import PROVISIONAL, Results
from planwrite.ui.studies.charts import estimates_chart, shares_chart
from planwrite.ui.widgets import show_table


def results_section(records: Records) -> None:
    results = Results.of_study(records)
    if results.provisional:
        st.info(f"{PROVISIONAL}. Stopping as soon as a result appears makes false ones likelier.")
    st.text("\n".join(results.verdicts()))
    if results.report.comparisons:
        _charts(results.report)
    for table in results.all_tables():
        show_table(table)


def export_section(records: Records) -> None:
    with st.container(horizontal=True):
        for kind, export in EXPORTS.items():
            if kind != "stories" or records.stories:
                st.link_button(export.label, f"./api/studies/{records.study.id}/export/{kind}")
    st.subheader("Methods", anchor=False)
    st.code(methods_paragraph(records), language=None, wrap_lines=True)


def _charts(report: Report) -> None:
    pairs = sorted({tuple(comparison.systems) for comparison in report.comparisons})
    pair = st.selectbox("Comparison", pairs, format_func=" vs ".join) if pairs[1:] else pairs[0]
    comparisons = [c for c in report.comparisons if tuple(c.systems) == pair]
    shares, margins = st.columns(2)
    shares.altair_chart(shares_chart(comparisons), width="stretch")
    margins.altair_chart(
        estimates_chart(
            {c.aspect: 100 * c.margin for c in comparisons},
            {c.aspect: [100 * bound for bound in c.interval] for c in comparisons if c.interval},
            f"Margin for {pair[0]} in points, with 95% interval",
        ),
        width="stretch",
    )
    ranked = [aspect for aspect, strengths in report.ranking.items() if len(strengths or {}) > 2]
    if ranked:
        aspect = st.selectbox("Rank the systems on", ranked, index=len(ranked) - 1)
        strengths, intervals = report.ranking[aspect] or {}, report.ranking_intervals[aspect] or {}
        title = "Bradley-Terry strength, with 95% interval"
        st.altair_chart(estimates_chart(strengths, intervals, title), width="stretch")
    if report.regression:
        title = "Weight in the overall choice"
        st.altair_chart(estimates_chart(report.regression, {}, title), width="stretch")
