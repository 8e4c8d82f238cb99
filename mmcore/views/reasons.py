"""A reason for a link, with the text or photo that shows it."""

import html
from collections.abc import Sequence
from itertools import chain

import streamlit as st

from mmcore.linking.reasons import ACCOUNT, PHOTO, WORDING, Reason
from mmcore.phrases import counted
from mmcore.records import Photo, Record
from mmcore.store import records
from mmcore.store.case import Case
from mmcore.views import shared_text
from mmcore.views.photos import show_photo
from mmcore.views.shell import plain
from mmcore.workbench import searching

_EXAMPLES = 2
_COMPARED = 12


def group_link(number: int, label: str = "") -> None:
    st.page_link(
        "pages/links.py",
        label=label or f"Group {number}",
        icon=":material/hub:",
        query_params={"group": str(number)},
    )


def record_link(record: Record) -> None:
    st.page_link(
        "pages/inspect.py",
        label=plain(record.id[:40]),
        icon=":material/search:",
        query_params={"record": record.key},
    )


def reason_heading(reason: Reason, noun: str = "record") -> None:
    value = "" if reason.kind in (PHOTO, WORDING) else f": {html.escape(reason.value)}"
    count = counted(len(reason.keys), noun)
    st.html(f'<b>{shared_text.reason_title(reason)}{value}</b> &nbsp; <span class="aside">{count}</span>')


def reason_evidence(case: Case, reason: Reason, key: str, beside: Record | None = None) -> None:
    """From the reason's first records, as far as they differ. `beside` is a record that shares it too."""
    sharing = records.with_keys(case, reason.keys[:_COMPARED])
    if reason.kind == PHOTO:
        with st.container(horizontal=True):
            for photo in searching.copies_among(case, reason.value, _photos(sharing))[:_EXAMPLES]:
                show_photo(case, photo, f"{key}_{photo.sha256}")
    elif reason.kind != ACCOUNT:
        examples: dict[tuple[str, ...], str] = {}
        for record in sharing:
            others = [
                t for other in (*sharing, beside) if other and other is not record for t in _texts(other)
            ]
            for text, source in _texts(record).items():
                if spans := shared_text.spans_of(reason, text, others):
                    who = f'<span class="aside">{html.escape(record.id[:40])}{source}:</span> '
                    spelled = (
                        (text,) if reason.kind == WORDING else tuple(text[start:end] for start, end in spans)
                    )
                    examples.setdefault(spelled, f"<p>{who}{shared_text.marked_html(text, spans)}</p>")
                    break
            if len(examples) == _EXAMPLES:
                break
        st.html(f'<div style="overflow-wrap:anywhere">{"".join(examples.values())}</div>')


def _photos(shown: Sequence[Record]) -> list[Photo]:
    return [photo for record in shown for photo in chain(*record.photos.values())]


def _texts(record: Record) -> dict[str, str]:
    pictured = {photo.text: ", in a picture" for photo in _photos([record]) if photo.text}
    return dict.fromkeys(record.texts.values(), "") | pictured
