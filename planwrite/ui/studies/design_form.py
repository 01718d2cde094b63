"""The fields for a study's wording and numbers. Each change is saved as it is made."""

import secrets
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import combinations
from operator import attrgetter
from typing import Any, Literal

import streamlit as st

from planwrite.errors import PlanWriteError
from planwrite.store.database import Database
from planwrite.study import setup
from planwrite.study.design import (
    BackgroundQuestion,
    Design,
    with_edited_aspect,
    with_gold,
    with_new_aspect,
    without_aspect,
)
from planwrite.study.known_pairs import read_known_pairs
from planwrite.text.escaping import escape_markdown
from planwrite.text.phrasing import number_of
from planwrite.ui.studies.edits import Reader, Widget, Writer, edits_to
from planwrite.ui.widgets import as_source, errors_shown, notice

_NUMBERS = {
    "judgments": ("Judgments a pair", None),
    "pairs_per_rater": ("Pairs a rater", "0 for no cap. Set one for paid raters."),
    "check_every": ("A check every N pairs", "0 for no attention checks."),
    "max_titles": ("Titles to use", "0 for all."),
    "lease_minutes": ("Minutes a pair is held", "After this, someone else can take the place."),
    "hourly_rate": ("Hourly rate", "For the estimate of the cost."),
}
_MORE_NUMBERS = {
    "stories_per_title": ("Stories a title", "The most from one system. 0 for all."),
    "exclude_failed_checks": ("Exclude at N failed checks", "0 for never."),
    "exclude_under_seconds": ("Exclude under N s a pair", "By a rater's median. 0 for never."),
    "pay": ("Pay for each rater", "For the methods paragraph. 0 if they are not paid."),
}
_ASPECT_PARTS: dict[str, tuple[str, Widget]] = {
    "name": ("Aspect", partial(st.text_input, width=180)),
    "question": ("Question", partial(st.text_input, width=560)),
    "graded": ("Graded", partial(st.checkbox, help="Much or slightly better.")),
}
_BACKGROUND_HINT = "One a line, as NAME=QUESTION. Any options follow, each after a |."
_KNOWN_PAIRS_HINT = (
    "A table with title, story_a, story_b and answer, and perhaps aspect and feedback."
)


