"""Create a study, fill it, launch it and close it."""

import random
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from planwrite.errors import PlanWriteError
from planwrite.store.database import Database, Transaction
from planwrite.store.studies import Status
from planwrite.study.design import Design, check_name, checked, new_design
from planwrite.study.generation import collect, queue_story
from planwrite.study.pairing import attention_checks
from planwrite.study.places import settle
from planwrite.study.preflight import inspect
from planwrite.study.records import pseudonymised
from planwrite.study.sources import Batch
from planwrite.study.stored import StoredStudy, open_study
from planwrite.votes import Vote

MAX_SYSTEMS = 20
MAX_STORIES = 50_000
_NEVER_FROZEN = {"completion_code", "pairs_per_rater"}


def create(database: Database, name: str, design: Design, batches: Sequence[Batch] = ()) -> str:
    with database.transaction() as transaction:
        study = _new_study(transaction, name, "preparing", checked(design))
        for batch in batches:
            _add(study, batch)
        _check_comparisons(study, design)
    return study.id


def import_votes(database: Database, name: str, votes: list[Vote]) -> str:
    if not votes:
        raise PlanWriteError("There are no votes to import. Check the file and its columns.")
    with database.transaction() as transaction:
        study = _new_study(transaction, name, "imported", new_design())
        transaction.studies.add_votes(study.id, pseudonymised(votes))
    return study.id


def add_stories(database: Database, study_id: str, batch: Batch) -> None:
    with open_study(database, study_id) as study:
        study.require("preparing")
        _add(study, batch)


def remove_system(database: Database, study_id: str, system: str) -> None:
    with open_study(database, study_id) as study:
        study.require("preparing")
        study.transaction.studies.remove_stories(study_id, system=system)
        kept = tuple(pair for pair in study.design.comparisons if system not in pair)
        design = replace(study.design, comparisons=kept)
        study.transaction.studies.update(study_id, design=design.to_document())


def configure(database: Database, study_id: str, **changes: Any) -> None:
    with open_study(database, study_id) as study:
        if changes.keys() <= _NEVER_FROZEN and changes:
            study.require("preparing", "open", "closed")
        else:
            study.require("preparing")
        design = checked(replace(study.design, **changes))
        _check_comparisons(study, design)
        study.transaction.studies.update(study_id, design=design.to_document())


def launch(database: Database, study_id: str, *, despite_warnings: bool = False) -> None:
    """Freeze the texts as raters will see them, and open the study."""
    with open_study(database, study_id) as study:
        study.require("preparing")
        preflight = inspect(study, collect(study))
        if preflight.obstacle:
            raise PlanWriteError(preflight.obstacle)
        if preflight.warnings and not despite_warnings:
            remedy = "Change the stories" if study.design.alike else "Show them alike (--alike)"
            raise PlanWriteError(
                "Raters could tell the systems apart, so the study was not launched. "
                f"{remedy}, or launch it anyway (--anyway), with `planwrite study launch`."
            )
        generator = random.Random(study.design.seed)
        pairs = generator.sample(preflight.pairs, len(preflight.pairs))
        checks = attention_checks(pairs, generator) if study.design.check_every else []
        study.transaction.pairs.add(study_id, pairs + checks)
        study.transaction.studies.remove_stories(study_id, text="")
        study.transaction.studies.update(
            study_id, status="open", launched_at=time.time(), pairs=len(pairs)
        )


def close(database: Database, study_id: str) -> None:
    with open_study(database, study_id) as study:
        study.require("open", "closed")
        closed_at = study.record.closed_at or time.time()
        study.transaction.studies.update(study_id, status="closed", closed_at=closed_at)


def reopen(database: Database, study_id: str) -> None:
    """Judgments that arrived while the study was closed count again, where there is room."""
    with open_study(database, study_id) as study:
        study.require("closed")
        study.transaction.studies.update(study_id, status="open", closed_at=None)
        study.record = replace(study.record, status="open", closed_at=None)
        judgments = study.transaction.judgments.submitted(study_id)
        settle(study, {judgment.pair_id for judgment in judgments if not judgment.counted})


def delete(database: Database, study_id: str) -> None:
    """A launched study is never deleted: it may hold the only copy of people's work."""
    with open_study(database, study_id) as study:
        study.require("preparing", "imported")
        study.transaction.studies.delete(study_id)


def _new_study(transaction: Transaction, name: str, status: Status, design: Design) -> StoredStudy:
    name = check_name(name, "study")
    if any(
        other.name.casefold() == name.casefold() for other in transaction.studies.newest_first()
    ):
        raise PlanWriteError(f"There is already a study named {name!r}. Choose another name.")
    return StoredStudy(transaction, transaction.studies.create(name, status, design.to_document()))


def _add(study: StoredStudy, batch: Batch) -> None:
    present = study.transaction.studies.stories(study.id)
    taken, new = ({s.system.casefold() for s in stories} for stories in (present, batch.stories))
    if taken & new:
        raise PlanWriteError(
            f"The study already has a system named {min(taken & new)!r}. Give this one another "
            "name (on the command line: NAME=FILE or NAME=SCHEMA)."
        )
    if len(taken | new) > MAX_SYSTEMS or len(present) + len(batch.stories) > MAX_STORIES:
        raise PlanWriteError(
            f"A study has at most {MAX_SYSTEMS} systems and {MAX_STORIES:,} stories. Use fewer."
        )
    stories = batch.stories
    if batch.drafts:
        stories = [
            replace(story, draft_id=queue_story(study, draft))
            for story, draft in zip(stories, batch.drafts, strict=True)
        ]
    study.transaction.studies.add_stories(study.id, stories)


def _check_comparisons(study: StoredStudy, design: Design) -> None:
    if not design.comparisons:
        return
    systems = {story.system for story in study.transaction.studies.stories(study.id)}
    for comparison in design.comparisons:
        if len(systems & set(comparison)) != 2:
            raise PlanWriteError(
                f"Cannot compare {' with '.join(comparison)}. "
                f"Name two of: {', '.join(sorted(systems))}."
            )
