"""The records behind a wedge, a row or a lasso, and their accounts."""

import numpy as np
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

_ACCOUNTS_A_PAGE = 2000


def show_selection(
    case: Case, choice: Choice, chosen: pd.DataFrame, title: str, key: str, noun: str = "post"
) -> None:
    """`chosen` has a row for each record key, with `account`, `score` and `flagged`."""
    chosen = chosen.sort_values("score", ascending=False, kind="stable")
    named = chosen[chosen["account"] != ""]
    places, names = pd.factorize(named["account"])
    voice_of_name, distinct = pd.factorize(np.array(list(map(account_voice, names.tolist())), dtype=object))
    voices = voice_of_name[places]
    nameless = (
        f", and {len(chosen) - len(named):,} with no account given" if 0 < len(named) < len(chosen) else ""
    )
    by = f" by {counted(len(distinct), 'account')}" if len(named) else ""
    st.markdown(f"**{plain(title)}**: {counted(len(named) or len(chosen), noun)}{by}{nameless}")
    of_records, of_accounts = st.tabs([f"{noun.title()}s ({len(chosen):,})", f"Accounts ({len(distinct):,})"])
    with of_records:
        _records(case, chosen, f"{key}_records")
    with of_accounts:
        _accounts(case, named.assign(voice=voices), distinct, f"{key}_accounts", noun)
    st.caption(f"Click a {noun} to inspect it. {plain(choice.credit)}")


def _accounts(case: Case, named: pd.DataFrame, voices: np.ndarray, key: str, noun: str) -> None:
    """`named` is in order of priority, and its `voice` counts through `voices` in that order."""
    place, start = st.container(), page_start(len(voices), f"{key}_{len(voices)}", _ACCOUNTS_A_PAGE)
    accounts = named[named["voice"].between(start, start + _ACCOUNTS_A_PAGE - 1)].groupby("voice")
    table = {
        "Account": accounts["account"].first(),
        f"{noun.title()}s": accounts.size(),
        "Flagged": accounts["flagged"].sum(),
        "Highest priority": accounts["score"].max(),
    }
    with place:
        voice = picked_row(pd.DataFrame(table), voices[start:][:_ACCOUNTS_A_PAGE].tolist(), key)
    if voice:
        _records(case, named[voices[named["voice"]] == voice], f"{key}_records")


def _records(case: Case, chosen: pd.DataFrame, key: str) -> None:
    place, start = st.container(), page_start(len(chosen), f"{key}_{len(chosen)}")
    shown = chosen.iloc[start : start + ROWS_A_PAGE]
    with place:
        priorities = [None if pd.isna(score) else score for score in shown["score"]]
        record_table(records.with_keys(case, shown.index.tolist()), key, {"Review priority": priorities})
