"""Save each change to a study's design as it is made.

A run can be stopped at any Streamlit call, and a callback that it missed is never called again.
So each run compares the widgets with what was last saved from them, and saves the differences.
Nothing is written into a widget that is on the page: a value changed elsewhere gets a new widget.
"""

import secrets
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from planwrite.errors import PlanWriteError
from planwrite.store.database import Database
from planwrite.study import setup
from planwrite.study.design import Design
from planwrite.study.preflight import preflight
from planwrite.study.stored_study import load_study

Widget = Callable[..., Any]
Reader = Callable[[Design], Any]
Writer = Callable[[Design, Any], Design]


@dataclass
class _Input:
    name: str
    read: Reader
    write: Writer
    typed: Any
    """The widget's value when it was last saved."""
    stored: Any
    """What the study then held, which may be a tidier form of it."""
    key: str = field(default_factory=lambda: secrets.token_hex(8))
    refusal: str = ""


class Edits:
    """One browser tab's edits to one study."""

    def __init__(self, database: Database, study_id: str) -> None:
        self._database, self._study_id = database, study_id
        self._inputs: list[_Input] = []
        self._lock = threading.Lock()
        self.aspect_rows: list[str] = []
        """The ids of the aspects that have had a row on the page."""
        self.launch_refusal = ""
        self._launch_despite: list[str] | None = None

    def save(self) -> None:
        with self._lock:
            self._inputs = [each for each in self._inputs if each.key in st.session_state]
            # A refused edit is retried last, since another edit may have made it valid.
            for each in sorted(self._inputs, key=lambda each: bool(each.refusal)):
                self._save(each, st.session_state.get(each.key, each.typed))
            seen, self._launch_despite = self._launch_despite, None
            # No inputs means that the user left the page, so their earlier click is dropped.
            if seen is not None and self._inputs:
                try:
                    self._launch(seen)
                except PlanWriteError as error:
                    self.launch_refusal = str(error)

    def launch(self, warnings_seen: list[str]) -> None:
        """Launch once every edit is saved, in this run or in the one that replaces it."""
        self._launch_despite = warnings_seen
        self.save()

    def show(self, widget: Widget, name: str, design: Design, read: Reader, write: Writer) -> None:
        """`widget` takes the first value, and Streamlit's `key` and `on_change`."""
        with self._lock:
            existing = [e for e in self._inputs if e.name == name and e.key in st.session_state]
            stored = read(design)
            if existing and (existing[-1].refusal or existing[-1].stored == stored):
                widget(existing[-1].typed, key=existing[-1].key, on_change=self.save)
                return
            new = _Input(name, read, write, stored, stored)
            widget(stored, key=new.key, on_change=self.save)
            self._inputs.append(new)

    def forget(self, *names: str) -> None:
        with self._lock:
            self._inputs = [each for each in self._inputs if each.name not in names]

    @property
    def refusals(self) -> dict[str, str]:
        """Why an input's value is not saved, by the input's name."""
        return {each.name: each.refusal for each in self._inputs if each.refusal}

    def _save(self, each: _Input, value: Any) -> None:
        if value == each.typed:
            each.refusal = ""
            return
        try:
            design = setup.revise(self._database, self._study_id, lambda d: each.write(d, value))
        except PlanWriteError as error:
            each.refusal = str(error)
        else:
            each.typed, each.stored, each.refusal = value, each.read(design), ""

    def _launch(self, warnings_seen: list[str]) -> None:
        if load_study(self._database, self._study_id).status != "preparing":
            return
        if self.refusals:
            raise PlanWriteError("Not launched, because a change was not saved.")
        found = preflight(self._database, self._study_id)
        if not set(found.warnings) <= set(warnings_seen):
            raise PlanWriteError("Not launched, because there are new warnings. Read them first.")
        setup.launch_checked(self._database, found, despite_warnings=True)


def edits_to(database: Database, study_id: str) -> Edits:
    edits: Edits = st.session_state.setdefault(f"edits-{study_id}", Edits(database, study_id))
    return edits
