"""A checkpoint on screen: what it is, and how it fared."""

from collections.abc import Mapping

import streamlit as st

from mmcore.models.card import Estimate
from mmcore.phrases import with_range
from mmcore.store.case import Case
from mmcore.views.shell import plain
from mmcore.workbench import checkpoints
from mmcore.workbench.checkpoints import Choice

_METRICS = {
    "recall": "Leads found",
    "precision": "Flags that are right",
    "average_precision": "Ranking quality",
}


def checkpoint_card(case: Case, choice: Choice, *, in_use: bool) -> None:
    card = choice.card
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{plain(card.name)}**", width="stretch")
            if in_use:
                st.badge("In use", icon=":material/check:", color="green")
            else:
                st.button(
                    "Use this one",
                    key=f"use_{choice.folder}",
                    on_click=checkpoints.activate,
                    args=(case, choice),
                )
        st.markdown(plain(card.caveat))
        if card.comparison:
            metrics_table(card.comparison)
            st.caption(
                f"On {card.compared_on:,} labelled records that each was not trained on; "
                "95% ranges in brackets. Where they overlap widely, there are too few labels to "
                "tell the models apart."
            )
        elif card.metrics:
            metrics_table({card.name: card.metrics})
            st.caption("On held-out records like those it was trained on; 95% ranges in brackets.")
        if choice.is_starter:
            with st.expander("Where it was and was not tested"):
                st.markdown(choice.model_card)


def metrics_table(rows: Mapping[str, Mapping[str, Estimate]]) -> None:
    columns = {
        title: [with_range(**dict(metrics[name])) for metrics in rows.values()]
        for name, title in _METRICS.items()
    }
    st.table({"Model": list(map(plain, rows)), **columns}, border="horizontal", hide_index=True)
