"""A report's charts, for the page and as figures."""

from collections.abc import Callable

import altair as alt
import pandas as pd

from planwrite.study.statistics.report import Comparison, Report

_FIRST, _TIE, _SECOND = "#2f8570", "#b9b5a8", "#c9772b"
_ROW = 34
_MOST_PANELS = 12


def shares_chart(comparisons: list[Comparison]) -> alt.Chart:
    """Wins, ties and losses on each aspect, for one pair of systems."""
    first, second = comparisons[0].systems
    answers = [f"{first} wins", "Equal", f"{second} wins"]
    rows = [
        {"aspect": comparison.aspect, "answer": answer, "share": share, "order": order}
        for comparison in comparisons
        for order, (answer, share) in enumerate(zip(answers, comparison.shares, strict=True))
    ]
    colours = alt.Scale(domain=answers, range=[_FIRST, _TIE, _SECOND])
    chart: alt.Chart = (
        _chart(rows)
        .mark_bar()
        .encode(
            x=alt.X("share:Q", title="Share of votes", axis=alt.Axis(format="%")).scale(
                domain=[0, 1]
            ),
            y=alt.Y("aspect:N", title=None, sort=None),
            color=alt.Color("answer:N", title=None, scale=colours, legend=alt.Legend(orient="top")),
            order="order:Q",
            tooltip=["aspect", "answer", alt.Tooltip("share:Q", format=".1%")],
        )
    )
    return chart


def _estimates_chart(
    values: dict[str, float], intervals: dict[str, list[float]], title: str
) -> alt.LayerChart:
    """A point for each name, with its interval if it has one."""
    rows = [
        {"name": name, "value": value, "low": low, "high": high}
        for name, value in values.items()
        for low, high in [intervals.get(name, [value, value])]
    ]
    base = _chart(rows).encode(y=alt.Y("name:N", title=None, sort=None).axis(labelLimit=240))
    lines = base.mark_rule(color=_FIRST, size=2).encode(x=alt.X("low:Q", title=title), x2="high:Q")
    points = base.mark_point(color=_FIRST, filled=True, size=90, opacity=1).encode(
        x="value:Q", tooltip=["name", alt.Tooltip("value:Q", format=".3f")]
    )
    zero = base.mark_rule(color=_TIE, aria=False).encode(
        x=alt.datum(0), y=alt.value(0), y2=alt.value("height")
    )
    layers: alt.LayerChart = zero + lines + points
    return layers


def _chart(rows: list[dict[str, object]]) -> alt.Chart:
    return alt.Chart(pd.DataFrame(rows), height=alt.Step(_ROW))


def margins_chart(comparisons: list[Comparison]) -> alt.LayerChart:
    """For one pair of systems."""
    first, second = comparisons[0].systems
    return _estimates_chart(
        {c.aspect: 100 * c.margin for c in comparisons},
        {c.aspect: [100 * bound for bound in c.interval] for c in comparisons if c.interval},
        f"Margin for {first} over {second} in points, with 95% interval",
    )


def ranked_aspects(report: Report) -> list[str]:
    return [aspect for aspect, strengths in report.ranking.items() if len(strengths or {}) > 2]


def strengths_chart(report: Report, aspect: str) -> alt.LayerChart:
    strengths, intervals = report.ranking[aspect] or {}, report.ranking_intervals[aspect] or {}
    title = f"Bradley-Terry strength on {aspect}, with 95% interval"
    return _estimates_chart(strengths, intervals, title)


def weights_chart(weights: dict[str, float]) -> alt.Chart:
    """The first paper's Figure 4."""
    bars = _chart([{"aspect": aspect, "weight": weight} for aspect, weight in weights.items()])
    chart: alt.Chart = bars.mark_bar(color=_FIRST).encode(
        x=alt.X("weight:Q", title="Weight in the overall choice"),
        y=alt.Y("aspect:N", title=None, sort=None),
        tooltip=["aspect", alt.Tooltip("weight:Q", format=".3f")],
    )
    return chart


def by_systems(report: Report) -> dict[str, list[Comparison]]:
    found: dict[str, list[Comparison]] = {}
    for comparison in report.by_systems:
        found.setdefault(" vs ".join(comparison.systems), []).append(comparison)
    return found


def figures(report: Report) -> dict[str, Callable[[], alt.TopLevelMixin]]:
    """By name, what makes each figure that this report has."""
    pairs, ranked = by_systems(report).values(), ranked_aspects(report)
    found: dict[str, Callable[[], alt.TopLevelMixin]] = {}
    if 0 < len(pairs) <= _MOST_PANELS:
        found["shares"] = lambda: alt.vconcat(*map(shares_chart, pairs)).resolve_scale(
            color="independent"
        )
        found["margins"] = lambda: alt.vconcat(*map(margins_chart, pairs)).resolve_scale(x="shared")
    if ranked:
        found["strengths"] = lambda: alt.vconcat(*(strengths_chart(report, a) for a in ranked))
    if weights := report.regression:
        found["weights"] = lambda: weights_chart(weights)
    return found
