"""Read a researcher's file of practice or gold pairs."""

from typing import Any, Literal

from planwrite.errors import PlanWriteError
from planwrite.files import reading
from planwrite.study.design import KnownPair, aspect_name
from planwrite.study.importing.answers import plain_choice
from planwrite.study.sources import checked_text
from planwrite.text.limits import check_size

MOST_PAIRS = {"practice": 20, "gold": 200}
_MOST_CHARACTERS = 300_000
_LONGEST_FEEDBACK = 2_000
_COLUMNS = {
    "title": ("title", "prompt", "storytitle"),
    "story_a": ("storya", "texta", "story1", "text1"),
    "story_b": ("storyb", "textb", "story2", "text2"),
    "answer": ("answer", "better", "choice", "winner"),
}
_OPTIONAL = {"aspect": ("aspect",), "feedback": ("feedback", "explanation")}


def read_known_pairs(
    source: reading.Source, purpose: Literal["practice", "gold"]
) -> tuple[KnownPair, ...]:
    table = reading.read_table(source, [name for names in _COLUMNS.values() for name in names])
    roles = {
        role: table.first_of(names) or "" if table else ""
        for role, names in (_COLUMNS | _OPTIONAL).items()
    }
    if missing := [role for role in _COLUMNS if not roles[role]]:
        raise PlanWriteError(
            f"{source} has no column {missing[0]}. A file of {purpose} pairs needs the columns "
            "title, story_a, story_b and answer."
        )
    assert table
    if not 1 <= len(table.records) <= MOST_PAIRS[purpose]:
        raise PlanWriteError(
            f"{source} has {len(table.records):,} pairs. Give 1 to {MOST_PAIRS[purpose]}."
        )
    pairs = []
    for number, values in table.sound_rows(roles.values()):
        try:
            pairs.append(_pair(values, roles))
        except PlanWriteError as error:
            raise PlanWriteError(f"Line {number} of {source}: {error}") from error
    whole = "".join(text for pair in pairs for text in (pair.title, *pair.stories, pair.feedback))
    check_size(whole, _MOST_CHARACTERS, f"text in {source}")
    return tuple(pairs)


def _pair(values: dict[str, Any], roles: dict[str, str]) -> KnownPair:
    cells = {role: values.get(name) for role, name in roles.items()}
    if any(isinstance(cell, list | dict) for cell in cells.values()):
        raise PlanWriteError("A cell is not text. Give each story as one text.")
    texts = {r: checked_text("" if c is None else str(c).strip(), r) for r, c in cells.items()}
    if empty := [role for role in _COLUMNS if not texts[role]]:
        raise PlanWriteError(f"Its {empty[0]} is empty. Fill it in, or remove the line.")
    if not (answer := plain_choice(texts["answer"])):
        raise PlanWriteError(f"Its answer is {texts['answer'][:40]!r}. Write A, B or Equal.")
    return KnownPair(
        reading.cell_text(values, roles["title"]),
        (texts["story_a"], texts["story_b"]),
        answer,
        aspect_name(texts["aspect"]),
        check_size(texts["feedback"], _LONGEST_FEEDBACK, "feedback"),
    )
