"""One file with all that a study's report is made from, and no secret or name of a rater.

The row classes below are the format. A new field needs a default, so that old archives still open.
"""

import io
import zipfile
import zlib
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import PositiveInt, TypeAdapter

from planwrite.errors import PlanWriteError, first_line
from planwrite.files import reading
from planwrite.store.database import Database
from planwrite.store.drafts import Document
from planwrite.store.ratings import Judgment, Pair, Rater
from planwrite.store.studies import Status, StoryRecord, StudyRecord
from planwrite.store.study_events import Event, Kind
from planwrite.study import checks, vote_tables
from planwrite.study.datasheet import datasheet
from planwrite.study.design import Design
from planwrite.study.model_answers import ModelAnswer
from planwrite.study.published_columns import sorted_columns
from planwrite.study.records import Records, read_records
from planwrite.study.results import Results
from planwrite.study.stored_study import find_study
from planwrite.votes import Choice, Pick, Strength, Vote

_LARGEST = 2_000_000_000
_README = """\
# A PlanWrite study

`planwrite study report THIS.zip` rebuilds the report from the files below. Times are in UTC.

| File | A row for each | Joins by |
|---|---|---|
| `study.json` | The design, as frozen at launch | |
| `stories.jsonl` | Story as it was given, with its plan | `story` |
| `pairs.jsonl` | Pair as shown. `kind` marks checks and practice | `item`, `story_1`, `story_2` |
| `raters.jsonl` | Rater | `rater` |
| `judgments.jsonl` | Set of answers. If `flipped`, A was the second story | `item`, `rater` |
| `history.jsonl` | Launch, close, exclusion or change | `rater` |
| `model_answers.jsonl` | Model's lean to story A, in each order | `item` |
| `imported_votes.jsonl` | Vote that was made elsewhere | |

A file with no rows is left out. The other files are made from these. `votes.csv` has a row for
each answer, and joins by `item`, `rater`, `story_a` and `story_b`.
"""

Row = TypeVar("Row")


@dataclass
class _Study:
    format_version: Literal[1]
    name: str
    status: Status
    created_at: datetime
    launched_at: datetime | None
    closed_at: datetime | None
    design: Design


@dataclass
class _Story:
    story: int
    system: str
    title: str
    text: str
    origin: str
    plan: Document | None
    writer: str
    details: dict[str, str] | None


@dataclass
class _Pair:
    item: int
    title: str
    system_1: str
    system_2: str
    text_1: str
    text_2: str
    kind: str
    story_1: PositiveInt | None
    story_2: PositiveInt | None
    answer_key: dict[str, str] | None
    withdrawn: bool


@dataclass
class _Rater:
    rater: str
    link: str
    exclusion: str
    consented_at: datetime | None
    finished_at: datetime | None
    background: dict[str, str] | None


@dataclass
class _Judgment:
    item: PositiveInt
    rater: str
    flipped: bool
    answers: dict[str, Pick]
    reason: str
    shown_at: datetime
    submitted_at: datetime
    seconds: float
    counted: bool
    passed: bool | None
    """Of a check or a practice pair."""


@dataclass
class _Event:
    at: datetime | None
    event: Kind
    rater: str
    detail: str
    counted: int | None


@dataclass
class _ModelAnswer:
    model: str
    item: PositiveInt
    aspect: str
    leanings: tuple[float, float]
    label: Literal["model-labelled"] = "model-labelled"


@dataclass
class _ImportedVote:
    item: str
    prompt: str
    rater: str
    system_a: str
    system_b: str
    aspect: str
    choice: Choice
    strength: Strength
    writer_a: str
    writer_b: str
    details: tuple[tuple[str, str], ...]


