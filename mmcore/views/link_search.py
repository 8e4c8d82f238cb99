"""The search box of the Links page, and what it finds."""

import html

import streamlit as st

from mmcore.phrases import counted
from mmcore.records import Photo
from mmcore.store.case import Case
from mmcore.views.reasons import group_link, record_link
from mmcore.views.shared_text import mark
from mmcore.views.tables import page_start
from mmcore.workbench import linking, searching

_PAGE = 20


def search_box() -> searching.Wanted | None:
    """What is typed stays out of the address, and so out of the browser's history."""
    with st.container(horizontal=True, vertical_alignment="center"):
        typed = st.text_input(
            "Search",
            st.session_state.get("last_search", ""),
            placeholder='A phone number in any spelling, an e-mail, a @handle, words or "a phrase"',
            icon=":material/search:",
            label_visibility="collapsed",
            key="search",
        )
        with st.popover("Search by photo", icon=":material/image_search:"):
            upload = st.file_uploader(
                "Finds copies of a photo, also resized or cropped ones", key="search_photo"
            )
    st.session_state["last_search"] = typed
    return Photo.from_bytes(upload.name, upload.getvalue()) if upload else typed.strip() or None


def results(case: Case, wanted: searching.Wanted) -> None:
    pager = f"search_page_{hash(wanted)}"
    found = searching.search(case, wanted, _PAGE, (st.session_state.get(pager, 1) - 1) * _PAGE)
    what = "this photo" if isinstance(wanted, Photo) else "it"
    st.subheader(f"Found in {counted(found.total, 'record')}" if found.total else f"No record has {what}")
    if not linking.is_indexed(case):
        st.warning("The case is still being read, so there may be more.")
    undo = "Remove the photo" if isinstance(wanted, Photo) else "Empty the search box"
    tip = "Try fewer words, the last four digits of a number, or the start of a word with a star: pass\\*. "
    st.caption(f"{tip * (not found.total and isinstance(wanted, str))}{undo} to see all groups again.")
    numbers = linking.group_numbers(case, [hit.record.key for hit in found.hits])
    for hit in found.hits:
        record = hit.record
        about = " · ".join(filter(None, (record.account, record.posted_at[:10], record.location)))
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.html(
                f'<div style="overflow-wrap:anywhere">{html.escape(hit.before)}'
                f"{mark(hit.match)}{html.escape(hit.after)}"
                f'<br><span class="aside">{html.escape(about[:200])}</span></div>'
            )
            if record.key in numbers:
                group_link(numbers[record.key])
            record_link(record)
    page_start(found.total, pager, _PAGE)
