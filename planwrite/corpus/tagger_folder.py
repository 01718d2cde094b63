"""Where a prepared corpus keeps its labels and its discourse taggers."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from planwrite.atomic import write_atomically

LABELS = "labels"
_REPORT = "report.json"


@dataclass(frozen=True)
class StoredTagger:
    folder: Path
    report: dict[str, Any]

    @staticmethod
    def record(folder: Path, report: dict[str, Any]) -> "StoredTagger":
        """Call this last: a folder with a report holds a whole tagger."""
        write_atomically(folder / _REPORT, json.dumps(report, indent=2).encode())
        return StoredTagger(folder, report)


def find_taggers(corpus_folder: Path) -> list[StoredTagger]:
    """The best first: the largest preset, then one from Books 8, then the newest."""
    paths = sorted((corpus_folder / LABELS).glob(f"tagger-*/{_REPORT}"), key=_age)
    taggers = [StoredTagger(path.parent, json.loads(path.read_bytes())) for path in paths]
    return sorted(taggers, key=lambda t: (-t.report["rank"], t.report["source"] != "Books 8"))


def _age(path: Path) -> float:
    return -path.stat().st_mtime
