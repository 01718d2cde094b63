"""A study's records, read at one moment, and the votes that they amount to."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from statistics import median

from planwrite.store.database import Database
from planwrite.store.ratings import Judgment, Pair, Rater, pseudonym
from planwrite.store.studies import StoryRecord, StudyRecord
from planwrite.store.study_events import Event
from planwrite.study.blinding import was_lower_cased
from planwrite.study.checks import is_check, passed
from planwrite.study.design import Design
from planwrite.study.model_answers import ModelAnswer, model_answers
from planwrite.study.statistics.agreement import ENOUGH_VOTES
from planwrite.study.statistics.report import Plan, rater_agreement
from planwrite.study.stored_study import open_study
from planwrite.text.tokenised import title_key
from planwrite.votes import Vote, choice_and_strength


@dataclass(frozen=True)
class RaterSummary:
    rater: str
    judgments: int
    counted: int
    median_seconds: float | None
    checks: int
    checks_passed: int
    agreement: float | None
    exclusion: str


@dataclass
class Records:
    study: StudyRecord
    design: Design
    stories: list[StoryRecord]
    raters: dict[int, Rater]
    submitted: list[Judgment]
    """Checks and practice included."""
    imported: list[Vote]
    pairs: list[Pair] = field(default_factory=list)
    """Checks and practice included. A pair's number is its place here, from 1."""
    history: list[Event] = field(default_factory=list)
    model_answers: list[ModelAnswer] = field(default_factory=list)

    @property
    def judgments(self) -> list[Judgment]:
        return [judgment for judgment in self.submitted if not judgment.check_kind]

    @property
    def counted(self) -> list[Judgment]:
        return [judgment for judgment in self.submitted if judgment.counted]

    @property
    def planned(self) -> int:
        """A pair that was withdrawn gets no more judgments than it has."""
        withdrawn = {number for number, pair in enumerate(self.pairs, 1) if pair.withdrawn}
        kept = sum(judgment.number in withdrawn for judgment in self.counted) if withdrawn else 0
        places = (self.study.pairs - len(withdrawn)) * self.design.judgments
        return self.design.planned or places + kept

    @property
    def votes_for_majority(self) -> int:
        return ENOUGH_VOTES if self.imported else min(ENOUGH_VOTES, self.design.judgments)

    @cached_property
    def rated_pairs(self) -> list[Pair]:
        return [pair for pair in self.pairs if not pair.check_kind]

    @property
    def plan(self) -> Plan:
        sizes = Counter(frozenset((pair.system_1, pair.system_2)) for pair in self.rated_pairs)
        by_comparison = {systems: n * self.design.judgments for systems, n in sizes.items()}
        return Plan(self.planned or None, self.design.primary, by_comparison)

    @property
    def unrated(self) -> list[tuple[str, str]]:
        """The comparisons in which no vote counts."""
        rated = {frozenset((j.system_1, j.system_2)) for j in self.counted}
        return sorted((min(each), max(each)) for each in self.plan.by_comparison.keys() - rated)

    @property
    def lower_cased(self) -> bool:
        """Whether showing the stories alike took their capitals away."""
        compared = {system for systems in self.plan.by_comparison for system in systems}
        originals = (story.text for story in self.stories if story.system in compared)
        shown = (text for pair in self.rated_pairs for text in (pair.text_1, pair.text_2))
        return self.design.alike and was_lower_cased(originals, shown)

    @cached_property
    def writers(self) -> list[str]:
        """For each story, its writer's pseudonym or ""."""
        return writer_pseudonyms(story.writer for story in self.stories)

    @cached_property
    def votes(self) -> list[Vote]:
        """The people's votes that count."""
        return self.imported or [vote for j in self.counted for vote in self.votes_in(j)]

    def votes_in(self, judgment: Judgment) -> list[Vote]:
        rater = self.raters[judgment.rater_id]
        on_pair = self.vote_on(judgment.number, judgment.flipped)
        details = (rater.background or {}) | dict(on_pair.details)
        given = on_pair._replace(rater=rater.pseudonym, details=tuple(details.items()))
        return [
            Vote._make((*given[:5], aspect, *choice_and_strength(pick), *given[8:]))
            for aspect, pick in (judgment.answers or {}).items()
        ]

    def vote_on(self, number: int, flipped: bool) -> Vote:
        """What every vote on the pair says, when it is shown in this order."""
        pair = self.pairs[number - 1]
        sides = [(pair.system_1, pair.story_1), (pair.system_2, pair.story_2)]
        values = defaultdict[str, dict[str, None]](dict)
        for _, story in sorted(sides):
            for name, value in ((story and self.stories[story - 1].details) or {}).items():
                values[name][value] = None
        (a, b), stories = zip(*(sides[::-1] if flipped else sides), strict=True)
        writer_a, writer_b = (self.writers[story - 1] if story else "" for story in stories)
        details = tuple((name, " / ".join(each)) for name, each in values.items())
        return Vote(str(number), pair.title, "", a, b, "", "equal", "", writer_a, writer_b, details)

    @cached_property
    def rater_summaries(self) -> list[RaterSummary]:
        left_out = [vote for j in self.judgments if not j.counted for vote in self.votes_in(j)]
        agreement = rater_agreement(self.votes, left_out) if self.submitted else {}
        by_rater = defaultdict(list)
        for judgment in self.submitted:
            by_rater[judgment.rater_id].append(judgment)
        summaries = []
        for rater in self.raters.values():
            checks = [judgment for judgment in by_rater[rater.id] if is_check(judgment)]
            rated = [judgment for judgment in by_rater[rater.id] if not judgment.check_kind]
            summaries.append(
                RaterSummary(
                    rater.pseudonym,
                    len(rated),
                    sum(judgment.counted for judgment in rated),
                    round(median(judgment.seconds for judgment in rated), 1) if rated else None,
                    len(checks),
                    sum(passed(check, self.design) for check in checks),
                    agreement.get(rater.pseudonym),
                    rater.exclusion,
                )
            )
        return summaries


