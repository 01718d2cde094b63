"""The forms that start a draft."""

import streamlit as st

from planwrite.backends.description import Backend
from planwrite.backends.registry import describe
from planwrite.drafts.draft import Draft
from planwrite.drafts.importing import PastedPlan, pasted_draft
from planwrite.drafts.starting import (
    DEFAULT_OUTLINE_SENTENCES,
    DEFAULT_SENTENCES,
    new_draft,
    new_style,
)
from planwrite.files.manuscripts import SUFFIXES
from planwrite.server.gate import Visitor
from planwrite.story import SCHEMAS
from planwrite.text.limits import FEWEST_WORDS, MAX_SENTENCES, MAX_WORDS
from planwrite.ui.widgets import checkpoint_choice, mount

_FIND: dict[PastedPlan, str] = {
    "none": "Open it as it is",
    "storyline": "Find its keywords",
    "abstract": "Find its outline",
    "keywords": "Find its key phrases",
}


def title_form(visitor: Visitor) -> tuple[Draft, bool] | None:
    """Once submitted: the draft, and whether the model should take the first turn."""
    model = checkpoint_choice("Model") if visitor.is_owner else ""
    backend = describe(model)
    with st.form("start", border=False):
        title = st.text_input("Title", placeholder="The Last Ferry")
        premise = st.text_area("What is it about? (optional)", height=68)
        with st.container(horizontal=True):
            begin = st.form_submit_button("Start", type="primary")
            blank = st.form_submit_button("Start with a blank page")
        schema = st.radio(
            "Plan",
            backend.schemas,
            format_func=lambda schema: SCHEMAS[schema].label,
            captions=[f"{SCHEMAS[schema].caption} ({schema})" for schema in backend.schemas],
        )
        with st.container(horizontal=True):
            sentences = st.number_input(
                "Sentences",
                min_value=1,
                max_value=MAX_SENTENCES,
                value=None,
                placeholder="As in the stories that it learned from"
                if backend.usual_sentences
                else f"{DEFAULT_SENTENCES}, or {DEFAULT_OUTLINE_SENTENCES} from an outline",
            )
            words = st.number_input(
                "Or words",
                min_value=FEWEST_WORDS,
                max_value=MAX_WORDS,
                value=None,
                step=100,
                placeholder="With an outline or no plan",
                disabled=not backend.composes,
            )
        with st.expander("Tone, characters and words to avoid"):
            if not backend.follows_style:
                st.caption("A checkpoint follows the words to avoid, but no tone or characters.")
            tone = st.text_input("Tone or genre", placeholder="gothic horror")
            characters = st.text_input("Characters", placeholder="Ana, a vet; Bo, her brother")
            avoid = st.text_input("Words to avoid", placeholder="suddenly, magical")
    if not (begin or blank):
        return None
    style = new_style(tone, characters, avoid, premise)
    title = title if title.strip() or not style.premise else "Untitled"
    return new_draft(
        title, schema, sentences=sentences, words=words, model=model, style=style
    ), begin


def paste_form(visitor: Visitor) -> Draft | None:
    model = checkpoint_choice("Model to go on with") if visitor.is_owner else ""
    # Streamlit's own uploads are for the owner alone, so this control posts the file itself.
    mount("upload", key=f"upload-{model}", accept=",".join(SUFFIXES), model=model)
    with st.form("paste", border=False):
        title = st.text_input("Story title", placeholder="Untitled")
        text = st.text_area("Story", height=220, placeholder="Or paste it here")
        with st.container(horizontal=True):
            chosen = [
                plan
                for number, plan in enumerate(_plans_for(describe(model)))
                if st.form_submit_button(_FIND[plan], type="secondary" if number else "primary")
            ]
    return pasted_draft(title.strip() or "Untitled", text, chosen[0], model) if chosen else None


def _plans_for(backend: Backend) -> list[PastedPlan]:
    if backend.outline_kind:
        return [backend.outline_kind]
    return list(_FIND) if "outline" in backend.schemas else ["storyline"]
