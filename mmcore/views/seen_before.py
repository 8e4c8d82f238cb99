"""What the record on the Inspect page shares with others in the case."""

import streamlit as st

from mmcore.phrases import counted
from mmcore.records import Record
from mmcore.store import records
from mmcore.store.case import Case
from mmcore.views.reasons import group_link, reason_evidence, reason_heading, record_link
from mmcore.views.report_panel import report_panel
from mmcore.workbench import linking, searching
from mmcore.workbench.dossier import Scope

_REASONS_SHOWN, _RECORDS_SHOWN = 6, 6


def seen_before_panel(case: Case, record: Record) -> None:
    """For a stored record, with its report, or for a pasted one."""
    reasons = searching.seen_before(case, record)
    others = list(dict.fromkeys(key for reason in reasons for key in reason.keys))
    with st.container(border=True):
        if others:
            st.markdown(f"**Seen before** in {counted(len(others), 'other record')}")
        else:
            st.markdown(
                "**Not seen before.** It shares no contact, photo or wording with another record here."
            )
        if not linking.is_indexed(case):
            linking.start_job(case)
            st.caption("The case is still being read, so there may be more.")
        for at, reason in enumerate(reasons[:_REASONS_SHOWN]):
            with st.container(gap="xsmall"):
                reason_heading(reason, "other record")
                reason_evidence(case, reason, f"seen_{record.key}_{at}", record)
                with st.container(horizontal=True, gap="xsmall"):
                    for other in records.with_keys(case, reason.keys[:_RECORDS_SHOWN]):
                        record_link(other)
        with st.container(horizontal=True):
            for number in list(dict.fromkeys(linking.group_numbers(case, others).values()))[:_RECORDS_SHOWN]:
                group_link(number, f"Open group {number}")
    if records.with_keys(case, [record.key]):
        with st.expander("Report on this record", icon=":material/description:"):
            report_panel(case, Scope(record=record.key))
