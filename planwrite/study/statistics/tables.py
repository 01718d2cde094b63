"""A report in words and in tables."""

from planwrite.study.statistics.model_panel import LABEL, ModelComparison, ModelPanel
from planwrite.study.statistics.report import Comparison, Report
from planwrite.text.numbers import UNDEFINED, interval, p_value, percent, two_places
from planwrite.text.phrasing import number_of
from planwrite.text.table import Table
from planwrite.votes import OVERALL

_TEST = ("Margin", "95% interval", "p", "p (Holm)")


def verdict(comparison: Comparison, provisional: bool) -> str:
    (first, second), (for_first, equal, for_second) = comparison.systems, comparison.shares
    if for_second > for_first:
        first, second, for_first, for_second = second, first, for_second, for_first
    votes = number_of(comparison.votes, "vote")
    shares = f"{for_first:.0%} against {for_second:.0%} of {votes}"
    shares += f", with {equal:.0%} equal" * bool(equal)
    lead = "Overall" if comparison.aspect == OVERALL else f"On {comparison.aspect}"
    lead += " (the primary test)" * comparison.primary
    if comparison.winner:
        so_far = " so far" if provisional else ""
        return f"{lead}, {first} beats {second}{so_far} ({shares})."
    reason = "it is too early to tell" if provisional else "these votes cannot tell"
    needs = "" if comparison.p_value is not None else "; too few raters, prompts or writers to test"
    return f"{lead}, {reason} {first} from {second} ({shares}{needs})."


def tables(report: Report) -> list[Table]:
    makers = (_shares, _majorities, _grades, _ranking, _weights, _position)
    return [table for make in makers if (table := make(report)).rows]


def split_table(column: str, groups: dict[str, list[Comparison]]) -> Table:
    rows = [
        [value, *_names(c), str(c.votes), *map(percent, c.shares), *_test(c)]
        for value, comparisons in groups.items()
        for c in comparisons
    ]
    rows.sort(key=lambda row: row[1])
    header = ["Group", "Systems", "Aspect", "Votes", "Win", "Tie", "Loss", *_TEST]
    caption = f"Share of votes (%) for the first-named system, by {column}. "
    caption += "This explores, and names no winner"
    return Table(caption, header, rows, text_columns=3, name="split")


def judge_tables(panels: list[ModelPanel]) -> list[Table]:
    choices = [
        [
            *(panel.model, *_names(c), *map(str, (c.wins[0], c.ties, c.wins[1]))),
            *(percent(c.margin), interval(c.interval, percent)),
        ]
        for panel in panels
        for c in panel.comparisons
    ]
    reliability = [
        [
            *(panel.model, aspect, str(r.pairs), percent(r.position_bias), percent(r.consistency)),
            *map(percent, (r.agreement_with_raters, r.agreement_with_majority)),
            percent(r.agreement_among_raters),
        ]
        for panel in panels
        for aspect, r in panel.reliability.items()
    ]
    return [
        Table(
            f"A model judge's choices ({LABEL}): pairs for the first-named system. "
            "Where the two orders disagree, the surer answer counts",
            ["Model", "Systems", "Aspect", "Win", "Tie", "Loss", *_TEST[:2]],
            choices,
            text_columns=3,
            name="judge",
        ),
        Table(
            f"A model judge ({LABEL}): its lean to the story shown first, and agreement (%) "
            "where people took a side",
            [
                *("Model", "Aspect", "Pairs", "Position bias", "Both orders"),
                *("With a rater", "With the majority", "Among raters"),
            ],
            reliability,
            text_columns=2,
            name="judge-agreement",
        ),
    ] * bool(panels)


def _shares(report: Report) -> Table:
    return Table(
        "Share of votes (%) for the first-named system, with agreement. The margin is win less loss"
        + "".join(
            ". The primary test, of {} on {}, goes by p and not p (Holm)".format(*_names(c))
            for c in report.comparisons
            if c.primary
        ),
        [
            *("Systems", "Aspect", "Votes", "Win", "Tie", "Loss", "Kappa", "Alpha"),
            *_TEST,
        ],
        [
            [
                *_names(c),
                str(c.votes),
                *map(percent, c.shares),
                *map(two_places, (c.kappa, c.alpha)),
                *_test(c),
            ]
            for c in report.by_systems
        ],
        text_columns=2,
        name="shares",
        marked=frozenset(
            (row, 3 if c.margin > 0 else 5) for row, c in enumerate(report.by_systems) if c.decided
        ),
    )


def _test(c: Comparison) -> list[str]:
    return [percent(c.margin), interval(c.interval, percent), *map(p_value, (c.p_value, c.p_holm))]


def _grades(report: Report) -> Table:
    rows = [
        [
            *_names(c),
            *(percent(count / c.votes) for count in c.grades.counts),
            *(two_places(c.grades.mean.margin), interval(c.grades.mean.interval, two_places)),
        ]
        for c in report.by_systems
        if c.grades
    ]
    header = ["Systems", "Aspect", "Much better", "Slightly better", "Equal", "Slightly worse"]
    header += ["Much worse", "Mean", "95% interval"]
    caption = "Graded votes (%) for the first-named system. The mean is on a scale from 2 to -2"
    return Table(caption, header, rows, text_columns=2, name="grades")


def _majorities(report: Report) -> Table:
    rows = []
    for c in report.by_systems:
        counts = [c.majority.wins[0], c.majority.ties, c.majority.wins[1], c.majority.undecided]
        pairs = sum(counts)
        shares = [f"{n} ({percent(n / pairs)}%)" if pairs else UNDEFINED for n in counts]
        rows.append([*_names(c), str(pairs), *shares, str(c.majority.too_few_votes)])
    header = ["Systems", "Aspect", "Pairs", "Win", "Tie", "Loss", "No majority", "Too few votes"]
    caption = (
        "Pairs by majority vote, for the first-named system. "
        f"Only pairs with at least {number_of(report.votes_for_majority, 'vote')} count"
    )
    return Table(caption, header, rows, text_columns=2, name="majority")


def _ranking(report: Report) -> Table:
    rows = []
    if len({system for c in report.comparisons for system in c.systems}) > 2:
        for aspect, strengths in report.ranking.items():
            intervals = report.ranking_intervals[aspect] or {}
            rows += [
                [
                    aspect,
                    system,
                    f"{strength:.3f}",
                    interval(intervals.get(system), "{:.3f}".format),
                ]
                for system, strength in (strengths or {}).items()
            ] or [[aspect, "(some systems never met, or never lost to, the rest)", "n/a", "n/a"]]
    header = ["Aspect", "System", "Strength", "95% interval"]
    return Table("Bradley-Terry strengths", header, rows, text_columns=2, name="strengths")


def _weights(report: Report) -> Table:
    rows = [[aspect, two_places(weight)] for aspect, weight in (report.regression or {}).items()]
    return Table(
        "Regression of overall on the other aspects", ["Aspect", "Weight"], rows, name="weights"
    )


def _position(report: Report) -> Table:
    rows = [
        [aspect, percent(bias.margin), interval(bias.interval, percent), p_value(bias.p_value)]
        for aspect, bias in report.position_bias.items()
    ]
    caption = "Position bias: share of votes (%) for the story shown first, less the other's"
    return Table(caption, ["Aspect", "Margin", "95% interval", "p"], rows, name="position")


def _names(comparison: Comparison | ModelComparison) -> list[str]:
    return [" vs ".join(comparison.systems), comparison.aspect]
