"""A study's votes and stories as the rows of a table."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

from planwrite.files.reading import column_name
from planwrite.store.studies import GUEST, StoryRecord
from planwrite.study.records import Records
from planwrite.text.table import as_csv
from planwrite.votes import BASIC_FIELDS, OPTIONAL_FIELDS, Vote

Row = dict[str, object]

# The separators that a file of titles uses, so that the export can be read as one.
_PLAN_SEPARATORS = {"storyline": ", ", "outline": "\n"}


def vote_fields(votes: Sequence[Vote]) -> list[str]:
    """A column that no vote uses is left out."""
    used = (name for name in OPTIONAL_FIELDS if any(getattr(vote, name) for vote in votes))
    return [*BASIC_FIELDS, *used]


def vote_rows(votes: Sequence[Vote]) -> list[Row]:
    fields = vote_fields(votes)
    return [{name: getattr(vote, name) for name in fields} for vote in votes]


def counted_votes(records: Records) -> str:
    return as_csv(vote_fields(records.votes), map(dict.values, vote_rows(records.votes)))


def all_votes(records: Records, *, with_ids: bool = False) -> str:
    if records.imported:
        return counted_votes(records)
    more = ["counted", "seconds", *["reason"] * (records.design.reasons != "none")]
    more += ["story_a", "story_b", "submitted_at"] * with_ids
    votes, others = [], []
    for judgment in records.judgments:
        pair = records.pairs[judgment.number - 1]
        story_a, story_b = (pair.story_1, pair.story_2)[:: -1 if judgment.flipped else 1]
        known = {
            "counted": str(judgment.counted).lower(),
            "seconds": f"{judgment.seconds:.1f}",
            "reason": judgment.reason,
            "story_a": story_a or "",
            "story_b": story_b or "",
            "submitted_at": datetime.fromtimestamp(judgment.submitted_at or 0, UTC).isoformat(),
        }
        for vote in records.votes_in(judgment):
            votes.append(vote)
            others.append([known[name] for name in more])
    rows = ([*row.values(), *other] for row, other in zip(vote_rows(votes), others, strict=True))
    return as_csv([*vote_fields(votes), *more], rows)


def stories(records: Records) -> str:
    """As they were given. A guest is named by their pseudonym."""
    rows = [
        _with_others(
            {"system": s.system, "title": s.title, "story": s.text}
            | {kind: plan for kind in _PLAN_SEPARATORS if (plan := _plan(s, kind))}
            | ({"writer": alias if s.writer.startswith(GUEST) else s.writer} if alias else {}),
            s.details or {},
        )
        for s, alias in zip(records.stories, records.writers, strict=True)
        if s.text
    ]
    return _as_csv(["system", "title", "story"], rows)


def raters(records: Records) -> str:
    """With their answers to the background questions, and no name or Prolific ID."""
    pairs = zip(records.rater_summaries, records.raters.values(), strict=True)
    rows = (_with_others(vars(summary), rater.background or {}) for summary, rater in pairs)
    return _as_csv(["rater"], rows)


def _with_others(own: dict[str, str], others: dict[str, str]) -> dict[str, str]:
    taken = {"writer", *_PLAN_SEPARATORS, *map(column_name, own)}
    return own | {"other " * (column_name(name) in taken) + name: v for name, v in others.items()}


def _as_csv(first: list[str], rows: Iterable[dict[str, str]]) -> str:
    rows = list(rows)
    header = dict.fromkeys([*first, *(name for row in rows for name in row)])
    return as_csv(header, (["" if row.get(n) is None else row[n] for n in header] for row in rows))


def _plan(story: StoryRecord, kind: str) -> str:
    plan = (story.plan or {}).get(kind, "")
    return plan if isinstance(plan, str) else _PLAN_SEPARATORS[kind].join(plan)
