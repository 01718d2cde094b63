"""Answer the rating page's requests. A repeated request has no effect."""

import re
import secrets
import time
from dataclasses import dataclass, replace
from typing import Literal

from planwrite.errors import PlanWriteError
from planwrite.store.database import Database, Transaction
from planwrite.store.ratings import PRACTICE, Judgment, Rater, Tally
from planwrite.study import quotas, screens
from planwrite.study.design import BackgroundQuestion
from planwrite.study.exclusion import apply_rule
from planwrite.study.screens import LONGEST_REPLY, Screen
from planwrite.study.stored_study import StoredStudy
from planwrite.text.limits import check_size
from planwrite.text.sentences import one_line
from planwrite.votes import CHOICES, GRADES, Pick

_TOKEN = re.compile(r"[0-9a-f]{24}")
_PROLIFIC_ID = re.compile(r"[0-9A-Za-z_-]{0,64}")
_BAD_LINK = (
    "This link does not lead to a study. Check that all of it was copied, or ask its sender."
)


@dataclass(frozen=True)
class Visit:
    action: Literal["show", "consent", "submit", "finish", "resume", "stay", "leave", "tell"] = (
        "show"
    )
    """A page says "stay" now and then while it shows a pair, and "leave" as it goes.

    "tell" brings the answers to the background questions.
    """
    study: str = ""
    """The secret of an open link."""
    rater: str = ""
    """The secret of an invitation, or the one that a browser makes up for an open link."""
    prolific_pid: str = ""
    prolific_study: str = ""
    prolific_session: str = ""
    ticket: str = ""
    answers: tuple[Pick | None, ...] = ()
    reason: str = ""
    when: Literal["first", "last"] = "first"
    background: tuple[str, ...] = ()


def visit(database: Database, request: Visit) -> Screen:
    """Carry out the request, and return the screen that follows it."""
    with database.transaction() as transaction:
        study, rater = _identify(transaction, request)
        quotas.free_lapsed(study)
        if request.action in ("stay", "leave"):
            _note_presence(study, rater, request)
            return {}
        if rater is None or rater.consented_at is None:
            if not quotas.has_room(study, rater):
                return screens.nothing_to_rate(study.record.status != "open")
            if request.action != "consent":
                return screens.welcome(study.design, _items(study))
            rater = rater or _enrol(study, request)
            transaction.raters.update(rater.id, consented_at=time.time())
        if request.action == "submit" or (request.action == "finish" and any(request.answers)):
            judgment = _submit(study, rater, request)
            if judgment and judgment.check_kind == PRACTICE:
                shown = transaction.pairs.get(judgment.pair_id)
                return screens.feedback(study.design, shown, judgment)
            rater = apply_rule(study, rater, finishing=False)
        if request.action == "tell":
            rater = _store_background(study, rater, request)
        if request.action in ("finish", "resume"):
            rater = _set_finished(study, rater, request.action == "finish")
        return _next_screen(study, rater)


def _identify(transaction: Transaction, request: Visit) -> tuple[StoredStudy, Rater | None]:
    if not all(_TOKEN.fullmatch(secret) for secret in (request.rater, request.study) if secret):
        raise PlanWriteError(_BAD_LINK)
    prolific = (request.prolific_pid, request.prolific_study, request.prolific_session)
    if not all(map(_PROLIFIC_ID.fullmatch, prolific)):
        raise PlanWriteError("This link lacks your Prolific ID. Open the study from Prolific.")
    if request.study:
        identity = (request.rater, request.prolific_pid)
        record = transaction.studies.find(link=request.study, lock=True)
        usable = record and record.design["open_link"] and any(identity)
    else:
        invited = transaction.raters.find(token=request.rater)
        record = transaction.studies.find(id=invited.study_id, lock=True) if invited else None
        usable = True
    if not record or not usable or record.status not in ("open", "closed"):
        raise PlanWriteError(_BAD_LINK)
    if request.study and request.prolific_pid:
        key = {"prolific_pid": request.prolific_pid.lower()}
    else:
        key = {"token": request.rater}
    return StoredStudy(transaction, record), transaction.raters.find(study_id=record.id, **key)


def _enrol(study: StoredStudy, request: Visit) -> Rater:
    raters = study.transaction.raters
    if request.prolific_pid:
        return raters.add(
            study.id,
            secrets.token_hex(12),
            prolific_pid=request.prolific_pid.lower(),
            prolific_study=request.prolific_study,
            prolific_session=request.prolific_session,
        )
    if raters.find(token=request.rater):
        raise PlanWriteError(_BAD_LINK)
    return raters.add(study.id, request.rater)


