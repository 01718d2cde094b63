"""Each pair has as many places as the study wants judgments. Raters lease them and fill them."""

import random
import time
from collections import Counter
from collections.abc import Iterable

from planwrite.store.judgments import Judgment
from planwrite.store.raters import Rater
from planwrite.study.design import Design
from planwrite.study.pairing import OTHER_TITLE, SHUFFLED
from planwrite.study.stored import StoredStudy


def checks_within(pairs: int, design: Design) -> int:
    """How many attention checks come before a rater's pair number `pairs`."""
    return (pairs - 2) // design.check_every + 1 if design.check_every and pairs > 1 else 0


def pairs_per_rater(pairs: int, design: Design) -> int:
    return min(design.pairs_per_rater or pairs, pairs)


def items_per_rater(pairs: int, design: Design) -> int:
    """The most that one rater is shown. Checks are included, so that progress hides them."""
    most = pairs_per_rater(pairs, design)
    return most + checks_within(most, design)


def free_lapsed(study: StoredStudy) -> None:
    end_leases(study, study.transaction.judgments.overdue(study.id, time.time()))


def end_leases(study: StoredStudy, judgments: list[Judgment]) -> None:
    for judgment in judgments:
        study.transaction.judgments.update(judgment.id, lease_until=None)
    settle(study, {judgment.pair_id for judgment in judgments})


def free_pair(study: StoredStudy, rater: Rater, done: int) -> int | None:
    if study.record.status != "open" or rater.exclusion or 0 < study.design.pairs_per_rater <= done:
        return None
    return study.transaction.pairs.emptiest(study.id, rater.id, places=study.design.judgments)


def lease_next(study: StoredStudy, rater: Rater, done: int, checks: int) -> Judgment | None:
    """Give the rater a new pair, or an attention check if one is due."""
    transaction, pair_id = study.transaction, free_pair(study, rater, done)
    if pair_id is None:
        return None
    if checks < checks_within(done + 1, study.design):
        kinds = (OTHER_TITLE, SHUFFLED)[:: -1 if (checks + rater.number) % 2 else 1]
        due = (transaction.pairs.emptiest(study.id, rater.id, kind) for kind in kinds)
        pair_id = next(filter(None, due), pair_id)
    holders = [j for j in transaction.judgments.of_pair(pair_id) if _holds_place(study, j)]
    excess = sum(1 if judgment.flipped else -1 for judgment in holders)
    transaction.judgments.add(
        study_id=study.id,
        pair_id=pair_id,
        rater_id=rater.id,
        flipped=excess < 0 if excess else random.random() < 0.5,
        shown_at=time.time(),
        lease_until=_expiry(study),
    )
    transaction.pairs.set_filled(pair_id, len(holders) + 1)
    return transaction.judgments.unanswered(rater.id)


def renew(study: StoredStudy, judgment: Judgment) -> None:
    """A rater who comes back finds the same pair. After a lapse, its clock starts again."""
    shown_at = judgment.shown_at if judgment.lease_until else time.time()
    study.transaction.judgments.update(judgment.id, lease_until=_expiry(study), shown_at=shown_at)
    settle(study, [judgment.pair_id])


def settle(study: StoredStudy, pair_ids: Iterable[int]) -> None:
    """Work out afresh which of each pair's judgments count, and how many places are taken."""
    for pair_id in pair_ids:
        judgments = study.transaction.judgments.of_pair(pair_id)
        holders = [judgment for judgment in judgments if _holds_place(study, judgment)]
        counted = _counted(
            [j for j in holders if j.submitted_at and not j.check_kind], study.design
        )
        for judgment in judgments:
            if judgment.counted != (judgment.id in counted):
                study.transaction.judgments.update(judgment.id, counted=not judgment.counted)
        study.transaction.pairs.set_filled(pair_id, len(holders))


def _counted(submitted: list[Judgment], design: Design) -> set[int]:
    """The earliest, taken from both sides in turn. What they answered plays no part."""
    turns: Counter[bool] = Counter()
    order: list[tuple[int, int, int]] = []
    for judgment in sorted(submitted, key=lambda j: (j.submitted_at, j.id)):
        turns[judgment.flipped] += 1
        order.append((turns[judgment.flipped], len(order), judgment.id))
    return {judgment_id for *_, judgment_id in sorted(order)[: design.judgments]}


def _holds_place(study: StoredStudy, judgment: Judgment) -> bool:
    if judgment.exclusion:
        return False
    if judgment.submitted_at is None:
        return judgment.lease_until is not None
    return study.record.closed_at is None or judgment.submitted_at <= study.record.closed_at


def _expiry(study: StoredStudy) -> float:
    return time.time() + 60 * study.design.lease_minutes
