"""The Python API for analysis, which takes and gives DataFrames."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import asdict
from math import nan
from pathlib import Path
from typing import Any

import pandas as pd

from planwrite import settings
from planwrite.errors import PlanWriteError
from planwrite.files.reading import Source, Upload
from planwrite.files.story_tables import USUAL_NAMES, Columns
from planwrite.metrics import comparison
from planwrite.metrics.scoring import StorySource, score_files
from planwrite.papers.measures import PaperMeasures
from planwrite.store.database import Database
from planwrite.story import Story
from planwrite.study.archive import is_archive, read_archive, records_at
from planwrite.study.importing.answers import READING, AnswerMap
from planwrite.study.importing.columns import MissingColumnsError
from planwrite.study.importing.vote_files import read_votes
from planwrite.study.rated_stories import rated_stories
from planwrite.study.records import Records
from planwrite.study.results import Results
from planwrite.study.statistics.report import Comparison
from planwrite.study.vote_tables import vote_rows
from planwrite.text.phrasing import listed
from planwrite.text.table import as_latex, as_text
from planwrite.votes import Vote

File = str | os.PathLike[str]
_NAMED = 10


class _Rows(Upload):
    """A DataFrame, as a file for the readers."""

    def __str__(self) -> str:
        return f"the table of {Path(self.name).stem}"


class Scores:
    def __init__(self, found: comparison.StoryComparison) -> None:
        self._found = found
        self._tables = [comparison.score_table(found), *comparison.further_tables(found)]

    def to_dict(self) -> dict[str, Any]:
        """What `planwrite score --json` prints."""
        return comparison.comparison_as_json(self._found) | {"embeddings": None}

    def __getitem__(self, key: str) -> Any:
        return self.to_dict()[key]

    @property
    def table(self) -> pd.DataFrame:
        """A row for each system and measure."""
        return _frame(
            {"system": name, "measure": key, "value": figure.value, "stories": figure.stories}
            | {"interval": self._found.intervals[name][key]}
            for name, scores in self._found.scores.items()
            for key, figure in scores.figures.items()
        )

    @property
    def differences(self) -> pd.DataFrame:
        return _frame(map(asdict, self._found.differences))

    @property
    def correlations(self) -> pd.DataFrame:
        return _frame(map(asdict, self._found.correlations))

    def to_latex(self) -> str:
        return "\n\n".join(as_latex(table, table.name) for table in self._tables) + "\n"

    def __repr__(self) -> str:
        return as_text(self._tables[0])


class Report:
    def __init__(self, results: Results) -> None:
        self._results, self._document = results, results.to_dict()

    def to_dict(self) -> dict[str, Any]:
        """What `planwrite study report --json` prints."""
        return deepcopy(self._document)

    def __getitem__(self, key: str) -> Any:
        return deepcopy(self._document[key])

    @property
    def verdicts(self) -> list[str]:
        return self._results.verdicts()

    @property
    def comparisons(self) -> pd.DataFrame:
        """A row for each pair of systems and aspect."""
        return _frame(map(_flat, self._results.report.comparisons))

    @property
    def split(self) -> pd.DataFrame:
        groups = self._results.groups.items()
        return _frame({"group": value} | _flat(c) for value, found in groups for c in found)

    @property
    def votes(self) -> pd.DataFrame:
        return pd.DataFrame(vote_rows(self._results.votes))

    def to_latex(self, *tables: str) -> str:
        return self._results.as_latex(tables)

    def __repr__(self) -> str:
        return "\n\n".join(["\n".join(self.verdicts), *map(as_text, self._results.all_tables())])


def score(
    stories: object = None,
    references: object = None,
    *,
    study: File | None = None,
    columns: Mapping[str, str] | None = None,
) -> Scores:
    """Measure stories: a DataFrame, a file, a list of files, or a list of `Story` or dict."""
    rated = None if study is None else rated_stories(_records(os.fspath(study)))
    if unknown := {*(columns or ())} - {*USUAL_NAMES}:
        raise PlanWriteError(f"{min(unknown)!r} is no role. Use {', '.join(USUAL_NAMES)}.")
    chosen = Columns(columns or {}, "python")
    files = [] if stories is None else _sources(stories, "stories")
    sources = [StorySource(file, chosen) for file in files]
    human = [] if references is None else _sources(references, "references")
    if len(human) > 1:
        raise PlanWriteError("The references are several files. Give them as one table.")
    scoring = score_files(
        sources or ([rated.source] if rated else []),
        StorySource(human[0]) if human else None,
        PaperMeasures(),
        rated=rated,
    )
    _warn([*map(str, scoring.skipped), *scoring.comparison.warnings])
    return Scores(scoring.comparison)


def report(
    votes: object,
    planned: int | None = None,
    *,
    primary: Sequence[str] = (),
    by: str = "",
    columns: Mapping[str, str] | None = None,
    systems: Sequence[str] = (),
    answers: Mapping[Any, str] | None = None,
    key: object = None,
) -> Report:
    """Analyse votes: a DataFrame, a file, a list of files, an archive or a study's name."""
    source: Records | list[Vote]
    if isinstance(votes, str) and not Path(votes).expanduser().is_file():
        source = _records(votes)
    elif isinstance(votes, str | os.PathLike) and is_archive(os.fspath(votes)):
        source = read_archive(Path(votes).expanduser())
    else:
        mapping = {**(columns or {}), **({f"keep:{by}": by} if by else {})}
        shown = None if key is None else _sources(key, "key")[0]
        source = _read(_sources(votes, "votes"), mapping, systems, answers or {}, shown)
    return Report(Results.of(source, planned=planned, primary=primary, by=by))


