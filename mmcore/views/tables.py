"""Tables whose rows can be clicked, and lists that come in pages."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

ROWS_A_PAGE = 200
_PRIORITY = st.column_config.ProgressColumn(format="%.2f", min_value=0, max_value=1, width=130)
_LONG_TEXT = st.column_config.TextColumn(width="large")
_COLUMNS = {
    "Review priority": _PRIORITY,
    "Highest priority": _PRIORITY,
    "Text": _LONG_TEXT,
    "Example": _LONG_TEXT,
}


def picked_row(
    table: Any, names: Sequence[Any], key: str, on_pick: Callable[[Any], object] | None = None, **options: Any
) -> Any:
    """Draws a table whose rows have these names, and gives the name of the one that was clicked, or None."""
    # A table remembers the position of a click; a new key for new rows keeps it off another row.
    widget = f"{key}_{hash(tuple(names))}"

    def pick() -> None:
        for row, _ in st.session_state[widget].selection.cells:
            if on_pick:
                on_pick(names[row])

    event = st.dataframe(
        table,
        hide_index=True,
        on_select=pick,
        selection_mode="single-cell",
        placeholder="",
        key=widget,
        column_config=_COLUMNS | options.pop("column_config", {}),
        **options,
    )
    return next((names[row] for row, _ in event.selection.cells), None)


def page_start(rows: int, key: str, rows_a_page: int = ROWS_A_PAGE) -> int:
    """Where the chosen page begins. A single page needs no choice."""
    pages = -(-rows // rows_a_page)
    page = st.number_input(f"Page, of {pages:,}", 1, pages, key=key, width=160) if pages > 1 else 1
    return (page - 1) * rows_a_page
