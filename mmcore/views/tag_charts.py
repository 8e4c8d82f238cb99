"""The Communities page's figures."""

import textwrap
from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go

from mmcore.analysis.hashtags.sunbursts import Wedge
from mmcore.phrases import counted
from mmcore.views.charts import framed, safe
from mmcore.views.palette import COLOURS, GREY, SYMBOLS

_LARGEST_NODE = 24
_LINE_LENGTH = 13


def _wrapped(label: str) -> str:
    return "<br>".join(map(safe, textwrap.wrap(label, _LINE_LENGTH, break_long_words=False)[:4]))


def sunburst(wedges: Sequence[Wedge]) -> go.Figure:
    parents = {wedge.parent for wedge in wedges}
    trace = go.Sunburst(
        leaf={"opacity": 1},
        ids=[wedge.id for wedge in wedges],
        parents=[wedge.parent for wedge in wedges],
        labels=[_wrapped(wedge.label) for wedge in wedges],
        # Sizes are added up from the leaves by Plotly, so no rounding can make a parent too small.
        values=[wedge.own_size for wedge in wedges],
        branchvalues="remainder",
        text=[f"{len(wedge.posts):,}" for wedge in wedges],
        texttemplate=[
            f"%{{label}}{'<br>' if wedge.id in parents else ' '}<i>%{{text}}</i>" for wedge in wedges
        ],
        hovertext=[
            f"{safe(w.label, 120)}<br>{counted(len(w.posts), 'post')}, {counted(w.accounts, 'account')}"
            for w in wedges
        ],
        hoverinfo="text",
        insidetextorientation="auto",
        sort=False,
    )
    return framed(go.Figure(trace), 560, sunburstcolorway=COLOURS, extendsunburstcolors=True)


def network(tags: pd.DataFrame, ties: Sequence[tuple[str, str]], titles: Sequence[str]) -> go.Figure:
    """A point's custom data is its tag."""
    figure = go.Figure()
    places = (tags[axis].to_dict() for axis in "xy")
    x, y = ([end for one, other in ties for end in (at[one], at[other], None)] for at in places)
    figure.add_scatter(
        x=x,
        y=y,
        mode="lines",
        line={"color": GREY, "width": 0.7},
        opacity=0.6,
        hoverinfo="skip",
        showlegend=False,
    )
    sizes = (_LARGEST_NODE * (tags["accounts"] / tags["accounts"].max()) ** 0.5).clip(lower=8)
    for number, members in tags.groupby("community"):
        style = number % len(COLOURS), (number + number // len(COLOURS)) % len(SYMBOLS)
        figure.add_scatter(
            x=members["x"].tolist(),
            y=members["y"].tolist(),
            name=safe(titles[number]),
            mode="markers+text",
            text=[safe(tag, 20) for tag in members.index],
            textposition="top center",
            textfont_size=12,
            customdata=members.index.tolist(),
            hovertext=[
                f"#{safe(tag)}<br>{counted(posts, 'post')}" for tag, posts in members["posts"].items()
            ],
            hoverinfo="text",
            marker={
                "size": sizes[members.index].tolist(),
                "color": COLOURS[style[0]],
                "symbol": SYMBOLS[style[1]],
            },
            unselected={"marker": {"opacity": 0.6}, "textfont": {"color": "#77828c"}},
        )
    figure.update_xaxes(visible=False).update_yaxes(visible=False)
    return framed(figure, 680, legend={"orientation": "h", "y": 0, "itemsizing": "constant"})
