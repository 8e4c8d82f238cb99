"""A record laid out for judging. It appears at once; its explanation joins it when that is worked out."""

import html
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain
from typing import TYPE_CHECKING

import streamlit as st

from mmcore.records import ACCOUNT, Photo, Record, Slot
from mmcore.store import quarantine, scores
from mmcore.store.case import Case
from mmcore.views import highlights, photos
from mmcore.views.shell import friendly_errors, plain
from mmcore.workbench import scoring
from mmcore.workbench.checkpoints import Choice

if TYPE_CHECKING:
    from mmcore.analysis.explanation import Explanation

_POLL_SECONDS = 0.5
_CHARACTERS_SHOWN = 20_000
_PHOTOS_SHOWN = 12
_explainer = ThreadPoolExecutor(1, "explainer")


def explanation_if_ready(choice: Choice, record: Record) -> "Explanation | None":
    """Works in the background and refreshes the page when it is done, so that no verdict waits for it."""
    wanted = (choice.hash, record.key, *(photo.text for photo in chain(*record.photos.values())))
    future: Future[Explanation]
    asked, future = st.session_state.get("background_explanation", (None, Future()))
    if asked != wanted:
        future.cancel()
        future = _explainer.submit(scoring.explain_record, choice, record)
        st.session_state["background_explanation"] = wanted, future
    if future.done():
        with friendly_errors():
            explanation = future.result()
            st.html(
                highlights.LEGEND if explanation.words else '<span class="aside">No words to mark.</span>'
            )
            return explanation
        return None

    @st.fragment(run_every=_POLL_SECONDS)
    def wait() -> None:
        st.html('<span class="aside">Working out what drove the score…</span>')
        if st.session_state.get("awaited_explanation") is future and future.done():
            st.rerun()
        st.session_state["awaited_explanation"] = future

    st.session_state.pop("awaited_explanation", None)
    wait()
    return None


def priority(case: Case, choice: Choice, record: Record, threshold: float) -> None:
    stored = scores.of_keys(case, choice.hash, [record.key]).get(record.key)
    st.html(highlights.priority_html(stored.score if stored else None, threshold, record.kind))
    st.caption(plain(f"{stored.note if stored else 'Not scored yet.'} {choice.credit}"))


def record_card(
    case: Case,
    record: Record,
    explanation: "Explanation | None" = None,
    under_photo: Callable[[Photo], None] | None = None,
) -> None:
    facts = record.id, record.account, record.posted_at.replace("T", " ")[:16], record.location
    st.html(f'<span class="aside">{html.escape(" · ".join(f[:120] for f in facts if f))}</span>')
    annotated: set[str] = set()

    def annotate_once(photo: Photo) -> None:
        if under_photo and photo.sha256 not in annotated:
            annotated.add(photo.sha256)
            under_photo(photo)

    slots = record.kind.slots
    parts = {"Post": slots[:2], "Home page": slots[2:]} if record.kind == ACCOUNT else {"": slots}
    columns = st.columns(len(parts), border=True)
    for column, (title, (text_slot, photo_slot)) in zip(columns, parts.items(), strict=True):
        with column:
            if title:
                captured = text_slot.name in record.texts or photo_slot.name in record.photos
                st.html(f'<b>{title}</b> <span class="aside">{"" if captured else "was not captured"}</span>')
            _text(text_slot, record, explanation)
            if text_slot.name not in record.texts and not explanation:
                _picture_text(case, record.photos.get(photo_slot.name, ()))
        many = len(parts) > 1 and len(record.photos.get(photo_slot.name, ())) > 1
        with st.container(border=True) if many else column:
            if many:
                st.markdown(f"**{photo_slot.title}**")
            _photos(case, photo_slot, record, explanation, annotate_once)


def _text(slot: Slot, record: Record, explanation: "Explanation | None") -> None:
    typed = record.texts.get(slot.name, "")
    read = explanation.texts.get(slot.name, "") if explanation else None
    if typed and typed != read:
        rest = len(typed) - _CHARACTERS_SHOWN
        st.html(
            highlights.text_html(typed[:_CHARACTERS_SHOWN] + f" … and {rest:,} more characters" * (rest > 0))
        )
    if explanation and read:
        if read != typed:
            st.caption("Read from a picture:")
        words = [word for word in explanation.words if word.slot == slot.name]
        st.html(highlights.text_html(read, words, explanation.unread_from.get(slot.name)))


def _picture_text(case: Case, found: Sequence[Photo]) -> None:
    """All that there is to read of a screenshot while it is hidden."""
    held = quarantine.quarantined(case)
    if text := "\n".join(photo.text for photo in found if photo.text and photo.sha256 not in held):
        st.caption("Read from a picture:")
        st.html(highlights.text_html(text[:_CHARACTERS_SHOWN]))


def _photos(
    case: Case, slot: Slot, record: Record, explanation: "Explanation | None", below: Callable[[Photo], None]
) -> None:
    found = record.photos.get(slot.name, ())
    if not found:
        return
    images = explanation.images if explanation else []
    heatmaps = {image.index: image.heatmap for image in images if image.slot == slot.name and image.read}
    key = f"{record.key}_{slot.name}"
    in_full = len(found) <= _PHOTOS_SHOWN or st.toggle(f"List all {len(found)} photos", key=f"all_{key}")
    with st.container(horizontal=True):
        for index, photo in enumerate(found if in_full else found[:_PHOTOS_SHOWN]):
            with st.container(width="content", gap="xxsmall"):
                photos.show_photo(case, photo, f"{key}_{index}", heatmaps.get(index))
                below(photo)
