"""What a tab need not work out again on every click. It goes when the tab closes or opens another case."""

from collections.abc import Callable
from typing import TypeVar

import pandas as pd
import streamlit as st

from mmcore.store.case import Case
from mmcore.workbench import standing
from mmcore.workbench.checkpoints import Choice

Value = TypeVar("Value")


def remembered(name: str, version: object, work_out: Callable[[], Value]) -> Value:
    """Callers share the value, and so must not change it."""
    kept = st.session_state.setdefault("remembered", {})
    if name not in kept or kept[name][0] != version:
        kept[name] = version, work_out()
    return kept[name][1]


def standings(case: Case, choice: Choice) -> pd.DataFrame:
    name, version = f"standings of {choice.kind.name}s", standing.version(case, choice)
    return remembered(name, version, lambda: standing.of(case, choice))
