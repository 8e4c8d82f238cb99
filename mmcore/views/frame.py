"""What every page stands in: the open case, the side bar and notices."""

import shutil

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from mmcore.errors import LeadlightError
from mmcore.settings import ASSETS
from mmcore.store import faults
from mmcore.store.case import Case, is_case
from mmcore.views import case_menu, warming
from mmcore.views.shell import case_tag, friendly_errors, show_error
from mmcore.workbench import cases

_LITTLE_ROOM_BYTES = 100_000_000


def run(page: StreamlitPage) -> None:
    st.set_page_config(f"{page.title} · Leadlight", str(ASSETS / "logo.svg"), layout="wide")
    st.logo(str(ASSETS / "logo.svg"), size="large")
    st.html(ASSETS / "style.css")
    st.query_params.pop("token", None)  # a cookie carries it from here on
    warming.load_first_page()
    try:
        case = _open_case()
    except LeadlightError as error:
        show_error(str(error))
        with st.sidebar:
            case_menu.new_or_other("none")
        return
    st.session_state["page"] = page.title
    with st.sidebar:
        case_menu.show(case)
    if case.setting("demo"):
        st.badge(
            "Demo case: every record, label and picture is fictitious",
            icon=":material/science:",
            color="orange",
        )
    if shutil.disk_usage(case.folder).free < _LITTLE_ROOM_BYTES:
        st.warning(
            "The disk is full, or nearly. Free some space before you go on.", icon=":material/storage:"
        )
    with friendly_errors():
        warming.start(case)
        page.run()


def on_error(error: Exception) -> bool:
    """For what went wrong in a button's callback or a fragment, and for faults of our own."""
    show_error(faults.report(error))
    return faults.sentence_for(error) is not None


def _open_case() -> Case:
    """Each tab keeps to its own case, through reloads too, whatever other tabs open."""
    if "folder" in st.session_state and not is_case(st.session_state["folder"]):
        st.session_state.clear()
        st.toast("That case has been deleted or moved.")
    if "folder" not in st.session_state:
        named = (folder for folder in cases.known() if case_tag(folder) == st.query_params.get("case"))
        st.session_state["folder"] = next(named, None) or cases.first()
    st.query_params["case"] = case_tag(st.session_state["folder"])
    # A connection for each run: an interrupted run may still be using its own.
    st.session_state["case"] = case = Case(st.session_state["folder"])
    return case
