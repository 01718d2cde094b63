"""The papers' figures of stories' measures, for the page and as files."""

import altair as alt
import numpy as np
import pandas as pd

from planwrite.metrics.comparison import HUMAN
from planwrite.metrics.figure import Array
from planwrite.metrics.measures import Scores
from planwrite.text.words import MARKERS

COLOURS = ["#2f8570", "#c9772b", "#4c78a8", "#b0558d", "#7a9a2e", "#d1493f", "#6f5bb5", "#2aa5c0"]
_HUMAN_COLOUR = "#8a877c"
_BAR_ROW_PIXELS = 44


def figures(scores: dict[str, Scores]) -> dict[str, alt.TopLevelMixin]:
    """By name: the first paper's Figure 3, and with discourse relations the second's Figure 7."""
    rows = (
        alt.hconcat(
            curves(scores, f"{kind}_repetition").properties(width=320),
            bars(scores, f"{kind}_repetition").properties(width=240),
            title=f"{kind.capitalize()}-story repetition",
        ).resolve_scale(color="independent")
        for kind in ("inter", "intra")
    )
    found: dict[str, alt.TopLevelMixin] = {
        "repetition": alt.vconcat(*rows).resolve_scale(color="independent")
    }
    return found | ({"relations": chart} if (chart := relations(scores)) else {})


def _by_system(scores: dict[str, Scores]) -> tuple[alt.Color, list[alt.Tooltip]]:
    palette = [_HUMAN_COLOUR if n == HUMAN else COLOURS[i % 8] for i, n in enumerate(scores)]
    colour = alt.Color("system:N", title=None).scale(domain=list(scores), range=palette)
    return colour, [alt.Tooltip("system:N"), alt.Tooltip("rate:Q", format=".2%")]


def curves(scores: dict[str, Scores], measure: str) -> alt.Chart:
    colour, tooltip = _by_system(scores)
    points = [
        {"system": name, "sentence": number, "rate": rate}
        for name, measured in scores.items()
        for number, rate in enumerate(measured.by_sentence[measure], 1)
    ]
    chart: alt.Chart = alt.Chart(pd.DataFrame(points)).mark_line(point=True)
    return chart.encode(
        x=alt.X("sentence:O", title="Sentence").axis(labelAngle=0),
        y=alt.Y("rate:Q", title="Repeated trigrams").axis(format="~%"),
        color=colour.legend(orient="top", columns=2, labelLimit=260),
        tooltip=tooltip,
    )


def bars(scores: dict[str, Scores], measure: str) -> alt.LayerChart:
    """Each name is written above its bar. An axis would drop or shorten those that do not fit."""
    colour, tooltip = _by_system(scores)
    totals = pd.DataFrame(
        [{"system": name, "rate": figures[measure]} for name, figures in scores.items()]
    )
    # Rows go by number, because Vega cannot group by a name such as "constructor".
    rows = alt.Chart(totals.reset_index()).encode(y=alt.Y("index:O", axis=None))
    drawn = rows.mark_bar(size=14, yOffset=8).encode(
        x=alt.X("rate:Q", title="Whole stories", stack=None).axis(format="~%"),
        color=colour.legend(None),
        tooltip=tooltip,
    )
    names = rows.mark_text(align="left", dy=-9, color=_HUMAN_COLOUR, fontSize=13)
    labelled = alt.LayerChart(layer=[drawn, names.encode(x=alt.value(0), text="system:N")])
    return labelled.properties(height=_BAR_ROW_PIXELS * len(scores) + 60)


def relations(scores: dict[str, Scores]) -> alt.Chart | None:
    shares = [
        {"system": name, "relation": marker, "rate": share}
        for name, measured in scores.items()
        for marker in MARKERS
        if (share := measured[f"relation_{marker}"]) is not None
    ]
    if not shares:
        return None
    colour, tooltip = _by_system(scores)
    chart: alt.Chart = alt.Chart(pd.DataFrame(shares)).mark_bar()
    return chart.encode(
        x=alt.X("relation:N", title="Discourse relation", sort=None).axis(labelAngle=0),
        xOffset=alt.XOffset("system:N", sort=None),
        y=alt.Y("rate:Q", title="Pairs of sentences").axis(format="~%"),
        color=colour.legend(orient="top", columns=2, labelLimit=260),
        tooltip=tooltip,
    )


def attention(weights: Array) -> alt.Chart:
    """The second paper's Figure 2, from [story positions, outline positions]."""
    cells = pd.DataFrame(
        [(*place, weight) for place, weight in np.ndenumerate(weights)],
        columns=["story", "outline", "weight"],
    )
    # The outline's first token draws far more than the rest, and would wash them out.
    scale = alt.Scale(scheme="greens", domainMax=cells.weight.quantile(0.98), clamp=True)
    tens = list(range(0, max(weights.shape), 10))
    chart: alt.Chart = alt.Chart(cells, width=640, height=340).mark_rect()
    return chart.encode(
        x=alt.X("story:O", title="Token of the story").axis(values=tens, labelAngle=0),
        y=alt.Y("outline:O", title="Token of the outline").axis(values=tens),
        color=alt.Color("weight:Q", title="Attention", scale=scale).legend(format=".1%"),
        tooltip=["story", "outline", alt.Tooltip("weight:Q", format=".2%")],
    )
