"""What do I look at next?"""

import streamlit as st

from mmcore.views import review_queue, review_sections
from mmcore.views.reviewer import reviewer_input
from mmcore.views.shell import choose_kind, current_case, job_panel, stop_if_empty
from mmcore.workbench import checkpoints, linking

case = current_case()
heading = st.container(horizontal=True, vertical_alignment="bottom", gap="medium")
heading.title("Review", width="stretch")
stop_if_empty(case, "you can give your verdicts here, one key each")
with heading:
    kind = choose_kind(case)
    reviewer_input(case)
with st.container():
    linking.start_job(case)
    job_panel(case)

queue, agreement, given, held = st.tabs(
    ["Queue", "Agreement", "Verdicts given", "Quarantine"], key="tab", on_change="rerun", bind="query-params"
)
if queue.open:
    with queue:
        review_queue.queue_section(case, checkpoints.active(case, kind))
elif agreement.open:
    with agreement:
        review_sections.agreement_section(case, kind)
elif given.open:
    with given:
        review_sections.verdicts_section(case, kind)
else:
    with held:
        review_sections.quarantine_section(case)
