"""Giving, undoing and reading verdicts. Every button is bound to its records' keys, so a late click or key
press can never land on a record that the reviewer has not seen."""

import html
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial

import streamlit as st

from mmcore.phrases import counted
from mmcore.records import ACCOUNT, AD, LEVELS, Label, Record
from mmcore.store import verdicts
from mmcore.store.case import Case
from mmcore.store.verdicts import Verdict, Way
from mmcore.views.annotation import AnnotationForm
from mmcore.views.ranking import label_name
from mmcore.views.reviewer import reviewer
from mmcore.views.shell import friendly_errors, plain

QUESTIONS = {
    AD: "In your opinion, is this ad suspicious of human trafficking?",
    ACCOUNT: "In your opinion, does the author of this comment or caption deal drugs?",
}
_WAYS = {Way.BLIND: ", blind", Way.GROUP: ", for the whole group", Way.SETTLED: ", settling a disagreement"}


def level_buttons(
    key: str, give: Callable[[Label], None], current: Label | None = None, *, shortcuts: bool = False
) -> None:
    """The seven levels. With `shortcuts` (one set a page at most), the keys 1 to 7 press them."""
    with st.container(horizontal=True, gap="xsmall"):
        for number, label in enumerate(LEVELS, 1):
            st.button(
                label.capitalize(),
                key=f"{key}_{number}",
                type="primary" if label == current else "secondary",
                icon=":material/check:" if label == current else None,
                shortcut=str(number) if shortcuts else None,
                width="stretch" if shortcuts else "content",
                on_click=friendly_errors()(give),
                args=(label,),
            )


def annotation_form(case: Case, record: Record, place: str) -> AnnotationForm:
    name = reviewer(case)
    earlier = verdicts.last_annotation(case, record.key, name)
    return AnnotationForm(f"{place}_{record.key}_{hash((name, str(earlier)))}", record.kind, record, earlier)


def verdict_panel(case: Case, record: Record, way: Way = Way.SINGLE) -> None:
    """Give or change the record's verdict in place, with its history."""
    name, form = reviewer(case), annotation_form(case, record, "panel")
    history = verdicts.history(case, record.key)
    own = history[-1] if history and history[-1].reviewer == name else None

    def give(label: Label | None) -> None:
        verdicts.give(case, [record.key], label, name, form.read() if label else None, way)

    with st.container(border=True):
        st.markdown(f"**{QUESTIONS[record.kind]}**")
        level_buttons(form.key, give, history[-1].label if history and way is not Way.SETTLED else None)
        with st.expander("Reasons and note", type="compact"):
            form.draw()
            if own and own.label and form.read().filled() != own.filled():
                st.button("Save with my verdict", f"{form.key}_save", on_click=give, args=(own.label,))
            else:
                st.caption(plain(f"Saved with your verdict, as {name}. The Review page changes the name."))
        show_history(history)
        with st.container(horizontal=True):
            if own and own.decision and own.way is not Way.GROUP:
                undo = partial(verdicts.undo, case, own.decision, name)
                st.button(
                    "Undo", f"undo_{own.decision}", on_click=undo, icon=":material/undo:", type="tertiary"
                )
            if history and history[-1].label:
                st.button("Remove the label", f"{form.key}_off", on_click=give, args=(None,), type="tertiary")


def undo_button(
    case: Case, last: Sequence[Verdict], then: Callable[[], None] | None = None, shortcut: str | None = None
) -> None:
    """Says what it will take back. `last` holds the verdicts of one decision."""
    first = last[0]

    def undo() -> None:
        assert first.decision
        verdicts.undo(case, first.decision, first.reviewer)
        if then:
            then()

    what = counted(len(last), "record") if len(last) > 1 else first.record_id[:24]
    st.button(
        plain(f"Undo “{label_name(first.label) or 'no label'}” for {what}"),
        key=f"undo_last_{first.decision}",
        icon=":material/undo:",
        shortcut=shortcut,
        on_click=friendly_errors()(undo),
    )


def show_history(history: Sequence[Verdict]) -> None:
    """The latest comes first."""
    if history:
        st.html("".join(map(_history_line, reversed(history))))


def _history_line(verdict: Verdict) -> str:
    who = "Imported" if verdict.way is Way.IMPORT else verdict.reviewer + _WAYS.get(verdict.way, "")
    by_photo = [*verdict.photo_forms.values(), *verdict.photo_apps.values()]
    tags = [verdict.role, *verdict.reasons, *verdict.text_apps, *(tag for of in by_photo for tag in of)]
    details = [", ".join(dict.fromkeys(filter(None, tags))), verdict.note and f"“{verdict.note}”"]
    return (
        f"<div><b>{label_name(verdict.label).capitalize() or 'Label removed'}</b> "
        f'<span class="aside">{html.escape(who)}, {local_time(verdict.time)}</span></div>'
        + "".join(f'<div class="aside">{html.escape(detail)}</div>' for detail in details if detail)
    )


def local_time(time: str) -> str:
    return f"{datetime.fromisoformat(time).astimezone():%Y-%m-%d %H:%M}"
