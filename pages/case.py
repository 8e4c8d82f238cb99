"""What do I have?"""

import streamlit as st

from mmcore.store import records
from mmcore.views import case_menu, case_overview, export_panel, import_panel, receipt_panel
from mmcore.views.ranking import growth, ranked_table
from mmcore.views.report_panel import report_panel
from mmcore.views.shell import current_case, job_panel
from mmcore.workbench import jobs
from mmcore.workbench.dossier import Scope

case = current_case()
has_records = bool(records.counts(case))
with st.container(horizontal=True, vertical_alignment="bottom"):
    st.title("Case")
    if has_records and st.button(
        "Verify the case",
        icon=":material/verified:",
        help="Check that no original, record or logged event has been changed.",
    ):
        jobs.start(case, "verify", "Verification")
if has_records:
    case_overview.counts(case)
else:
    st.markdown("This case is empty. Import ads or accounts, and Leadlight ranks them for review.")

with st.expander(
    "Import", expanded=not has_records and not import_panel.waits_for_answer(case), icon=":material/upload:"
):
    import_panel.choose_sources(case)
job_panel(case, lambda: growth(case))
import_panel.open_question(case)
receipt_panel.show(case)

if has_records:
    st.subheader("Ranked for review")
    ranked_table(case)
    case_overview.charts(case)
    st.subheader("Export")
    export_panel.show(case)
    st.subheader("Report on the whole case")
    report_panel(case, Scope())
case_menu.delete_panel(case)