def as_archive(records: Records) -> bytes:
    study, results = records.study, Results.of(records)
    if study.status == "preparing":
        raise PlanWriteError(f"The study {study.name} has not been launched, so it has no archive.")
    design = replace(records.design, completion_code="")
    times = _time(study.created_at), _optional(study.launched_at), _optional(study.closed_at)
    described = _Study(1, study.name, study.status, *times, design)
    files: dict[str, str | bytes] = {
        "README.md": _README,
        "study.json": TypeAdapter(_Study).dump_json(described, indent=2),
        **_tables(records),
        "votes.csv": vote_tables.all_votes(records, with_ids=True),
        "report.json": results.as_json(),
        "report.html": results.as_html(),
        "tables.tex": results.as_latex(list(results.tables_by_name())),
        "methods.txt": results.methods + "\n",
        "datasheet.md": "" if records.imported else datasheet(records, results.report),
    }
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in filter(files.get, files):
            archive.writestr(name, files[name])
    return content.getvalue()


def _tables(records: Records) -> dict[str, bytes]:
    published, _ = sorted_columns(records.stories)

    def details(story: StoryRecord) -> dict[str, str]:
        return {name: value for name, value in (story.details or {}).items() if name in published}

    stories = (
        _Story(number, s.system, s.title, s.text, s.origin, s.plan, writer, details(s))
        for number, (s, writer) in enumerate(zip(records.stories, records.writers, strict=True), 1)
    )
    pairs = (_Pair(n, *vars(pair).values()) for n, pair in enumerate(records.pairs, 1))
    raters = (
        _Rater(
            r.pseudonym,
            r.route,
            r.exclusion,
            _optional(r.consented_at),
            _optional(r.finished_at),
            r.background,
        )
        for r in records.raters.values()
    )
    events = (
        _Event(_optional(e.at), e.kind, e.rater, e.detail, e.counted) for e in records.history
    )
    return {
        "stories.jsonl": _lines(_Story, stories),
        "pairs.jsonl": _lines(_Pair, pairs),
        "raters.jsonl": _lines(_Rater, raters),
        "judgments.jsonl": _lines(_Judgment, (_published(j, records) for j in records.submitted)),
        "history.jsonl": _lines(_Event, events),
        "model_answers.jsonl": _lines(
            _ModelAnswer, (_ModelAnswer(*a) for a in records.model_answers)
        ),
        "imported_votes.jsonl": _lines(
            _ImportedVote, (_ImportedVote(*v) for v in records.imported)
        ),
    }


def _published(judgment: Judgment, records: Records) -> _Judgment:
    return _Judgment(
        judgment.number,
        records.raters[judgment.rater_id].pseudonym,
        judgment.flipped,
        judgment.answers or {},
        judgment.reason,
        _time(judgment.shown_at),
        _time(judgment.submitted_at or 0),
        judgment.seconds,
        judgment.counted,
        checks.passed(judgment, records.design) if judgment.check_kind else None,
    )


def _lines(kind: type[Row], rows: Iterable[Row]) -> bytes:
    codec = TypeAdapter(kind)
    return b"".join(codec.dump_json(row) + b"\n" for row in rows)


