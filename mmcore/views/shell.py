"""What all pages share: the open case, running jobs, and errors as plain sentences."""

import hashlib
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import streamlit as st

from mmcore.errors import LeadlightError
from mmcore.records import KINDS, Kind
from mmcore.store import faults, records
from mmcore.store.case import Case
from mmcore.workbench import jobs, score_job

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
        with faults.in_plain_words():
            yield
    except LeadlightError as error:
        show_error(str(error))


def show_error(sentence: str) -> None:
    st.error(plain(sentence), icon=":material/error:")


def current_case() -> Case:
    return st.session_state["case"]


def case_tag(folder: Path) -> str:
    """Names a case in the address without putting its name into the browser's history."""
    return hashlib.sha256(str(folder).encode()).hexdigest()[:8]


def stop_if_empty(case: Case, then: str) -> None:
    if not records.counts(case):
        st.info(f"Import ads or accounts first. Then {then}.", icon=":material/lightbulb:")
        st.page_link("pages/case.py", label="Go to the Case page", icon=":material/folder_open:")
        st.stop()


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
        default=start,
        required=True,
        format_func=lambda name: f"{name.title()}s",
        key=key,
        label_visibility="collapsed",
    )
    st.query_params[key] = st.session_state["last_kind"] = name = name or start
    return KINDS[name]


def job_panel(case: Case, watched: Callable[[], object] = tuple) -> None:
    """The case's jobs. Scores what is unscored, and refreshes the page if a job ends or `watched` moves."""
    if not any(job.task in ("score", "import") and job.state != "done" for job in jobs.listed(case)):
        score_job.start(case)
    active = {job.id for job in jobs.listed(case) if job.active}
    seen = active and watched()

    @st.fragment(run_every=_JOB_REFRESH_SECONDS if active else None)
    def panel() -> None:
        listed = list(jobs.listed(case))
        if {job.id for job in listed if job.active} != active or (active and watched() != seen):
            st.rerun()
        for job in listed:
            _show_job(case, job)

    panel()


def _show_job(case: Case, job: jobs.Job) -> None:
    if job.state == "done":
        page = st.session_state["page"]
        has_moved_on = st.session_state.setdefault(f"done_{job.id}", page) != page
        if has_moved_on or job.task in _QUIET_WHEN_DONE:
            return jobs.dismiss(case, job)
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        if job.active:
            st.progress(
                min(max(job.fraction, 0.0), 1.0), plain(": ".join(dict.fromkeys([job.title, job.stage])))
            )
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
