"""The checks before a launch: unmatched titles, blinding warnings, and a forecast of the cost."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from planwrite.store.database import Database
from planwrite.store.ratings import Pair
from planwrite.store.studies import StoryRecord, StudyRecord
from planwrite.study import blinding
from planwrite.study.design import Design
from planwrite.study.forecast import forecast
from planwrite.study.generated_stories import Backlog, collect, uncollected, within_limit
from planwrite.study.pairing import Matching, match
from planwrite.study.published_columns import sorted_columns
from planwrite.study.stored_study import open_study
from planwrite.text.phrasing import listed, number_of
from planwrite.text.tokenised import title_key

MAX_PAIRS = 50_000
_TITLES_NAMED = 5
_LENGTH_WARNING = "The systems differ in length"


@dataclass(frozen=True)
class Preflight:
    study: StudyRecord
    stories: list[StoryRecord]
    """With `study`, the input of the checks. A launch is refused if either has changed since."""
    backlog: Backlog
    matching: Matching
    pairs: list[Pair]
    """As raters will see them."""
    notes: list[str]
    warnings: list[str]
    """Whatever could unblind a system."""
    forecast: list[str]
    obstacle: str

    @property
    def design(self) -> Design:
        return Design.from_document(self.study.design)


def preflight(database: Database, study_id: str) -> Preflight:
    """The checks are slow for a large study, so they run outside any transaction."""
    collect(database, study_id)
    with open_study(database, study_id, reading=True) as study:
        stories = study.transaction.studies.stories(study_id)
        backlog = uncollected(study, stories)
    design = study.design
    written = [story for story in stories if story.text]
    matching = match(written, design)
    pairs = matching.pairs if len(matching.pairs) <= MAX_PAIRS else []
    pairs = list(_shown_alike(tuple(pairs))) if design.alike else pairs
    if len(written) < len(stories):
        # Nothing is wrong with a title whose other story was not written.
        matching.unmatched = match(stories, design).unmatched
    notes = list(_notes(matching, pairs, backlog))
    published, private = sorted_columns(written)
    if published:
        notes.append(
            f"These columns can split the report, and will be archived: {_some(published)}."
        )
    if private and published:
        notes[-1] += f" These will not be archived: {_some(private)}."
    warnings = blinding.warnings(pairs, design)
    if _same_length_was_asked(written):
        # The systems chose these lengths themselves, so this is a note and not a warning.
        notes += [text for text in warnings if text.startswith(_LENGTH_WARNING)]
        warnings = [text for text in warnings if text not in notes]
    inconsistency = _inconsistency(design, pairs)
    return Preflight(
        study.record,
        stories,
        backlog,
        matching,
        pairs,
        notes,
        warnings,
        list(forecast(pairs, written, design)) if pairs and not inconsistency else [],
        _obstacle(stories, backlog, matching, design) or inconsistency,
    )


@lru_cache(maxsize=1)
def _shown_alike(pairs: tuple[Pair, ...]) -> list[Pair]:
    """This takes seconds for long stories, and the page asks again after every edit."""
    return blinding.show_alike(pairs)


def _obstacle(
    stories: list[StoryRecord], backlog: Backlog, matching: Matching, design: Design
) -> str:
    if backlog.waiting:
        return f"The model has {number_of(backlog.waiting, 'story')} still to write. Wait for it."
    if backlog.errors:
        failed = {story.system for story in within_limit(stories, design) if story.draft_id}
        if not matching.pairs or failed - {story.system for story in stories if story.text}:
            return (
                f"The stories of {listed(sorted(failed))} could not be written. "
                "Try them again, remove the system on the Studies page, or delete the study."
            )
    if len({story.system for story in stories}) < 2:
        return "A study compares two or more systems. Add another system's stories."
    if not matching.pairs:
        return "No two systems have a story for the same title. Check the titles."
    if len(matching.pairs) > MAX_PAIRS:
        return f"A study has at most {MAX_PAIRS:,} pairs. Use fewer titles or comparisons."
    return ""


def unasked_aspect(design: Design) -> str:
    """Says so if a part of the design is about a question that the study does not ask."""
    named = [("The primary test", design.primary[2])] if design.primary else []
    for kind, pairs in {"gold": design.gold, "practice": design.practice}.items():
        named += [(f"The {kind} pair {pair.title!r}", pair.aspect) for pair in pairs]
    for part, aspect in named:
        if aspect and aspect not in design.aspect_names:
            return (
                f"{part} is about {aspect!r}, which the study does not ask about. "
                f"Name one of: {', '.join(design.aspect_names)}."
            )
    return ""


def _inconsistency(design: Design, pairs: list[Pair]) -> str:
    """Parts of a design are edited one at a time, so they need to agree only by the launch."""
    if design.gold and not design.check_every:
        return (
            "Gold pairs are shown as attention checks, and those are off. Set how often to check."
        )
    if design.exclude_failed_checks and not design.check_every:
        return (
            "The exclusion rule counts failed checks, and there are none. Set how often to check."
        )
    if design.random_titles and not design.max_titles:
        return "Titles are to be drawn at random, but not how many. Set the titles to use."
    if unasked := unasked_aspect(design):
        return unasked
    met = {frozenset((pair.system_1, pair.system_2)) for pair in pairs}
    if design.primary and frozenset(design.primary[:2]) not in met:
        return (
            f"The primary test is of {' against '.join(design.primary[:2])}, which the study does "
            f"not compare. Name two of: {', '.join(sorted(frozenset().union(*met)))}."
        )
    return ""


def _same_length_was_asked(stories: list[StoryRecord]) -> bool:
    """Whether all were generated here, with one number of sentences for each title."""
    asked: dict[str, int] = {}
    for story in stories:
        sentences = (story.plan or {}).get("sentences")
        if not sentences or asked.setdefault(title_key(story.title), sentences) != sentences:
            return False
    return True


def _notes(matching: Matching, pairs: list[Pair], backlog: Backlog) -> Iterator[str]:
    if backlog.errors:
        yield f"{number_of(len(backlog.errors), 'story')} could not be written. {backlog.errors[0]}"
    if backlog.waiting:
        return
    for system, titles in matching.unmatched.items():
        yield f"Left out of {system}, with no story to compare: {_some(titles)}."
    for system, titles in matching.repeated.items():
        yield f"Listed twice over in {system}, and used once: {_some(titles)}."
    for system, count in matching.partly_matched.items():
        yield f"{system} has no story for {count} of the titles on which others are compared."
    if matching.beyond_limit:
        left_out = number_of(matching.beyond_limit, "story")
        yield f"The limit on stories a title leaves out {left_out}."
    if matching.reused:
        yield (
            f"In {number_of(matching.reused, 'pair')} a story stands again, because the other "
            "system has more for its title. A rater may know it when it comes back. Give each "
            "system as many, or limit the stories a title."
        )
    if same := sum(pair.text_1 == pair.text_2 for pair in pairs):
        yield f"In {number_of(same, 'pair')} the two stories are the same text."


def _some(titles: list[str]) -> str:
    more = len(titles) - _TITLES_NAMED
    named = ", ".join(repr(title[:60]) for title in titles[:_TITLES_NAMED])
    return named + (f" and {more:,} more" if more > 0 else "")
