"""A report in the layouts of the two papers' tables of human ratings."""

from collections import Counter

from planwrite.study.statistics.report import Comparison, Report
from planwrite.text.numbers import UNDEFINED, percent, two_places
from planwrite.text.table import Table

CHOICES, WIN_TIE_LOSE = "choices", "win-tie-lose"
_GROUPS_A_TABLE = {CHOICES: 3, WIN_TIE_LOSE: 4}
"""More would not fit a page, so they go into further tables."""

_Systems = tuple[str, str]
_Cells = tuple[list[str], int | None]
"""Three figures, and which of them is the winner's."""


def choices_tables(report: Report) -> list[Table]:
    """Table 3 of Yao et al.: a row for each aspect, and three columns for each comparison."""
    found, pairs, aspects = _laid_out(report)

    def cells(systems: _Systems, aspect: str) -> _Cells:
        if not (c := found.get((systems, aspect))):
            return [UNDEFINED] * 3, None
        wins = [percent(c.wins[c.systems.index(system)] / c.votes) for system in systems]
        return [*wins, two_places(c.kappa)], systems.index(c.winner) if c.winner else None

    return _tables(
        CHOICES,
        "Share of votes (%) for each system, with Fleiss' kappa. Any others chose Equal",
        "Choice %",
        {" vs ".join(systems): [*systems, "Kappa"] for systems in pairs},
        {a.capitalize(): [cells(systems, a) for systems in pairs] for a in aspects},
    )


def win_tie_lose_tables(report: Report, by_majority: bool) -> list[Table]:
    """Table 4 of Wang et al.: a row for each comparison, and three columns for each aspect."""
    found, pairs, aspects = _laid_out(report)

    def cells(systems: _Systems, aspect: str) -> _Cells:
        if not (c := found.get((systems, aspect))):
            return [UNDEFINED] * 3, None
        wins, ties = c.wins, c.ties
        if by_majority:
            wins, ties = c.majority.wins, c.majority.ties + c.majority.undecided
        first, second = (wins[c.systems.index(system)] for system in systems)
        total = first + ties + second
        shares = [percent(count / total if total else None) for count in (first, ties, second)]
        return shares, 2 * systems.index(c.winner) if c.winner else None

    by_pairs = (
        "Pairs (%) by majority vote. A pair with no majority is a tie, and tests are on votes"
    )
    return _tables(
        WIN_TIE_LOSE,
        by_pairs if by_majority else "Share of votes (%) for the first-named system",
        "Method",
        {aspect.capitalize(): ["Win", "Tie", "Lose"] for aspect in aspects},
        {" vs. ".join(systems): [cells(systems, a) for a in aspects] for systems in pairs},
    )


def _laid_out(
    report: Report,
) -> tuple[dict[tuple[_Systems, str], Comparison], list[_Systems], list[str]]:
    """The system that is in most comparisons, usually the authors' own, is named first."""
    uses = Counter(system for c in report.comparisons for system in c.systems)
    found = {}
    for c in report.comparisons:
        first, second = sorted(c.systems, key=uses.__getitem__, reverse=True)
        found[(first, second), c.aspect] = c
    aspects = list(dict.fromkeys(aspect for _, aspect in found))
    return found, sorted({systems for systems, _ in found}), aspects


def _tables(
    name: str,
    caption: str,
    corner: str,
    groups: dict[str, list[str]],
    rows: dict[str, list[_Cells]],
) -> list[Table]:
    tables = []
    for start in range(0, len(groups), _GROUPS_A_TABLE[name]):
        part = slice(start, start + _GROUPS_A_TABLE[name])
        headings = tuple(groups)[part]
        marked = frozenset(
            (row, 1 + 3 * group + winner)
            for row, cells in enumerate(rows.values())
            for group, (_, winner) in enumerate(cells[part])
            if winner is not None
        )
        header = [corner, *(column for heading in headings for column in groups[heading])]
        body = [
            [label, *(figure for figures, _ in cells[part] for figure in figures)]
            for label, cells in rows.items()
        ]
        tables.append(Table(caption, header, body, 1, name, headings, marked))
    return tables
