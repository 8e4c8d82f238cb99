"""The case in numbers and charts. A click on a bar or a place lists the records behind it."""

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from mmcore.phrases import counted
from mmcore.records import KINDS
from mmcore.store import picture_texts, records
from mmcore.store.case import Case
from mmcore.views import case_charts
from mmcore.views.ranking import record_table
from mmcore.workbench import jobs, overview, picture_text

_WORD_RANGES = (0, 1, 10, 30, 100, 200)
_PHOTO_RANGES = (0, 1, 2, 3, 4, 5, 6, 11)
_RECORDS_SHOWN = 200


def counts(case: Case) -> None:
    by_kind = records.counts(case)
    photos, unread = picture_texts.counts(case)
    labelled = sum(sum(records.label_counts(case, KINDS[name]).values()) for name in by_kind)
    figures = {f"{name.title()}s": by_kind.get(name, 0) for name in KINDS} | {
        "Photos": photos,
        "Labelled": labelled,
    }
    with st.container(horizontal=True, vertical_alignment="center", gap="large"):
        for title, count in figures.items():
            st.metric(title, f"{count:,}", width="content")
        if unread and not any(
            job.active and job.task in ("import", "read_pictures") for job in jobs.listed(case)
        ):
            st.button(
                f"Read the text in {counted(unread, 'photo')}",
                icon=":material/document_scanner:",
                help="Offers and contacts are often written into pictures. High priorities are read first.",
                on_click=picture_text.start_job,
                args=(case,),
            )


@st.fragment
def charts(case: Case) -> None:
    """Of the kind that the ranking above shows."""
    present = records.counts(case)
    name = asked if (asked := st.query_params.get("kind", "")) in present else next(iter(present))
    with st.spinner("Counting…"):
        facts = overview.describe(case, KINDS[name])
    st.subheader(f"The {name}s at a glance")
    st.caption("Click a bar or a place to list its records.")

    lacking = overview.missing_slots(facts, KINDS[name])
    words, photos = (
        overview.binned(facts, "words", _WORD_RANGES),
        overview.binned(facts, "photos", _PHOTO_RANGES),
    )
    row, below = st.columns(3, gap="medium"), st.container()
    with row[0]:
        st.markdown("**What is missing**")
        picked = _chart(
            lacking, case_charts.bars(lacking, "Part that is absent"), f"{name}_missing", "Nothing is."
        )
    with row[1]:
        st.markdown("**Text length**")
        picked += _chart(words, case_charts.bars(words, "Words"), f"{name}_words")
    with row[2]:
        st.markdown("**Photos per record**")
        picked += _chart(photos, case_charts.bars(photos, "Photos"), f"{name}_photos")
    with below:
        _records(case, picked, "by_size")

    (dated, period), placed = overview.by_period(facts), overview.by_place(facts)
    left, right = st.columns(2, gap="medium")
    with left:
        st.markdown("**Over time**")
        timeline = case_charts.bars(dated, f"By {period}", are_dates=True)
        picked = _chart(dated, timeline, f"{name}_time", "No record has a date.")
        _left_out(len(facts), len(dated), "no date")
    with right:
        st.markdown("**Places**")
        picked += _chart(
            placed, case_charts.places_map(placed), f"{name}_places", "No record names a known place."
        )
        _left_out(len(facts), len(placed), "no location, or one that is unknown or could be several places")
        st.caption("Place names: GeoNames (CC BY 4.0).")
    _records(case, picked, "by_time_or_place")


def _chart(binned: pd.DataFrame, figure: go.Figure, key: str, when_empty: str = "") -> list[str]:
    """Draws the figure, and gives the keys of the records that are selected in it."""
    if binned.empty:
        st.caption(when_empty)
        return []
    config = {"displaylogo": False, "modeBarButtons": [["zoomIn2d", "zoomOut2d", "resetScale2d"]]}
    config["displayModeBar"] = figure.layout.dragmode == "pan"
    event = st.plotly_chart(figure, key=key, on_select="rerun", selection_mode="points", config=config)
    keys = []
    for point in event["selection"]["points"]:
        if "customdata" in point:
            name, _, verdict = point["customdata"].rpartition(case_charts.SEPARATOR)
            chosen = binned[binned["bin"] == name]
            keys += (chosen[chosen["verdict"] == verdict] if verdict else chosen)["key"].tolist()
    return keys


def _records(case: Case, keys: list[str], table: str) -> None:
    if distinct := list(dict.fromkeys(keys)):
        shown = f", of which the first {_RECORDS_SHOWN} are shown" if len(distinct) > _RECORDS_SHOWN else ""
        st.caption(f"Records selected: {len(distinct):,}{shown}. Click one to inspect it.")
        record_table(records.with_keys(case, distinct[:_RECORDS_SHOWN]), table)


def _left_out(total: int, drawn: int, why: str) -> None:
    if 0 < drawn < total:
        st.caption(f"Not drawn: {total - drawn:,} with {why}.")
