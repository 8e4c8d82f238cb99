"""What all figures share: their frame, safe labels, and clicks."""

import html
from collections.abc import Callable
from typing import Any

import plotly.graph_objects as go
import streamlit as st

_LONGEST_LABEL = 34
_NO_TOOLS = {"displayModeBar": False}


def safe(text: str, longest: int = _LONGEST_LABEL) -> str:
    """Plotly reads some HTML in its labels."""
    return html.escape(text if len(text) <= longest else f"{text[: longest - 1]}…", quote=False)


def framed(figure: go.Figure, height: int, top: int = 8, **layout: Any) -> go.Figure:
    return figure.update_layout(height=height, margin={"l": 0, "r": 0, "t": top, "b": 0}, **layout)


def draw(figure: go.Figure, key: str) -> None:
    st.plotly_chart(figure, key=key, config=_NO_TOOLS)


def clicked(
    figure: go.Figure,
    key: str,
    field: str = "customdata",
    on_click: Callable[[Any], object] | None = None,
    config: dict[str, Any] = _NO_TOOLS,
) -> list[Any]:
    """Draws the figure, and gives this field of each point that is selected in it."""

    def chosen(event: Any) -> list[Any]:
        return [point[field] for point in event["selection"]["points"] if field in point]

    def tell() -> None:
        for value in chosen(st.session_state[key]):
            if on_click:
                on_click(value)

    return chosen(st.plotly_chart(figure, key=key, on_select=tell, selection_mode="points", config=config))
