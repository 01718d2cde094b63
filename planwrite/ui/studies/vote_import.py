"""Import votes made elsewhere, with their columns and answers mapped."""

import streamlit as st

from planwrite.errors import PlanWriteError
from planwrite.files.reading import Upload
from planwrite.store.database import Database
from planwrite.study import setup
from planwrite.study.archive import is_archive, read_archive
from planwrite.study.importing.answers import (
    SKIP,
    SYSTEM,
    Answer,
    AnswerMap,
    Group,
    grouped,
    in_words,
    note_on,
)
from planwrite.study.importing.columns import SURVEY_PAIRS, MissingColumnsError
from planwrite.study.importing.layouts import read_vote_table
from planwrite.study.importing.vote_files import VoteReading, read_votes
from planwrite.study.statistics.report import Plan
from planwrite.text.escaping import escape_markdown
from planwrite.text.phrasing import listed, number_of
from planwrite.ui.studies.results import chosen_results, results_section
from planwrite.ui.widgets import as_source, notice
from planwrite.votes import OVERALL, PICKS, Vote

_MOST_BOXES = 20

# Each choice on the form runs the page again, mostly with the same files.
_kept = st.cache_resource(max_entries=2, ttl="10m", show_spinner="Reading…")
_read_archive, _read_table = _kept(read_archive), _kept(read_vote_table)
_read_votes = _kept(read_votes)

_ROLES = {
    "item": "Pair",
    "rater": "Rater",
    "prompt": "Prompt (optional)",
    "aspect": "Aspect (optional)",
    "system_a": "System shown first",
    "system_b": "System shown second",
    "systems": "Or both systems in one column",
    "writer_a": "First writer (optional)",
    "writer_b": "Second writer (optional)",
}
_ANSWERS = "Answers"


def answer_form(reading: VoteReading, mapped: AnswerMap, key: str) -> None:
    """A choice changes `mapped`, for the next run to read the votes with."""
    options = [*PICKS, SKIP, *(SYSTEM + name for name in reading.systems)]
    options = list(dict.fromkeys([*options, *mapped.whole.values(), *mapped.starts.values()]))

    def box(rules: dict[str, str], text: str, label: str, detail: str, now: str | None) -> None:
        box_key = _box_key(key, "start" if rules is mapped.starts else "whole", text)
        # The box is empty unless the user chose, so that no run overwrites a choice.
        st.session_state.setdefault(box_key, rules.get(text))
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.selectbox(
                escape_markdown(label),
                options,
                None,
                format_func=in_words,
                key=box_key,
                on_change=_remember,
                args=(rules, text, box_key),
                placeholder=in_words(now) if now else "Choose what it means",
                label_visibility="collapsed",
                width=230,
            )
            st.text(f"{label} ({detail})", width="stretch")

    def answer_box(answer: Answer) -> None:
        detail = "; ".join(filter(None, (number_of(answer.count, "time"), note_on(answer))))
        label = f"“{answer.text}”" if answer.text else "No answer"
        box(mapped.whole, answer.text, label, detail, answer.reading)

    st.subheader("What the answers mean", anchor=False)
    groups, single = grouped(reading.answers)
    _offer_suggestions([group for group in groups if group.suggestion], mapped, key)
    counts = {group.start: group.count for group in groups}
    for start in sorted({*counts, *mapped.starts, *st.session_state.get(f"{key}-starts", ())}):
        detail = number_of(counts[start], "time") if start in counts else "none read this way yet"
        box(mapped.starts, start, f"Answers that begin “{start}”", detail, None)
    picked = st.session_state.get(f"{key}-picked", ())
    doubtful = [answer for group in groups for answer in group.doubtful]
    shown = {answer.text for answer in single[:_MOST_BOXES] + doubtful[:_MOST_BOXES]}
    shown |= {*picked, *mapped.whole}
    for answer in sorted(reading.answers, key=lambda answer: answer.text):
        if answer.text in shown:
            answer_box(answer)
    _every_answer(reading.answers, key, is_open=len(shown) < len(reading.answers))