def read_records(database: Database, study_id: str) -> Records:
    with open_study(database, study_id, reading=True) as study:
        transaction = study.transaction
        stories = transaction.studies.stories(study_id)
        pairs = _with_story_numbers(transaction.pairs.of_study(study_id), stories)
        return Records(
            study.record,
            study.design,
            stories,
            {rater.id: rater for rater in transaction.raters.of_study(study_id)},
            sorted(transaction.judgments.submitted(study_id), key=lambda j: (j.number, j.id)),
            transaction.studies.votes(study_id),
            pairs,
            transaction.study_events.of_study(study_id),
            model_answers(pairs, study.design, transaction.model_answers.by_model(study_id)),
        )


def _with_story_numbers(pairs: list[Pair], stories: list[StoryRecord]) -> list[Pair]:
    """Earlier releases stored none, and used a system's first story for each title."""
    if not pairs or pairs[0].story_1:
        return pairs
    numbers: dict[tuple[str, str, str], int] = {}
    for number, story in enumerate(stories, 1):
        title, text = title_key(story.title), title_key(story.text)
        for key in ((title, text), (title, ""), ("", text)):
            numbers.setdefault((story.system, *key), number)

    def number_of(system: str, title: str, text: str) -> int | None:
        # Showing them alike may have masked a name in either.
        title, text = title_key(title), title_key(text)
        keys = ((system, *key) for key in ((title, text), (title, ""), ("", text)))
        return next(filter(None, map(numbers.get, keys)), None)

    return [
        replace(
            pair,
            story_1=number_of(pair.system_1, pair.title, pair.text_1),
            story_2=number_of(pair.system_2, pair.title, pair.text_2),
        )
        for pair in pairs
    ]


def pseudonymised(votes: list[Vote]) -> list[Vote]:
    """Raters as r001, r002 and so on, unless they all have such names already. Writers likewise."""
    raters = dict.fromkeys(vote.rater for vote in votes if vote.rater)
    if not all(re.fullmatch(r"r\d{1,6}", rater) for rater in raters):
        names = {rater: pseudonym(number) for number, rater in enumerate(raters, 1)}
        votes = [vote._replace(rater=names.get(vote.rater, "")) for vote in votes]
    writers = writer_pseudonyms(name for v in votes for name in (v.writer_a, v.writer_b))
    return [
        vote._replace(writer_a=a, writer_b=b) if a or b else vote
        for vote, a, b in zip(votes, writers[::2], writers[1::2], strict=True)
    ]


def writer_pseudonyms(writers: Iterable[str]) -> list[str]:
    """w001, w002 and so on. One name is one person, in any letter case and in any system."""
    names: dict[str, str] = {}
    return [w and names.setdefault(w.casefold(), f"w{len(names) + 1:03}") for w in writers]
