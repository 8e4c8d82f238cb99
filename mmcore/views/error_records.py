"""The records behind a figure: each explained, beside its like, and open to a new verdict."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st

from mmcore.records import Record
from mmcore.store import records
from mmcore.store.case import Case
from mmcore.views import record_card
from mmcore.views.ranking import label_name, preview, record_table
from mmcore.views.tables import picked_row
from mmcore.views.verdicts import verdict_panel
from mmcore.workbench.mistakes import Study, Trial

_LISTED = 200
_SIMILAR = 5
_ROWS_IN_VIEW, _LIST_PIXELS = 6, 250


@dataclass(frozen=True)
class Scene:
    """What every part of the page looks at. `threshold` is the slider's, which may not be saved."""

    case: Case
    study: Study
    trial: Trial
    threshold: float


def pick_row(table: Mapping[str, Sequence[Any]], names: Sequence[Any], key: str, **options: Any) -> Any:
    """The name of the row last clicked, or None. The choice is kept by name, so it outlives a new order."""
    picked = f"{key}_picked"
    picked_row(table, names, key, lambda name: st.session_state.update({picked: name}), **options)
    return st.session_state.get(picked)


def browse(scene: Scene, keys: Sequence[str], key: str, reasons: Sequence[str] = ()) -> None:
    """The open record stays open after a new verdict takes it off the list, so that it can be undone."""
    key = f"{key}_{scene.trial.choice.hash}_{scene.threshold}"
    listed, picked = list(keys[:_LISTED]), f"{key}_picked"
    if listed:
        st.session_state.setdefault(picked, listed[0])
        shown = records.with_keys(scene.case, listed)
        table = {
            "Review priority": scene.trial.tested["score"].reindex(listed).tolist(),
            "Label": [label_name(record.label) for record in shown],
            **({"Why it is doubted": list(reasons[:_LISTED])} if reasons else {}),
            "Text": [preview(record) for record in shown],
            "Id": [record.id for record in shown],
        }
        height = _LIST_PIXELS if len(listed) > _ROWS_IN_VIEW else "auto"
        pick_row(table, listed, key, height=height)
    else:
        st.caption("There are no such records.")
    for record in records.with_keys(scene.case, [st.session_state.get(picked, "")]):
        at = listed.index(record.key) + 1 if record.key in listed else 0
        with st.container(horizontal=True, vertical_alignment="center"):
            cut = f" (the first {_LISTED} are listed)" * (len(keys) > _LISTED)
            place = f"Record {at:,} of {len(keys):,}{cut}." if at else "This record has left the list."
            st.markdown(f"**{place}** Click a row to open another.", width="stretch")
            if at < len(listed):
                st.button(
                    "Next record",
                    f"{key}_next",
                    on_click=st.session_state.update,
                    args=({picked: listed[at]},),
                )
            st.page_link(
                "pages/inspect.py",
                label="Inspect",
                icon=":material/search:",
                query_params={"record": record.key},
            )
        _one_record(scene, record)


def _one_record(scene: Scene, record: Record) -> None:
    case, choice = scene.case, scene.trial.choice
    left, right = st.columns([3, 2], gap="medium")
    with left:
        record_card.priority(case, choice, record, scene.threshold)
        record_card.record_card(case, record, record_card.explanation_if_ready(choice, record))
    with right:
        verdict_panel(case, record)
    st.markdown("**Similar labelled records**")
    if similar := scene.study.similar(record.key, _SIMILAR):
        likeness = {"Shared wording": [f"{value:.0%}" for value in similar.values()]}
        record_table(records.with_keys(case, list(similar)), "similar", likeness)
    else:
        st.caption("None shares much of its wording or a photo.")
