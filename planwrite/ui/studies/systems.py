"""Add and remove the systems of a study that is being prepared."""

from collections import Counter
from collections.abc import Callable
from functools import partial

import streamlit as st

from planwrite.drafts import library
from planwrite.errors import PlanWriteError
from planwrite.files.reading import Upload
from planwrite.files.titles import TitleRow, read_titles
from planwrite.server.services import Services
from planwrite.store.studies import StoryRecord
from planwrite.story import SCHEMAS
from planwrite.study import generated_stories, setup, sources
from planwrite.study.stored_study import open_study
from planwrite.text.phrasing import number_of
from planwrite.ui.column_picker import pick_columns
from planwrite.ui.widgets import as_source, checkpoint_choice, errors_shown, mount

_DRAFTS_LISTED = 2_000


def systems_section(app: Services, study_id: str) -> list[str]:
    """Returns the systems' names."""
    generated_stories.collect(app.database, study_id)
    with open_study(app.database, study_id, reading=True) as study:
        stories = study.transaction.studies.stories(study_id)
        backlog = generated_stories.uncollected(study, stories)
    used = generated_stories.within_limit(stories, study.design)
    counts = Counter(s.system for s in stories if s.text)
    counts.update(s.system for s in used if not s.text)
    origins = {story.system: story.origin for story in reversed(stories)}
    systems = list(dict.fromkeys(story.system for story in stories))
    with st.container():
        for system in systems:
            _system_row(app, study_id, system, counts[system], origins[system])
        if backlog.waiting:
            _progress(app, study_id, counts.total())
        if backlog.errors and st.button("Try the failed stories again"):
            generated_stories.retry_failed(app.database, study_id)
            st.rerun()
    # Not st.form: its click is lost if the field that was just left sends its own change after it.
    forms: dict[str, Callable[[str], sources.Batch | None]] = {
        "Upload": _upload,
        "Generate": partial(_generate, stories, study.design.max_titles),
        "Saved drafts": partial(_drafts, app),
        "Guests' drafts": partial(_guest_drafts, app),
    }
    for tab, (name, form) in zip(st.tabs(list(forms)), forms.items(), strict=True):
        with tab, errors_shown():
            # A new key for each system empties the forms once one has been added.
            if batch := form(f"{name}-{len(systems)}"):
                setup.add_stories(app.database, study_id, batch)
                app.worker.wake()
                st.rerun()
    return systems


def _system_row(app: Services, study_id: str, system: str, count: int, origin: str) -> None:
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.text(f"{system}: {number_of(count, 'story')}, {origin}", width="stretch")
        with st.popover("Remove", key=f"remove-{system}"):
            st.text(f"This deletes the stories of {system} from the study, and cannot be undone.")
            if st.button("Remove them for good", key=f"confirm-{system}"):
                setup.remove_system(app.database, study_id, system)
                st.rerun()


@st.fragment(run_every=2)
def _progress(app: Services, study_id: str, total: int) -> None:
    waiting = generated_stories.backlog(app.database, study_id).waiting
    if not waiting:
        st.rerun()
    st.progress(1 - waiting / total, f"{waiting:,} to write. You can leave this page meanwhile.")
    mount("model-status", key="model-status")


def _upload(key: str) -> sources.Batch | None:
    label = "CSV, Excel or JSON Lines, with a title and a story on each row"
    file = st.file_uploader(label, key=f"{key}-file")
    if file:
        sources.refuse_if_too_long(as_source(file))
    with st.container():
        columns = pick_columns(as_source(file), key) if file else None
    hint = "From the file's system or model column, or its name"
    name = st.text_input("System name", placeholder=hint, key=f"{key}-name")
    if not st.button("Add these stories", key=key):
        return None
    if file is None or columns is None:
        raise PlanWriteError("No file is chosen. Choose one, and wait for it to upload.")
    return sources.from_file(as_source(file), name.strip(), columns)


def _generate(stories: list[StoryRecord], max_titles: int, key: str) -> sources.Batch | None:
    hint = "Empty: the titles already in the study"
    typed = st.text_area("Titles, one a line", placeholder=hint, key=f"{key}-titles")
    file = st.file_uploader("Or a file of titles", key=f"{key}-file")
    with st.container(horizontal=True):
        schema = st.selectbox("Schema", list(SCHEMAS), width=160)
        name = st.text_input("Name", placeholder="The schema's", width=200, key=f"{key}-name")
        model = st.text_input(
            "Model", placeholder="The default model", width=300, key=f"{key}-model"
        )
        # With a range, the browser would send the last good number in place of a wrong one.
        sentences = st.number_input("Sentences", value=5, width=130)
        seed = st.number_input("Seed", value=1, width=130)
        samples = st.number_input("Samples a title", value=1, width=130)
    checkpoint = checkpoint_choice("Or a checkpoint, in its own schema", none="None")
    asked = st.button("Write these stories", key=key)
    if max_titles:
        st.caption(f"At most {max_titles:,} titles will be written, as **Titles to use** says.")
    if not asked:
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
        samples=samples,
    )


def _drafts(app: Services, key: str) -> sources.Batch | None:
    entries = {entry.id: entry for entry in library.search(app.database, size=_DRAFTS_LISTED)[0]}
    labels = {
        entry.id: f"{number}. {entry.draft.title[:80]} — {sources.text_of(entry.draft)[:60]}"
        for number, entry in enumerate(entries.values(), 1)
    }
    chosen = st.multiselect(
        "Drafts", list(entries), format_func=labels.__getitem__, key=f"{key}-drafts"
    )
    name = st.text_input("Name for these drafts", "co-written", key=f"{key}-name")
    if not st.button("Add these drafts", key=key):
        return None
    return sources.from_drafts(name, [entries[draft_id].draft for draft_id in chosen])


def _guest_drafts(app: Services, key: str) -> sources.Batch | None:
    st.caption("Every guest's finished drafts. Each guest counts as a writer, and stays unnamed.")
    query = st.text_input("Only drafts with these words", key=f"{key}-query")
    name = st.text_input("Name for the guests' drafts", "co-written", key=f"{key}-name")
    if not st.button("Add the guests' drafts", key=key):
        return None
    return sources.from_guests(app.database, name, query)