def _records(name: str) -> Records:
    return records_at(name, lambda: Database(settings.database_location()))


def _sources(given: object, what: str) -> list[Source]:
    if isinstance(given, str | os.PathLike):
        return [Path(given).expanduser()]
    if isinstance(given, list | tuple) and given:
        if all(isinstance(each, str | os.PathLike) for each in given):
            return [Path(each).expanduser() for each in given]
        if all(isinstance(each, Story | Mapping) for each in given):
            given = pd.DataFrame([s.to_dict() if isinstance(s, Story) else s for s in given])
    if not isinstance(given, pd.DataFrame):
        raise PlanWriteError(
            f"The {what} are not a table. Give a DataFrame, a file or a list of rows."
        )
    named = [name for name in given.index.names if name is not None and name not in given.columns]
    if (table := given.reset_index(named) if named else given).columns.has_duplicates:
        raise PlanWriteError(f"The {what} have two columns with one name. Rename one of them.")
    return [
        _Rows(
            f"{what}.jsonl", table.to_json(orient="records", lines=True, date_format="iso").encode()
        )
    ]


def _read(
    sources: list[Source],
    columns: dict[str, str],
    systems: Sequence[str],
    answers: Mapping[Any, str],
    key: Source | None,
) -> list[Vote]:
    if wrong := [text for text in answers.values() if not READING.fullmatch(str(text))]:
        raise PlanWriteError(f"{wrong[0]!r} is no reading. Use a, b, equal, much-a or skip, say.")
    try:
        found = read_votes(
            sources, columns, systems, AnswerMap({str(k): v for k, v in answers.items()}), key
        )
    except MissingColumnsError as error:
        raise PlanWriteError(
            f"{error} Say which it is, as in columns={{{error.roles[0]!r}: 'COLUMN'}}. Give "
            "systems=(FIRST, SECOND) if the sides never change, and '' for a rater that is not "
            f"named. It has: {', '.join(error.labels)}."
        ) from error
    if found.unread:
        texts = [answer.text for answer in found.unread[:_NAMED]]
        raise PlanWriteError(
            f"The answers {listed(map(repr, texts))} could mean more than one thing. Say what each "
            f"means, as in answers={{{texts[0]!r}: 'a'}}, with a, b, equal or skip."
        )
    if found.unreadable:
        raise PlanWriteError(f"{' '.join(found.unreadable[:_NAMED])} Correct or drop those rows.")
    _warn([*found.notes, *(f"Left out: {row}" for row in found.set_aside)], depth=2)
    return found.votes


def _warn(messages: list[str], depth: int = 1) -> None:
    """`depth` counts the calls between the user's line and this."""
    more = [f"And {len(messages) - _NAMED:,} more."] * (len(messages) > _NAMED)
    for message in messages[:_NAMED] + more:
        warnings.warn(message, stacklevel=2 + depth)


def _flat(c: Comparison) -> dict[str, Any]:
    counts = {"wins": c.wins[0], "ties": c.ties, "losses": c.wins[1]}
    names = ("margin", "interval", "p_value", "p_holm", "decided", "winner")
    figures = {name: getattr(c, name) for name in (*names, "kappa", "alpha")}
    return {"systems": c.systems, "aspect": c.aspect, **counts, **figures}


def _frame(rows: Iterable[dict[str, Any]]) -> pd.DataFrame:
    """With two columns each for `systems` and `interval`."""
    halves = {"systems": ("first", "second"), "interval": ("low", "high")}

    def cells(name: str, value: Any) -> Iterable[tuple[str, Any]]:
        return (
            zip(halves[name], value or (nan, nan), strict=True)
            if name in halves
            else [(name, value)]
        )

    return pd.DataFrame(
        [dict(cell for item in row.items() for cell in cells(*item)) for row in rows]
    )
