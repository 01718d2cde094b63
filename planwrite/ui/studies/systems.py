"""Add and remove the systems of a study that is being prepared."""

from collections import Counter

import streamlit as st

from planwrite.corpus.files import Upload
from planwrite.corpus.titles import TitleRow, read_titles
from planwrite.errors import PlanWriteError
from planwrite.store.studies import StoryRecord
from planwrite.story import SCHEMAS
from planwrite.study import generation, setup, sources
from planwrite.study.preflight import Preflight
from planwrite.text.limits import MAX_SEED, MAX_SENTENCES
from planwrite.text.phrasing import number_of
from planwrite.ui.services import Services
from planwrite.ui.widgets import as_source, checkpoint_choice, errors_shown, mount
from planwrite.writing import library

_DRAFTS_LISTED = 2_000


def systems_section(app: Services, study_id: str, found: Preflight) -> None:
    origins = {story.system: story.origin for story in reversed(found.stories)}
    for system, count in Counter(story.system for story in found.stories).items():
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.text(f"{system}: {number_of(count, 'story')}, {origins[system]}", width="stretch")
            if st.button("Remove", key=f"remove-{system}"):
                setup.remove_system(app.database, study_id, system)
                st.rerun()
    if found.backlog.waiting:
        _progress(app, study_id, len(found.stories))
    if found.backlog.errors and st.button("Try the failed stories again"):
        generation.retry_failed(app.database, study_id)
        st.rerun()
    forms = {"Upload": _upload, "Generate": _generate, "Saved drafts": _drafts}
    for tab, form in zip(st.tabs(list(forms)), forms.values(), strict=True):
        # A new key for each system empties the forms once one has been added.
        with tab, errors_shown(), st.form(f"{form.__name__}-{len(origins)}", border=False):
            if batch := form(app, found.stories):
                setup.add_stories(app.database, study_id, batch)
                app.worker.wake()
                st.rerun()


@st.fragment(run_every=2)
def _progress(app: Services, study_id: str, total: int) -> None:
    waiting = generation.backlog(app.database, study_id).waiting
    if not waiting:
        st.rerun()
    st.progress(1 - waiting / total, f"{waiting:,} to write. You can leave this page meanwhile.")
    mount("model-status", key="model-status")


def _upload(_app: Services, _stories: list[StoryRecord]) -> sources.Batch | None:
    file = st.file_uploader("CSV, Excel or JSON Lines, with a title and a story on each row")
    name = st.text_input("System name", placeholder="From the file's system column, or its name")
    if not st.form_submit_button("Add these stories"):
        return None
    if file is None:
        raise PlanWriteError("No file is chosen. Choose one, and wait for it to upload.")
    return sources.from_file(as_source(file), name.strip())


def _generate(_app: Services, stories: list[StoryRecord]) -> sources.Batch | None:
    typed = st.text_area("Titles, one a line", placeholder="Empty: the titles already in the study")
    file = st.file_uploader("Or a file of titles")
    with st.container(horizontal=True):
        schema = st.selectbox("Schema", SCHEMAS, width=160)
        name = st.text_input("Name", placeholder="The schema's", width=200)
        model = st.text_input("Model", placeholder="The default model", width=300)
        sentences = st.number_input("Sentences", 1, MAX_SENTENCES, 5, width=130)
        seed = st.number_input("Seed", 0, MAX_SEED, 1, width=130)
    checkpoint = checkpoint_choice("Or a checkpoint, in its own schema", none="None")
    if not st.form_submit_button("Write these stories"):
        return None
    titles = read_titles(as_source(file)) if file else []
    titles += read_titles(Upload("The list", typed.encode())) if typed.strip() else []
    titles = titles or [TitleRow(0, story.title) for story in stories]
    return sources.to_generate(
        name.strip(),
        None if checkpoint else schema,
        titles,
        model=checkpoint or model.strip(),
        sentences=sentences,
        seed=seed,
    )


def _drafts(app: Services, _stories: list[StoryRecord]) -> sources.Batch | None:
    entries = {entry.id: entry for entry in library.search(app.database, size=_DRAFTS_LISTED)[0]}
    labels = {
        key: f"{number}. {entry.draft.title[:80]} — {sources.text_of(entry.draft)[:60]}"
        for number, (key, entry) in enumerate(entries.items(), 1)
    }
    chosen = st.multiselect("Drafts", list(entries), format_func=labels.__getitem__)
    name = st.text_input("Name for these drafts", "co-written")
    if not st.form_submit_button("Add these drafts"):
        return None
    return sources.from_drafts(name, [entries[key].draft for key in chosen])
