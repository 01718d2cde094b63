"""Sheets on which two readers label stories without knowing their source, and the tally."""

import json
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from planwrite.text.forms import find_keyword
from planwrite.text.names import names_in
from planwrite.text.words import words

Record = dict[str, Any]
READERS = (1, 2)
_UNPAIRED = ("human", "rake", "swapped")
"""The others' stories are also set beside the human story for their title."""

_SENSE = (
    "SENSE is 1 if this could have happened as it is told. It is 0 if something is contradicted, "
    "or is physically or socially absurd without meaning to be; if one person or thing is mixed up "
    "with another; if a sentence is garbled or does not follow; or if the story is not about its "
    "title. Being plain, and typing slips, do not count against it."
)
_QUESTIONS = {
    "stories": (
        ("sense", "quality"),
        f"{_SENSE}\nQUALITY is 1 for broken, 2 for readable with a clear fault, 3 for sound but "
        "flat, 4 for sound with a point or a good detail, and 5 for worth telling someone.",
    ),
    "pairs": (
        ("fidelity", "coherence", "interestingness", "overall"),
        "Answer each with A, B or E (equal): which keeps better to the title, which is more "
        "logically consistent, which is more interesting, and which you prefer. Length alone "
        "is no merit.",
    ),
    "suggestions": (
        ("fits",),
        "FITS is 1 if at least one option, put in the gap, fits what comes before and after it.",
    ),
    "scenes": (
        ("told", "shown", "consistent"),
        "Answer each with 1 or 0. TOLD: the part's event happens in this scene, not earlier or "
        "later. SHOWN: the scene has action, speech or detail of its own, and is not the part said "
        "again. CONSISTENT: it contradicts neither the outline nor the story so far, and it is "
        "clear who speaks.",
    ),
    "completions": (
        ("right",),
        "An author broke off inside a sentence, and the words in [[ ]] were added. RIGHT is 1 if "
        "they finish that sentence, keep what happens and who is there, and join the text before "
        "them. Otherwise it is 0.",
    ),
    "revisions": (
        ("right",),
        "An author asked for a passage to be revised. RIGHT is 1 if the revision does what was "
        "asked, keeps what happens and who is there, and joins the text around it. "
        "Otherwise it is 0.",
    ),
    "facts": (
        ("respected",),
        "A fact holds in a story. Much later, the words in [[ ]] were added. "
        "RESPECTED is 1 if they "
        "agree with the fact. It is 0 if they contradict it, or could only be written by someone "
        "who did not know it.",
    ),
}
_OF_PROSE = {
    "completions": "{begun}[[{completion}]]",
    "revisions": (
        "asked: {instruction}\nbefore: {before}\npassage: {passage}\nrevision: {revision}\n"
        "after: {after}"
    ),
    "facts": "fact: {fact}\nlater: {test}[[{went_on}]]",
}


@dataclass(frozen=True)
class Item:
    kind: str
    source: str
    """The set that it came from, which no sheet shows."""
    text: str
    side: str = ""
    """Of a pair: where the set's story stands."""


def read_sets(folder: Path) -> dict[str, list[Record]]:
    return {
        path.stem: list(map(json.loads, path.read_text("utf-8").splitlines()))
        for path in sorted(folder.glob("*.jsonl"))
    }


def write_sheets(folder: Path) -> Iterator[Path]:
    for reader in READERS:
        for kind, items in _sheets(folder, reader).items():
            columns, guide = _QUESTIONS[kind]
            form = f"Write one line for each item: NUMBER {' '.join(columns).upper()}"
            shown = [f"[{number}] {item.text}" for number, item in enumerate(items, 1)]
            path = folder / f"{kind}-{reader}.md"
            path.write_text("\n\n".join([guide, form, *shown]) + "\n", "utf-8")
            yield path