def _on_page(study: StoredStudy, rater: Rater, request: Visit) -> Judgment | None:
    """The judgment that the request is about, unless it has been submitted."""
    judgment = study.transaction.judgments.unanswered(rater.id)
    return judgment if judgment and judgment.ticket == request.ticket else None


def _note_presence(study: StoredStudy, rater: Rater | None, request: Visit) -> None:
    if rater and rater.finished_at is None and (judgment := _on_page(study, rater, request)):
        (quotas.keep if request.action == "stay" else quotas.let_go)(study, judgment)


def _submit(study: StoredStudy, rater: Rater, request: Visit) -> Judgment | None:
    """Returns the judgment with its answers. After a second click, the first ones stand."""
    judgment = study.transaction.judgments.with_ticket(rater.id, _typed(request.ticket))
    if not judgment or judgment.answers:
        return judgment
    aspects = study.design.aspects
    if len(request.answers) != len(aspects) or any(
        answer not in (GRADES if aspect.graded else CHOICES)
        for aspect, answer in zip(aspects, request.answers, strict=True)
    ):
        raise PlanWriteError("A question has no answer. Answer each one, then submit.")
    reason = "" if study.design.reasons == "none" else _typed(request.reason)
    if study.design.reasons == "required" and not reason:
        raise PlanWriteError("Your reason is missing. Give one in a few words, then submit.")
    answers = dict(zip(study.design.aspect_names, filter(None, request.answers), strict=True))
    quotas.fill(study, judgment, answers, reason)
    return replace(judgment, answers=answers)


def _typed(text: str) -> str:
    return one_line(check_size(text, LONGEST_REPLY, "answer"))


def _store_background(study: StoredStudy, rater: Rater, request: Visit) -> Rater:
    asked = study.design.ask_first if request.when == "first" else study.design.ask_last
    if not _is_unanswered(asked, rater):
        return rater
    answers = list(map(_typed, request.background))
    if len(answers) != len(asked) or any(
        each.options and answer not in ("", *each.options)
        for each, answer in zip(asked, answers, strict=True)
    ):
        raise PlanWriteError("Those answers do not fit the questions. Reload the page.")
    told = dict(zip((each.name for each in asked), answers, strict=True))
    rater = replace(rater, background=(rater.background or {}) | told)
    study.transaction.raters.update(rater.id, background=rater.background)
    return rater


def _is_unanswered(questions: tuple[BackgroundQuestion, ...], rater: Rater) -> bool:
    return any(each.name not in (rater.background or {}) for each in questions)


def _set_finished(study: StoredStudy, rater: Rater, finished: bool) -> Rater:
    """A rater may finish early and get the completion code only if `pairs_per_rater` is not set."""
    if finished and (
        study.design.pairs_per_rater or not study.transaction.judgments.tally(rater.id).pairs
    ):
        return rater
    if finished and (judgment := study.transaction.judgments.unanswered(rater.id)):
        quotas.end_leases(study, [judgment])
    rater = replace(rater, finished_at=time.time() if finished else None)
    study.transaction.raters.update(rater.id, finished_at=rater.finished_at)
    return rater


def _next_screen(study: StoredStudy, rater: Rater) -> Screen:
    transaction, design = study.transaction, study.design
    done, may_rate = transaction.judgments.tally(rater.id), quotas.may_rate(study, rater)
    if _is_unanswered(design.ask_first, rater) and quotas.has_room(study, rater):
        return screens.background(design.ask_first, "first")
    judgment = transaction.judgments.unanswered(rater.id) if may_rate else None
    if rater.finished_at is None:
        if judgment:
            quotas.show_again(study, judgment)
        if judgment := judgment or quotas.lease_next(study, rater, done):
            return _pair_screen(study, judgment, done)
        if not any(done):
            return screens.nothing_to_rate(not may_rate)
        # A rater stopped by a close or an exclusion stays unfinished, to resume if it is undone.
        if may_rate or done.pairs >= quotas.pairs_per_rater(study.record.pairs, design):
            transaction.raters.update(rater.id, finished_at=time.time())
    rater = apply_rule(study, rater, finishing=may_rate)
    if _is_unanswered(design.ask_last, rater):
        return screens.background(design.ask_last, "last")
    more = not rater.exclusion and (bool(judgment) or quotas.has_room(study, rater, done.pairs))
    return screens.finished(design, rater, sum(done), more)


def _pair_screen(study: StoredStudy, judgment: Judgment, done: Tally) -> Screen:
    shown, progress = study.transaction.pairs.get(judgment.pair_id), done.pairs + done.checks
    items = _items(study)
    if judgment.check_kind == PRACTICE:
        progress, items = done.practice, len(study.design.practice)
    return screens.pair(study.design, shown, judgment.flipped, judgment.ticket, progress, items)


def _items(study: StoredStudy) -> int:
    return quotas.items_per_rater(study.record.pairs, study.design)
