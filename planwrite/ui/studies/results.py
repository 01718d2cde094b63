"""A study's results: its tables, charts and exports."""

from urllib.parse import urlencode

import streamlit as st

from planwrite.study import charts
from planwrite.study.exports import EXPORTS
from planwrite.study.records import Records
from planwrite.study.results import PROVISIONAL, Results
from planwrite.study.statistics.report import Report, split_columns
from planwrite.text.figures import FORMATS
from planwrite.ui.widgets import show_table

_LAYOUTS = {
    "choices": "choices (the first paper's Table 3)",
    "win-tie-lose": "win-tie-lose (the second paper's Table 4)",
}


def chosen_results(records: Records) -> Results:
    """Split by the column that is chosen on the Results tab."""
    by = st.session_state.get(_split_key(records)) or ""
    return Results.of(records, by=by if by in split_columns(records.votes) else "")


def _split_key(records: Records) -> str:
    return f"split-{records.study.id}"


def results_section(records: Records, results: Results) -> None:
    if results.provisional:
        st.info(f"{PROVISIONAL}.")
    st.text("\n".join(results.verdicts()))
    if results.report.comparisons:
        _charts(results.report)
    if columns := split_columns(records.votes):
        st.selectbox("Split by", columns, None, placeholder="Nothing", key=_split_key(records))
    for table in results.all_tables():
        show_table(table)


def export_section(records: Records, results: Results) -> None:
    def link(label: str, kind: str, **query: object) -> None:
        asked = urlencode({name: v for name, v in (query | {"by": results.by}).items() if v}, True)
        st.link_button(label, f"./api/studies/{records.study.id}/export/{kind}?{asked}".rstrip("?"))

    with st.container(horizontal=True):
        for kind, export in EXPORTS.items():
            if export.for_imported or not records.imported:
                link(export.label, kind)
    if names := list(results.tables_by_name()):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            name = st.selectbox(
                "One table", names, format_func=lambda n: _LAYOUTS.get(n, n), width=380
            )
            link("LaTeX", "latex", table=name)
            link("Markdown", "markdown", table=name)
    if names := list(charts.figures(results.report)):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            name = st.selectbox("One figure", names, width=380)
            for extension in FORMATS:
                link(extension.upper(), extension, figure=name)
    st.subheader("Methods", anchor=False)
    st.code(results.methods, language=None, wrap_lines=True)


def _charts(report: Report) -> None:
    pairs = charts.by_systems(report)
    chosen = st.selectbox("Comparison", list(pairs)) if len(pairs) > 1 else next(iter(pairs))
    shares, margins = st.columns(2)
    shares.altair_chart(charts.shares_chart(pairs[chosen]), width="stretch")
    margins.altair_chart(charts.margins_chart(pairs[chosen]), width="stretch")
    if ranked := charts.ranked_aspects(report):
        aspect = st.selectbox("Rank the systems on", ranked, index=len(ranked) - 1)
        st.altair_chart(charts.strengths_chart(report, aspect), width="stretch")
    if report.regression:
        st.altair_chart(charts.weights_chart(report.regression), width="stretch")
