"""Queue and collect a study's generated stories: hidden drafts, written when no person waits."""

import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass

from planwrite.drafts.draft import Draft
from planwrite.drafts.steps import steps_for
from planwrite.drafts.stored_draft import StoredDraft
from planwrite.errors import PlanWriteError
from planwrite.generation.worker import Worker
from planwrite.store.database import Database
from planwrite.store.studies import StoryRecord
from planwrite.study.design import Design
from planwrite.study.pairing import in_order_of_use, match
from planwrite.study.sources import plan_of
from planwrite.study.stored_study import StoredStudy, open_study
from planwrite.text.tokenised import title_key

_DRAFTS_A_TRANSACTION = 200


@dataclass(frozen=True)
class Backlog:
    waiting: int
    errors: list[str]
    """One for each story that failed."""


def within_limit(stories: Sequence[StoryRecord], design: Design) -> list[StoryRecord]:
    """The stories, written or not, for the titles that `max_titles` lets the study use.

    While too few titles match, each system's first other titles make up the number, since
    their counterparts may be added next.
    """
    if not design.max_titles:
        return list(stories)
    matched = {title_key(pair.title) for pair in match(stories, design).pairs}
    titles = defaultdict[str, dict[str, None]](dict)
    for story in stories:
        if (key := title_key(story.title)) not in matched:
            titles[story.system][key] = None
    spare = design.max_titles - len(matched)
    used = {name: {*in_order_of_use(keys, design)[:spare]} for name, keys in titles.items()}
    return [s for s in stories if (key := title_key(s.title)) in matched or key in used[s.system]]


def queue_story(study: StoredStudy, draft: Draft) -> str:
    stored = StoredDraft.create(study.transaction, draft, None, study_id=study.id)
    stored.queue(steps_for(draft, "finish"), background=True)
    return stored.id


def backlog(database: Database, study_id: str) -> Backlog:
    """How many of the study's queued stories are waiting, and the errors of those that failed."""
    with database.transaction(reading=True) as transaction:
        return _backlog(list(transaction.jobs.of_study(study_id).values()))


def uncollected(study: StoredStudy, stories: Sequence[StoryRecord]) -> Backlog:
    """Like `backlog`, but a finished story counts as waiting until `collect` stores its text."""
    jobs = study.transaction.jobs.of_study(study.id)
    return _backlog([jobs.get(draft_id) for draft_id in _wanted_drafts(stories, study.design)])


def collect(database: Database, study_id: str) -> None:
    """Move finished stories into the study, and leave only the wanted ones in the queue.

    A story beyond `max_titles` keeps its draft, so raising the number has it written after all.
    """
    with open_study(database, study_id, reading=True) as study:
        if not study.transaction.studies.unfinished_stories(study_id):
            return
        wanted = _wanted_drafts(study.transaction.studies.stories(study_id), study.design)
        jobs = study.transaction.jobs.of_study(study_id)
    unwanted = jobs.keys() - wanted
    due = [*unwanted, *(draft_id for draft_id in wanted if draft_id not in jobs)]
    for start in range(0, len(due), _DRAFTS_A_TRANSACTION):
        with open_study(database, study_id) as study:
            unfinished = study.transaction.studies.unfinished_stories(study_id)
            for draft_id in due[start : start + _DRAFTS_A_TRANSACTION]:
                if draft_id in unwanted:
                    study.transaction.jobs.stop(draft_id)
                elif draft_id in unfinished and not study.transaction.jobs.of_draft(draft_id):
                    _finish_or_queue(study, unfinished[draft_id], draft_id)


def retry_failed(database: Database, study_id: str) -> None:
    with open_study(database, study_id) as study:
        for draft_id, error in study.transaction.jobs.of_study(study_id).items():
            if error:
                study.transaction.jobs.retry(draft_id)


def _backlog(errors: list[str | None]) -> Backlog:
    return Backlog(errors.count(None), [error for error in errors if error])


def _wanted_drafts(stories: Sequence[StoryRecord], design: Design) -> list[str]:
    if not any(story.draft_id for story in stories):
        return []
    return [story.draft_id for story in within_limit(stories, design) if story.draft_id]


def _finish_or_queue(study: StoredStudy, story_id: int, draft_id: str) -> None:
    stored = StoredDraft(study.transaction, study.transaction.drafts.get(draft_id))
    draft = stored.draft
    if not draft.is_written:
        stored.queue(steps_for(draft, "finish"), background=True)
        return
    plan = {**(plan_of(draft) or {}), "sentences": len(draft.slots)}
    # With no paragraphs: only the outline schema has them, which would give it away.
    study.transaction.studies.finish_story(story_id, draft_id, draft.to_story("").text, plan)


def write_backlog(database: Database, study_id: str, on_progress: Callable[[int], object]) -> None:
    """A running app works on the same queue, so the two never write a story twice."""
    with closing(Worker(database)) as worker:
        worker.start()
        while waiting := backlog(database, study_id).waiting:
            on_progress(waiting)
            time.sleep(0.5)
            if worker.slot.status.stage == "failed":
                raise PlanWriteError(worker.slot.status.error)
        on_progress(0)
