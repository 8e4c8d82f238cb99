"""The side bar: opening, making and deleting cases, and the switch for photos."""

from pathlib import Path

import streamlit as st

from mmcore.store.case import Case
from mmcore.views import warming
from mmcore.views.shell import case_tag, friendly_errors, plain
from mmcore.workbench import cases


def show(case: Case) -> None:
    folders = sorted({case.folder, *cases.known()}, key=lambda folder: (folder.name.casefold(), folder))
    names = [folder.name for folder in folders]
    chosen = st.selectbox(
        "Open case",
        folders,
        folders.index(case.folder),
        format_func=lambda folder: folder.name if names.count(folder.name) == 1 else str(folder),
        key=f"case_menu_{case_tag(case.folder)}",
    )
    if chosen != case.folder:
        with friendly_errors():
            switch_to(cases.open_folder(chosen))
    new_or_other(case_tag(case.folder))
    shown = case.setting("show_photos", False)
    st.toggle(
        "Show all photos",
        shown,
        key=f"show_photos_{shown}",
        on_change=lambda: case.change_setting("show_photos", not shown),
        help="Photos can be distressing. While this is off, each stays hidden until you ask for it.",
    )
    st.caption("A score is a lead, never a finding. Nothing here leaves this machine.")


def new_or_other(key: str) -> None:
    """A new key closes it."""
    with (
        st.popover(
            "New or other case", icon=":material/create_new_folder:", width="stretch", key=f"other_{key}"
        ),
        friendly_errors(),
    ):
        with st.form("new_case", border=False):
            name = st.text_input("Name of a new case")
            if st.form_submit_button("Create case", type="primary"):
                switch_to(cases.create(name))
        with st.form("other_case", border=False):
            folder = st.text_input("Or the folder of an existing one")
            if st.form_submit_button("Open folder"):
                switch_to(cases.open_folder(Path(folder.strip().strip('"'))))


def delete_panel(case: Case) -> None:
    with st.expander("Delete this case", icon=":material/delete:"), st.form("delete", border=False):
        st.markdown(
            f"This removes its records, photos, verdicts and trained models from {plain(str(case.folder))} "
            "for good. The files that you imported, and reports that you downloaded, stay where they are."
        )
        typed = st.text_input(f"To confirm, type its name: {plain(case.folder.name)}", width=420)
        if st.form_submit_button("Delete for good"):
            if typed.strip() != case.folder.name.strip():
                st.warning("That is not its name, so nothing was deleted.")
                return
            with friendly_errors(), st.spinner("Deleting"), warming.paused():
                cases.delete(case)
                switch_to(cases.first())


def switch_to(folder: Path) -> None:
    st.session_state.clear()
    st.session_state["folder"] = folder
    st.switch_page("pages/case.py", query_params={})
