"""The case in numbers and charts. A click on a bar or a place lists the records behind it."""

from typing import NamedTuple

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from mmcore.phrases import counted
from mmcore.records import KINDS, Kind
from mmcore.store import picture_texts, records
from mmcore.store.case import Case
from mmcore.store.memory import remembered
from mmcore.views import case_charts
from mmcore.views.charts import clicked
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
        if unread and not jobs.is_active(case, "import", "read_pictures"):
            st.button(
                f"Read the text in {counted(unread, 'photo')}",
                icon=":material/document_scanner:",
                help="Offers and contacts are often written into pictures. High priorities are read first.",
                on_click=picture_text.start_job,
                args=(case,),
            )


class _Chart(NamedTuple):
    binned: pd.DataFrame
    figure: go.Figure


def figures(case: Case, kind: Kind) -> dict[str, _Chart]:
    def work_out() -> dict[str, _Chart]:
        facts = overview.describe(case, kind)
        lacking, placed = overview.missing_slots(facts, kind), overview.by_place(facts)
        words = overview.binned(facts, "words", _WORD_RANGES)
        photos = overview.binned(facts, "photos", _PHOTO_RANGES)
        dated, period = overview.by_period(facts)
        return {
            "missing": _Chart(lacking, case_charts.bars(lacking, "Part that is absent")),
            "words": _Chart(words, case_charts.bars(words, "Words")),
            "photos": _Chart(photos, case_charts.bars(photos, "Photos")),
            "time": _Chart(dated, case_charts.bars(dated, f"By {period}", are_dates=True)),
            "places": _Chart(placed, case_charts.places_map(placed)),
        }

    return remembered(case, f"charts of {kind.name}s", records.version(case), work_out)


@st.fragment
def charts(case: Case) -> None:
    """Of the kind that the ranking above shows."""
    present = records.counts(case)
    name = asked if (asked := st.query_params.get("kind", "")) in present else next(iter(present))
    with st.spinner("Counting…"):
        found = figures(case, KINDS[name])

    def chart(which: str, title: str, when_empty: str = "") -> list[str]:
        st.markdown(f"**{title}**")
        return _selected_keys(found[which], f"{name}_{which}", when_empty)

    st.subheader(f"The {name}s at a glance")
    st.caption("Click a bar or a place to list its records.")
    row = st.columns(3, gap="medium")
    with row[0]:
        picked = chart("missing", "What is missing", "Nothing is.")
    with row[1]:
        picked += chart("words", "Text length")
    with row[2]:
        picked += chart("photos", "Photos per record")
    with st.container():
        _records(case, picked, "by_size")

    left, right = st.columns(2, gap="medium")
    with left:
        picked = chart("time", "Over time", "No record has a date.")
        _left_out(present[name], len(found["time"].binned), "no date")
    with right:
        picked += chart("places", "Places", "No record names a known place.")
        unplaced = "no location, or one that is unknown or could be several places"
        _left_out(present[name], len(found["places"].binned), unplaced)
        st.caption("Place names: GeoNames (CC BY 4.0).")
    _records(case, picked, "by_time_or_place")


def _selected_keys(chart: _Chart, key: str, when_empty: str) -> list[str]:
    """Draws the figure too."""
    binned, figure = chart
    if binned.empty:
        st.caption(when_empty)
        return []
    config = {"displaylogo": False, "modeBarButtons": [["zoomIn2d", "zoomOut2d", "resetScale2d"]]}
    config["displayModeBar"] = figure.layout.dragmode == "pan"
    keys = []
    for point in clicked(figure, key, config=config):
        name, _, verdict = point.rpartition(case_charts.SEPARATOR)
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
