"""What resembles what?"""

import streamlit as st

from mmcore.phrases import counted
from mmcore.views import map_panel
from mmcore.views.map_chart import COLOURINGS
from mmcore.views.shell import choose_kind, current_case, job_panel, stop_if_empty
from mmcore.workbench import checkpoints, maps

case = current_case()
st.title("Map")
stop_if_empty(case, "this map shows which resemble which")

with st.container(horizontal=True, vertical_alignment="bottom"):
    kind = choose_kind(case)
    offered = maps.feature_sets(kind)
    features = st.selectbox("Alike in", offered, format_func=offered.__getitem__, width=280)
    method = st.segmented_control(
        "Layout",
        maps.METHODS,
        default="umap",
        required=True,
        format_func=maps.METHODS.__getitem__,
        help="UMAP is quicker and pulls groups apart. t-SNE spreads them out, and keeps neighbours closer.",
    )
    colouring = st.segmented_control("Colour by", COLOURINGS, default=COLOURINGS[0], required=True)

choice = checkpoints.active(case, kind)
kept = maps.kept(case, kind, features, method)
drawn = kept or maps.sketch(case, kind)
is_current = maps.is_current(case, choice, features, kept)
above = st.container()

if kept is None:
    st.caption(
        f"Until that map is ready, here is a sketch of the words in {counted(len(drawn.placed), 'record')}."
    )
elif not is_current:
    st.caption("Until the new map is ready, this is the earlier one.")
elif unplaced := len(drawn.points) - len(drawn.placed):
    st.caption(
        f"Not on this map: {counted(unplaced, 'record')} with nothing to compare in “{offered[features]}”."
    )
if len(drawn.placed):
    map_panel.show(case, choice, drawn, colouring)

# Jobs start last, so that they do not hold up what is drawn already.
if not is_current:
    maps.start_job(case, kind, features, method)
with above:
    job_panel(case)
