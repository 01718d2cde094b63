"""Which column of a table of votes plays which role."""

from collections.abc import Mapping
from dataclasses import dataclass

from planwrite.corpus import files
from planwrite.errors import PlanWriteError

USUAL_NAMES = {
    "item": ("item", "itemid", "hitid", "pair", "pairid", "id"),
    "prompt": ("prompt", "promptid", "inputprompt", "inputtitle", "storytitle", "title"),
    "rater": ("rater", "raterid", "workerid", "worker", "annotator", "judge", "participantid"),
    "system_a": ("systema", "inputsystema", "modela", "left", "first"),
    "system_b": ("systemb", "inputsystemb", "modelb", "right", "second"),
    "systems": ("systems", "inputorder"),
    "aspect": ("aspect",),
    "choice": ("choice", "winner", "vote", "answer"),
}


@dataclass(frozen=True)
class Columns:
    roles: dict[str, str]
    choices: dict[str, str]
    """The column that holds each aspect's answer; under "" if the rows say which aspect."""


def header_names(mapping: Mapping[str, str]) -> set[str]:
    """Names by which the header row can be told from any lines above it."""
    mapped = {files.column_name(label) for label in mapping.values()}
    return {*USUAL_NAMES["rater"], "choice", *mapped} - {""}


def guess_roles(table: files.Table) -> dict[str, str]:
    """Roles and column names. A role is one of `USUAL_NAMES`, or "choice:ASPECT"."""
    roles = {role: name for role, names in USUAL_NAMES.items() if (name := table.first_of(names))}
    if "hitid" in table.labels and roles.get("prompt") == "title":
        del roles["prompt"]  # On Mechanical Turk that is the title of the task.
    answers = [name for name, label in table.labels.items() if label.lower().startswith("answer.")]
    if "choice" not in roles and len(answers) == 1:
        roles["choice"] = answers[0]
    return roles


def choose_columns(
    source: files.Source, table: files.Table, mapping: Mapping[str, str], systems_given: bool
) -> Columns:
    """The guessed roles, overridden by `mapping`, in which an empty label turns a role off."""
    roles = guess_roles(table)
    known = ", ".join(table.labels.values())
    for role, label in mapping.items():
        if role not in USUAL_NAMES and not role.startswith("choice:"):
            raise PlanWriteError(
                f"There is no role {role!r}. Use {', '.join(USUAL_NAMES)} or choice:ASPECT."
            )
        roles[role] = files.column_name(label)
        if label and roles[role] not in table.labels:
            raise PlanWriteError(f"{source} has no column {label!r}. It has: {known}.")
    unused = ("system_a", "system_b") if mapping.get("systems") else ()
    roles = {role: name for role, name in roles.items() if name and role not in unused}
    choices = {role[7:]: name for role, name in roles.items() if role.startswith("choice:")}
    needed = ["item", "rater", *([] if choices else ["choice"])]
    needed += [] if systems_given or "systems" in roles else ["system_a", "system_b"]
    if missing := [role for role in needed if role not in roles]:
        raise PlanWriteError(
            f"{source} has no column for {' or '.join(missing)}. Say which it is, as in "
            f"--map {missing[0]}=COLUMN. It has: {known}."
        )
    return Columns(roles, choices or {"": roles["choice"]})
