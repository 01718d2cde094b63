"""Which column of a table of votes plays which role."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from planwrite.errors import PlanWriteError
from planwrite.files import reading
from planwrite.text.phrasing import listed

USUAL_NAMES = {
    "item": ("item", "itemid", "hitid", "pair", "pairid", "assignmenttaskid", "id"),
    "prompt": ("prompt", "promptid", "inputprompt", "inputtitle", "storytitle", "title"),
    "rater": (
        "rater",
        "raterid",
        "workerid",
        "worker",
        "annotator",
        "judge",
        "participantid",
        "assignmentworkerid",
        "prolificpid",
    ),
    "system_a": ("systema", "inputsystema", "modela", "inputmodela", "left", "first"),
    "system_b": ("systemb", "inputsystemb", "modelb", "inputmodelb", "right", "second"),
    "systems": ("systems", "inputorder"),
    "aspect": ("aspect",),
    "choice": ("choice", "winner", "vote", "answer"),
    "strength": ("strength",),
    "writer_a": ("writera", "inputwritera"),
    "writer_b": ("writerb", "inputwriterb"),
}
SURVEY_PAIRS = "pairs"
"""The role of a survey's columns of answers, which are given with commas between."""
STRENGTHS = ("", "slightly", "much")

_LONGEST_ID = 80

_IN_WORDS = {
    "item": "the pair",
    "rater": "the rater",
    "choice": "the answer",
    "system_a": "the system shown first",
    "system_b": "the system shown second",
}


class MissingColumnsError(PlanWriteError):
    """The page and the command each add their own remedy."""

    def __init__(self, table: reading.FileTable, roles: list[str]) -> None:
        super().__init__(
            f"{table.source} has no known column for {listed(_IN_WORDS[role] for role in roles)}. "
            "Each row must hold one rater's answers, about one pair or with a column for each."
        )
        self.roles = roles
        self.labels = list(table.labels.values())


@dataclass(frozen=True)
class Columns:
    roles: dict[str, str]
    choices: dict[str, str]
    """The column that holds each aspect's answer; under "" if the rows say which aspect."""
    kept: dict[str, str]
    """The columns by which a report can be split, by the names that it gives them."""


def header_names(mapping: Mapping[str, str]) -> set[str]:
    """Names by which the header row can be told from any lines above it."""
    mapped = {reading.column_name(label) for label in mapping.values()}
    return {*USUAL_NAMES["rater"], "choice", *mapped} - {""}


def guess_roles(table: reading.FileTable) -> dict[str, str]:
    """Roles and column names. A role is one of `USUAL_NAMES`, or "choice:ASPECT"."""
    roles = {role: name for role, names in USUAL_NAMES.items() if (name := table.first_of(names))}
    if "hitid" in table.labels and roles.get("prompt") == "title":
        del roles["prompt"]  # On Mechanical Turk that is the title of the task.
    answers = [
        name
        for name, label in table.labels.items()
        if label.lower().startswith(("answer.", "output:"))
    ]
    if "choice" not in roles and len(answers) == 1:
        roles["choice"] = answers[0]
    if "strength" in roles and not set(map(str.lower, _cells(table, "strength"))) <= {*STRENGTHS}:
        del roles["strength"]
    return roles


def choose_columns(
    table: reading.FileTable,
    guessed: Mapping[str, str],
    mapping: Mapping[str, str],
    systems_given: bool,
) -> Columns:
    """The guessed roles, overridden by `mapping`, in which an empty label turns a role off."""
    roles = _mapped(table, guessed, mapping)
    choices, kept = (
        {role.removeprefix(kind): name for role, name in roles.items() if role.startswith(kind)}
        for kind in ("choice:", "keep:")
    )
    needed = ["item", *([] if choices else ["choice"])]
    needed += [] if systems_given or "systems" in roles else ["system_a", "system_b"]
    if "rater" in roles and not any(_cells(table, roles["rater"])):
        del roles["rater"]
    elif "rater" not in mapping and _may_name_raters(table, roles):
        needed.insert(1, "rater")
    if missing := [role for role in needed if role not in roles]:
        raise MissingColumnsError(table, missing)
    if roles["item"] == roles.get("rater"):
        raise PlanWriteError(
            f"One column of {table.source} cannot be both the pair and the rater. "
            "Give each its own, or leave out the rater."
        )
    if len(set(choices.values())) < len(choices):
        raise PlanWriteError("Two aspects have the same column of answers. Give each its own.")
    return Columns(roles, choices or {"": roles["choice"]}, kept)


def _mapped(
    table: reading.FileTable, guessed: Mapping[str, str], mapping: Mapping[str, str]
) -> dict[str, str]:
    names_answers = any(role.startswith("choice") for role in mapping)
    roles = {
        r: name for r, name in guessed.items() if not (names_answers and r.startswith("choice:"))
    }
    for role, label in mapping.items():
        if role == SURVEY_PAIRS:
            continue
        if role not in USUAL_NAMES and not role.startswith(("choice:", "keep:")):
            raise PlanWriteError(
                f"There is no role {role!r}. Use {', '.join(USUAL_NAMES)}, {SURVEY_PAIRS} or "
                "choice:ASPECT."
            )
        roles[role] = label and column_called(table, label)
    unused = ("system_a", "system_b") if mapping.get("systems") else ()
    return {role: name for role, name in roles.items() if name and role not in unused}


def column_called(table: reading.FileTable, label: str) -> str:
    if (name := reading.column_name(label)) not in table.labels:
        known = ", ".join(table.labels.values())
        raise PlanWriteError(f"{table.source} has no column {label!r}. It has: {known}.")
    return name


def _may_name_raters(table: reading.FileTable, roles: Mapping[str, str]) -> bool:
    """Raters under a header that is not known must not be taken for no raters at all."""
    spare = table.labels.keys() - {name for role, name in roles.items() if role[:5] != "keep:"}
    return "rater" not in roles and any(
        0 < max(map(len, _cells(table, name))) <= _LONGEST_ID for name in spare
    )


def _cells(table: reading.FileTable, column: str) -> Iterator[str]:
    return (reading.cell_text(values, column) for _, values in table.records)
