"""Try for sentences in rounds, winding back those that miss their keyword."""

from collections.abc import Callable, Sequence

from planwrite.decoding.keyword import KeywordConstraint
from planwrite.decoding.sampling import Candidate
from planwrite.text.sentences import first_sentence

_CANDIDATES = 4


def search_in_rounds(
    rounds: int,
    count: int,
    attempt: Callable[[list[Candidate], int], int],
    constraint: KeywordConstraint | None,
    scripts: Sequence[Sequence[int]] = (),
) -> None:
    """`attempt` grows the candidates of a round, and says how many sentences it now has.

    In the earlier half of the rounds, the first candidates begin with `scripts`.
    """
    for number in range(rounds):
        candidates = list(map(Candidate, scripts)) if 2 * number < rounds else []
        candidates += [Candidate() for _ in range(max(_CANDIDATES, count) - len(candidates))]
        found = attempt(candidates, number)
        if found < count and constraint:
            missed = [c for c in candidates if not constraint.is_met(first_sentence(c.text))]
            if retries := constraint.rewind(missed):
                found = attempt(retries, number)
        if found >= count:
            return
