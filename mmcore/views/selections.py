"""The records behind a wedge, a row or a lasso, and their accounts."""

import pandas as pd
import streamlit as st

from mmcore.analysis.hashtags.posts import account_voice
from mmcore.phrases import counted
from mmcore.store import records
from mmcore.store.case import Case
from mmcore.views.ranking import record_table
from mmcore.views.shell import plain
from mmcore.views.tables import ROWS_A_PAGE, page_start, picked_row
from mmcore.workbench.checkpoints import Choice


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
        table = accounts.rename(columns=titles | {"score": "Highest priority"})
        if voice := picked_row(table, accounts.index, f"{key}_accounts"):
            _records(case, named[voices == voice], f"{key}_of_account")
    st.caption(f"Click a {noun} to inspect it. {plain(choice.card.credit)}")


def _records(case: Case, chosen: pd.DataFrame, key: str) -> None:
    place, start = st.container(), page_start(len(chosen), f"{key}_{len(chosen)}")
    shown = chosen.iloc[start : start + ROWS_A_PAGE]
    with place:
        priorities = [None if pd.isna(score) else score for score in shown["score"]]
        record_table(records.with_keys(case, shown.index.tolist()), key, {"Review priority": priorities})
