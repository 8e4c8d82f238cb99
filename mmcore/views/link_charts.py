"""A group's graph and timeline. A point that stands for a record has the record's key as custom data."""

from collections.abc import Mapping, Sequence
from typing import Any

import networkx as nx
import plotly.graph_objects as go

from mmcore.linking.reasons import PHOTO, WORDING, Group, Reason
from mmcore.records import Record
from mmcore.views.charts import framed, safe
from mmcore.views.palette import BLUE, GREEN, GREY, RED
from mmcore.views.shared_text import reason_title, reason_value
from mmcore.workbench.group_overview import Priority

GRAPH_RECORDS = 40
_LABELLED_NODES = 24
_PLACES = 12
_STYLES = {True: ("Flagged record", "diamond", RED), False: ("Other record", "circle", BLUE)}


def graph(group: Group, shown: Sequence[Record], known: Mapping[str, Priority]) -> go.Figure:
    """Records hang on what they share, so every line has its reason."""
    drawn = {record.key: record for record in shown[:GRAPH_RECORDS]}
    among = frozenset(drawn).intersection
    shared = ((reason, among(reason.keys)) for reason in group.reasons)
    members = {reason: sorted(keys) for reason, keys in shared if len(keys) > 1}
    reasons = list(members)
    network = nx.Graph((reason, key) for reason in reasons for key in members[reason])
    network.add_nodes_from(drawn)
    at = nx.kamada_kawai_layout(network) if nx.is_connected(network) else nx.spring_layout(network, seed=0)
    ends = [point for one, other in network.edges for point in (at[one], at[other], (None, None))]
    mode = "markers+text" if len(network) <= _LABELLED_NODES else "markers"
    figure = go.Figure()
    figure.add_scatter(**_xy(ends), mode="lines", line={"color": GREY, "width": 1}, hoverinfo="skip")
    figure.data[0].showlegend = False
    figure.add_scatter(
        **_xy([at[reason] for reason in reasons]),
        name="What they share",
        mode=mode,
        text=[f"<b>{_label(_short_name(reason))}</b>" for reason in reasons],
        hovertext=[f"{reason_title(reason)}: {_label(reason_value(reason), 70)}" for reason in reasons],
        hoverinfo="text",
        marker={"symbol": "square-open", "size": 15, "color": GREEN, "line": {"width": 3}},
        textposition="top center",
        cliponaxis=False,
    )
    _add_records(figure, [(record, at[key][0], at[key][1]) for key, record in drawn.items()], known, mode)
    figure.update_xaxes(visible=False, fixedrange=True, range=(-1.3, 1.3))
    figure.update_yaxes(visible=False, fixedrange=True, range=(-1.2, 1.2))
    return _framed(figure, 400)


def timeline(dated: Sequence[Record], known: Mapping[str, Priority]) -> go.Figure:
    """A row for each place, in the order in which the group appeared there."""
    dated = sorted(dated, key=lambda record: record.posted_at)
    places = list(dict.fromkeys(record.location for record in dated))[:_PLACES]
    rows = [places.index(record.location) if record.location in places else _PLACES for record in dated]
    names = [*(_label(place) or "No place" for place in places), "Other places"][: max(rows) + 1]
    figure = go.Figure()
    _add_records(
        figure, [(r, r.posted_at, row) for r, row in zip(dated, rows, strict=True)], known, "markers"
    )
    figure.update_xaxes(type="date", fixedrange=True)
    if len(days := {record.posted_at[:10] for record in dated}) == 1:  # Plotly would mark the milliseconds
        figure.update_xaxes(tickvals=list(days), tickformat="%e %b %Y")
    rows_down = len(names) - 0.5, -0.5
    figure.update_yaxes(tickvals=list(range(len(names))), ticktext=names, range=rows_down, fixedrange=True)
    return _framed(figure.update_yaxes(zeroline=False), 380)


def _add_records(
    figure: go.Figure, points: Sequence[tuple[Record, Any, Any]], known: Mapping[str, Priority], mode: str
) -> None:
    for flagged, (name, symbol, colour) in _STYLES.items():
        chosen = [
            point for point in points if (point[0].key in known and known[point[0].key].flagged) == flagged
        ]
        figure.add_scatter(
            **_xy([point[1:] for point in chosen]),
            name=name,
            mode=mode,
            customdata=[record.key for record, *_ in chosen],
            text=[_label(record.id) for record, *_ in chosen],
            hovertext=[
                "<br>".join(filter(None, map(_label, (r.id, r.account, r.posted_at)))) for r, *_ in chosen
            ],
            hoverinfo="text",
            marker={"symbol": symbol, "size": 12, "color": colour},
            textposition="bottom center",
            cliponaxis=False,
        )


def _short_name(reason: Reason) -> str:
    return reason.kind if reason.kind in (PHOTO, WORDING) else reason.value


def _label(text: str, width: int = 28) -> str:
    return safe(" ".join(text.split()), width)


def _xy(points: Sequence[Sequence[Any]]) -> dict[str, list[Any]]:
    return {"x": [point[0] for point in points], "y": [point[1] for point in points]}


def _framed(figure: go.Figure, height: int) -> go.Figure:
    return framed(figure, height, legend={"orientation": "h", "y": 1, "yanchor": "bottom"}, showlegend=True)