class DesignForm:
    """`design` must have been read after this run's `Edits.save`."""

    def __init__(self, database: Database, study_id: str, design: Design) -> None:
        self._database, self._study_id, self._design = database, study_id, design
        self._edits = edits_to(database, study_id)
        self._shown: set[str] = set()

    def questions(self) -> None:
        ids, rows = [aspect.id for aspect in self._design.aspects], self._edits.aspect_rows
        rows[:] = [*rows, *(aspect_id for aspect_id in ids if aspect_id not in rows)]
        if [aspect_id for aspect_id in rows if aspect_id in ids] != ids:
            rows[:] = ids
        with st.container():
            for aspect_id in rows:
                if aspect_id in ids:
                    self._aspect_row(ids.index(aspect_id) + 1, aspect_id)
                else:
                    st.empty()  # A row that moved up would lose what is being typed into it.
        new_id = secrets.token_hex(4)
        st.button("Add a question", key=f"add-{len(rows)}", on_click=self._add, args=(new_id,))
        self._field("consent", partial(st.text_area, "Consent", height=160))
        self._field("instructions", partial(st.text_area, "Instructions"))

    def numbers(self, systems: list[str]) -> None:
        with st.container(horizontal=True):
            for name in _NUMBERS:
                self._number(name)
            self._code()
        with st.container():
            if len(systems) > 2:
                self._comparisons(list(combinations(systems, 2)))
        self._field("open_link", partial(st.checkbox, "Let anyone with the open link take part"))

    def more(self, systems: list[str]) -> None:
        with st.container():
            self._primary(systems)
        self._field("random_titles", partial(st.checkbox, "Draw the titles to use at random"))
        with st.container(horizontal=True):
            for name in ("stories_per_title", "exclude_failed_checks", "exclude_under_seconds"):
                self._number(name)
            self._pay()
        reasons = ["none", "optional", "required"]
        self._field("reasons", _choice("A reason for each pair", reasons, str.capitalize))
        for name, place in {"ask_first": "before", "ask_last": "after"}.items():
            self._background(name, f"Background questions {place} the pairs")
        self._known_pairs("practice", "Practice pairs, with feedback")
        self._known_pairs("gold", "Gold pairs, in place of the built-in checks")

    def alike(self) -> None:
        hint = "The same spacing, quotation marks and, if need be, case; no markup or model names."
        self._field("alike", partial(st.toggle, "Show both sides alike", help=hint))

    def after_launch(self) -> None:
        with st.container(horizontal=True):
            self._number("pairs_per_rater")
            self._code()
            self._pay()
        self.show_refusals()

    @property
    def all_saved(self) -> bool:
        return self._shown.isdisjoint(self._edits.refusals)

    def show_refusals(self) -> None:
        with st.container():
            for message in self._edits.refusals.values():
                notice(f"Not saved. {message}", ":red[:material/error:]")

    def _number(self, name: str) -> None:
        label, hint = (_NUMBERS | _MORE_NUMBERS)[name]

        def widget(first: float, key: str, **options: Any) -> None:
            # With a range or a default, the browser would not send a wrong or empty value.
            if key not in st.session_state:
                st.session_state[key] = first
            step = 1 if isinstance(getattr(self._design, name), int) else 1.0
            st.number_input(label, value=None, step=step, help=hint, width=200, key=key, **options)

        self._field(name, widget)

    def _code(self) -> None:
        hint = "For Prolific, use the code that it gives you."
        widget = partial(st.text_input, "Completion code", help=hint, width=200)
        self._field("completion_code", widget)

    def _pay(self) -> None:
        self._number("pay")
        self._field(
            "currency", partial(st.text_input, "Currency", placeholder="As in £ or EUR", width=160)
        )

    def _primary(self, systems: list[str]) -> None:
        design = self._design
        tests = [(*pair, name) for pair in combinations(systems, 2) for name in design.aspect_names]
        tests += [design.primary] if design.primary and design.primary not in tests else []

        def said(test: tuple[str, str, str] | None) -> str:
            return "{} vs {} on {}".format(*test) if test else "None: all count alike"

        widget = _choice("Primary test", [None, *tests], said)
        self._show(f"primary {tests}", widget, attrgetter("primary"), _writer_of("primary"))

    def _background(self, name: str, label: str) -> None:
        def read(design: Design) -> str:
            return "\n".join(question.to_line() for question in getattr(design, name))

        def write(design: Design, text: str) -> Design:
            lines = filter(str.strip, text.splitlines())
            return _writer_of(name)(design, tuple(map(BackgroundQuestion.from_line, lines)))

        example = "reader=How often do you read fiction?|Seldom|Weekly|Daily"
        widget = partial(st.text_area, label, help=_BACKGROUND_HINT, placeholder=example)
        self._show(name, widget, read, write)

    def _known_pairs(self, name: Literal["practice", "gold"], label: str) -> None:
        write = with_gold if name == "gold" else _writer_of(name)
        with st.container(), errors_shown():
            if pairs := getattr(self._design, name):
                st.text(f"{label}: {number_of(len(pairs), 'pair')}")
                if st.button(f"Remove the {name} pairs") and self._revise(lambda d: write(d, ())):
                    st.rerun()
            elif file := st.file_uploader(label, help=_KNOWN_PAIRS_HINT):
                pairs = read_known_pairs(as_source(file), name)
                if self._revise(lambda design: write(design, pairs)):
                    st.rerun()

    def _comparisons(self, every: list[tuple[str, str]]) -> None:
        def read(design: Design) -> list[tuple[str, str]]:
            return [pair for pair in every if {pair, pair[::-1]} & set(design.comparisons)]

        def write(design: Design, chosen: list[tuple[str, str]]) -> Design:
            return replace(design, comparisons=tuple(chosen))

        options: dict[str, Any] = {"format_func": " vs ".join, "placeholder": "Every pair"}
        widget = partial(st.multiselect, "Comparisons", every, **options)
        self._show(f"comparisons {every}", widget, read, write)

    def _add(self, aspect_id: str) -> None:
        self._revise(partial(with_new_aspect, aspect_id=aspect_id))

    def _aspect_row(self, number: int, aspect_id: str) -> None:
        def read(part: str, design: Design) -> Any:
            return next(getattr(a, part) for a in design.aspects if a.id == aspect_id)

        def write(part: str, design: Design, value: Any) -> Design:
            return with_edited_aspect(design, aspect_id, **{part: value})

        def drop() -> None:
            if self._revise(partial(without_aspect, aspect_id=aspect_id)):
                self._edits.forget(*(f"{part} {aspect_id}" for part in _ASPECT_PARTS))

        with st.container(horizontal=True, vertical_alignment="bottom"):
            for part, (label, kind) in _ASPECT_PARTS.items():
                widget = partial(kind, f"{label} {number}")
                self._show(f"{part} {aspect_id}", widget, partial(read, part), partial(write, part))
            st.button("Drop", key=f"drop {aspect_id}", on_click=drop)

    def _field(self, name: str, widget: Widget) -> None:
        self._show(name, widget, attrgetter(name), _writer_of(name))

    def _show(self, name: str, widget: Widget, read: Reader, write: Writer) -> None:
        self._shown.add(name)
        self._edits.show(widget, name, self._design, read, write)

    def _revise(self, change: Callable[[Design], Design]) -> bool:
        try:
            setup.revise(self._database, self._study_id, change)
        except PlanWriteError as error:
            st.toast(escape_markdown(str(error)))
            return False
        return True


def _writer_of(name: str) -> Writer:
    return lambda design, value: replace(design, **{name: value})


def _choice(label: str, options: list[Any], said: Callable[[Any], str]) -> Widget:
    def widget(first: Any, **more: Any) -> None:
        st.selectbox(label, options, options.index(first), format_func=said, **more)

    return widget
