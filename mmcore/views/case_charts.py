"""The Case page's figures. Each draws records that `workbench.overview` has put into bins."""

import json
from functools import cache
from textwrap import wrap

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mmcore.settings import ASSETS
from mmcore.views.charts import framed
from mmcore.views.palette import AMBER, BLUE, GREY, RED
from mmcore.workbench.overview import VERDICTS

# Patterns, so that colour never carries the meaning alone.
_STYLES = dict(zip(VERDICTS, ((RED, "/"), (BLUE, ""), (AMBER, "."), (GREY, "")), strict=True))
SEPARATOR = "|"
"""A point's custom data is its bin, this, and its label if it stands for only one."""
_MAP_MARGIN_DEGREES = 4
_FEW = 6
_LARGEST_DOT = 22


def bars(binned: pd.DataFrame, x_title: str, *, are_dates: bool = False) -> go.Figure:
    """Records in each bin, stacked by label."""
    figure = go.Figure()
    table = binned.groupby(["bin", "verdict"], observed=True).size().unstack(fill_value=0)
    if not are_dates:
        table = table.reindex(binned["bin"].cat.categories, fill_value=0)
    for verdict, (colour, pattern) in _STYLES.items():
        if verdict in table:
            counts = table[verdict]
            figure.add_bar(
                name=verdict,
                x=list(counts.index),
                y=counts.tolist(),
                customdata=[f"{each}{SEPARATOR}{verdict}" for each in counts.index],
                marker={"color": colour, "pattern": {"shape": pattern, "fillmode": "overlay"}},
                hovertemplate=f"%{{x}}: %{{y:,}}<extra>{verdict}</extra>",
            )
    tallest = table.sum(axis=1).max()
    figure.update_xaxes(title=x_title, type="date" if are_dates else "category", fixedrange=not are_dates)
    if are_dates and len(table) < _FEW:  # Plotly would mark the hours
        figure.update_xaxes(tickvals=list(table.index), tickformat="%e %b %Y")
    elif not are_dates:
        names = list(table.index)
        figure.update_xaxes(
            tickangle=0, tickvals=names, ticktext=["<br>".join(wrap(name, 8)) for name in names]
        )
    figure.update_yaxes(
        title="Records", fixedrange=True, tickformat=",d", dtick=1 if tallest < _FEW else None
    )
    legend = {"orientation": "h", "y": 1.02, "yanchor": "bottom", "title": "Label", "traceorder": "normal"}
    return framed(figure, 380 if are_dates else 280, barmode="stack", showlegend=True, legend=legend)


def places_map(placed: pd.DataFrame) -> go.Figure:
    """Drawn on plain axes from our own outlines: Plotly's maps would fetch theirs from the internet."""
    dots = placed.groupby(["bin", "longitude", "latitude"]).size().sort_values(ascending=False)
    names, longitudes, latitudes = (dots.index.get_level_values(level).tolist() for level in range(3))
    figure = go.Figure()
    figure.add_scatter(**_outlines(), mode="lines", line={"color": GREY, "width": 0.7}, hoverinfo="skip")
    figure.add_scatter(
        x=longitudes,
        y=latitudes,
        mode="markers",
        customdata=[name + SEPARATOR for name in names],
        text=[f"{name}: {count:,}" for name, count in zip(names, dots, strict=True)],
        hoverinfo="text",
        marker={
            "size": (_LARGEST_DOT * (dots / dots.max()) ** 0.5).clip(lower=6).tolist(),
            "color": BLUE,
            "opacity": 0.65,
            "line": {"color": "white", "width": 1},
        },
    )
    figure.update_xaxes(visible=False, range=_around(longitudes))
    figure.update_yaxes(visible=False, range=_around(latitudes), scaleanchor="x", scaleratio=1.25)
    return framed(figure, 380, showlegend=False, dragmode="pan")


def _around(degrees: list[float]) -> tuple[float, float]:
    low, high = min(degrees, default=0), max(degrees, default=0)
    margin = max(_MAP_MARGIN_DEGREES, (high - low) / 10)
    return low - margin, high + margin


@cache
def _outlines() -> dict[str, np.ndarray]:
    lines = json.loads((ASSETS / "outlines.json").read_bytes())["lines"]
    x, y = np.array([point for line in lines for point in (*line, (None, None))], np.float32).T
    return {"x": x, "y": y}
