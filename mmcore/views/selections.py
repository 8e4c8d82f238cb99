"""The records behind a wedge, a row or a lasso, and their accounts."""

from typing import Any

import pandas as pd
import streamlit as st

from mmcore.analysis.hashtags.posts import account_voice
from mmcore.phrases import counted
from mmcore.store import records
from mmcore.store.case import Case
from mmcore.views.ranking import record_table
from mmcore.views.shell import plain
from mmcore.workbench.checkpoints import Choice

_PAGE = 200


def picked_row(table: pd.DataFrame, key: str, **options: Any) -> Any:
    """Draws a table, and gives the index value of the row that was clicked, or None."""
    event = st.dataframe(
        table,
        hide_index=True,
        on_select="rerun",
        selection_mode="single-cell",
        placeholder="",
        # A table remembers the position of a click; a new key for new rows keeps it off another row.
        key=f"{key}_{hash(tuple(table.index))}",
        **options,
    )
    return table.index[event.selection.cells[0][0]] if event.selection.cells else None


def show_selection(
    case: Case, choice: Choice, chosen: pd.DataFrame, title: str, key: str, noun: str = "post"
) -> None:
    """`chosen` has a row for each record key, with `account`, `score` and `flagged`."""
    chosen = chosen.sort_values("score", ascending=False, kind="stable")
    named = chosen[chosen["account"] != ""]
    voices = named["account"].map(account_voice)
    accounts = named.groupby(voices, sort=False).agg(
        account=("account", "first"),
        records=("account", "size"),
        flagged=("flagged", "sum"),
        score=("score", "max"),
    )
    nameless = (
        f", and {len(chosen) - len(named):,} with no account given" if 0 < len(named) < len(chosen) else ""
    )
    by = f" by {counted(len(accounts), 'account')}" if len(named) else ""
    st.markdown(f"**{plain(title)}**: {counted(len(named) or len(chosen), noun)}{by}{nameless}")
    of_records, of_accounts = st.tabs([f"{noun.title()}s ({len(chosen):,})", f"Accounts ({len(accounts):,})"])
    with of_records:
        _records(case, chosen, f"{key}_records")
    with of_accounts:
        titles = {"account": "Account", "records": f"{noun.title()}s", "flagged": "Flagged"}
        highest = st.column_config.ProgressColumn(
            "Highest review priority", format="%.2f", min_value=0, max_value=1
        )
        if (
            voice := picked_row(accounts, f"{key}_accounts", column_config=titles | {"score": highest})
        ) is not None:
            _records(case, named[voices == voice], f"{key}_of_account")
    st.caption(f"Click a {noun} to inspect it. {plain(choice.card.credit)}")


def _records(case: Case, chosen: pd.DataFrame, key: str) -> None:
    place, pages = st.container(), -(-len(chosen) // _PAGE)
    page = (
        st.number_input(f"Page, of {pages:,}", 1, pages, key=f"{key}_{pages}", width=160) if pages > 1 else 1
    )
    shown = chosen.iloc[(page - 1) * _PAGE : page * _PAGE]
    with place:
        priorities = [None if pd.isna(score) else score for score in shown["score"]]
        record_table(records.with_keys(case, shown.index.tolist()), key, {"Review priority": priorities})
