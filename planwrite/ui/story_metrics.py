"""The Metrics page: systems' stories side by side, and the loss curves of checkpoints."""

from collections.abc import Sequence
from functools import partial

import altair as alt
import pandas as pd
import streamlit as st

from planwrite.corpus.files import Upload
from planwrite.evaluation.layout import as_latex, as_markdown
from planwrite.evaluation.story_comparison import (
    HUMAN,
    StoryComparison,
    check_references,
    compare,
    score_table,
)
from planwrite.evaluation.story_scores import Scores
from planwrite.models.checkpoint import Checkpoint
from planwrite.models.word_vectors import word_vectors
from planwrite.study.story_sets import read_sets
from planwrite.ui.widgets import notice, show_table

_COLOURS = ["#2f8570", "#c9772b", "#4c78a8", "#b0558d", "#7a9a2e", "#d1493f", "#6f5bb5", "#2aa5c0"]
_HUMAN_COLOUR = "#8a877c"
_SKIPPED_SHOWN = 20


@st.cache_data(max_entries=4, show_spinner="Scoring…")
def _compared(
    stories: Sequence[Upload], references: Sequence[Upload], embeddings: str
) -> tuple[StoryComparison, list[str]]:
    sets, human = read_sets(stories), read_sets(references)
    embed = partial(word_vectors, embeddings) if embeddings else None
    comparison = compare(sets.systems, human.stories, embed)
    if references:
        best = max(comparison.scores.values(), key=lambda own: own["stories_with_references"])
        check_references(best, references[0])
    return comparison, list(map(str, sets.skipped + human.skipped))


def comparison_section(
    stories: Sequence[Upload], references: Sequence[Upload], embeddings: str
) -> None:
    comparison, skipped = _compared(stories, references, embeddings)
    if skipped:
        more = [f"And {len(skipped) - _SKIPPED_SHOWN:,} more."] * (len(skipped) > _SKIPPED_SHOWN)
        notice("\n".join(skipped[:_SKIPPED_SHOWN] + more))
    table = score_table(comparison.basis, comparison.scores)
    show_table(table, height="content")
    if embeddings:
        st.text(f"The greedy match uses the embeddings of {embeddings}.")
    with st.container(horizontal=True):
        st.download_button("Table (Markdown)", as_markdown(table), "metrics.md", on_click="ignore")
        st.download_button("Table (LaTeX)", as_latex(table), "metrics.tex", on_click="ignore")
    for kind in ("inter", "intra"):
        st.subheader(f"{kind.capitalize()}-story repetition", anchor=False)
        curves, bars = _repetition_charts(comparison.scores, f"{kind}_repetition")
        left, right = st.columns([3, 2])
        left.altair_chart(curves, width="stretch")
        right.altair_chart(bars, width="stretch")


def _repetition_charts(scores: dict[str, Scores], measure: str) -> tuple[alt.Chart, alt.Chart]:
    """The first paper's Figure 3: a curve over the sentences, and a bar for whole stories."""
    palette = [_HUMAN_COLOUR if n == HUMAN else _COLOURS[i % 8] for i, n in enumerate(scores)]
    colour = alt.Color("system:N", title=None).scale(domain=list(scores), range=palette)
    tooltip = [alt.Tooltip("system:N"), alt.Tooltip("rate:Q", format=".2%")]
    points = [
        {"system": name, "sentence": number, "rate": rate}
        for name, own in scores.items()
        for number, rate in enumerate(own[f"{measure}_by_sentence"], 1)
    ]
    curves = alt.Chart(pd.DataFrame(points)).mark_line(point=True)
    totals = [{"system": name, "rate": own[measure]} for name, own in scores.items()]
    bars = alt.Chart(pd.DataFrame(totals)).mark_bar()
    return curves.encode(
        x=alt.X("sentence:O", title="Sentence").axis(labelAngle=0),
        y=alt.Y("rate:Q", title="Repeated trigrams").axis(format="~%"),
        color=colour.legend(orient="top", columns=4),
        tooltip=tooltip,
    ), bars.encode(
        x=alt.X("rate:Q", title="Whole stories").axis(format="~%"),
        y=alt.Y("system:N", title=None, sort=None),
        color=colour.legend(None),
        tooltip=tooltip,
    )


def training_section(checkpoint: Checkpoint) -> None:
    curves = checkpoint.description.curves
    for column, (part, curve) in zip(st.columns(len(curves)), curves.items(), strict=True):
        frame = pd.DataFrame(curve).rename(
            columns={"train_loss": "Training", "valid_loss": "Validation"}
        )
        chart = alt.Chart(frame.melt("step"), title=part.capitalize()).mark_line(point=True)
        column.altair_chart(
            chart.encode(
                x=alt.X("step:Q", title="Step"),
                y=alt.Y("value:Q", title="Loss a token").scale(zero=False),
                color=alt.Color("variable:N", title=None).scale(range=_COLOURS),
            ),
            width="stretch",
        )
    with st.expander("How it was made"):
        st.json(checkpoint.description.made)
