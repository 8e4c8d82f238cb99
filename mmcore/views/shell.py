"""What every page stands in: the open case, the sidebar, running jobs, and errors as plain sentences."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from mmcore.errors import LeadlightError
from mmcore.records import KINDS, Kind
from mmcore.settings import ASSETS
from mmcore.store import records
from mmcore.store.case import Case
from mmcore.workbench import cases, jobs, score_job, warming

_MARKUP = re.compile(r"[!-/:-@\[-`{-~]")
_REWRITTEN = re.compile(r"(?<=[:@])(?=\S)|(?<=www)(?=\.)|(?<=[-<>~])(?=[-=>])", re.IGNORECASE)
"""Inside what Streamlit would turn into a link, a shortcode or an arrow, even when it is escaped."""
_JOB_REFRESH_SECONDS = 1
_QUIET_WHEN_DONE = ("score", "read_pictures", "map", "link", "survey_tags")


def plain(text: str) -> str:
    """For widgets that render Markdown."""
    return _MARKUP.sub(r"\\\g<0>", _REWRITTEN.sub("\u2060", " ".join(text.split())))


@contextmanager
def friendly_errors() -> Iterator[None]:
    try:
        yield
    except (LeadlightError, OSError) as error:
        st.error(plain(str(error)), icon=":material/error:")


def current_case() -> Case:
    return st.session_state["case"]


def run(page: StreamlitPage) -> None:
    st.set_page_config(f"{page.title} · Leadlight", str(ASSETS / "logo.svg"), layout="wide")
    st.logo(str(ASSETS / "logo.svg"), size="large")
    st.html(ASSETS / "style.css")
    st.query_params.pop("token", None)  # a cookie carries it from here on
    with friendly_errors():
        case = _open_case()
        with st.sidebar:
            _case_menu(case)
        if case.setting("demo"):
            st.badge(
                "Demo case: every record, label and picture is fictitious",
                icon=":material/science:",
                color="orange",
            )
        warming.start(case)
        page.run()


def case_tag(folder: Path) -> str:
    """Names a case in the address without putting its name into the browser's history."""
    return hashlib.sha256(str(folder).encode()).hexdigest()[:8]


def _open_case() -> Case:
    """Each tab keeps to its own case, through reloads too, whatever other tabs open."""
    if "folder" not in st.session_state:
        named = (folder for folder in cases.known() if case_tag(folder) == st.query_params.get("case"))
        st.session_state["folder"] = next(named, None) or cases.first()
    st.query_params["case"] = case_tag(st.session_state["folder"])
    # A connection for each run: an interrupted run may still be using its own.
    st.session_state["case"] = case = Case(st.session_state["folder"])
    return case


def _switch_to(folder: Path) -> None:
    st.session_state.clear()
    st.query_params.clear()
    st.session_state["folder"] = folder
    st.rerun()


def _case_menu(case: Case) -> None:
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
            _switch_to(cases.open_folder(chosen))
    with (
        st.popover("New or other case", icon=":material/create_new_folder:", width="stretch"),
        friendly_errors(),
    ):
        with st.form("new_case", border=False):
            name = st.text_input("Name of a new case")
            if st.form_submit_button("Create case", type="primary"):
                _switch_to(cases.create(name))
        with st.form("other_case", border=False):
            folder = st.text_input("Or the folder of an existing one")
            if st.form_submit_button("Open folder"):
                _switch_to(cases.open_folder(Path(folder.strip().strip('"'))))
    shown = case.setting("show_photos", False)
    st.toggle(
        "Show all photos",
        shown,
        key=f"show_photos_{shown}",
        on_change=lambda: case.change_setting("show_photos", not shown),
        help="Photos can be distressing. While this is off, each stays hidden until you ask for it.",
    )
    st.caption("A score is a lead, never a finding. Nothing here leaves this machine.")


def choose_kind(case: Case, key: str = "kind", *, only_present: bool = True) -> Kind:
    """A switch between ads and accounts, kept in the address. It shows only if there is a choice."""
    counts = records.counts(case)
    names = [name for name in KINDS if name in counts or not (only_present and counts)]
    if len(names) == 1:
        return KINDS[names[0]]
    wanted = st.query_params.get(key, st.session_state.get("last_kind"))
    start = wanted if wanted in names else max(names, key=lambda name: counts.get(name, 0))
    name = st.segmented_control(
        "Kind of record",
        names,
        default=None if key in st.session_state else start,
        required=True,
        format_func=lambda name: f"{name.title()}s",
        key=key,
        label_visibility="collapsed",
    )
    st.query_params[key] = st.session_state["last_kind"] = name = name or start
    return KINDS[name]


def job_panel(case: Case) -> None:
    """The case's jobs. Starts scoring whatever lacks a score, and refreshes the page when a job ends."""
    if not any(job.task in ("score", "import") and job.state != "done" for job in jobs.listed(case)):
        score_job.start(case)
    active = {job.id for job in jobs.listed(case) if job.active}

    @st.fragment(run_every=_JOB_REFRESH_SECONDS if active else None)
    def panel() -> None:
        listed = list(jobs.listed(case))
        if {job.id for job in listed if job.active} != active:
            st.rerun()
        for job in listed:
            _show_job(case, job)

    panel()


def _show_job(case: Case, job: jobs.Job) -> None:
    if job.state == "done" and job.task in _QUIET_WHEN_DONE:
        return jobs.dismiss(case, job)
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        if job.active:
            st.progress(min(max(job.fraction, 0.0), 1.0), plain(f"{job.title}: {job.stage}"))
            st.button("Cancel", key=f"cancel_{job.id}", on_click=jobs.cancel, args=(case, job))
            return
        icon = ":green[:material/check_circle:]" if job.state == "done" else ":orange[:material/warning:]"
        st.markdown(f"{icon} **{plain(job.title)}: {job.state}.** {plain(job.message)}", width="stretch")
        if job.state != "done" and st.button("Resume", key=f"resume_{job.id}"):
            jobs.resume(case, job)
            st.rerun()
        if st.button("Dismiss", key=f"dismiss_{job.id}", type="tertiary"):
            jobs.dismiss(case, job)
            st.rerun()
