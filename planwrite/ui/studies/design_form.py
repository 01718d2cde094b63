"""Edit a study's wording and numbers. Each change is saved as it is made."""

from collections.abc import Callable
from dataclasses import replace
from itertools import combinations
from typing import Any

import streamlit as st

from planwrite.errors import PlanWriteError
from planwrite.store.database import Database
from planwrite.study import setup
from planwrite.study.design import RANGES, Aspect, Design
from planwrite.text.escaping import escape_markdown
from planwrite.ui.widgets import notice

_NUMBERS = {
    "judgments": ("Judgments a pair", None),
    "pairs_per_rater": ("Pairs a rater", "0 for no cap. Set one for paid raters."),
    "check_every": ("A check every N pairs", "0 for no attention checks."),
    "max_titles": ("Titles to use", "0 for all."),
    "lease_minutes": ("Minutes a pair is held", "After this, someone else can take the place."),
    "hourly_rate": ("Hourly rate", "For the estimate of the cost."),
}


class DesignForm:
    def __init__(self, database: Database, study_id: str, design: Design) -> None:
        self._database, self._study_id, self._design = database, study_id, design
        self._refused: dict[str, str] = st.session_state.setdefault(f"refused-{study_id}", {})

    def questions(self) -> None:
        aspects = self._design.aspects
        for index, aspect in enumerate(aspects):
            before, after = aspects[:index], aspects[index + 1 :]
            self._aspect_row(index + 1, aspect, before, after)
        added = Aspect(f"aspect {len(aspects) + 1}", "Which story is better?")
        st.button(
            "Add a question", on_click=self._set_aspects, kwargs={"aspects": (*aspects, added)}
        )
        st.text_area("Consent", height=160, **self._bind("consent"))
        st.text_area("Instructions", **self._bind("instructions"))

    def numbers(self, systems: list[str]) -> None:
        with st.container(horizontal=True):
            for name in _NUMBERS:
                self._number(name)
            self._code()
        if len(systems) > 2:
            chosen = [frozenset(pair) for pair in self._design.comparisons]
            every = list(combinations(systems, 2))
            options = self._bind("comparisons", [p for p in every if frozenset(p) in chosen], tuple)
            st.multiselect(
                "Comparisons", every, format_func=" vs ".join, placeholder="Every pair", **options
            )
        st.checkbox("Let anyone with the open link take part", **self._bind("open_link"))

    def alike(self) -> None:
        hint = "The same spacing, quotation marks and, if need be, case; no markup or model names."
        st.toggle("Show both sides alike", help=hint, **self._bind("alike"))

    def after_launch(self) -> None:
        with st.container(horizontal=True):
            self._number("pairs_per_rater")
            self._code()
        self.show_refusals()

    @property
    def all_saved(self) -> bool:
        return not self._refused

    def show_refusals(self) -> None:
        for message in self._refused.values():
            notice(f"Not saved. {message}", ":red[:material/error:]")

    def _number(self, name: str) -> None:
        label, hint = _NUMBERS[name]
        low, high = map(type(getattr(self._design, name)), RANGES[name])
        st.number_input(label, low, high, help=hint, width=200, **self._bind(name))

    def _code(self) -> None:
        hint = "For Prolific, use the code that it gives you."
        st.text_input("Completion code", help=hint, width=200, **self._bind("completion_code"))

    def _aspect_row(
        self, number: int, aspect: Aspect, before: tuple[Aspect, ...], after: tuple[Aspect, ...]
    ) -> None:
        def bind(part: str) -> dict[str, Any]:
            def changed(text: str) -> tuple[Aspect, ...]:
                return (*before, replace(aspect, **{part: text}), *after)

            return self._bind("aspects", getattr(aspect, part), changed, f"{part}{number}")

        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.text_input(f"Aspect {number}", width=180, **bind("name"))
            st.text_input(f"Question {number}", width=640, **bind("question"))
            without = {"aspects": before + after}
            st.button("Drop", key=f"drop{number}", on_click=self._set_aspects, kwargs=without)

    def _bind(
        self,
        field: str,
        value: Any = None,
        convert: Callable[[Any], Any] = lambda value: value,
        part: str = "",
    ) -> dict[str, Any]:
        """Widget options that show a stored value, and save a new one."""
        value = getattr(self._design, field) if value is None else value
        key = f"{self._study_id}-{field}-{part}"
        if key not in st.session_state:
            self._refused.pop(key, None)
        # Setting it on every run would wipe what is being typed into the next field.
        if st.session_state.get(key) != value and key not in self._refused:
            st.session_state[key] = value

        def on_change() -> None:
            self._refused.pop(key, None)
            if message := self._save(**{field: convert(st.session_state[key])}):
                self._refused[key] = message

        return {"key": key, "on_change": on_change}

    def _set_aspects(self, aspects: tuple[Aspect, ...]) -> None:
        for key in [key for key in self._refused if key.startswith(f"{self._study_id}-aspects-")]:
            del self._refused[key]
        if message := self._save(aspects=aspects):
            st.toast(escape_markdown(message))

    def _save(self, **changes: Any) -> str:
        """The reason for a refusal, or ""."""
        try:
            setup.configure(self._database, self._study_id, **changes)
        except PlanWriteError as error:
            return str(error)
        return ""
