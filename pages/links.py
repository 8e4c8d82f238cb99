"""Who belongs together?"""

import streamlit as st

from mmcore.views import group_panel, link_groups, link_search
from mmcore.views.shell import current_case, job_panel, stop_if_empty
from mmcore.workbench import linking

case = current_case()
st.title("Links")
with st.spinner("Linking records"):
    linking.start_job(case)
job_panel(case)
asked = st.query_params.get("group", "")[:12]
group = linking.group_numbered(case, int(asked)) if asked.isdecimal() else None

stop_if_empty(case, "you can search them here, and see which belong together")
if group:
    st.button(
        "Search and all groups",
        icon=":material/arrow_back:",
        type="tertiary",
        on_click=group_panel.leave,
    )
    group_panel.show(case, group)
    link_groups.corrections(case)
elif wanted := link_search.search_box():
    link_search.results(case, wanted)
else:
    link_groups.group_list(case)
    link_groups.left_out(case)
    link_groups.corrections(case)