def _time(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


def _optional(seconds: float | None) -> datetime | None:
    return None if seconds is None else _time(seconds)


def is_archive(name: object) -> bool:
    return str(name).lower().endswith(".zip")


def records_at(name: str, open_database: Callable[[], Database]) -> Records:
    """The study of that name, or the archive at that path, which needs no database."""
    path = Path(name).expanduser()
    if is_archive(name) and path.exists():
        return read_archive(path)
    with closing(open_database()) as database:
        try:
            study = find_study(database, name)
        except PlanWriteError as error:
            if not path.suffix or path.exists():
                raise
            raise PlanWriteError(f"There is no file or study named {name!r}. Check it.") from error
        return read_records(database, study.id)


def read_archive(source: reading.Source) -> Records:
    content = io.BytesIO(reading.read_bytes(source, _LARGEST))
    try:
        with zipfile.ZipFile(content) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > _LARGEST:
                raise ValueError(f"it unpacks to more than {_LARGEST // 10**9} GB")
            records = _records(archive)
        # So that a row which names a missing one is found now, and not in the middle of a report.
        _ = records.votes, records.rater_summaries
        _ = [records.vote_on(answer.item, False) for answer in records.model_answers]
    except (zipfile.BadZipFile, zlib.error, LookupError, ValueError, RuntimeError) as error:
        raise PlanWriteError(
            f"{source} is not a whole PlanWrite archive ({first_line(error)}). Give the file as it "
            "was exported. If a later release made it, upgrade PlanWrite."
        ) from error
    return records


def _records(archive: zipfile.ZipFile) -> Records:
    def rows(name: str, kind: type[Row]) -> list[Row]:
        lines = archive.read(name).splitlines() if name in archive.namelist() else []
        return list(map(TypeAdapter(kind).validate_json, lines))

    study = TypeAdapter(_Study).validate_json(archive.read("study.json"))
    stories = [
        StoryRecord(s.system, s.title, s.text, s.origin, None, s.plan, s.writer, s.details)
        for s in _numbered(rows("stories.jsonl", _Story), "story")
    ]
    pairs = [Pair(*[*vars(p).values()][1:]) for p in _numbered(rows("pairs.jsonl", _Pair), "item")]
    raters = {row.rater: _stored_rater(row) for row in rows("raters.jsonl", _Rater)}
    judgments = [
        _stored_judgment(row, pairs[row.item - 1], raters[row.rater])
        for row in rows("judgments.jsonl", _Judgment)
    ]
    imported = [Vote(**vars(row)) for row in rows("imported_votes.jsonl", _ImportedVote)]
    if not (pairs or imported):
        raise ValueError("it has no pairs")
    record = StudyRecord(
        "",
        study.name,
        study.status,
        "",
        study.design.to_document(),
        study.created_at.timestamp(),
        _seconds(study.launched_at),
        _seconds(study.closed_at),
        sum(not pair.check_kind for pair in pairs),
    )
    return Records(
        record,
        study.design,
        stories,
        {rater.id: rater for rater in raters.values()},
        judgments,
        imported,
        pairs,
        [
            Event(_seconds(e.at), e.event, e.rater, e.detail, e.counted)
            for e in rows("history.jsonl", _Event)
        ],
        [
            ModelAnswer(a.model, a.item, a.aspect, a.leanings)
            for a in rows("model_answers.jsonl", _ModelAnswer)
        ],
    )


def _numbered(rows: list[Row], key: str) -> list[Row]:
    if [getattr(row, key) for row in rows] != list(range(1, len(rows) + 1)):
        raise ValueError(f"the {key} numbers do not run from 1")
    return rows


def _stored_rater(row: _Rater) -> Rater:
    """Only the kind of link is known, which stands in for the name or the Prolific ID."""
    number, known_as = int(row.rater.removeprefix("r")), f"({row.link})"
    return Rater(
        id=number,
        number=number,
        **dict.fromkeys(("study_id", "token", "prolific_study", "prolific_session"), ""),
        label=known_as * (row.link == "personal"),
        prolific_pid=known_as if row.link == "Prolific" else None,
        exclusion=row.exclusion,
        consented_at=_seconds(row.consented_at),
        finished_at=_seconds(row.finished_at),
        background=row.background,
    )


def _stored_judgment(row: _Judgment, pair: Pair, rater: Rater) -> Judgment:
    """What only the handing out of pairs needs is left blank."""
    return Judgment(
        id=0,
        pair_id=row.item,
        rater_id=rater.id,
        ticket="",
        flipped=row.flipped,
        seen_at=0,
        seconds=row.seconds,
        lease_until=None,
        submitted_at=row.submitted_at.timestamp(),
        arrival=0,
        late=False,
        answers=row.answers,
        reason=row.reason,
        counted=row.counted,
        exclusion=rater.exclusion,
        check_kind=pair.check_kind,
        number=row.item,
        title=pair.title,
        system_1=pair.system_1,
        system_2=pair.system_2,
        answer_key=pair.answer_key,
        shown_at=row.shown_at.timestamp(),
    )


def _seconds(time: datetime | None) -> float | None:
    return time.timestamp() if time else None
