"""Writing the case as a table, and downloading it."""

from datetime import datetime

import streamlit as st

from mmcore.store.case import Case
from mmcore.views.shell import plain
from mmcore.workbench import exporting, jobs

_FORMAT_NAMES = {".xlsx": "Excel", ".csv": "CSV", ".jsonl": "JSON Lines"}


def show(case: Case) -> None:
    st.caption(
        "Every record with its label, its review priority, and what the model behind that was trained on."
    )
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        ending = st.radio(
            "Format",
            _FORMAT_NAMES,
            format_func=_FORMAT_NAMES.__getitem__,
            horizontal=True,
            label_visibility="collapsed",
        )
        with_photos = st.checkbox("Copy the photos too")
        is_running = jobs.is_active(case, "export")
        if st.button("Exporting…" if is_running else "Export table", disabled=is_running):
            jobs.start(case, "export", "Export", ending=ending, with_photos=with_photos)
            st.rerun()
        file = exporting.file_in_case(case, ending)
        is_ready = file.exists() and not is_running
        if is_ready:
            st.download_button(
                "Download table",
                file.read_bytes,
                file.name,
                on_click="ignore",
                type="primary",
                icon=":material/download:",
            )
    if is_ready:
        written = datetime.fromtimestamp(file.stat().st_mtime)
        st.caption(
            plain(f"Exported on {written:%d %B %Y at %H:%M}. The table and any photos are in {file.parent}")
        )
