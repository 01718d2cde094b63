"""Exclude or include raters: by rule, by hand or from Prolific's export. No vote is deleted."""

from dataclasses import replace
from statistics import median

from planwrite.errors import PlanWriteError
from planwrite.files import reading
from planwrite.store.database import Database
from planwrite.store.ratings import ERASED, Judgment, Rater
from planwrite.study.checks import is_check, passed
from planwrite.study.design import Design
from planwrite.study.quotas import settle
from planwrite.study.stored_study import StoredStudy, open_study
from planwrite.text.limits import check_size
from planwrite.text.phrasing import number_of
from planwrite.text.sentences import one_line

_ID_COLUMNS = ("participantid", "prolificpid")
_WITHDRAWN = ("returned", "rejected", "timedout")
_STANDING = ("approved", "partiallyapproved", "awaitingreview", "active", "reserved", "screenedout")

_FROM_PROLIFIC = "Prolific: "
BY_RULE = "declared rule: "
_PAIRS_TO_JUDGE_SPEED = 5


def rule_in_words(design: Design) -> str:
    """Completes "A rater is excluded who", or is "" if there is no rule."""
    parts = []
    if design.exclude_failed_checks:
        parts.append(f"fails {number_of(design.exclude_failed_checks, 'attention check')}")
    if design.exclude_under_seconds:
        parts.append(
            f"has a median of under {design.exclude_under_seconds} s a pair, after any pair from "
            f"the {_PAIRS_TO_JUDGE_SPEED}th on or on finishing"
        )
    return ", or ".join(parts)


def apply_rule(study: StoredStudy, rater: Rater, *, finishing: bool) -> Rater:
    """It never changes a closed study, nor excludes again a rater whom the owner has included."""
    transaction = study.transaction
    if rater.exclusion or study.record.status != "open" or not rule_in_words(study.design):
        return rater
    answered = [j for j in transaction.judgments.of_rater(rater.id) if j.answers]
    if not (breach := _breach(answered, study.design, finishing)):
        return rater
    events = transaction.study_events.of_study(study.id, rater=rater.pseudonym)
    if any(event.detail.startswith(BY_RULE) for event in events):
        return rater
    _set_exclusion(study, rater, BY_RULE + breach)
    return replace(rater, exclusion=BY_RULE + breach)


def _breach(answered: list[Judgment], design: Design, finishing: bool) -> str:
    failed = sum(not passed(judgment, design) for judgment in answered if is_check(judgment))
    if 0 < design.exclude_failed_checks <= failed:
        return f"failed {number_of(design.exclude_failed_checks, 'check')}"
    seconds = [judgment.seconds for judgment in answered if not judgment.check_kind]
    has_enough = len(seconds) >= (1 if finishing else _PAIRS_TO_JUDGE_SPEED)
    if has_enough and median(seconds) < design.exclude_under_seconds:
        return f"under {design.exclude_under_seconds} s a pair"
    return ""


def read_withdrawals(source: reading.Source) -> dict[str, str]:
    """For each participant, the Prolific status that excludes them, or "" if theirs does not."""
    table = reading.read_table(source, _ID_COLUMNS)
    column = table.first_of(_ID_COLUMNS) if table else None
    if table is None or column is None or "status" not in table.labels:
        raise PlanWriteError(
            f"{source} needs the columns Participant id (or PROLIFIC_PID) and Status. "
            "Use the demographic data that Prolific exports for the study."
        )
    if not table.records:
        raise PlanWriteError(f"{source} has no participants. Export it from Prolific again.")
    found: dict[str, str] = {}
    for number, values in table.sound_rows((column, "status")):
        participant, status = (str(values.get(name) or "").strip() for name in (column, "status"))
        if not participant or reading.column_name(status) not in _WITHDRAWN + _STANDING:
            raise PlanWriteError(
                f"Line {number} of {source} has no participant, or the unknown status {status!r}. "
                "Correct or remove it."
            )
        if reading.is_rounded(participant):
            raise PlanWriteError(
                f"Line {number} of {source} has the participant {participant}, which a "
                "spreadsheet has rounded. Use the file as Prolific exported it."
            )
        withdrawn = reading.column_name(status) in _WITHDRAWN and found.get(
            participant.lower(), True
        )
        found[participant.lower()] = status.upper() if withdrawn else ""
    return found


def exclude(database: Database, study_id: str, who: str, reason: str) -> None:
    if not (reason := one_line(check_size(reason, 500, "reason"))):
        raise PlanWriteError("An exclusion needs a reason. It goes into the methods paragraph.")
    if reason == ERASED:
        raise PlanWriteError("That reason marks an erased rater. Erase them, or give another.")
    if reason.startswith(BY_RULE):
        raise PlanWriteError("That reason marks an exclusion by the study's rule. Give another.")
    with open_study(database, study_id) as study:
        _set_exclusion(study, named_rater(study, who), reason)


def include(database: Database, study_id: str, who: str) -> None:
    with open_study(database, study_id) as study:
        _set_exclusion(study, named_rater(study, who), "")


def apply_prolific_export(database: Database, study_id: str, source: reading.Source) -> list[str]:
    """Exclude returned, rejected and timed-out submissions. Returns what was done."""
    withdrawals = read_withdrawals(source)
    with open_study(database, study_id) as study:
        study.require("open", "closed")
        everyone = study.transaction.raters.of_study(study_id)
        raters = {rater.prolific_pid: rater for rater in everyone if rater.prolific_pid}
        done = [
            f"{rater.pseudonym} ({participant}) is not in this export, and "
            + ("stays excluded." if rater.exclusion else "still counts. Check their submission.")
            for participant, rater in raters.items()
            if participant not in withdrawals
        ]
        for participant, status in withdrawals.items():
            rater, reason = raters.get(participant), status and _FROM_PROLIFIC + status
            if rater is None:
                done.append(f"Participant {participant} never began this study.")
            # Exclusions that the owner made by hand are left unchanged.
            elif reason != rater.exclusion and (rater.exclusion or reason).startswith(
                _FROM_PROLIFIC
            ):
                _set_exclusion(study, rater, reason)
                change = f"excluded ({reason})" if reason else "included again"
                done.append(f"{rater.pseudonym} is {change}.")
    return done or ["Nothing changed."]


def named_rater(study: StoredStudy, who: str) -> Rater:
    study.require("open", "closed")
    raters = study.transaction.raters.of_study(study.id)
    names = {name.casefold(): r for r in raters for name in (r.label, r.prolific_pid) if name}
    names |= {rater.pseudonym: rater for rater in raters}
    if who.casefold() not in names:
        raise PlanWriteError(f"The study has no rater {who!r}. Use a name from its report.")
    return names[who.casefold()]


def _set_exclusion(study: StoredStudy, rater: Rater, reason: str) -> None:
    if rater.exclusion == ERASED:
        raise PlanWriteError(
            f"{rater.pseudonym}'s data was erased, so there is nothing to include or exclude."
        )
    study.transaction.raters.update(rater.id, exclusion=reason)
    settle(study, [judgment.pair_id for judgment in study.transaction.judgments.of_rater(rater.id)])
    if reason != rater.exclusion:
        study.note("excluded" if reason else "included", rater.pseudonym, reason)