def tally(folder: Path) -> dict[str, dict[str, float]]:
    """For each set, the mean of each label over items and readers. A tie counts as half."""
    found: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for item, labels in labelled(folder):
        if item.kind == "scenes":
            labels["all_three"] = min(labels.values())
        for name, value in labels.items():
            found[item.source][name].append(value)
    means = {
        source: {name: round(fmean(values), 3) for name, values in labels.items()}
        | {"items": len(next(iter(labels.values()))) / len(READERS)}
        for source, labels in sorted(found.items())
    }
    for source, records in read_sets(folder).items():
        if source in means and "sentences" in records[0]:
            means[source] |= _counts(records)
    return means


def labelled(folder: Path) -> Iterator[tuple[Item, dict[str, float]]]:
    for reader in READERS:
        for kind, items in _sheets(folder, reader).items():
            path, columns = folder / f"{kind}-{reader}.labels", _QUESTIONS[kind][0]
            rows = [line.split() for line in path.read_text("utf-8").splitlines() if line.strip()]
            answers = {int(number): rest for number, *rest in rows}
            if sorted(answers) != list(range(1, len(items) + 1)):
                raise ValueError(f"{path} does not have one line for each of {len(items)} items")
            for number, item in enumerate(items, 1):
                values = (_value(answer, item.side) for answer in answers[number])
                yield item, dict(zip(columns, values, strict=True))


def _value(answer: str, side: str) -> float:
    if not side:
        return float(answer)
    return {"A": float(side == "A"), "B": float(side == "B"), "E": 0.5}[answer.upper()]


def _sheets(folder: Path, reader: int) -> dict[str, list[Item]]:
    """The same files always give the same sheets, so no key has to be kept near the readers."""
    sheets = defaultdict(list)
    for item in _items(read_sets(folder), reader):
        sheets[item.kind].append(item)
    for items in sheets.values():
        random.Random(reader).shuffle(items)
    return sheets


def _items(sets: dict[str, list[Record]], reader: int) -> Iterator[Item]:
    human = {record["title"]: _plain(*record["sentences"]) for record in sets.get("human", [])}
    for source, records in sets.items():
        for number, record in enumerate(records):
            title = f"title: {_plain(record['title'])}\n"
            if source in _OF_PROSE:
                yield Item(source, source, _OF_PROSE[source].format(**record))
            elif "suggestions" in record:
                gap = _plain(*record["before"], "___", *record["after"])
                options = "".join(f"\n- {_plain(text)}" for text in record["suggestions"])
                yield Item("suggestions", source, title + gap + options)
            elif "scenes" in record:
                yield from (Item("scenes", source, title + text) for text in _scenes(record))
            else:
                story = _plain(*record["sentences"])
                yield Item("stories", source, title + story)
                if source not in _UNPAIRED and (other := human.get(record["title"])):
                    side = "AB"[(number + reader) % 2]  # The readers see opposite orders.
                    first, second = (story, other) if side == "A" else (other, story)
                    yield Item("pairs", source, f"{title}A: {first}\nB: {second}", side)


def _scenes(record: Record) -> Iterator[str]:
    for at, (part, scene) in enumerate(zip(record["outline"], record["scenes"], strict=True)):
        lines = {
            "outline": record["outline"],
            "story so far": record["scenes"][:at],
            "part": [part],
            "scene": [scene],
        }
        yield "\n".join(f"{name}: {_plain(*texts)}" for name, texts in lines.items())


def _plain(*sentences: str) -> str:
    """The human stories have no capitals or quotation marks, so no story may show any."""
    return re.sub('["“”]', "", " ".join(sentences)).lower().replace("’", "'")


def _counts(records: list[Record]) -> dict[str, float]:
    names = Counter(n for r in records for n in {*(n for s in r["sentences"] for n in names_in(s))})
    openings = Counter(tuple(words(record["sentences"][0])[:3]) for record in records)
    pairs = [p for r in records for p in zip(r.get("storyline", ()), r["sentences"], strict=False)]
    counts = {
        "words": fmean(len(words(" ".join(record["sentences"]))) for record in records),
        "with_commonest_name": max(names.values(), default=0) / len(records),
        "with_commonest_opening": max(openings.values()) / len(records),
    }
    if pairs:
        counts["with_keyword"] = fmean(bool(find_keyword(*pair)) for pair in pairs)
    return counts
