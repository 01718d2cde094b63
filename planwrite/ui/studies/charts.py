"""Charts of a report."""

import altair as alt
import pandas as pd

from planwrite.evaluation.report import Comparison

_FIRST, _TIE, _SECOND = "#2f8570", "#b9b5a8", "#c9772b"
_ROW = 34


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


def estimates_chart(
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
