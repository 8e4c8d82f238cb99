"""For Inspect: the records most like this one, and where it lies on the map."""

import streamlit as st

from mmcore.records import Record
from mmcore.store import records
from mmcore.store.case import Case
from mmcore.views import map_chart
from mmcore.views.charts import clicked
from mmcore.views.ranking import open_record, record_table
from mmcore.workbench import maps

_NEIGHBOURS = 8
_BACKGROUND_DOTS = 1500


def neighbours_panel(case: Case, record: Record) -> None:
    """Starts no work: without a map it is one line that leads to the Map page."""
    around = maps.neighbourhood(case, record, _NEIGHBOURS)
    if around is None or around.likeness.empty:
        st.caption("Records like this one are listed here once the Map page has drawn a map with it.")
        return
    st.markdown("**Most alike in this case**")
    keys, placed = around.likeness.index.tolist(), around.drawn.placed
    record_table(
        records.with_keys(case, keys), "neighbours", {"Alike": [f"{each:.0%}" for each in around.likeness]}
    )
    figure = map_chart.whereabouts(placed.head(_BACKGROUND_DOTS), placed.loc[keys], around.place)
    for key in clicked(figure, f"whereabouts_{record.key}"):
        open_record(key)
