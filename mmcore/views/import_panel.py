"""Choosing what to import, and answering what an import could not settle."""

import pandas as pd
import streamlit as st

from mmcore.errors import LeadlightError
from mmcore.readers import columns
from mmcore.readers.entries import ColumnMap, DateOrder, Question
from mmcore.records import ACCOUNT, AD, KINDS
from mmcore.store import receipts
from mmcore.store.case import Case
from mmcore.store.receipts import Receipt
from mmcore.views.shell import friendly_errors, plain
from mmcore.workbench import importing, jobs

_KIND_NAMES = {None: "Whatever the files say", AD.name: "Ads", ACCOUNT.name: "Social-media accounts"}
_KIND_CAPTIONS = (
    "Loose texts and screenshots count as ads",
    *(f"Ranked for {k.concern}" for k in (AD, ACCOUNT)),
)
_DETAIL_TITLES = dict(
    zip(columns.DETAILS, ("Id", "Account name", "Date", "Location", "Label", "Group"), strict=True)
)
_DATE_ORDERS = {
    DateOrder.DAY_FIRST: "Day first: 01/02 is 1 February",
    DateOrder.MONTH_FIRST: "Month first: 01/02 is January 2",
}


def choose_sources(case: Case) -> None:
    st.caption(
        "Spreadsheets, folders or ZIPs of ads, saved web pages, screenshots, and exports from Instagram,"
        " Telegram, Instaloader, Apify, Zeeschuimer, 4CAT or CrowdTangle."
        " Importing again adds only what is new."
    )
    with st.form("import", clear_on_submit=True, border=False):
        left, right = st.columns(2)
        uploads = left.file_uploader("Upload files", accept_multiple_files=True)
        uploads += right.file_uploader("Upload a folder", accept_multiple_files="directory")
        path = st.text_input(
            "Or the path of a file or folder on this machine",
            help="Best for more than a few hundred files, or a table whose photos lie in folders beside it.",
        )
        kind = st.radio(
            "The records are",
            _KIND_NAMES,
            format_func=_KIND_NAMES.__getitem__,
            captions=_KIND_CAPTIONS,
            horizontal=True,
        )
        if not st.form_submit_button("Import", type="primary"):
            return
    with friendly_errors():
        # Windows puts quotation marks around a copied path.
        sources = [typed] if (typed := path.strip().strip('"')) else []
        if uploads:
            sources.append(
                str(importing.save_uploads(case, ((each.name, each.getvalue()) for each in uploads)))
            )
        if not sources:
            raise LeadlightError("Choose some files, or type a path, first.")
        importing.start_job(case, sources, kind=kind)


def waits_for_answer(case: Case) -> Receipt | None:
    return next((latest for latest in receipts.listed(case)[:1] if latest.questions), None)


def open_question(case: Case) -> None:
    latest = waits_for_answer(case)
    if not latest or jobs.is_active(case, "import"):
        return
    question, key = latest.questions[0], f"question_{latest.number}"
    with st.container(border=True), friendly_errors():
        st.markdown(f"**{plain(question.table)} is not imported yet.** {plain(question.cause)}")
        st.dataframe(pd.DataFrame(question.preview, columns=question.columns), hide_index=True)
        mapping = _ask_for_columns(question, key) if question.about == "columns" else None
        dates = (
            None if mapping else st.radio("The dates are", _DATE_ORDERS, None, _DATE_ORDERS.__getitem__, key)
        )
        is_answered = bool(dates or (mapping and any(mapping[slot] for slot in columns.SLOTS)))
        with st.container(horizontal=True):
            if st.button("Confirm and import", type="primary", disabled=not is_answered):
                importing.answer(case, latest, question.table, mapping, dates)
                st.rerun()
            if st.button("Leave it out", type="tertiary"):
                importing.leave_unanswered(case, latest)
                st.rerun()


def _ask_for_columns(question: Question, key: str) -> ColumnMap:
    name = st.radio("Each row is", KINDS, format_func=lambda name: f"An {name}", horizontal=True, key=key)
    kind = KINDS[name]
    guess = columns.for_kind(question.guess, kind)
    mapping: dict[str, list[str]] = {field: [] for field in columns.FIELDS}
    for place, slot in zip(st.columns(len(kind.slots)), kind.slots, strict=True):
        mapping[slot.name] = place.multiselect(
            slot.title,
            question.columns,
            guess.get(slot.name),
            key=key + slot.name,
            placeholder="Choose columns",
        )
    for place, (field, title) in zip(st.columns(len(_DETAIL_TITLES)), _DETAIL_TITLES.items(), strict=True):
        mapping[field] = place.multiselect(
            title, question.columns, guess.get(field), key=key + field, placeholder="None"
        )
    st.caption("Columns that you do not choose are kept with each record.")
    return mapping
