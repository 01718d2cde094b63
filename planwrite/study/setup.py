"""Create a study, fill it, launch it and close it."""

import random
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from planwrite.errors import PlanWriteError
from planwrite.store.database import Database, Transaction
from planwrite.store.studies import Status, StoryRecord
from planwrite.study import blinding
from planwrite.study.checks import keyed_pairs
from planwrite.study.design import Design, check_name, checked, new_design
from planwrite.study.exclusion import apply_rule
from planwrite.study.generated_stories import collect, queue_story, within_limit
from planwrite.study.preflight import Preflight, preflight, unasked_aspect
from planwrite.study.quotas import settle
from planwrite.study.records import pseudonymised
from planwrite.study.sources import MAX_STORIES, Batch
from planwrite.study.statistics.report import NO_PLAN, Plan
from planwrite.study.stored_study import StoredStudy, open_study
from planwrite.text.phrasing import number_of
from planwrite.votes import Vote

MAX_SYSTEMS = 20
_NEVER_FROZEN = ("completion_code", "pairs_per_rater", "pay", "currency")


def create(database: Database, name: str, design: Design, batches: Sequence[Batch] = ()) -> str:
    with database.transaction() as transaction:
        study = _new_study(transaction, name, "preparing", checked(design))
        for batch in batches:
            _add(study, batch)
        _check_comparisons(study, design.comparisons)
    return study.id


def import_votes(database: Database, name: str, votes: list[Vote], plan: Plan = NO_PLAN) -> str:
    if not votes:
        raise PlanWriteError("There are no votes to import. Check the file and its columns.")
    with database.transaction() as transaction:
        design = new_design(planned=plan.judgments or 0, primary=plan.primary)
        study = _new_study(transaction, name, "imported", design)
        transaction.studies.add_votes(study.id, pseudonymised(votes))
    return study.id


def add_stories(database: Database, study_id: str, batch: Batch) -> None:
    with open_study(database, study_id) as study:
        study.require("preparing")
        _add(study, batch)
    collect(database, study_id)


def remove_system(database: Database, study_id: str, system: str) -> None:
    with open_study(database, study_id) as study:
        study.require("preparing")
        study.transaction.studies.remove_stories(study_id, system=system)
        kept = tuple(pair for pair in study.design.comparisons if system not in pair)
        design = replace(study.design, comparisons=kept)
        if design.primary and system in design.primary[:2]:
            design = replace(design, primary=None)
        study.transaction.studies.update(study_id, design=design.to_document())
    collect(database, study_id)


def configure(database: Database, study_id: str, **changes: Any) -> Design:
    return revise(database, study_id, lambda design: replace(design, **changes))


def revise(database: Database, study_id: str, change: Callable[[Design], Design]) -> Design:
    """Apply a change to the design as it is stored now, so that no other edit is undone."""
    collect(database, study_id)  # What is already written stays, if fewer titles are now used.
    with open_study(database, study_id) as study:
        design = checked(change(study.design))
        unfrozen = {name: getattr(design, name) for name in _NEVER_FROZEN}
        if design == replace(study.design, **unfrozen):
            study.require("preparing", "open", "closed")
        else:
            study.require("preparing")
        _check_new_names(study, design)
        study.transaction.studies.update(study_id, design=design.to_document())
        if study.record.status != "preparing":
            _note_changes(study, design)
    collect(database, study_id)
    return design


def _note_changes(study: StoredStudy, design: Design) -> None:
    for name in _NEVER_FROZEN:
        if (old := getattr(study.design, name)) != (new := getattr(design, name)):
            # The history is published, and the code earns pay.
            values = "" if name == "completion_code" else f" from {old!r} to {new!r}"
            study.note("changed", detail=name + values)


def launch(database: Database, study_id: str, *, despite_warnings: bool = False) -> None:
    launch_checked(database, preflight(database, study_id), despite_warnings=despite_warnings)


def launch_checked(database: Database, found: Preflight, *, despite_warnings: bool) -> None:
    """Freeze the texts that were checked, as raters will see them, and open the study."""
    study_id, design = found.study.id, found.design
    with open_study(database, study_id, reading=True) as study:
        study.require("preparing")
    if found.obstacle:
        raise PlanWriteError(found.obstacle)
    if found.warnings and not despite_warnings:
        raise PlanWriteError(
            f"Raters could tell the systems apart, so the study was not launched. {_remedy(found)}"
            ", or launch it anyway (--anyway), with `planwrite study launch`."
        )
    generator = random.Random(design.seed)
    pairs = generator.sample(found.pairs, len(found.pairs))
    checks = keyed_pairs(pairs, design, generator)
    with open_study(database, study_id) as study:
        study.require("preparing")
        if study.design != design or study.transaction.studies.stories(study_id) != found.stories:
            raise PlanWriteError(
                "The study changed while it was being checked, so it was not launched. "
                "Look it over, and launch it again."
            )
        study.transaction.pairs.add(study_id, pairs + checks)
        study.transaction.studies.remove_stories(study_id, text="")
        study.transaction.studies.update(
            study_id, status="open", launched_at=time.time(), pairs=len(pairs)
        )
        study.note("launched", detail=" ".join(found.warnings))


