"""The Metrics page: systems' stories side by side, and how a checkpoint's training went."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import altair as alt
import numpy as np
import pandas as pd
import streamlit as st

from planwrite.metrics import charts
from planwrite.metrics.comparison import further_tables, score_table
from planwrite.metrics.scoring import RatedStories, StorySource, read_sets, score_files
from planwrite.papers.checkpoint import Checkpoint
from planwrite.papers.measures import PaperMeasures
from planwrite.papers.two_stage.measures import AttentionMap, attention_map, has_attention_map
from planwrite.papers.two_stage.spec import PROBES
from planwrite.store.database import Database
from planwrite.study.rated_stories import rated_stories
from planwrite.study.records import read_records
from planwrite.study.stored_study import all_studies
from planwrite.text.escaping import escape_markdown
from planwrite.text.figures import FORMATS, figure_file
from planwrite.text.table import Table, as_latex, as_markdown
from planwrite.ui.column_picker import pick_columns
from planwrite.ui.widgets import as_source, notice, show_table

_SKIPPED_SHOWN = 20

_scored = st.cache_data(max_entries=4, show_spinner="Scoring…")(score_files)


def _forget() -> None:
    _scored.clear()
    _with_attention.clear()


def files_form() -> tuple[list[StorySource], StorySource | None]:
    left, right = st.columns(2)
    uploads = left.file_uploader("Stories, a file for each system", accept_multiple_files=True)
    human = right.file_uploader("Human stories for the same titles, for BLEU and as reference")
    stories = []
    for upload in uploads:
        file = as_source(upload)
        stories.append(StorySource(file, pick_columns(file, upload.file_id)))
    if not human:
        return stories, None
    file = as_source(human)
    return stories, StorySource(file, pick_columns(file, human.file_id, ("title", "story")))


def study_form(database: Database) -> RatedStories | None:
    launched = {study.name: study.id for study in all_studies(database) if study.pairs}
    label = "Or a study: its stories, and how each measure goes with its votes"
    if launched and (name := st.selectbox(label, list(launched), None, placeholder="None")):
        return rated_stories(read_records(database, launched[name]))
    return None


def measures_form() -> tuple[PaperMeasures, int | None]:
    """The measures to take, and at how many words to cut the stories."""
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
        # A file or checkpoint that was missing may be there by now.
        st.form_submit_button("Measure", on_click=_forget)
    # Path.expanduser raises for an unknown user.
    corpus = os.path.expanduser(discourse.strip())  # noqa: PTH111
    return PaperMeasures(embeddings.strip(), Path(corpus) if corpus else None, perplexity), words


def comparison_section(
    stories: Sequence[StorySource],
    references: StorySource | None,
    more: PaperMeasures,
    words: int | None,
    rated: RatedStories | None,
) -> None:
    sources = stories or ([rated.source] if rated else [])
    scoring = _scored(sources, references, more, words, rated=rated)
    comparison, said = scoring.comparison, list(map(str, scoring.skipped[:_SKIPPED_SHOWN]))
    if unshown := len(scoring.skipped) - len(said):
        said.append(f"And {unshown:,} more rows.")
    if said := said + comparison.warnings:
        notice("\n".join(said))
    table = score_table(comparison)
    show_table(table, height="content")
    if scoring.methods:
        st.text("\n".join(scoring.methods))
    _table_buttons(table, "metrics")
    for further in further_tables(comparison):
        with st.expander(further.name.capitalize()):
            show_table(further)
            _table_buttons(further, further.name)
    for kind in ("inter", "intra"):
        st.subheader(f"{kind.capitalize()}-story repetition", anchor=False)
        left, right = st.columns([3, 2])
        left.altair_chart(charts.curves(comparison.scores, f"{kind}_repetition"), width="stretch")
        right.altair_chart(charts.bars(comparison.scores, f"{kind}_repetition"), width="stretch")
    st.caption("Each point of a curve is for the stories that have that many sentences or more.")
    _figure_buttons("repetition", lambda: charts.figures(comparison.scores)["repetition"])
    if relations := charts.relations(comparison.scores):
        st.subheader("Discourse relations", anchor=False)
        st.altair_chart(relations, width="stretch")
        _figure_buttons("relations", lambda: relations)
    if scoring.has_outlines:
        _attention_section(stories)


def _table_buttons(table: Table, name: str) -> None:
    files = {"Markdown": ("md", as_markdown(table)), "LaTeX": ("tex", as_latex(table, name))}
    with st.container(horizontal=True):
        for kind, (extension, text) in files.items():
            st.download_button(f"Table ({kind})", text, f"{name}.{extension}", on_click="ignore")


def _figure_buttons(name: str, chart: Callable[[], object]) -> None:
    """A figure is drawn only when its button is pressed."""

    def drawn(extension: str) -> bytes:
        return figure_file(chart(), extension)

    with st.container(horizontal=True):
        for extension in FORMATS:
            label, file = f"Figure ({extension.upper()})", f"{name}.{extension}"
            st.download_button(label, partial(drawn, extension), file, key=file, on_click="ignore")


@st.cache_data(max_entries=8, show_spinner="Reading the attention…")
def _attention(stories: Sequence[StorySource], system: str) -> AttentionMap:
    return attention_map(read_sets(stories).systems[system])


@st.cache_data(max_entries=4, show_spinner=False)
def _with_attention(stories: Sequence[StorySource]) -> list[str]:
    return [name for name, own in read_sets(stories).systems.items() if has_attention_map(own)]


def _attention_section(stories: Sequence[StorySource]) -> None:
    if not (systems := _with_attention(stories)):
        return
    st.subheader("Attention from story to outline", anchor=False)
    system = st.pills("Choose a system, to load its model", systems, format_func=escape_markdown)
    if not system:
        return
    found = _attention(stories, system)
    st.altair_chart(charts.attention(found.weights), width="stretch")
    _figure_buttons("attention", lambda: charts.attention(found.weights))
    order = f" Mean correlation: {np.mean(found.orders):.2f}." if found.orders else ""
    st.caption(
        "The last layer, averaged over heads and stories. Where a story follows its outline's "
        f"order, attention moves down as it goes right.{order}"
    )


def training_section(folder: str) -> None:
    checkpoint = Checkpoint(Path(folder))
    curves = checkpoint.description.curves
    for column, (part, curve) in zip(st.columns(len(curves)), curves.items(), strict=True):
        frame = pd.DataFrame(curve).rename(
            columns={"train_loss": "Training", "valid_loss": "Validation"}
        )
        chart = alt.Chart(frame.melt("step"), title=part.capitalize()).mark_line(point=True)
        column.altair_chart(
            chart.encode(
                x=alt.X("step:Q", title="Step").axis(tickMinStep=1),
                y=alt.Y("value:Q", title="Loss a token").scale(zero=False),
                color=alt.Color("variable:N", title=None).scale(range=charts.COLOURS),
            ),
            width="stretch",
        )
    probes = checkpoint.description.made.get("probes", {})
    rows = [
        [label.capitalize(), *(f"{probes[when][key]:.1%}" for when in ("before", "after"))]
        for key, label in PROBES.items()
        if key in probes.get("after", {})
    ]
    if rows:
        show_table(Table("On validation stories", ["Measure", "Before", "After"], rows))
    with st.expander("How it was made"):
        st.json(checkpoint.description.made)
