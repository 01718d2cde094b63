"""Import votes made elsewhere, with their columns mapped."""

import streamlit as st

from planwrite.corpus import files
from planwrite.corpus.vote_columns import guess_roles
from planwrite.corpus.vote_files import read_vote_table, read_votes
from planwrite.store.database import Database
from planwrite.study import setup
from planwrite.text.phrasing import number_of
from planwrite.ui.widgets import as_source, notice

_ROLES = {
    "item": "Pair",
    "rater": "Rater",
    "prompt": "Prompt (optional)",
    "aspect": "Aspect (optional)",
    "system_a": "System shown first",
    "system_b": "System shown second",
    "systems": "Or both systems in one column",
}


def import_form(database: Database) -> str | None:
    uploads = st.file_uploader(
        "Files of votes: a PlanWrite export, Mechanical Turk batch results, or any table",
        accept_multiple_files=True,
    )
    if not uploads:
        return None
    sources = [as_source(upload) for upload in uploads]
    mapping = _mapping(read_vote_table(sources[0], {}), uploads[0].file_id)
    systems = []
    if not (mapping["systems"] or (mapping["system_a"] and mapping["system_b"])):
        systems = [st.text_input(f"The system always shown {n}") for n in ("first", "second")]
    reading = read_votes(sources, mapping, systems if all(systems) else [])
    st.markdown(f"Read {number_of(len(reading.votes), 'vote')}.")
    if left_out := reading.unreadable + reading.set_aside:
        notice(f"{number_of(len(left_out), 'row')} would be left out.")
        st.dataframe({"Left out": left_out}, hide_index=True)
    agreed = not reading.unreadable or st.checkbox("Import without the rows that cannot be read")
    name = st.text_input("Name for these votes")
    if st.button("Import", type="primary", disabled=not agreed):
        return setup.import_votes(database, name, reading.votes)
    return None


def _mapping(table: files.Table, file_id: str) -> dict[str, str]:
    guessed = {role: table.labels[name] for role, name in guess_roles(table).items()}
    labels = list(table.labels.values())
    mapping = {}
    with st.container(horizontal=True):
        for role, label in _ROLES.items():
            index = 1 + labels.index(guessed[role]) if role in guessed else 0
            mapping[role] = st.selectbox(label, ["", *labels], index, key=role + file_id, width=250)
    answers = st.multiselect(
        "Answers",
        labels,
        guessed.get("choice"),
        key="answers" + file_id,
        help="With several columns, each is an aspect of its own name.",
    )
    if len(answers) > 1:
        return mapping | {f"choice:{label.removeprefix('Answer.')}": label for label in answers}
    return mapping | {"choice": "".join(answers)}
