"""Hand out pairs to raters, and decide which judgments count.

A pair has one place for each judgment that the study wants. A rater leases a place while the pair
is on their page, and fills it by submitting.
"""

import random
import time
from collections import Counter
from collections.abc import Iterable

from planwrite.store.ratings import PRACTICE, Judgment, Rater, Tally
from planwrite.study.checks import check_kinds
from planwrite.study.design import Design
from planwrite.study.stored_study import StoredStudy
from planwrite.votes import Pick

# An open page renews its lease every 20 s, but only once a minute from a background tab.
_LEASE_SECONDS = 90
_RELOAD_SECONDS = 10


def checks_within(pairs: int, design: Design) -> int:
    """How many attention checks come before a rater's pair number `pairs`."""
    return (pairs - 2) // design.check_every + 1 if design.check_every and pairs > 1 else 0


def pairs_per_rater(pairs: int, design: Design) -> int:
    return min(design.pairs_per_rater or pairs, pairs)


def items_per_rater(pairs: int, design: Design) -> int:
    """The most screens that one rater sees. Checks are included, so the count hides them."""
    most = pairs_per_rater(pairs, design)
    return most + checks_within(most, design)


def free_lapsed(study: StoredStudy) -> None:
    judgments, now = study.transaction.judgments, time.time()
    # After the clock is put back, a lease would last that much longer.
    judgments.cap_leases(study.id, now + _LEASE_SECONDS)
    end_leases(study, judgments.overdue(study.id, now))


def end_leases(study: StoredStudy, judgments: list[Judgment]) -> None:
    for judgment in judgments:
        study.transaction.judgments.update(judgment.id, lease_until=None)
    settle(study, {judgment.pair_id for judgment in judgments})


def may_rate(study: StoredStudy, rater: Rater | None) -> bool:
    return study.record.status == "open" and not (rater and rater.exclusion)


def has_room(study: StoredStudy, rater: Rater | None, done: int = 0) -> bool:
    """Whether a pair that is new to the rater has a place for them."""
    if not may_rate(study, rater) or 0 < study.design.pairs_per_rater <= done:
        return False
    filled = study.transaction.pairs.fewest_filled(study.id, rater.id if rater else 0)
    return filled is not None and filled < study.design.judgments


def lease_next(study: StoredStudy, rater: Rater, done: Tally) -> Judgment | None:
    """Give the rater a new pair, or practice or an attention check if that is due."""
    if not has_room(study, rater, done.pairs):
        return None
    transaction, is_practice = study.transaction, done.practice < len(study.design.practice)
    draw = transaction.pairs.first_unseen if is_practice else transaction.pairs.draw_emptiest
    kinds = [PRACTICE] if is_practice else [*_checks_due(study.design, rater, done), ""]
    pair_id = next(filter(None, (draw(study.id, rater.id, kind) for kind in kinds)))
    holders = [j for j in transaction.judgments.of_pair(pair_id) if _holds_place(j)]
    excess = sum(1 if judgment.flipped else -1 for judgment in holders)
    now = time.time()
    transaction.judgments.add(
        study_id=study.id,
        pair_id=pair_id,
        rater_id=rater.id,
        # Feedback on practice may speak of story A and story B.
        flipped=not is_practice and (excess < 0 if excess else random.random() < 0.5),
        shown_at=now,
        seen_at=now,
        lease_until=now + min(_LEASE_SECONDS, _longest_hold(study)),
    )
    transaction.pairs.set_filled(pair_id, len(holders) + 1)
    return transaction.judgments.unanswered(rater.id)


def _checks_due(design: Design, rater: Rater, done: Tally) -> list[str]:
    if done.checks >= checks_within(done.pairs + 1, design):
        return []
    return check_kinds(design)[:: -1 if (done.checks + rater.number) % 2 else 1]


def show_again(study: StoredStudy, judgment: Judgment) -> None:
    """A rater who comes back finds the same pair. Their time away is not time spent on it."""
    seconds = _seconds_so_far(judgment) if judgment.lease_until else judgment.seconds
    _hold(study, judgment, seconds if seconds < _longest_hold(study) else 0, _LEASE_SECONDS)


def keep(study: StoredStudy, judgment: Judgment) -> None:
    """Renew the lease, since the pair is still on the rater's page."""
    _hold(study, judgment, _seconds_so_far(judgment), _LEASE_SECONDS)


def let_go(study: StoredStudy, judgment: Judgment) -> None:
    """The page is closing: shorten the lease to the time that a reload takes."""
    _hold(study, judgment, _seconds_so_far(judgment), _RELOAD_SECONDS)


def fill(study: StoredStudy, judgment: Judgment, answers: dict[str, Pick], reason: str) -> None:
    """Store the answers. Arrival order and lateness are stored too, as the clock can be changed."""
    judgments, now = study.transaction.judgments, time.time()
    judgments.update(
        judgment.id,
        answers=answers,
        reason=reason,
        submitted_at=now,
        seen_at=now,
        seconds=_seconds_so_far(judgment),
        arrival=max(other.arrival for other in judgments.of_pair(judgment.pair_id)) + 1,
        late=study.record.status != "open",
        lease_until=None,
    )
    settle(study, [judgment.pair_id])


def settle(study: StoredStudy, pair_ids: Iterable[int]) -> None:
    """Work out afresh which of each pair's judgments count, and how many places are taken."""
    for pair_id in pair_ids:
        judgments = study.transaction.judgments.of_pair(pair_id)
        holders = [judgment for judgment in judgments if _holds_place(judgment)]
        counted = _counted([j for j in holders if j.arrival and not j.check_kind], study.design)
        for judgment in judgments:
            if judgment.counted != (judgment.id in counted):
                study.transaction.judgments.update(judgment.id, counted=not judgment.counted)
        study.transaction.pairs.set_filled(pair_id, len(holders))


def _counted(submitted: list[Judgment], design: Design) -> set[int]:
    """The judgments that count: the earliest, balanced between the two orders of presentation."""
    turns: Counter[bool] = Counter()
    order: list[tuple[int, int, int]] = []
    for judgment in sorted(submitted, key=lambda j: j.arrival):
        turns[judgment.flipped] += 1
        order.append((turns[judgment.flipped], len(order), judgment.id))
    return {judgment_id for *_, judgment_id in sorted(order)[: design.judgments]}


def _holds_place(judgment: Judgment) -> bool:
    if judgment.exclusion or judgment.late:
        return False
    return judgment.submitted_at is not None or judgment.lease_until is not None


def _hold(study: StoredStudy, judgment: Judgment, seconds: float, lease: float) -> None:
    now, left = time.time(), _longest_hold(study) - seconds
    until = now + min(lease, left) if left > 0 else None
    study.transaction.judgments.update(judgment.id, seen_at=now, seconds=seconds, lease_until=until)
    if (until is None) != (judgment.lease_until is None):
        settle(study, [judgment.pair_id])


def _seconds_so_far(judgment: Judgment) -> float:
    """Added up a step at a time, so that a clock which is put back spoils only one step."""
    return judgment.seconds + max(0.0, time.time() - judgment.seen_at)


def _longest_hold(study: StoredStudy) -> float:
    return 60 * study.design.lease_minutes
