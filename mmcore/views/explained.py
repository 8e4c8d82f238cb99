"""One record with its score and the reasons for it."""

import html
from collections.abc import Callable
from typing import TYPE_CHECKING

import streamlit as st

from mmcore.analysis.score import Score
from mmcore.content.indicators import find_indicators, find_keywords
from mmcore.records import AD, Photo, Record, Slot
from mmcore.store.case import Case
from mmcore.views import highlights
from mmcore.views.photos import show_photo
from mmcore.views.shell import plain
from mmcore.workbench import scoring
from mmcore.workbench.checkpoints import Choice

if TYPE_CHECKING:
    from mmcore.analysis.explanation import Explanation

_REMEMBERED = 20
_CHARACTERS_MEANWHILE = 2000

Correct = Callable[[Photo, str], None]


def _priority(choice: Choice, score: Score) -> None:
    st.html(highlights.priority_html(score.value, choice.threshold, choice.kind))
    if score.note:
        st.info(plain(score.note), icon=":material/info:")
    st.caption(plain(choice.credit))


def _scored_and_explained(case: Case, choice: Choice, record: Record) -> "Explanation":
    """Shows the score and the plain text as soon as it can, and takes longer over the reasons."""
    card, meanwhile = st.empty(), st.empty()

    def progress(stage: str, done: float) -> None:
        meanwhile.progress(done, plain(stage))

    def show_score(score: Score) -> None:
        with card.container(border=True):
            _priority(choice, score)
        with meanwhile.container(border=True):
            st.caption("Working out what drove the score…")
            for text in record.texts.values():
                st.text(text[:_CHARACTERS_MEANWHILE])

    # Remembered for this tab only, since a pasted record belongs to no case.
    remembered = st.session_state.setdefault("explanations", {})
    key = (choice.hash, record.key, *(photo.text for photos in record.photos.values() for photo in photos))
    if key not in remembered:
        remembered[key] = scoring.explain_record(choice, record, case, progress, show_score)
        meanwhile.empty()
        if len(remembered) > _REMEMBERED:
            del remembered[next(iter(remembered))]
    with card.container(border=True):
        _priority(choice, remembered[key].score)
    return remembered[key]


def show_explained(case: Case, choice: Choice, record: Record, correct: Correct | None = None) -> None:
    """With `correct`, text read from the record's pictures can be put right in place."""
    explanation = _scored_and_explained(case, choice, record)
    if explanation.words:
        st.html(highlights.LEGEND)
    for slot in record.kind.slots:
        if slot.name in explanation.texts or slot.name in record.photos:
            with st.container(border=True):
                _slot_heading(slot, explanation)
                if slot.is_text:
                    _text(slot, record, explanation)
                else:
                    _photos(case, slot, record, explanation, correct)
    _findings(case, record)


def _slot_heading(slot: Slot, explanation: "Explanation") -> None:
    share = ""
    if len(explanation.slots) > 1:
        counted = slot.name in explanation.counted
        share = f"{explanation.slots[slot.name]:.0%} of the score" if counted else "does not raise the score"
    st.html(f'<b>{slot.title}</b> &nbsp; <span class="aside">{share}</span>')


def _text(slot: Slot, record: Record, explanation: "Explanation") -> None:
    text, typed = explanation.texts[slot.name], record.texts.get(slot.name)
    if text != typed:
        if typed:
            st.html(highlights.text_html(typed))
        st.caption("Read from a picture:")
    words = [word for word in explanation.words if word.slot == slot.name]
    st.html(highlights.text_html(text, words, explanation.unread_from.get(slot.name)))


def _photos(
    case: Case, slot: Slot, record: Record, explanation: "Explanation", correct: Correct | None
) -> None:
    weights = {image.index: image for image in explanation.images if image.slot == slot.name}
    with st.container(horizontal=True):
        for index, photo in enumerate(record.photos[slot.name]):
            key, weight = f"{slot.name}_{index}_{photo.sha256}", weights[index]
            with st.container(width="content", gap="xxsmall"):
                show_photo(case, photo, key, weight.heatmap if weight.read else None)
                if not weight.read:
                    st.caption("Not read by the model")
                if correct:
                    _picture_text(photo, key, correct)


def _picture_text(photo: Photo, key: str, correct: Correct) -> None:
    label = "Text read from this picture" if photo.text else "Add this picture's text"
    with st.popover(label, type="tertiary"), st.form(f"words_{key}_{hash(photo.text)}", border=False):
        text = st.text_area("Correct it where it was misread", photo.text, width=360)
        if st.form_submit_button("Save and rescore"):
            correct(photo, text)
            st.rerun()


def _findings(case: Case, record: Record) -> None:
    texts = [*record.texts.values(), *(p.text for photos in record.photos.values() for p in photos if p.text)]
    keywords = case.setting("keywords", [])
    rows = [
        f"<li><b>{html.escape(found.name)}</b>: “{html.escape(text[found.start : found.end])}”<br>"
        f'<span class="aside">{found.strength} Source: {found.source}.</span></li>'
        for text in texts
        for found in [*(find_indicators(text) if record.kind == AD else ()), *find_keywords(text, keywords)]
    ]
    if rows or record.kind == AD:
        with st.container(border=True):
            st.markdown(
                "**Published indicators and your keywords**" if record.kind == AD else "**Your keywords**"
            )
            st.html(f"<ul>{''.join(rows)}</ul>" if rows else "<span>None found in the text.</span>")
            st.caption(
                "Found by wording, apart from the score. Neither presence nor absence proves anything."
            )