def close(database: Database, study_id: str) -> None:
    with open_study(database, study_id) as study:
        study.require("open", "closed")
        if study.record.status == "open":
            study.transaction.studies.update(study_id, status="closed", closed_at=time.time())
            study.note("closed")


def reopen(database: Database, study_id: str) -> None:
    """Judgments that arrived while the study was closed count again, where there is room."""
    with open_study(database, study_id) as study:
        study.require("closed")
        judgments = study.transaction.judgments
        study.transaction.studies.update(study_id, status="open", closed_at=None)
        study.note("reopened")
        late = judgments.late(study_id)
        for judgment in late:
            judgments.update(judgment.id, late=False)
        settle(study, {judgment.pair_id for judgment in late})
        reopened = StoredStudy(study.transaction, replace(study.record, status="open"))
        latecomers = {judgment.rater_id for judgment in late}
        for rater in study.transaction.raters.of_study(study_id):
            if rater.id in latecomers:
                apply_rule(reopened, rater, finishing=False)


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
        raise PlanWriteError(
            f"There is already a study named {name!r}. Choose another name, or delete that study."
        )
    return StoredStudy(transaction, transaction.studies.create(name, status, design.to_document()))


def _add(study: StoredStudy, batch: Batch) -> None:
    present = study.transaction.studies.stories(study.id)
    taken, new = ({s.system.casefold() for s in stories} for stories in (present, batch.stories))
    if taken & new:
        raise PlanWriteError(
            f"The study already has a system named {min(taken & new)!r}. Give this one another "
            "name (on the command line: NAME=FILE or NAME=SCHEMA)."
        )
    stories = _to_write(study, present, batch.stories) if batch.draft_for else batch.stories
    if len(taken | new) > MAX_SYSTEMS or len(present) + len(stories) > MAX_STORIES:
        raise PlanWriteError(
            f"A study has at most {MAX_SYSTEMS} systems and {MAX_STORIES:,} stories. Use fewer."
        )
    if draft_for := batch.draft_for:
        stories = [replace(s, draft_id=queue_story(study, draft_for(s))) for s in stories]
    study.transaction.studies.add_stories(study.id, stories)


def _to_write(
    study: StoredStudy, present: list[StoryRecord], offered: list[StoryRecord]
) -> list[StoryRecord]:
    used = within_limit(present + offered, study.design)
    if stories := [story for story in used if story.system == offered[0].system]:
        return stories
    raise PlanWriteError(
        f"The study uses only {number_of(study.design.max_titles, 'title')}, and none of "
        "these is among them. Write for the study's titles, or let it use more."
    )


def _remedy(found: Preflight) -> str:
    removable = blinding.warnings_that_alike_removes(found.pairs, found.design)
    removed, total = sum(warning in removable for warning in found.warnings), len(found.warnings)
    if removed == total:
        return "Show them alike (--alike)"
    if removed:
        return (
            f"Showing them alike (--alike) removes {removed} of the {total} warnings. "
            "Do that and fix the causes of the rest"
        )
    return "Change what the warnings name"


def _check_new_names(study: StoredStudy, design: Design) -> None:
    """A slip in a name must not replace a setting that was right."""
    old = study.design
    if design.comparisons != old.comparisons:
        _check_comparisons(study, design.comparisons)
    if design.primary and design.primary != old.primary:
        _check_comparisons(study, [design.primary[:2]])
    parts = (design.primary, design.gold, design.practice) != (old.primary, old.gold, old.practice)
    if parts and (unasked := unasked_aspect(design)) not in ("", unasked_aspect(old)):
        raise PlanWriteError(unasked)


def _check_comparisons(study: StoredStudy, comparisons: Sequence[Sequence[str]]) -> None:
    if not comparisons:
        return
    systems = {story.system for story in study.transaction.studies.stories(study.id)}
    for comparison in comparisons:
        if len(systems & set(comparison)) != 2:
            raise PlanWriteError(
                f"Cannot compare {' with '.join(comparison)}. "
                f"Name two of: {', '.join(sorted(systems))}."
            )
