"""Lists of records that lead to Inspect."""

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from mmcore.phrases import counted
from mmcore.records import KINDS, Label, Record
from mmcore.store import records, scores
from mmcore.store.case import Case
from mmcore.views.shell import choose_kind, plain
from mmcore.views.tables import ROWS_A_PAGE, page_start, picked_row
from mmcore.workbench import checkpoints, score_job

_PREVIEW = 240


def open_record(key: str) -> None:
    st.switch_page("pages/inspect.py", query_params={"record": key})


def label_name(label: Label | None) -> str:
    return {None: "", Label.YES: "yes", Label.NO: "no"}.get(label, str(label))


def preview(record: Record) -> str:
    texts = [record.texts[slot.name] for slot in record.kind.text_slots if slot.name in record.texts]
    pictured = (f"(in a picture) {p.text}" for photos in record.photos.values() for p in photos if p.text)
    return " ".join(" · ".join(texts or pictured)[:_PREVIEW].split()) or "(photos only)"


@st.fragment
def record_table(
    shown: Sequence[Record], key: str, columns: Mapping[str, Sequence[Any]] | None = None
) -> None:
    """A row for each record, after any `columns` of the caller's. A click on a row opens it in Inspect."""
    table = {
        **(columns or {}),
        "Text": [preview(record) for record in shown],
        "Photos": [sum(map(len, record.photos.values())) for record in shown],
        "Label": [label_name(record.label) for record in shown],
        "Account": [record.account for record in shown],
        "Id": [record.id for record in shown],
    }
    filled = {
        name: cells for name, cells in table.items() if any(cells) or name in ("Text", "Review priority")
    }
    if picked := picked_row(filled, [record.key for record in shown], key):
        open_record(picked)


def growth(case: Case) -> list[int]:
    """Changes each time a ranking has doubled: often enough to follow, and seldom under the user's hand."""
    hashes = [checkpoints.active(case, kind).hash for kind in KINDS.values()]
    counts = [(scores.count(case, each), scores.count_provisional(case, each)) for each in hashes]
    return [number.bit_length() for full, early in counts for number in (full, full + early)]


def _flag(row: scores.StoredScore, threshold: float) -> str:
    if row.is_provisional:
        return "provisional"
    return "no score" if row.score is None else "flagged" * (row.score >= threshold)


def ranked_table(case: Case) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        kind = choose_kind(case)
        choice = checkpoints.active(case, kind)
        total, flagged = scores.count(case, choice.hash), scores.count(case, choice.hash, choice.threshold)
        early = scores.count_provisional(case, choice.hash)
        if not total + early:
            st.markdown("The ranking appears here once the records are scored.")
            return
        so_far = f"**{flagged:,} of {counted(total, kind.name)}** flagged for review. " * bool(total)
        st.markdown(f"{so_far}Click a row to see why.")
        if score_job.waiting(case, kind):
            st.button("Refresh", icon=":material/refresh:", type="tertiary")
    if early:
        st.caption(
            f"Ranked provisionally, by their words alone: {early:,}. Full scores follow from the top down, "
            "and only those can flag a record."
        )
    place = st.empty()
    start = page_start(total + early, f"page_{kind.name}")
    rows = scores.ranked(case, choice.hash, ROWS_A_PAGE, start, provisional_too=True)
    with place.container():
        record_table(
            records.with_keys(case, [row.key for row in rows]),
            "ranking",
            {
                "Review priority": [row.score for row in rows],
                "Flag": [_flag(row, choice.threshold) for row in rows],
            },
        )
        st.caption(plain(choice.credit))
