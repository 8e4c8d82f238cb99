"""The map as a figure. Shapes go with the colours, so that colour never carries the meaning alone."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mmcore.views.charts import framed, safe
from mmcore.views.palette import AMBER, BLUE, COLOURS, GREY, RED, SKY, SYMBOLS
from mmcore.workbench.overview import NO_LABEL

BY_SCORE, BY_LABEL, BY_ERROR, BY_COMMUNITY, BY_CLUSTER = COLOURINGS = (
    "Priority",
    "Label",
    "Error",
    "Community",
    "Cluster",
)
_SCALE = ((0, SKY), (0.5, "#f0c05a"), (1, "#c23b00"))
_OTHER = "Other or none"
_FIXED = {
    BY_SCORE: {"No score": (GREY, "x"), "Not flagged": ("", "circle"), "Flagged": ("", "diamond")},
    BY_LABEL: {
        NO_LABEL: (GREY, "circle-open"),
        "No": (BLUE, "circle"),
        "Unsure": (AMBER, "square"),
        "Yes": (RED, "diamond"),
    },
    BY_ERROR: {
        "No yes or no label": (GREY, "circle-open"),
        "Agrees with the label": (SKY, "circle"),
        "Flagged, but labelled no": (AMBER, "square"),
        "Labelled yes, but not flagged": ("#c23b00", "diamond"),
    },
}
_CLUSTERS_NAMED = 20
Styles = Mapping[str, tuple[str, str]]
"""Each group's colour and shape, in drawing order. No colour means that of the score."""


def grouped(points: pd.DataFrame, colouring: str) -> tuple[pd.Series, Styles]:
    """Each point's group. `points` have their standing, and the title of their `community` and `cluster`."""
    if colouring in (BY_COMMUNITY, BY_CLUSTER):
        titles = points[colouring.lower()]
        largest = titles.value_counts().index[: len(COLOURS)]
        styles = {_OTHER: (GREY, "circle-open")} | dict(
            zip(largest, zip(COLOURS, SYMBOLS, strict=True), strict=False)
        )
        return titles.where(titles.isin(largest), _OTHER), styles
    names, verdict, flagged = np.array(list(_FIXED[colouring])), points["verdict"], points["flagged"]
    if colouring == BY_LABEL:
        return verdict, _FIXED[colouring]
    if colouring == BY_SCORE:
        number = np.select([flagged, points["score"].notna()], [2, 1], 0)
    else:
        is_yes, is_no = verdict == "Yes", verdict == "No"
        number = np.select([is_yes & ~flagged, is_no & flagged, is_yes | is_no], [3, 2, 1], 0)
    return pd.Series(names[number], points.index), _FIXED[colouring]


def figure(dots: pd.DataFrame, styles: Styles, names: pd.DataFrame) -> go.Figure:
    """`dots` have `x`, `y`, `group`, `score`, `hover`, `records` and `dot`, which is their custom data."""
    chart, size = go.Figure(), float(np.clip(300 / len(dots) ** 0.6, 4, 10))
    trace = go.Scattergl if len(dots) > 1000 else go.Scatter
    for group, (colour, symbol) in styles.items():
        if len(own := dots[dots["group"] == group]):
            by_score = {"color": own["score"].to_numpy(np.float32), "coloraxis": "coloraxis"}
            name = f"{safe(group)} ({own['records'].sum():,})"
            if not colour:  # its own marker in the legend would be black, also on a dark page
                stand_in = {"symbol": symbol, "color": GREY}
                chart.add_scatter(
                    x=[None], y=[None], mode="markers", marker=stand_in, name=name, legendgroup=group
                )
            chart.add_trace(
                trace(
                    x=own["x"].to_numpy(np.float32),
                    y=own["y"].to_numpy(np.float32),
                    name=name,
                    legendgroup=group,
                    showlegend=bool(colour),
                    mode="markers",
                    customdata=own["dot"].to_numpy(object),
                    hovertext=own["hover"].to_numpy(object),
                    hoverinfo="text",
                    marker={"size": size, "symbol": symbol, "opacity": 0.85}
                    | ({"color": colour} if colour else by_score),
                )
            )
    for post in names.head(_CLUSTERS_NAMED).itertuples():
        chart.add_annotation(
            x=post.x,
            y=post.y,
            text=safe(post.words),
            showarrow=False,
            yshift=22,
            font_size=12,
            font_color="#1c2830",
            bgcolor="rgba(252,252,250,0.75)",
        )
    bar = {"title": {"text": "Review priority", "side": "right"}, "thickness": 12, "len": 0.6}
    chart.update_layout(coloraxis={"colorscale": _SCALE, "cmin": 0, "cmax": 1, "colorbar": bar})
    legend = {"orientation": "h", "y": 1.0, "yanchor": "bottom", "itemsizing": "constant"}
    return _framed(chart, 540).update_layout(dragmode="lasso", legend=legend, showlegend=True)


def whereabouts(others: pd.DataFrame, near: pd.DataFrame, place: Sequence[float]) -> go.Figure:
    """A small map with one record and its neighbours, whose custom data is their key."""
    chart = go.Figure()
    marker = {"color": GREY, "size": 4, "opacity": 0.5}
    chart.add_scatter(x=others["x"], y=others["y"], marker=marker, hoverinfo="skip", showlegend=False)
    marker = {"color": BLUE, "size": 9}
    chart.add_scatter(
        x=near["x"], y=near["y"], marker=marker, name="Most alike", customdata=near.index.tolist()
    )
    marker = {"color": RED, "size": 16, "symbol": "star"}
    chart.add_scatter(x=place[:1], y=place[1:], marker=marker, name="This record")
    chart.update_traces(mode="markers").update_traces(hoverinfo="name", selector=lambda trace: trace.name)
    return _framed(chart, 260).update_layout(legend={"orientation": "h", "y": 0})


def _framed(chart: go.Figure, height: int) -> go.Figure:
    chart.update_xaxes(visible=False).update_yaxes(visible=False)
    return framed(chart, height, top=28)
