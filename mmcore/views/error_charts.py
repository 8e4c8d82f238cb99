"""The Errors page's two curves."""

import pandas as pd
import plotly.graph_objects as go

from mmcore.views.charts import framed
from mmcore.views.palette import BLUE, GREY, RED


def precision_recall(curve: pd.DataFrame, threshold: float) -> go.Figure:
    """A point's custom data is its threshold."""
    figure = go.Figure()
    figure.add_scatter(
        x=curve["recall"].tolist(),
        y=curve["precision"].tolist(),
        customdata=[[each] for each in curve["threshold"]],
        mode="lines+markers",
        line={"color": BLUE},
        marker={"size": 5},
        unselected={"marker": {"opacity": 1}},
        hovertemplate="From %{customdata[0]:.2f}: %{x:.0%} of leads found, "
        "%{y:.0%} of flags right<extra></extra>",
    )
    for now in curve[curve["threshold"] >= threshold].tail(1).itertuples():
        aside = {"ax": -70 if now.recall > 0.5 else 70, "ay": 40 if now.precision > 0.3 else -40}
        figure.add_annotation(x=now.recall, y=now.precision, text="your threshold", arrowcolor=RED, **aside)
    return _framed(figure, "Leads found (recall)", "Flags that are right (precision)", ".0%")


def calibration(bins: pd.DataFrame) -> go.Figure:
    """A point's custom data is its row's name and its number of records."""
    figure = go.Figure()
    figure.add_shape(type="line", x0=0, y0=0, x1=1, y1=1, line={"color": GREY, "dash": "dot"})
    figure.add_scatter(
        x=bins["score"].tolist(),
        y=bins["share"].tolist(),
        customdata=list(zip(bins.index.tolist(), bins["records"].tolist(), strict=True)),
        error_y={
            "array": (bins["high"] - bins["share"]).tolist(),
            "arrayminus": (bins["share"] - bins["low"]).tolist(),
            "color": GREY,
            "thickness": 1,
        },
        mode="markers",
        marker={"color": BLUE, "size": 12},
        hovertemplate="Around %{x:.2f}: %{y:.0%} of %{customdata[1]:,} are labelled yes<extra></extra>",
    )
    return _framed(figure, "Review priority", "Labelled yes", ".1f")


def _framed(figure: go.Figure, x_title: str, y_title: str, x_format: str) -> go.Figure:
    axis = {"range": (-0.04, 1.04), "dtick": 0.2, "fixedrange": True, "zeroline": False}
    return framed(
        figure,
        320,
        xaxis={"title": x_title, "tickformat": x_format, **axis},
        yaxis={"title": y_title, "tickformat": ".0%", **axis},
        showlegend=False,
    )
