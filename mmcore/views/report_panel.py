"""Making a report or an evidence bundle, and downloading it."""

import streamlit as st

from mmcore.progress import silent
from mmcore.store import custody, records
from mmcore.store.case import Case
from mmcore.views import report
from mmcore.views.shell import friendly_errors
from mmcore.workbench import jobs
from mmcore.workbench.dossier import Scope

_QUICKER_THAN_A_JOB = 4
_FORMS = {".html": "Report", ".zip": "Evidence bundle"}
_ABOUT = {
    ".html": "One printable file with the scores, their explanations, links, verdicts and photos.",
    ".zip": "A ZIP of the report, the original files and the log of what was done, sealed by hashes.",
}


def report_panel(case: Case, scope: Scope) -> None:
    key = f"report_{scope.group}_{scope.record}"
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        ending = st.radio(
            "Form",
            _FORMS,
            format_func=_FORMS.__getitem__,
            horizontal=True,
            label_visibility="collapsed",
            key=key,
        )
        redacted = st.checkbox(
            "Redacted", key=f"{key}_redacted", help="Leave out contacts, accounts and photos."
        )
        arguments = {"ending": ending, "redacted": redacted, "group": scope.group, "record": scope.record}
        file, name = report.file_in_case(case, scope, ending, redacted), _FORMS[ending].lower()
        if any(job.active and job.arguments == arguments for job in jobs.listed(case)):
            st.button("Writing…", disabled=True, key=f"{key}_writing")
        # An older file could lack a verdict, or show a photo that has been quarantined since.
        elif file.exists() and file.name in custody.exported_since_last_change(case):
            st.download_button(
                f"Download {name}",
                file.read_bytes,
                file.name,
                on_click="ignore",
                type="primary",
                icon=":material/download:",
            )
        elif st.button(f"Make {name}", key=f"{key}_make"):
            with friendly_errors():
                if scope.record or sum(records.counts(case).values()) <= _QUICKER_THAN_A_JOB:
                    with st.spinner("Writing"):
                        report.report_task(case, silent, ending, redacted, scope.group, scope.record)
                else:
                    jobs.start(case, "report", _FORMS[ending], **arguments)
                st.rerun()
    st.caption(
        "Contacts, account names, photos and original files are left out. Names and street addresses"
        " in the text are not: read it before you pass it on."
        if redacted
        else _ABOUT[ending]
    )