def _box_key(key: str, kind: str, text: str) -> str:
    return f"{key}-{kind}-{text}"


def _remember(rules: dict[str, str], text: str, box_key: str) -> None:
    if (chosen := st.session_state[box_key]) is None:
        rules.pop(text, None)
    else:
        rules[text] = chosen


def _offer_suggestions(groups: list[Group], mapped: AnswerMap, key: str) -> None:
    suggested = {group.start: str(group.suggestion) for group in groups}

    def accept() -> None:
        mapped.starts.update(suggested)
        for start, side in suggested.items():
            st.session_state[_box_key(key, "start", start)] = side

    if suggested:
        parts = (f"“{start}” as the {in_words(side).lower()}" for start, side in suggested.items())
        st.button(escape_markdown(f"Read answers that begin {listed(parts)}"), on_click=accept)


def _every_answer(answers: list[Answer], key: str, is_open: bool) -> None:
    ordered = sorted(answers, key=lambda a: (-len(note_on(a)), -a.count))
    with st.expander("Every answer, and where it is", expanded=is_open):
        table = {
            "Read as": [in_words(answer.reading) for answer in ordered],
            "Times": [answer.count for answer in ordered],
            "Note": [note_on(answer) for answer in ordered],
            "Answer": [answer.text for answer in ordered],
            "Found in": [listed(answer.places) for answer in ordered],
        }
        st.dataframe(table, hide_index=True)
        st.multiselect(
            "Change how an answer is read",
            [answer.text for answer in answers],
            key=f"{key}-picked",
            placeholder="Type some of its words",
        )
        st.multiselect(
            "Read answers by how they begin",
            [],
            key=f"{key}-starts",
            placeholder="Type their first words",
            accept_new_options=True,
        )


def import_form(database: Database) -> str | None:
    uploads = st.file_uploader(
        "Files of votes (MTurk, Toloka, Qualtrics, Label Studio or any table), or an archive",
        accept_multiple_files=True,
    )
    if not uploads:
        return None
    sources = [as_source(upload) for upload in uploads]
    if is_archive(sources[0].name):
        archived = _read_archive(sources[0])
        results_section(archived, chosen_results(archived))
        return None
    survey, survey_key = _survey_form(uploads[0].file_id)
    table, roles, _ = _read_table(sources[0], survey, survey_key)
    guessed = {role: table.labels[name] for role, name in roles.items()}
    file_id = f"{uploads[0].file_id}-{hash(tuple(table.labels))}"
    labels = list(table.labels.values())
    chosen = _role_boxes(labels, guessed, file_id)
    systems = _fixed_systems(chosen)
    answer_columns = st.multiselect(
        _ANSWERS,
        labels,
        [label for role, label in guessed.items() if role.startswith("choice")],
        key="answers" + file_id,
        help="With several columns, each is an aspect.",
    )
    chosen |= _aspects(answer_columns, bool(chosen["aspect"]), file_id)
    # A role that is left as guessed is guessed again in each of the other files.
    mapping = survey | {
        role: label
        for role, label in chosen.items()
        if label != guessed.get(role, "") or role.startswith("choice:")
    }
    kept = st.multiselect("Columns to split the report by", labels, key="keep" + file_id)
    mapping |= {f"keep:{label}": label for label in kept}
    with st.container():
        if not chosen["rater"] and st.checkbox("No column names the raters", key="none" + file_id):
            mapping["rater"] = ""
    # Another file may use the same codes for other things.
    key = f"answers-{[upload.file_id for upload in uploads]}"
    answer_map = st.session_state.setdefault(key, AnswerMap())
    try:
        reading = _read_votes(sources, mapping, systems, answer_map, survey_key)
    except MissingColumnsError as error:
        boxes = listed(f"“{_ROLES.get(role, _ANSWERS)}”" for role in error.roles)
        fixed = ", or name the systems if the sides never change" * ("system_a" in error.roles)
        raise PlanWriteError(f"{error} Choose {boxes} above{fixed}.") from error
    with st.container():
        for note in reading.notes:
            st.text(note)
    answer_form(reading, answer_map, key)
    is_ready = _summary(reading, key)
    plan = _plan_form(reading.votes, key)
    name = st.text_input("Name for these votes")
    if st.button("Import", type="primary", disabled=not is_ready) and is_ready:
        return setup.import_votes(database, name, reading.votes, plan)
    return None


