"""The difference between two documents, which is all that a revision has to keep."""

import json
from collections.abc import Iterable
from typing import Any

from rapidfuzz.distance import Levenshtein

Document = dict[str, Any]
Patch = list[tuple[int, int, list[str]]]
"""Each entry replaces a range of the document's lines. They are applied in order."""


def difference(old: Document, new: Document) -> Patch:
    before, after = _lines(old), _lines(new)
    steps = (step for step in Levenshtein.opcodes(before, after) if step.tag != "equal")
    patch = [(s.src_start, s.src_end, after[s.dest_start : s.dest_end]) for s in steps]
    return patch[::-1]  # From the end, so that no entry shifts the next one's lines.


def patched(document: Document, patches: Iterable[Patch]) -> Document:
    lines = _lines(document)
    for patch in patches:
        for start, end, replacement in patch:
            lines[start:end] = replacement
    return dict(json.loads(",".join(lines)))


def _lines(document: Document) -> list[str]:
    """One for each value. Stored patches count these, so this must never change."""
    return json.dumps(document, separators=("\n", ":"), ensure_ascii=False).split("\n")
