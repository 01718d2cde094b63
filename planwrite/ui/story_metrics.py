"""The Metrics page: systems' stories side by side."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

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
from planwrite.models.word_vectors import word_vectors
from planwrite.study.story_measures import chosen_measures, read_references
from planwrite.study.story_sets import read_sets
from planwrite.ui.widgets import notice, show_table

COLOURS = ["#2f8570", "#c9772b", "#4c78a8", "#b0558d", "#7a9a2e", "#d1493f", "#6f5bb5", "#2aa5c0"]
_HUMAN_COLOUR = "#8a877c"
_SKIPPED_SHOWN = 20


@dataclass(frozen=True)
class Choices:
    embeddings: str
    discourse: str
    perplexity: bool
    words: int | None


def measures_form() -> Choices:
    with st.expander("More measures"), st.form("measures", border=False):
        embeddings = st.text_input(
            "Embeddings for the greedy storyline match",
            placeholder="None. Name a GloVe file, or sentence-transformers/all-MiniLM-L6-v2",
        )
        discourse = st.text_input(
            "Prepared corpus whose tagger finds discourse relations",
            placeholder="None. Name a folder made by planwrite prepare --labels",
        )
        words = st.number_input("Cut stories at", 10, 3_000, None, placeholder="Words", width=240)
        perplexity = st.checkbox("Perplexity of the human stories, under each checkpoint")
        st.form_submit_button("Measure")
    return Choices(embeddings.strip(), discourse.strip(), perplexity, words)


@st.cache_data(max_entries=4, show_spinner="Scoring…")
def _compared(
    stories: Sequence[Upload], references: Sequence[Upload], choices: Choices
) -> tuple[StoryComparison, list[str]]:
    sets = read_sets(stories, choices.words)
    human, note = read_references(references, sets, choices.words)
    embed = partial(word_vectors, choices.embeddings) if choices.embeddings else None
    corpus = Path(choices.discourse).expanduser() if choices.discourse else None
    measures = chosen_measures(sets.systems, human.stories, corpus, perplexity=choices.perplexity)
    comparison = compare(sets.systems, human.stories, embed, measures)
    if references:
        best = max(comparison.scores.values(), key=lambda own: own["stories_with_references"])
        check_references(best, references[0])
    return comparison, [str(said) for said in (note, *sets.skipped, *human.skipped) if said]


def comparison_section(
    stories: Sequence[Upload], references: Sequence[Upload], choices: Choices
) -> None:
    comparison, skipped = _compared(stories, references, choices)
    if skipped:
        more = [f"And {len(skipped) - _SKIPPED_SHOWN:,} more."] * (len(skipped) > _SKIPPED_SHOWN)
        notice("\n".join(skipped[:_SKIPPED_SHOWN] + more))
    table = score_table(comparison.basis, comparison.scores)
    show_table(table, height="content")
    if choices.embeddings:
        st.text(f"The greedy match uses the embeddings of {choices.embeddings}.")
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
    palette = [_HUMAN_COLOUR if n == HUMAN else COLOURS[i % 8] for i, n in enumerate(scores)]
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
