"""The two halves of the Inspect page. A draft is a record that was typed or edited and is in no case yet."""

from dataclasses import replace

import streamlit as st

from mmcore.records import ACCOUNT, AD, Photo, Record
from mmcore.store import records, scores
from mmcore.store.case import Case
from mmcore.views.explained import show_explained
from mmcore.views.neighbours import neighbours_panel
from mmcore.views.ranking import open_record, preview
from mmcore.views.record_form import record_form
from mmcore.views.seen_before import seen_before_panel
from mmcore.views.shell import choose_kind, plain
from mmcore.views.verdicts import verdict_panel
from mmcore.workbench import checkpoints, importing, picture_text

_OFFERED = 200


def _draft_key(stored: Record | None) -> str:
    return f"draft_{stored.key if stored else 'new'}"


def _keep_draft(draft: Record | None, stored: Record | None) -> None:
    if draft:
        with st.spinner("Reading the text in the pictures"):
            st.session_state[_draft_key(stored)] = picture_text.read_pictures(draft)


def new_record_panel(case: Case) -> None:
    kind = choose_kind(case, only_present=False)
    paste, pick = st.tabs(["Paste or upload", "Pick from the case"])
    with pick:
        top = scores.ranked(case, checkpoints.active(case, kind).hash, _OFFERED)
        offered = {record.key: record for record in records.with_keys(case, [row.key for row in top])}
        picked = st.selectbox(
            "Highest priorities first, or type any id",
            offered,
            None,
            format_func=lambda key: (
                f"{offered[key].id}: {preview(offered[key])[:70]}" if key in offered else key
            ),
            accept_new_options=True,
            placeholder="Choose a record",
        )
        if picked:
            if found := [offered[picked]] if picked in offered else records.with_id(case, picked.strip()):
                open_record(found[0].key)
            st.warning("No record in this case has that id.")
    with paste:
        _keep_draft(record_form(kind, f"new_{kind.name}"), None)


def stored_record_panel(case: Case, record: Record) -> None:
    st.page_link("pages/inspect.py", label="Another record", icon=":material/arrow_back:")
    details = {
        "Id": record.id,
        "Account": record.account,
        "Posted": record.posted_at.replace("T", " "),
        "Place": record.location,
    }
    st.text(
        "\n".join(f"{name}: {value[:300]}" for name, value in (details | dict(record.extra)).items() if value)
    )
    verdict_panel(case, record)
    with st.expander("Edit a copy and score it again"):
        _keep_draft(record_form(record.kind, f"edit_{record.key}", record), record)
    if record.kind == AD:
        st.button(
            f"Score it for {ACCOUNT.concern} instead",
            type="tertiary",
            icon=":material/swap_horiz:",
            help="For a screenshot or text of a social-media post, which was imported as an ad.",
            on_click=st.session_state.update,
            args=({_draft_key(record): _as_post(record)},),
        )


def _as_post(ad: Record) -> Record:
    names = {own.name: other.name for own, other in zip(AD.slots, ACCOUNT.slots, strict=False)}
    texts = {names[slot]: text for slot, text in ad.texts.items()}
    photos = {names[slot]: found for slot, found in ad.photos.items()}
    return replace(ad, id="", kind=ACCOUNT, texts=texts, photos=photos, label=None)


def result(case: Case, stored: Record | None) -> None:
    draft: Record | None = st.session_state.get(_draft_key(stored))
    if draft:
        _draft_result(case, draft, stored)
    elif stored:

        def correct(photo: Photo, text: str) -> None:
            picture_text.correct(case, photo.sha256, text)

        show_explained(case, checkpoints.active(case, stored.kind), stored, correct)
    else:
        st.info(
            "Paste an ad or a post on the left, add its photos or a screenshot if you have them, and "
            "press **Score**. You will see its review priority here, with the words and picture regions "
            "behind it.",
            icon=":material/lightbulb:",
        )


def related(case: Case, stored: Record | None) -> None:
    if shown := st.session_state.get(_draft_key(stored)) or stored:
        seen_before_panel(case, shown)
    if stored and shown is stored:
        neighbours_panel(case, stored)


def _draft_result(case: Case, draft: Record, stored: Record | None) -> None:
    def correct(photo: Photo, text: str) -> None:
        photos = {
            s: tuple(replace(p, text=text) if p == photo else p for p in ps) for s, ps in draft.photos.items()
        }
        st.session_state[_draft_key(stored)] = replace(draft, photos=photos)

    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(
            plain(f"An edited copy; {stored.id} itself is unchanged." if stored else "Not in the case yet.")
        )
        if stored:
            st.button("Back to the original", on_click=st.session_state.pop, args=(_draft_key(stored),))
        if st.button("Add to the case", icon=":material/add:"):
            added = importing.add_record(case, draft)
            del st.session_state[_draft_key(stored)]
            open_record(added.key)
    show_explained(case, checkpoints.active(case, draft.kind), draft, correct)