def _plan_form(votes: list[Vote], key: str) -> Plan:
    tests = sorted({(min(vote[3:5]), max(vote[3:5]), vote.aspect) for vote in votes})
    with st.container(horizontal=True):
        hint = "Give it if you look at the results before all are in."
        planned = st.number_input("Judgments planned", 1, value=None, help=hint, width=200)
        primary = st.selectbox(
            "Primary test, if one was declared",
            tests,
            None,
            format_func=lambda test: "{} vs {} on {}".format(*test),
            key=f"{key}-primary",
        )
    return Plan(planned, primary)


def _survey_form(file_id: str) -> tuple[dict[str, str], Upload | None]:
    with st.expander("A survey with a column for each pair, and its key"):
        hint = "Found by their answers. Or name them, as in Q1, Q2 or Q*"
        pairs = st.text_input("Columns of pairs", placeholder=hint, key="pairs" + file_id).strip()
        label = "Or a key, with column, system_a and system_b, and perhaps item, prompt and aspect"
        key = st.file_uploader(label, key="key" + file_id)
    return {SURVEY_PAIRS: pairs} if pairs else {}, as_source(key) if key else None


def _summary(reading: VoteReading, key: str) -> bool:
    """Whether the votes may be imported."""
    if unread := len(reading.unread):
        notice(f"{number_of(unread, 'answer')} could mean more than one thing. Choose above.")
    elif reading.lost:
        notice(f"{reading.what_is_lost} Correct those rows, or choose “Left out” above.")
    else:
        st.markdown(f"Read {number_of(len(reading.votes), 'vote')}.")
    if left_out := reading.unreadable + reading.set_aside:
        notice(f"{number_of(len(left_out), 'row')} would be left out.")
        st.dataframe({"Left out": left_out}, hide_index=True)
    agreed = not reading.unreadable or st.checkbox(
        "Import without the rows that cannot be read", key=f"{key}-skip"
    )
    return agreed and bool(reading.votes)


def _role_boxes(labels: list[str], guessed: dict[str, str], file_id: str) -> dict[str, str]:
    chosen = {}
    with st.container(horizontal=True):
        for role, label in _ROLES.items():
            index = 1 + labels.index(guessed[role]) if role in guessed else 0
            chosen[role] = st.selectbox(label, ["", *labels], index, key=role + file_id, width=250)
    return chosen


def _fixed_systems(chosen: dict[str, str]) -> list[str]:
    if chosen["systems"] or (chosen["system_a"] and chosen["system_b"]):
        return []
    names = [st.text_input(f"The system always shown {n}").strip() for n in ("first", "second")]
    return names if all(names) else []


def _aspects(answers: list[str], rows_name_aspect: bool, file_id: str) -> dict[str, str]:
    if not answers or (len(answers) == 1 and rows_name_aspect):
        return {"choice": "".join(answers)}
    roles = {}
    with st.container(horizontal=True):
        for label in answers:
            usual = label.removeprefix("Answer.").removeprefix("OUTPUT:")
            usual = OVERALL if len(answers) == 1 else usual
            typed = st.text_input(
                escape_markdown(f"Aspect in {label}"),
                key=f"aspect-{label}-{file_id}",
                placeholder=usual,
                width=250,
            )
            aspect = typed.strip().lower()
            roles[f"choice:{aspect or usual}" if aspect or len(answers) > 1 else "choice"] = label
    if len(roles) < len(answers):
        raise PlanWriteError("Two columns of answers have the same aspect. Give each its own.")
    return roles
