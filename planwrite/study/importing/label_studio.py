"""Label Studio's JSON export: a list of tasks, each with its data and its annotations."""

from collections.abc import Iterator
from typing import Any

from planwrite.errors import PlanWriteError
from planwrite.files import reading

_ANSWER = "Answer."


def is_export(table: reading.FileTable) -> bool:
    return {"data", "annotations"} <= table.labels.keys()


def by_annotation(tasks: reading.FileTable) -> tuple[reading.FileTable, list[str]]:
    """With a task's data under `Input.`, as on Mechanical Turk. Also the columns of answers."""
    rows = []
    for number, task in tasks.sound_rows(()):
        try:
            rows += [(number, row) for row in _rows(task, number)]
        except (LookupError, TypeError, AttributeError) as error:
            raise PlanWriteError(
                f"Task {number} of {tasks.source} is not as Label Studio writes it. "
                "Export the project again, as JSON."
            ) from error
    table = reading.table_of(tasks.source, rows)
    return table, [name for name, label in table.labels.items() if label.startswith(_ANSWER)]


def _rows(task: dict[str, Any], number: int) -> Iterator[dict[str, Any]]:
    data = {f"Input.{name}": value for name, value in task["data"].items()}
    for annotation in task["annotations"]:
        rater = annotation.get("completed_by")
        row = {
            "id": task.get("id", number),
            "annotator": rater.get("id", rater.get("email")) if isinstance(rater, dict) else rater,
            "AssignmentStatus": "skipped" if annotation.get("was_cancelled") else "",
            "GOLDEN:ground_truth": "true" if annotation.get("ground_truth") else "",
        }
        for result in annotation["result"]:
            value = result.get("value", {})
            if "selected" in value or "choices" in value:
                picked = value.get("selected") or " and ".join(map(str, value.get("choices", ())))
                row[_ANSWER + result["from_name"]] = picked
        yield data | row
